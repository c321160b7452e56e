//! What a flight tells the browsers, and when.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::Flight;
use crate::downlink::Downlink;
use crate::protocol::Phase;

pub(super) struct Bulletin {
    /// Whether the last frame is out of date.
    pub has_moved: bool,
    next_frame: Instant,
    next_status: Instant,
    next_map: Instant,
    /// Whether robots have come or gone since the browsers were last told the scene, and when they may be again.
    pub is_outdated: bool,
    next_setup: Instant,
    /// How often the steps had changed, and the last of them.
    steps: (Option<usize>, Value),
    /// Likewise, of the executive's decisions.
    decisions: (Option<usize>, Value),
    /// The names of the blocks as the browsers have them.
    blocks: Vec<String>,
}

impl Bulletin {
    const STATUS_PERIOD: Duration = Duration::from_millis(200);
    const MAP_PERIOD: Duration = Duration::from_millis(500);
    const MOST_STEPS: usize = 60;
    const MOST_DECISIONS: usize = 40;
    const MOST_NODES: usize = 300;

    pub fn new() -> Self {
        let now = Instant::now();
        Self {
            has_moved: true,
            next_frame: now,
            next_status: now,
            next_map: now,
            is_outdated: false,
            next_setup: now,
            steps: (None, Value::Null),
            decisions: (None, Value::Null),
            blocks: Vec::new(),
        }
    }

    /// Something has happened that should be known at once.
    pub fn refresh(&mut self) {
        (self.has_moved, self.next_status) = (true, Instant::now());
    }
}

impl Flight<'_> {
    pub(super) fn publish(&mut self) {
        let (wall, bulletin) = (Instant::now(), &mut self.bulletin);
        if bulletin.is_outdated {
            if self.cockpit.people == 0 || wall < bulletin.next_setup {
                return;
            }
            self.cockpit.server.board().set_up(&crate::setup::setup(&self.simulation));
            self.downlink = Downlink::new(self.simulation.scenario());
            self.downlink.observe(&self.simulation);
            *bulletin = Bulletin { next_setup: Instant::now() + Bulletin::MAP_PERIOD, ..Bulletin::new() };
        }
        if wall >= bulletin.next_map && self.cockpit.people > 0 && self.simulation.status().is_ok() {
            bulletin.next_map = wall + Bulletin::MAP_PERIOD;
            crate::maps::map(&self.simulation).iter().for_each(|own| self.cockpit.server.board().draw_map(own));
        }
        if wall >= self.bulletin.next_status || self.bulletin.steps.0 != Some(self.simulation.step_changes()) {
            self.announce(match self.simulation.status() {
                Err(_) => Phase::Stopped,
                Ok(()) if self.cockpit.is_running => Phase::Running,
                Ok(()) => Phase::Paused,
            });
        }
        if self.bulletin.has_moved && wall >= self.bulletin.next_frame {
            // A little sooner, so that a frame is not put off by a whole step.
            let period = Duration::from_nanos(self.downlink.frame_period.0).mul_f64(0.95);
            (self.bulletin.has_moved, self.bulletin.next_frame) = (false, wall + period);
            let frame = self.downlink.frame(&self.simulation, self.verdict.is_some());
            frame.into_iter().for_each(|own| self.cockpit.server.board().show(own));
        }
    }

    pub(super) fn announce(&mut self, phase: Phase) {
        let (bulletin, cockpit, simulation) = (&mut self.bulletin, &*self.cockpit, &self.simulation);
        let changes = simulation.step_changes();
        if bulletin.steps.0 != Some(changes) {
            let skipped = simulation.step_count().saturating_sub(Bulletin::MOST_STEPS);
            bulletin.steps = (Some(changes), json!({"skipped": skipped, "last": simulation.steps(skipped)}));
        }
        if let Some((all, changes)) =
            simulation.executive().map(|own| own.decisions()).filter(|own| bulletin.decisions.0 != Some(own.1))
        {
            let last = all[all.len().saturating_sub(Bulletin::MOST_DECISIONS)..].iter();
            let shown =
                last.map(|own| json!({"time": own.time, "kind": own.kind, "text": own.text, "steps": own.steps}));
            bulletin.decisions = (Some(changes), shown.collect());
        }
        if !simulation.blocks().map(|own| own.name()).eq(&bulletin.blocks) {
            bulletin.blocks = simulation.blocks().map(|own| own.name().into()).collect();
            self.timing.forget_blocks(bulletin.blocks.len());
            cockpit.server.board().list_blocks(&crate::setup::blocks(simulation, &self.downlink.excerpt));
        }
        bulletin.next_status = Instant::now() + Bulletin::STATUS_PERIOD;
        cockpit.server.board().post(&json!({
            "type": "status",
            "epoch": cockpit.epoch,
            "phase": phase,
            "time": simulation.now().seconds(),
            "speed": cockpit.speed,
            "achieved": self.pacer.achieved(),
            "people": cockpit.people,
            "seats": cockpit.seats.describe(),
            "steps": bulletin.steps.1["last"],
            "earlierSteps": bulletin.steps.1["skipped"],
            "nodes": simulation.nodes().into_iter().take(Bulletin::MOST_NODES).collect::<Vec<_>>(),
            "decisions": bulletin.decisions.1,
            "awaitsApproval": simulation.executive().is_some_and(|own| own.awaits_approval()),
            "verdict": self.verdict,
            "hasReport": cockpit.server.has_report(),
            "fault": cockpit.fault,
            "timing": self.timing.describe(),
        }));
    }
}
