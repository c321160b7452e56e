//! Every stretch of time in which a joint is beyond one of its limits.

use robsim_base::Diagnostic;
use robsim_base::display::seconds;
use robsim_scenario::Manifest;
use robsim_scenario::manifest::{JointInfo, RobotInfo, Role, StepInfo};
use robsim_sim::{Channel, SignalTable};

use super::rounding;
use crate::summary::{Analysis, Breach, Limit};

/// Of each limit of each joint. A joint that chatters would else fill the memory.
const LISTED: usize = 1000;

/// How near to its stop a joint is on it.
const AT_STOP: f64 = 1e-7;

pub(super) struct Breaches<'a> {
    watches: Vec<Watch<'a>>,
    /// Whether a row that is within [`Breaches::allowed`] would change nothing.
    pub is_calm: bool,
}

struct Watch<'a> {
    robot: &'a RobotInfo,
    joint: &'a JointInfo,
    limit: Limit,
    channel: Channel,
    bounds: [f64; 2],
    /// The bounds, with room for rounding.
    allowed: [f64; 2],
    /// In a run an actuator cannot pass its limit: the breach is to be held at it.
    saturates: bool,
    /// Nor can a servo pass its stop. That it starts there is no breach, so this watch begins once it has left.
    stops: bool,
    is_armed: bool,
    open: Option<Breach>,
    closed: Vec<Breach>,
    count: usize,
}

impl<'a> Breaches<'a> {
    pub fn new(manifest: &'a Manifest, signals: &SignalTable, analysis: Analysis) -> Result<Self, Diagnostic> {
        let mut watches = Vec::new();
        for (robot, joint) in manifest
            .loaded_robots()
            .flat_map(|robot| robot.joints.iter().filter(|joint| !joint.grips).map(move |joint| (robot, joint)))
        {
            for limit in [Limit::Position, Limit::Speed, Limit::Acceleration, Limit::Effort] {
                let (signal, Some(bounds @ [lower, upper])) = limit.of(joint) else { continue };
                let saturates = limit == Limit::Effort && analysis == Analysis::Run && !joint.is_servo();
                let stops =
                    limit == Limit::Position && analysis == Analysis::Run && (joint.is_servo() || joint.has_fault);
                let room = |bound: f64| match (saturates, stops) {
                    (true, _) => -rounding(bound),
                    (_, true) => -AT_STOP,
                    _ if limit == Limit::Position && joint.role == Role::Passive => 100.0 * AT_STOP,
                    _ => rounding(bound),
                };
                let allowed = [lower - room(lower), upper + room(upper)];
                let channel = signals.channel(&robot.signal(joint, signal))?;
                watches.push(Watch {
                    robot,
                    joint,
                    limit,
                    channel,
                    bounds,
                    allowed,
                    saturates,
                    stops,
                    is_armed: !stops,
                    open: None,
                    closed: Vec::new(),
                    count: 0,
                });
            }
        }
        Ok(Self { watches, is_calm: false })
    }

    pub fn allowed(&self) -> impl Iterator<Item = (&Channel, [f64; 2])> {
        self.watches.iter().map(|own| (&own.channel, own.allowed))
    }

    pub fn observe(&mut self, time: f64, value_of: impl Fn(&Channel) -> f64, steps: &[StepInfo]) {
        self.is_calm = true;
        for watch in &mut self.watches {
            let value = value_of(&watch.channel);
            if watch.is_armed && watch.open.is_none() && (watch.allowed[0]..=watch.allowed[1]).contains(&value) {
                continue;
            }
            self.is_calm = false;
            let passed = [value < watch.allowed[0], value > watch.allowed[1]]
                .iter()
                .position(|&is| is)
                .map(|end| watch.bounds[end]);
            watch.is_armed |= watch.bounds.iter().all(|bound| (value - bound).abs() > 1e4 * AT_STOP);
            let passed = passed.filter(|_| watch.is_armed);
            // An actuator that goes from full drive to full braking is still held back.
            let has_ended = |open: &Breach| if watch.saturates { passed.is_none() } else { Some(open.bound) != passed };
            if watch.open.as_ref().is_some_and(has_ended) {
                watch.close(steps);
            }
            if let Some(bound) = passed {
                watch.extend(time, value, bound);
            }
        }
    }

    /// The breaches in the order of time, and one sentence for each limit that has any. `blow` tells of a collision of
    /// a robot that has come just before a time.
    pub fn finish(mut self, blow: impl Fn(&str, f64) -> Option<String>) -> (Vec<Breach>, Vec<String>) {
        self.watches.iter_mut().for_each(|watch| watch.close(&[]));
        self.watches.retain(|watch| watch.count > 0);
        self.watches.sort_by(|a, b| a.closed[0].start.total_cmp(&b.closed[0].start));
        let failures = self.watches.iter().map(|own| own.failure(blow(&own.robot.name, own.closed[0].start))).collect();
        let mut breaches: Vec<Breach> = self.watches.into_iter().flat_map(|watch| watch.closed).collect();
        breaches.sort_by(|a, b| a.start.total_cmp(&b.start));
        (breaches, failures)
    }
}

impl Watch<'_> {
    fn extend(&mut self, time: f64, value: f64, bound: f64) {
        let open = self.open.get_or_insert_with(|| Breach {
            robot: self.robot.name.clone(),
            joint: self.joint.name.clone(),
            limit: self.limit,
            unit: self.channel.kind.unit().into(),
            bound,
            start: time,
            end: time,
            worst: value,
            worst_time: time,
        });
        open.end = time;
        if bound == open.bound && (value - bound).abs() > (open.worst - bound).abs() + rounding(bound) {
            (open.worst, open.worst_time) = (value, time);
        }
    }

    /// A command that jumps is bound to saturate its actuator. That is a breach only if it lasts to the step's end.
    fn close(&mut self, steps: &[StepInfo]) {
        let Some(breach) = self.open.take() else { return };
        let follows_jump = |step: &StepInfo| {
            step.jumps.contains(&format!("{}/joints/{}", breach.robot, breach.joint))
                && step.start <= breach.start
                && breach.end < step.end
        };
        if self.saturates && steps.iter().any(follows_jump) {
            return;
        }
        self.count += 1;
        if self.count <= LISTED {
            self.closed.push(breach);
        }
    }

    fn failure(&self, blow: Option<String>) -> String {
        let excess = |breach: &&Breach| (breach.worst - breach.bound).abs();
        let worst = self.closed.iter().rev().max_by(|a, b| excess(a).total_cmp(&excess(b))).unwrap_or(&self.closed[0]);
        let (kind, first) = (self.channel.kind, seconds(self.closed[0].start));
        let who = format!("joint `{}` of `{}`", self.joint.name, self.robot.name);
        let often = match self.count {
            1 => String::new(),
            count @ ..=LISTED => format!(" ({count} times)"),
            count => format!(" ({count} times, of which {LISTED} are listed)"),
        };
        match self.saturates {
            true => format!(
                "{who} is held back by its effort limit of {} from {first}{often}{}",
                kind.show(worst.bound.abs()),
                blow.map_or("; `robsim size` gives what it needs".into(), |own| format!(", when {own}"))
            ),
            false if self.stops => format!("{who} meets its stop at {} from {first}{often}", kind.show(worst.bound)),
            false => format!(
                "{who} exceeds its {} limit of {} from {first}{often}, and reaches {} at {}",
                self.limit.name(),
                kind.show(worst.bound),
                kind.show(worst.worst),
                seconds(worst.worst_time)
            ),
        }
    }
}
