//! USARSim's clients: each brings a robot, and takes it away as it goes.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::mpsc::{Receiver, sync_channel};
use std::time::{Duration, Instant};

use robsim_base::{Diagnostic, limits};
use robsim_net::usarsim::{Doorway, Frame, ImageServer, Moment, Peer, Rectangle, Session, Wish};
use robsim_scenario::{Scenario, Simulation};
use robsim_sim::Time;

use crate::journal::{Arrival, Input};
use crate::server::{Server, listen};

/// Whatever has the simulation, and changes it only by inputs.
pub(crate) trait Host {
    fn simulation(&self) -> &Simulation;

    /// The inner error is a refusal of the input.
    fn give(&mut self, input: Input) -> Result<Result<(), Diagnostic>, Diagnostic>;
}

struct Client {
    peer: Peer,
    session: Session,
    /// The name of its robot, and the place of that among the vehicles and its tile.
    robot: Option<String>,
    place: Option<(usize, usize)>,
    /// In lock-step: the time up to which it has let the run go.
    until: Time,
    /// Since when others have waited for it.
    is_awaited: Option<Instant>,
}

pub struct Guests {
    doorway: Doorway,
    images: ImageServer,
    arrivals: Receiver<Peer>,
    clients: Vec<Client>,
    /// In lock-step: how many robots must be there for the next step. Once they have been, it is one.
    lock_step: Option<usize>,
    first_count: Option<usize>,
    tags: HashMap<u64, String>,
    /// Of a tile.
    pitch: [usize; 2],
}

fn corner(pitch: [usize; 2], tile: usize) -> [usize; 2] {
    const COLUMNS: usize = 4;
    [tile % COLUMNS * pitch[0], tile / COLUMNS * pitch[1]]
}

impl Client {
    fn moment<'a>(
        &self,
        simulation: &'a Simulation,
        tags: &'a mut HashMap<u64, String>,
        pitch: [usize; 2],
    ) -> Moment<'a> {
        let (scenario, place) = (simulation.scenario(), self.place);
        let unit = place.map(|own| &scenario.units()[own.0]);
        let view = place
            .filter(|_| unit.and_then(|own| self.session.camera(own)).is_some())
            .map(|own| (own.1, corner(pitch, own.1)));
        let starts = scenario.world.fleet.as_ref().map_or(&[][..], |own| &own.starts);
        Moment { now: simulation.now(), row: simulation.row(), unit, view, starts, tags }
    }

    fn is_ready(&self, now: Time) -> bool {
        self.until > now && !self.peer.is_behind()
    }
}

impl Guests {
    /// `ports` are those of commands and of images. In `lock_step`, the run waits for so many robots.
    pub fn open(
        server: &Server,
        scenario: &Scenario,
        (host, ports): (&str, [u16; 2]),
        lock_step: Option<usize>,
    ) -> Result<Self, Diagnostic> {
        /// A client in lock-step is as fast as the run, which may be far faster than the wall.
        const HASTE: f64 = 25.0;
        let hosting = scenario.world.hosting().ok_or_else(|| Diagnostic::error("this scenario takes no clients"))?;
        let ((sender, arrivals), wake) = (sync_channel(limits::GUESTS), server.waker());
        let rate = limits::LINE_RATE * if lock_step.is_some() { HASTE } else { 1.0 };
        let failure = |why| Diagnostic::error(format!("cannot serve USARSim's clients: {why}"));
        let doorway = Doorway::open(listen(host, ports[0], "--usarsim")?.0, move |stream| {
            _ = Peer::new(stream, rate, wake.clone()).map(|own| sender.send(own));
            wake();
        });
        let images = ImageServer::open(
            listen(host, ports[1], "--usarsim-images")?.0,
            (hosting.image_type, hosting.sends_first_image),
            server.waker(),
        );
        let (doorway, images) = (doorway.map_err(failure)?, images.map_err(failure)?);
        Ok(Self {
            doorway,
            images,
            arrivals,
            clients: Vec::new(),
            lock_step,
            first_count: lock_step,
            tags: HashMap::new(),
            pitch: [0; 2],
        })
    }

