//! A run whose vehicles are robots on an outside USARSim server. All that comes from there is an input like any other.

use std::net::{TcpStream, ToSocketAddrs};
use std::time::{Duration, Instant};

use robsim_base::Diagnostic;
use robsim_mobility::every;
use robsim_net::usarsim::{Peer, Remote, Wake};
use robsim_scenario::{Scenario, Simulation};
use robsim_sim::Time;

use crate::Server;
use crate::guests::Host;
use crate::journal::Input;

struct Link {
    name: String,
    peer: Peer,
    remote: Remote,
    /// When it was last heard of, and whether it ever was.
    heard: (Instant, bool),
    /// In lock-step: whether a step has been asked for and is not yet confirmed.
    is_stepping: bool,
}

pub struct Outside {
    address: String,
    is_in_lock_step: bool,
    wake: Wake,
    links: Vec<Link>,
    /// Whether the links have served a run.
    are_used: bool,
}

impl Outside {
    const PATIENCE: Duration = Duration::from_secs(10);
    /// Between two commands, in seconds.
    const PERIOD: f64 = 0.05;

    /// Each vehicle gets a connection of its own.
    pub fn open(
        server: &Server,
        scenario: &Scenario,
        address: &str,
        is_in_lock_step: bool,
    ) -> Result<Self, Diagnostic> {
        let mut own =
            Self { address: address.into(), is_in_lock_step, wake: server.waker(), links: Vec::new(), are_used: false };
        own.connect(scenario).map(|()| own)
    }

    fn connect(&mut self, scenario: &Scenario) -> Result<(), Diagnostic> {
        let failure = |why: std::io::Error| {
            Diagnostic::error(format!("cannot reach a USARSim server at `{}`: {why}", self.address))
                .remedy("give --connect HOST:PORT of one that runs")
        };
        self.links.clear();
        for (unit, head) in scenario.units().iter().zip(scenario.reported_heads()) {
            let mut tries = self
                .address
                .to_socket_addrs()
                .map_err(failure)?
                .map(|own| TcpStream::connect_timeout(&own, Self::PATIENCE));
            let first = tries.next().unwrap_or_else(|| Err(std::io::ErrorKind::NotFound.into()));
            let stream = first.or_else(|why| tries.find_map(Result::ok).ok_or(why)).map_err(failure)?;
            let (peer, remote, mut out) =
                (Peer::new(stream, 1e6, self.wake.clone()).map_err(failure)?, Remote::new(unit, *head), String::new());
            remote.init(&mut out);
            let link = Link {
                name: unit.name.to_string(),
                peer,
                remote,
                heard: (Instant::now(), false),
                is_stepping: self.is_in_lock_step,
            };
            _ = link.is_stepping.then(|| Remote::step(every(Self::PERIOD, scenario.step), &mut out));
            link.peer.send(&out);
            self.links.push(link);
        }
        Ok(())
    }

    /// For a new run, the robots are made anew.
    pub(crate) fn reset(&mut self, scenario: &Scenario) -> Result<(), Diagnostic> {
        if std::mem::replace(&mut self.are_used, true) { self.connect(scenario) } else { Ok(()) }
    }

    /// `None` if the wall sets the pace. The run begins once all robots are there.
    pub(crate) fn allow_step(&self) -> Option<bool> {
        match self.is_in_lock_step {
            true => Some(self.links.iter().all(|own| !own.is_stepping)),
            false => self.links.iter().any(|own| !own.heard.1).then_some(false),
        }
    }

    pub(crate) fn attend(&mut self, host: &mut dyn Host, is_running: bool) -> Result<(), Diagnostic> {
        const TURN: usize = 64;
        for link in &mut self.links {
            for line in std::iter::from_fn(|| link.peer.next_line()).take(TURN).collect::<Vec<_>>() {
                link.heard = if line.head == "NFO" { link.heard } else { (Instant::now(), true) };
                link.is_stepping &= line.head != "STEP";
                let simulation = host.simulation();
                // A run that stands has no use for them, and its journal would grow for ever.
                let changes = if is_running || self.is_in_lock_step {
                    link.remote.hear(&line, simulation.now(), simulation.row())
                } else {
                    Vec::new()
                };
                let inputs: Vec<Input> = changes.into_iter().flat_map(|own| Input::writes(simulation, own)).collect();
                inputs.into_iter().try_for_each(|own| host.give(own).map(drop))?;
            }
            let mut out = String::new();
            _ = (!is_running && !self.is_in_lock_step).then(|| link.remote.command(None, &mut out));
            link.peer.send(&out);
            link.remote.check_sensors(host.simulation().now(), host.simulation().row())?;
            let (name, is_due) = (&link.name, link.is_stepping || !self.is_in_lock_step);
            if link.peer.has_ended() {
                return Err(Diagnostic::error(format!(
                    "the server at `{}` has closed the connection of `{name}`",
                    self.address
                )));
            } else if is_due && link.heard.0.elapsed() > Self::PATIENCE {
                let fault = Diagnostic::error(format!(
                    "the server at `{}` has sent nothing of `{name}` for {} s",
                    self.address,
                    Self::PATIENCE.as_secs()
                ));
                return Err(fault.remedy(
                    "it must know the vehicle's `usarsim.class`, and both sides or neither must be in lock-step",
                ));
            }
        }
        Ok(())
    }

    /// Follows each step.
    pub(crate) fn report(&mut self, simulation: &Simulation) {
        let period: Time = every(Self::PERIOD, simulation.scenario().step);
        for link in self.links.iter_mut().filter(|_| simulation.now().0.is_multiple_of(period.0)) {
            let mut out = String::new();
            link.remote.command(Some(simulation.row()), &mut out);
            if self.is_in_lock_step {
                Remote::step(period, &mut out);
                (link.is_stepping, link.heard.0) = (true, Instant::now());
            }
            link.peer.send(&out);
        }
    }
}
