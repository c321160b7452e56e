//! What a flight does about USARSim's clients, or about an outside server.

use robsim_base::Diagnostic;

use super::{Flight, Landing};

impl Flight<'_> {
    pub(super) fn has_links(&self) -> bool {
        self.cockpit.guests.is_some() || self.cockpit.outside.is_some()
    }

    /// `None` if the wall sets the pace.
    pub(super) fn links_allow_step(&self) -> Option<bool> {
        let guests = self.cockpit.guests.as_ref().and_then(|own| own.allow_step(self.simulation.now()));
        guests.or(self.cockpit.outside.as_ref().and_then(|own| own.allow_step()))
    }

    /// An error ends the program.
    pub(super) fn attend_links(&mut self) -> Result<(), Diagnostic> {
        let (mut guests, mut outside) = (self.cockpit.guests.take(), self.cockpit.outside.take());
        let is_running = self.cockpit.is_running || self.steps_to_go > 0;
        let result = guests
            .iter_mut()
            .try_for_each(|own| own.attend(self))
            .and(outside.iter_mut().try_for_each(|own| own.attend(self, is_running)));
        (self.cockpit.guests, self.cockpit.outside) = (guests, outside);
        result
    }

    pub(super) fn report_to_links(&mut self) {
        if self.simulation.status().is_ok() {
            self.cockpit.guests.iter_mut().for_each(|own| own.report(&self.simulation));
            self.cockpit.outside.iter_mut().for_each(|own| own.report(&self.simulation));
        }
    }

    /// The run has come to its end. With nobody in the cockpit, so has the program.
    pub(super) fn part_from_links(&mut self) {
        self.cockpit.guests.iter_mut().for_each(|own| own.dismiss());
        if self.has_links() && self.cockpit.people == 0 {
            self.landing = Some(Landing::Quit);
        }
    }
}
