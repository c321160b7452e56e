//! How a student of the trainer has done.

use robsim_scenario::Manifest;
use robsim_sim::{Channel, SignalTable};

use crate::summary::{Approach, Debrief, Incident};

pub(super) struct DebriefWatch<'a> {
    bodies: &'a [String],
    /// The clearance, and the two bodies.
    clearance: [Channel; 3],
    /// Each with what a rise of it is called, and its last value.
    watched: Vec<(Channel, String, Option<f64>)>,
    /// How many alarms have sounded, and how many had by the last row.
    alarms: (Channel, f64),
    found: Debrief,
}

impl<'a> DebriefWatch<'a> {
    const MOST_INCIDENTS: usize = 1000;

    pub fn new(manifest: &'a Manifest, signals: &SignalTable) -> Option<Self> {
        manifest.teleoperation.as_ref()?.trainer.as_ref()?;
        let channel = |path: &str| signals.channel(&format!("trainer/{path}")).ok();
        let lights = signals
            .select("trainer/alarms")
            .ok()?
            .into_iter()
            .filter(|own| !["/master", "/count"].iter().any(|end| own.path.ends_with(end)));
        let watched = lights.chain([channel("contacts")?, channel("haste")?, channel("speeding")?]).map(|own| {
            let name = own.path.rsplit('/').next().unwrap_or_default().replace("contacts", "contact");
            (own, name, None)
        });
        Some(Self {
            bodies: &manifest.contact.names,
            clearance: [channel("clearance")?, channel("clearance_between/0")?, channel("clearance_between/1")?],
            watched: watched.collect(),
            alarms: (channel("alarms/count")?, 0.0),
            found: Debrief::default(),
        })
    }

    pub fn observe(&mut self, time: f64, row: &[f64]) {
        let ([distance, first, second], found) = (self.clearance.each_ref().map(|own| own.value(row)), &mut self.found);
        if first >= 0.0 && found.closest_approach.as_ref().is_none_or(|own| distance < own.distance - 1e-6) {
            let between = [first, second].map(|own| self.bodies.get(own as usize).cloned().unwrap_or_default());
            found.closest_approach = Some(Approach { distance, time, between });
        }
        let has_sounded = std::mem::replace(&mut self.alarms.1, self.alarms.0.value(row)) < self.alarms.1;
        for (channel, what, last) in &mut self.watched {
            let (has_risen, is_alarm) = (
                last.replace(channel.value(row)).is_some_and(|own| own < channel.value(row)),
                channel.path.contains("/alarms/"),
            );
            found.contacts += usize::from(has_risen && what == "contact");
            if has_risen && (has_sounded || !is_alarm) && found.incidents.len() < Self::MOST_INCIDENTS {
                found.incidents.push(Incident { time, what: what.clone() });
            }
        }
        (found.time, found.alarms) = (time, self.alarms.1 as usize);
    }

    pub fn finish(self) -> Debrief {
        self.found
    }
}
