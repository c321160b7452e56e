//! What a flight does about USARSim's clients, an outside server, a federation or a bus.

use robsim_base::Diagnostic;
use robsim_federation::Halt;
use robsim_sim::Time;

use super::{Flight, Landing};
use crate::guests::Host;
use crate::journal::Input;
use crate::partners::Partners;

impl Flight<'_> {
    pub(super) fn has_links(&self) -> bool {
        self.cockpit.guests.is_some() || self.cockpit.outside.is_some() || self.partners.is_some()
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
        result.and_then(|()| self.attend_partners())
    }

    fn attend_partners(&mut self) -> Result<(), Diagnostic> {
        match self.partners.as_mut().and_then(Partners::answer) {
            _ if self.verdict.is_some() => Ok(()),
            Some(Ok(writes)) => writes.into_iter().try_for_each(|(signal, values)| {
                self.give(Input::Write(self.scenario.signals().path_of(signal), values)).map(drop)
            }),
            Some(Err(Halt::Failed(cause))) if self.simulation.now() == Time::ZERO => Err(Diagnostic::error(cause)),
            Some(Err(Halt::Failed(cause))) => {
                self.begin()?;
                self.simulation.break_down(cause);
                self.end()
            }
            _ => Ok(()),
        }
    }

    pub(super) fn report_to_links(&mut self) {
        if self.simulation.status().is_ok() {
            self.cockpit.guests.iter_mut().for_each(|own| own.report(&self.simulation));
            self.cockpit.outside.iter_mut().for_each(|own| own.report(&self.simulation));
            self.partners.iter_mut().for_each(|own| own.report(&self.simulation));
        }
    }

    /// The run has come to its end. With nobody in the cockpit, so has the program.
    pub(super) fn part_from_links(&mut self) {
        self.cockpit.guests.iter_mut().for_each(|own| own.dismiss());
        self.partners.iter_mut().for_each(Partners::leave);
        if self.has_links() && self.cockpit.people == 0 {
            self.landing = Some(Landing::Quit);
        }
    }
}
