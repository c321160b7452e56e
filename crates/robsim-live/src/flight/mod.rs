//! One run in real time, from time zero until it is reset, its file changes, or the program ends.

mod links;
mod requests;
mod status;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use robsim_base::Diagnostic;
use robsim_scenario::links::FederationRecord;
use robsim_scenario::{EffortLimits, Scenario, Simulation};
use robsim_sim::Time;
use serde::Serialize;

use crate::downlink::Downlink;
use crate::guests::Host;
use crate::history::History;
use crate::journal::{Header, Input, Journal};
use crate::pacer::Pacer;
use crate::partners::Partners;
use crate::protocol::Phase;
use crate::seats::Seats;
use crate::timing::Timing;
use crate::{Guests, Outside, Server};
use status::Bulletin;

/// What records and judges a run.
pub trait Logbook {
    /// Comes before all else, and only if the run begins. It says where the journal goes.
    fn open(&mut self) -> Result<(PathBuf, Header), Diagnostic>;
    /// At time zero, and after each step.
    fn observe(&mut self, simulation: &Simulation) -> Result<(), Diagnostic>;
    /// What it has observed no longer holds. The journal does.
    fn forget(&mut self);
    /// Writes the results so far. The run may go on.
    fn conclude(
        &mut self,
        simulation: &Simulation,
        federation: Option<FederationRecord>,
    ) -> Result<Verdict, Diagnostic>;
}

#[derive(Clone, Debug, Serialize)]
pub struct Verdict {
    pub passed: bool,
    pub failures: Vec<String>,
    #[serde(skip)]
    pub report: PathBuf,
}

pub enum Landing {
    /// This scenario is to be flown next.
    Again(Arc<Scenario>),
    Quit,
}

/// What lasts from one run to the next.
pub struct Cockpit {
    server: Server,
    seats: Seats,
    people: usize,
    /// When the last of them left.
    deserted: Option<Instant>,
    is_running: bool,
    speed: f64,
    /// It changes whenever the run jumps.
    epoch: u64,
    /// Why the file, as it is now, does not load.
    fault: Option<String>,
    /// The scenario that the browsers have.
    shown: Option<Arc<Scenario>>,
    /// USARSim's clients, or an outside server.
    pub guests: Option<Guests>,
    pub outside: Option<Outside>,
}

impl Cockpit {
    pub fn new(server: Server) -> Self {
        let seats = Seats::default();
        Self {
            server,
            seats,
            people: 0,
            deserted: None,
            is_running: true,
            speed: 1.0,
            epoch: 0,
            fault: None,
            shown: None,
            guests: None,
            outside: None,
        }
    }

    /// Returns soon after `stop` is set. A run that has begun is concluded by then.
    pub fn fly(
        &mut self,
        scenario: &Arc<Scenario>,
        logbook: &mut dyn Logbook,
        stop: &AtomicBool,
    ) -> Result<Landing, Diagnostic> {
        let mut simulation = Simulation::new(scenario, EffortLimits::Apply)?;
        let partners = Partners::open(&mut simulation, self.server.waker())?;
        self.seats.fit(scenario);
        self.guests.iter_mut().for_each(|own| own.reset(scenario));
        self.outside.iter_mut().try_for_each(|own| own.reset(scenario))?;
        self.is_running |= self.guests.is_some();
        self.epoch += 1;
        if !self.shown.replace(scenario.clone()).is_some_and(|own| Arc::ptr_eq(&own, scenario)) {
            self.server.board().set_up(&crate::setup::setup(&simulation));
            // Else the clock would stand for seconds at a mesh's first touch.
            let (own, wanted) = (Scenario::clone(scenario), Arc::downgrade(scenario));
            std::thread::spawn(move || own.prepare_meshes(|| wanted.strong_count() > 0));
        }
        let mut flight = Flight {
            scenario: scenario.clone(),
            downlink: Downlink::new(scenario),
            pacer: Pacer::new(Time::ZERO, self.speed),
            cockpit: self,
            logbook,
            simulation,
            partners,
            journal: None,
            history: History::default(),
            timing: Timing::new(),
            bulletin: Bulletin::new(),
            steps_to_go: 0,
            verdict: None,
            is_concluded: true,
            landing: None,
        };
        flight.downlink.observe(&flight.simulation);
        flight.go(stop)
    }

