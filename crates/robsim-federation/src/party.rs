//! The other federates of one file, each on a thread of its own.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use robsim_base::Diagnostic;
use robsim_hla::{Patience, Server};
use robsim_scenario::{EffortLimits, Scenario, Simulation};
use robsim_sim::Time;

use crate::{Halt, Links, Role};

/// Runs a federate to its end, and gives its failures. An error is why it could not run.
pub type Work = Arc<dyn Fn(&Arc<Scenario>, Seat) -> Result<Vec<String>, String> + Send + Sync>;

/// What the federates of one process share.
#[derive(Clone, Default)]
pub struct Seat {
    /// Of an RTI that is theirs alone.
    pub(crate) address: Option<String>,
    is_called_off: Arc<AtomicBool>,
    fault: Arc<OnceLock<String>>,
}

impl Seat {
    pub fn goes_on(&self) -> bool {
        !self.is_called_off.load(Relaxed)
    }

    fn call_off(&self) {
        self.is_called_off.store(true, Relaxed);
    }
}

pub(crate) struct Party {
    seat: Seat,
    threads: Vec<JoinHandle<Vec<String>>>,
    has_work: bool,
    _rti: Option<Server>,
}

impl Party {
    pub fn start(scenario: &Scenario, work: Option<Work>) -> Result<Option<Self>, Diagnostic> {
        let Some(terms) = scenario.links.federation.as_ref().filter(|_| !scenario.companions.is_empty()) else {
            return Ok(None);
        };
        let failed = |why: std::io::Error| Diagnostic::error(format!("cannot start the federation: {why}"));
        let rti = (!terms.is_rti_stated).then(|| Server::open("127.0.0.1:0")).transpose().map_err(failed)?;
        let seat = Seat { address: rti.as_ref().map(|own| own.address().to_string()), ..Seat::default() };
        let (mut party, end) =
            (Self { seat, threads: Vec::new(), has_work: work.is_some(), _rti: rti }, scenario.duration);
        let work = work.unwrap_or_else(|| Arc::new(move |own, seat| keep_up(own, seat, end)));
        for own in scenario.companions.clone() {
            let (seat, work) = (party.seat(), work.clone());
            party.threads.push(thread::Builder::new().spawn(move || attend(&own, &seat, &work)).map_err(failed)?);
        }
        Ok(Some(party))
    }

    pub fn seat(&self) -> Seat {
        self.seat.clone()
    }

    /// Why one could not run, which explains what has become of the others. It is told just after that one has left.
    pub fn fault(&self) -> Option<String> {
        _ = self.seat.goes_on().then(|| thread::sleep(Duration::from_millis(200)));
        self.seat.fault.get().cloned()
    }

    /// The failures of all.
    pub fn finish(mut self, patience: Patience) -> Vec<String> {
        while self.has_work && self.threads.iter().any(|own| !own.is_finished()) && patience(None) {
            thread::sleep(Duration::from_millis(1));
        }
        self.dismiss()
    }

    fn dismiss(&mut self) -> Vec<String> {
        self.seat.call_off();
        self.threads.drain(..).flat_map(JoinHandle::join).flatten().collect()
    }
}

impl Drop for Party {
    fn drop(&mut self) {
        self.dismiss();
    }
}

fn attend(scenario: &Arc<Scenario>, seat: &Seat, work: &Work) -> Vec<String> {
    let name = scenario.links.federation.as_ref().map_or("", |own| &own.terms.name);
    let named = |cause: String| format!("in the federate `{name}`, {cause}");
    match work(scenario, seat.clone()) {
        Ok(failures) => failures.into_iter().map(named).collect(),
        Err(_) if !seat.goes_on() => Vec::new(),
        Err(cause) => {
            let cause = seat.fault.get_or_init(|| named(cause)).clone();
            seat.call_off();
            vec![cause]
        }
    }
}

/// It ends by itself only if it is meant to leave before the one that leads, which ends at `end`.
fn keep_up(scenario: &Arc<Scenario>, seat: Seat, end: Time) -> Result<Vec<String>, String> {
    let mut simulation = Simulation::new(scenario, EffortLimits::Apply).map_err(|own| own.cause)?;
    let Some(mut links) = Links::open(&mut simulation, Role::Companion(seat.clone())).map_err(|own| own.cause)? else {
        return Ok(Vec::new());
    };
    let leaves_early = Time::ZERO < scenario.duration && scenario.duration < end;
    loop {
        match links.attend(&mut simulation, &|_| true) {
            Err(Halt::Failed(cause)) => return Err(cause),
            Ok(()) if seat.goes_on() && !(leaves_early && simulation.is_over()) && simulation.tick().is_ok() => {}
            _ => break,
        }
    }
    links.finish(&|_| true);
    links.linger(&|_| true);
    Ok(Vec::new())
}
