//! All that joins one simulation to the outside.

use std::time::{Duration, Instant};

use robsim_base::{Diagnostic, limits};
use robsim_hla::{Failure, Patience};
use robsim_scenario::links::FederationRecord;
use robsim_scenario::{EffortLimits, Simulation};
use robsim_sim::{Signal, Time};

use crate::hla::Membership;
use crate::party::{Party, Seat, Work};

pub type Write = (Signal, Vec<f64>);

#[derive(Clone, Debug)]
pub enum Halt {
    Cancelled,
    Failed(String),
}

impl From<Failure> for Halt {
    fn from(failure: Failure) -> Self {
        if matches!(failure, Failure::Cancelled) { Self::Cancelled } else { Self::Failed(failure.to_string()) }
    }
}

pub enum Role {
    /// The file's other federates do this work, or else just keep up for as long as this one lasts.
    Leading(EffortLimits, Option<Work>),
    /// Its own pacer keeps it in step with the wall.
    Live,
    Companion(Seat),
}

pub(crate) trait Link: Send {
    /// Comes first at time zero, where it waits for the others.
    fn exchange(&mut self, now: Time, row: &[f64], patience: Patience) -> Result<Vec<Write>, Halt>;

    /// The run has ended.
    fn finish(&mut self, patience: Patience);

    /// Until the others can do without it.
    fn linger(&mut self, _patience: Patience) {}

    fn record(&self) -> Option<FederationRecord> {
        None
    }

    /// For the run's assumptions, a sentence each.
    fn doubts(&self) -> Vec<String> {
        Vec::new()
    }
}

struct Scheduled {
    link: Box<dyn Link>,
    period: Time,
    /// `None` once it has finished.
    due: Option<Time>,
}

pub struct Links {
    all: Vec<Scheduled>,
    /// `None` where the wall does not set the pace. Else the moment of time zero, once that has come.
    anchor: Option<Option<Instant>>,
    seat: Seat,
    party: Option<Party>,
}

impl Links {
    /// `None` for a scenario that has none. The simulation is at time zero, and nobody is waited for yet.
    pub fn open(simulation: &mut Simulation, role: Role) -> Result<Option<Self>, Diagnostic> {
        let scenario = simulation.scenario().clone();
        let (terms, mut all) = (&scenario.links, Vec::new());
        if terms.is_empty() {
            return Ok(None);
        }
        let (is_live, limits, party, seat) = match role {
            Role::Leading(limits, work) => (false, limits, Party::start(&scenario, work)?, None),
            Role::Live => (true, EffortLimits::Apply, Party::start(&scenario, None)?, None),
            Role::Companion(seat) => (false, EffortLimits::Apply, None, Some(seat)),
        };
        let seat = seat.or(party.as_ref().map(Party::seat)).unwrap_or_default();
        let mut add = |link, period| all.push(Scheduled { link, period, due: Some(Time::ZERO) });
        if let Some(own) = &terms.federation {
            add(Box::new(Membership::new(own.clone(), simulation, seat.address.clone())) as Box<dyn Link>, own.period);
        }
        #[cfg(feature = "zenoh")]
        if let Some(own) = &terms.bus {
            add(Box::new(crate::bus::Bus::open(own, simulation, (is_live, limits))?), own.period);
        }
        #[cfg(not(feature = "zenoh"))]
        let _ = limits;
        let is_real_time =
            terms.federation.iter().any(|own| own.is_real_time) || terms.bus.iter().any(|own| own.is_real_time);
        Ok(Some(Self { all, anchor: (is_real_time && !is_live).then_some(None), seat, party }))
    }

    pub fn is_due(&self, now: Time) -> bool {
        self.all.iter().any(|own| own.due.is_some_and(|own| own <= now))
    }

    /// Sends what is due of `row`, and gives what has changed outside.
    pub fn exchange(&mut self, now: Time, row: &[f64], patience: Patience) -> Result<Vec<Write>, Halt> {
        let (seat, mut writes) = (&self.seat, Vec::new());
        let patience = |what: Option<&str>| seat.goes_on() && patience(what);
        let outcome = keep_pace(self.anchor.flatten(), now, &patience).and_then(|()| {
            self.all.iter_mut().filter(|own| own.due.is_some_and(|own| own <= now)).try_for_each(|own| {
                writes.extend(own.link.exchange(now, row, &patience)?);
                own.due = Some((now + Time(1)).rounded_up_to(own.period));
                Ok(())
            })
        });
        outcome.map_err(|own| match (own, self.party.as_ref().and_then(Party::fault)) {
            (Halt::Failed(own), Some(other)) => Halt::Failed(format!("{own}; {other}")),
            (own, other) => other.map_or(own, Halt::Failed),
        })?;
        self.anchor.iter_mut().for_each(|own| _ = own.get_or_insert_with(Instant::now));
        writes.retain(|(signal, values)| row[signal.range()] != values[..]);
        Ok(writes)
    }

    /// Comes at time zero and after each step. A failure after time zero is the run's breaking down, and no error.
    pub fn attend(&mut self, simulation: &mut Simulation, patience: Patience) -> Result<(), Halt> {
        let now = simulation.now();
        if self.is_due(now) && simulation.status().is_ok() {
            match self.exchange(now, simulation.row(), patience) {
                Ok(all) => all.iter().for_each(|(signal, values)| simulation.feed(*signal, values)),
                Err(Halt::Failed(cause)) if now > Time::ZERO => simulation.break_down(cause),
                Err(halt) => return Err(halt),
            }
        }
        Ok(())
    }

    pub fn record(&self) -> Option<FederationRecord> {
        self.all.iter().find_map(|own| own.link.record())
    }

    pub fn doubts(&self) -> Vec<String> {
        self.all.iter().flat_map(|own| own.link.doubts()).collect()
    }

    /// Leaves in good order, and waits for companions that have work of their own.
    pub fn finish(&mut self, patience: Patience) -> Option<FederationRecord> {
        let seat = &self.seat;
        for own in self.all.iter_mut().filter(|own| own.due.is_some()) {
            own.link.finish(&|what| seat.goes_on() && patience(what));
            own.due = None;
        }
        let failures = self.party.take().map(|own| own.finish(patience)).unwrap_or_default();
        self.record().map(|own| FederationRecord { failures: [own.failures, failures].concat(), ..own })
    }

    /// An RTI that it has started goes on serving until the others are done.
    pub fn linger(&mut self, patience: Patience) {
        self.all.iter_mut().for_each(|own| own.link.linger(&|what| self.seat.goes_on() && patience(what)));
    }
}

fn keep_pace(anchor: Option<Instant>, now: Time, patience: Patience) -> Result<(), Halt> {
    const LOOK: Duration = Duration::from_millis(50);
    let due = anchor.map(|own| own + Duration::from_nanos(now.0));
    while let Some(left) = due.and_then(|own| own.checked_duration_since(Instant::now())).filter(|own| !own.is_zero()) {
        patience(None).then_some(()).ok_or(Halt::Cancelled)?;
        std::thread::sleep(left.min(LOOK));
    }
    Ok(())
}

/// `numbers` for `signals`, end to end, if they are as many and all can be simulated with.
pub(crate) fn spread(signals: &[Signal], mut numbers: &[f64]) -> Option<Vec<Write>> {
    numbers.iter().all(|own| own.abs() <= limits::MAGNITUDE).then_some(())?;
    let all = signals.iter().map(|&own| Some((own, numbers.split_off(..own.width)?.to_vec()))).collect();
    if numbers.is_empty() { all } else { None }
}