    /// With nobody there, a run would only fill the disk. It goes on long enough for a link to bring its arms to rest.
    fn has_audience(&self) -> bool {
        const LINGERING: Duration = Duration::from_secs(60);
        let has_links = self.outside.is_some() || self.guests.as_ref().is_some_and(Guests::are_there);
        has_links || self.people > 0 || self.deserted.is_some_and(|own| own.elapsed() < LINGERING)
    }
}

struct Flight<'a> {
    cockpit: &'a mut Cockpit,
    logbook: &'a mut dyn Logbook,
    scenario: Arc<Scenario>,
    simulation: Simulation,
    partners: Option<Partners>,
    /// `None` until the run begins.
    journal: Option<Journal>,
    history: History,
    downlink: Downlink,
    pacer: Pacer,
    timing: Timing,
    bulletin: Bulletin,
    /// While it is paused.
    steps_to_go: u32,
    /// Of a run that stands at its end.
    verdict: Option<Verdict>,
    /// Whether the results on disk are those of the run as it stands.
    is_concluded: bool,
    landing: Option<Landing>,
}

impl Flight<'_> {
    /// Between the marks of the journal, and every so many of them a snapshot.
    const MARKS: Time = Time(250_000_000);
    const MARKS_PER_SNAPSHOT: u64 = 2;

    fn go(mut self, stop: &AtomicBool) -> Result<Landing, Diagnostic> {
        /// Requests get this many turns between two steps that are both due.
        const TURNS: usize = 8;
        const LONGEST_WAIT: Duration = Duration::from_millis(20);
        if self.simulation.status().is_err() {
            self.begin()?;
            self.end()?;
        }
        let mut turns = 0;
        while self.landing.is_none() && !stop.load(Ordering::Relaxed) {
            let was_moving = self.is_moving();
            if let Err(fault) = self.attend_links() {
                return self.conclude().and(Err(fault));
            }
            self.publish();
            let (wall, next) = (Instant::now(), self.simulation.now() + self.scenario.step);
            if !was_moving {
                self.restart_clock();
            }
            let due = if self.links_allow_step() == Some(true) { wall } else { self.pacer.due(next) };
            let is_held = self.partners.as_ref().is_some_and(|own| own.is_busy);
            let wait = (self.is_moving() && !is_held).then(|| due.saturating_duration_since(wall));
            let is_due = wait == Some(Duration::ZERO);
            let wait = wait.unwrap_or(LONGEST_WAIT).min(LONGEST_WAIT);
            if let Some(event) = (!is_due || turns < TURNS).then(|| self.cockpit.server.next_event(wait)).flatten() {
                let was_moving = self.is_moving();
                self.hear(event)?;
                turns += 1;
                if !was_moving {
                    self.restart_clock();
                }
            } else if is_due {
                self.tick(next)?;
                turns = 0;
            }
        }
        self.conclude()?;
        Ok(self.landing.unwrap_or(Landing::Quit))
    }

    fn is_moving(&self) -> bool {
        (self.cockpit.is_running || self.steps_to_go > 0)
            && self.cockpit.has_audience()
            && self.simulation.status().is_ok()
            && self.links_allow_step() != Some(false)
    }

    fn restart_clock(&mut self) {
        self.pacer = Pacer::new(self.simulation.now(), self.cockpit.speed);
    }

    /// Files are made only now, so that a run which never begins takes the place of none.
    fn begin(&mut self) -> Result<&mut Journal, Diagnostic> {
        self.is_concluded = false;
        let journal = match self.journal.take() {
            Some(journal) => journal,
            None => {
                let (path, header) = self.logbook.open()?;
                let journal = Journal::create(&path, &header)?;
                _ = (!self.has_links()).then(|| self.history.keep(&self.simulation, journal.length()));
                self.logbook.observe(&self.simulation)?;
                self.restart_clock();
                journal
            }
        };
        Ok(self.journal.insert(journal))
    }

    fn tick(&mut self, next: Time) -> Result<(), Diagnostic> {
        self.begin()?;
        let (wall, was_over) = (Instant::now(), self.is_over());
        let lateness = self.pacer.begin(next, wall);
        let driven = self.cockpit.guests.iter().flat_map(|own| own.writes(&self.simulation)).collect();
        for input in [self.cockpit.seats.guard(&self.simulation, wall), driven].concat() {
            _ = self.give(input)?;
        }
        let allowed = Duration::from_secs_f64(self.scenario.step.seconds() / self.cockpit.speed);
        self.timing.tick(&mut self.simulation, Instant::now(), [lateness, allowed]);
        (self.steps_to_go, self.verdict) = (self.steps_to_go.saturating_sub(1), None);
        self.logbook.observe(&self.simulation)?;
        _ = (!self.bulletin.is_outdated).then(|| self.downlink.observe(&self.simulation));
        self.report_to_links();
        self.bulletin.has_moved = true;
        if self.simulation.status().is_err() || (self.is_over() && !was_over) {
            return self.end();
        }
        let period = Self::MARKS.rounded_up_to(self.scenario.step).0;
        let has_links = self.has_links();
        if let Some(journal) = self.journal.as_mut().filter(|_| next.0.is_multiple_of(period)) {
            journal.mark(&self.simulation)?;
            // Not in the step in which the recording goes to disk.
            if next.0 / period % Self::MARKS_PER_SNAPSHOT == 1 && !has_links {
                self.history.keep(&self.simulation, journal.length());
            }
        }
        Ok(())
    }

    /// Whether the scenario's own run has an end, and has come to it.
    fn is_over(&self) -> bool {
        let length = if self.cockpit.guests.is_some() { self.scenario.time_limit() } else { self.scenario.duration };
        length > Time::ZERO && self.simulation.is_over()
    }

    fn end(&mut self) -> Result<(), Diagnostic> {
        (self.cockpit.is_running, self.steps_to_go) = (false, 0);
        self.part_from_links();
        self.verdict = self.conclude()?;
        self.bulletin.refresh();
        Ok(())
    }

    fn conclude(&mut self) -> Result<Option<Verdict>, Diagnostic> {
        if std::mem::replace(&mut self.is_concluded, true) {
            return Ok(None);
        }
        self.announce(Phase::Reporting);
        self.journal.iter_mut().try_for_each(|own| own.mark(&self.simulation))?;
        let verdict =
            self.logbook.conclude(&self.simulation, self.partners.as_ref().and_then(|own| own.record.clone()))?;
        self.cockpit.server.offer_report(&verdict.report);
        Ok(Some(verdict))
    }

    /// It stands paused at `time` afterwards. The inner error is a refusal.
    fn rewind(&mut self, time: Time) -> Result<Result<(), Diagnostic>, Diagnostic> {
        let time = time.nearest_whole(self.scenario.step);
        if self.has_links() {
            return Ok(Err(
                Diagnostic::error("a run cannot be rewound while it is joined to other programs").remedy("reset it")
            ));
        } else if time >= self.simulation.now() {
            return Ok(Ok(()));
        }
        // From early enough that what was on its way down is so again.
        let (mut simulation, length) = match self.history.back_to(time - self.downlink.depth()) {
            Ok(found) => found,
            Err(refusal) => return Ok(Err(refusal)),
        };
        self.announce(Phase::Rewinding);
        let mut downlink = Downlink::new(&self.scenario);
        downlink.observe(&simulation);
        self.journal.iter_mut().try_for_each(|own| own.mark(&self.simulation))?;
        self.begin()?.retrace((&mut simulation, length), time, |own| downlink.observe(own))?;
        self.logbook.forget();
        (self.simulation, self.downlink, self.verdict, self.steps_to_go) = (simulation, downlink, None, 0);
        (self.cockpit.is_running, self.cockpit.epoch) = (false, self.cockpit.epoch + 1);
        self.bulletin = Bulletin::new();
        self.cockpit.seats.let_go(&self.simulation).into_iter().try_for_each(|own| self.give(own).map(drop)).map(Ok)
    }
}

impl Host for Flight<'_> {
    fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    fn give(&mut self, input: Input) -> Result<Result<(), Diagnostic>, Diagnostic> {
        if self.simulation.status().is_err() {
            return Ok(Err(Diagnostic::error("the run has stopped").remedy("rewind it or reset it")));
        }
        // Hands on the controls of a run that stands at its end do not call for another report.
        let was_concluded = self.is_concluded && self.journal.is_some();
        self.begin()?;
        self.is_concluded = was_concluded;
        if let Err(refusal) = input.apply(&mut self.simulation) {
            return Ok(Err(refusal));
        }
        self.journal.iter_mut().for_each(|own| own.note(self.simulation.now(), input.clone()));
        self.bulletin.has_moved = true;
        if matches!(input, Input::Join(_) | Input::Leave(_)) {
            // A recording has the same signals throughout, so it can only be made once all guests are known.
            self.logbook.forget();
            (self.bulletin.is_outdated, self.cockpit.shown) = (true, None);
        }
        if self.simulation.status().is_err() {
            self.is_concluded = false;
            self.end()?;
        }
        Ok(Ok(()))
    }
}