    /// Where commands are taken, and where images are.
    pub fn places(&self) -> [SocketAddr; 2] {
        [self.doorway.place, self.images.place()]
    }

    /// For a new run. The robots of those who are there have gone with the last.
    pub(crate) fn reset(&mut self, scenario: &Scenario) {
        self.clients.clear();
        self.tags =
            scenario.world.fleet.iter().flat_map(|own| &own.tags).map(|own| (own.id, own.data.clone())).collect();
        (self.lock_step, self.pitch) =
            (self.first_count, scenario.world.hosting().map_or([1; 2], |own| own.largest_picture()));
    }

    pub(crate) fn are_there(&self) -> bool {
        !self.clients.is_empty()
    }

    /// `None` if the wall sets the pace.
    pub(crate) fn allow_step(&self, now: Time) -> Option<bool> {
        let mut drivers = self.clients.iter().filter(|own| own.robot.is_some());
        self.lock_step.map(|count| drivers.clone().count() >= count.max(1) && drivers.all(|own| own.is_ready(now)))
    }

    /// Greets, hears and sees off. Each gets a turn of the same length.
    pub(crate) fn attend(&mut self, host: &mut dyn Host) -> Result<(), Diagnostic> {
        for index in (0..self.clients.len()).rev() {
            self.hear(index, host)?;
            if self.clients[index].peer.has_ended() || self.has_tried_patience(index, host.simulation()) {
                self.clients
                    .remove(index)
                    .robot
                    .into_iter()
                    .try_for_each(|own| host.give(Input::Leave(own)).map(drop))?;
                self.locate(host.simulation());
            }
        }
        let simulation = host.simulation();
        while let Ok(peer) = self.arrivals.try_recv() {
            let (scenario, mut out) = (simulation.scenario(), String::new());
            if self.clients.len() < limits::GUESTS && simulation.status().is_ok() {
                Session::greet(&scenario.manifest.name, scenario.time_limit(), &mut out);
                peer.send(&out);
                self.clients.push(Client {
                    peer,
                    session: Session::default(),
                    robot: None,
                    place: None,
                    until: Time::ZERO,
                    is_awaited: None,
                });
            }
        }
        self.images.answer(|part| self.frame(simulation, part));
        Ok(())
    }

    fn hear(&mut self, index: usize, host: &mut dyn Host) -> Result<(), Diagnostic> {
        const TURN: usize = 32;
        let (now, mut out) = (host.simulation().now(), String::new());
        for _ in 0..TURN {
            let client = &mut self.clients[index];
            // What follows a step belongs after it.
            let Some(line) = (client.until <= now).then(|| client.peer.next_line()).flatten() else { break };
            let mut moment = client.moment(host.simulation(), &mut self.tags, self.pitch);
            match client.session.hear(&line, &mut moment, &mut out) {
                Some(Wish::Step(time)) if self.lock_step.is_some() => {
                    client.until = now + time.in_steps(host.simulation().scenario().step);
                }
                Some(Wish::Flip) => {
                    client.robot.clone().into_iter().try_for_each(|own| host.give(Input::Flip(own)).map(drop))?
                }
                Some(Wish::Join { name, class, pose }) => {
                    let name = free_name(&name, host.simulation());
                    let [position, rpy] = pose.map(|own| own.to_array());
                    client.robot = host
                        .give(Input::Join(Arrival { name: name.clone(), class, position, rpy }))?
                        .ok()
                        .map(|()| name);
                    client
                        .robot
                        .iter()
                        .filter_map(|own| host.simulation().unit(own))
                        .for_each(|own| client.session.begin(own, now));
                    self.locate(host.simulation());
                }
                _ => {}
            }
        }
        self.clients[index].peer.send(&out);
        Ok(())
    }

    /// Follows a robot's coming or going.
    fn locate(&mut self, simulation: &Simulation) {
        let (guests, units) = (simulation.guests(), simulation.scenario().units().len());
        for client in &mut self.clients {
            let index = client.robot.as_ref().and_then(|name| guests.iter().position(|own| own.name == *name));
            client.place = index.map(|own| (units - guests.len() + own, guests[own].berth));
        }
    }

    /// One that is alone may take as long as it likes.
    fn has_tried_patience(&mut self, index: usize, simulation: &Simulation) -> bool {
        let (now, client) = (simulation.now(), &self.clients[index]);
        let is_awaited = self.lock_step == Some(1)
            && client.robot.is_some()
            && !client.is_ready(now)
            && self.clients.iter().any(|own| own.is_ready(now));
        let since = &mut self.clients[index].is_awaited;
        *since = is_awaited.then(|| since.unwrap_or_else(Instant::now));
        let patience = simulation.scenario().world.hosting().map_or(0.0, |own| own.patience);
        since.is_some_and(|own| own.elapsed() > Duration::from_secs_f64(patience))
    }

    /// Comes before each step.
    pub(crate) fn writes(&self, simulation: &Simulation) -> Vec<Input> {
        let mut drivers: Vec<(usize, &Client)> =
            self.clients.iter().filter_map(|own| Some((own.place?.0, own))).collect();
        drivers.sort_by_key(|own| own.0);
        let changes = drivers
            .into_iter()
            .flat_map(|(unit, own)| own.session.writes(&simulation.scenario().units()[unit], simulation.row()));
        changes.flat_map(|own| Input::writes(simulation, own)).collect()
    }

    /// Follows each step. A client that does not read misses what it would only get late.
    pub(crate) fn report(&mut self, simulation: &Simulation) {
        let mut out = String::new();
        for client in &mut self.clients {
            if self.lock_step.is_some() || !client.peer.is_behind() {
                let moment = client.moment(simulation, &mut self.tags, self.pitch);
                client.session.report(&moment, &mut out);
            }
            _ = (client.until == simulation.now()).then(|| Session::confirm_step(simulation.now(), &mut out));
            client.peer.send(&out);
            out.clear();
        }
        self.lock_step = self.lock_step.and(Some(1));
    }

    /// The run has ended. Their robots stay as they are.
    pub(crate) fn dismiss(&mut self) {
        self.clients.clear();
    }

    fn frame(&self, simulation: &Simulation, part: Option<Rectangle>) -> Frame {
        let mut frame = Frame { size: self.pitch, tiles: Vec::new() };
        for (client, (unit, tile)) in self.clients.iter().filter_map(|own| Some((own, own.place?))) {
            let (unit, at) = (&simulation.scenario().units()[unit], corner(self.pitch, tile));
            let Some((device, lens)) = client.session.camera(unit) else { continue };
            let meets = |[from, size]: Rectangle| {
                (0..2).all(|own| from[own] < at[own] + self.pitch[own] && at[own] < from[own] + size[own])
            };
            frame.size = [0, 1].map(|own| frame.size[own].max(at[own] + self.pitch[own]));
            frame.tiles.extend(
                part.is_none_or(meets).then(|| Some((at, simulation.exposure(unit, device, lens).ok()?))).flatten(),
            );
        }
        frame
    }
}

/// A name that is taken gets a number.
fn free_name(wanted: &str, simulation: &Simulation) -> String {
    let stem = if wanted.is_empty() { "robot".into() } else { wanted.replace(['/', '*'], "_") };
    let mut all = std::iter::once(stem.clone()).chain((2..10 * limits::VEHICLES).map(|own| format!("{stem}-{own}")));
    all.find(|own| simulation.is_free_name(own)).unwrap_or_default()
}
