//! Joints that need not be on their commands all the time, but must get there.
//!
//! One whose command jumps is excused for being at its limits, but must have caught up by the end of that step. A servo
//! must come to rest near its command wherever that rests, and an ideal joint with a fault be near it after each step.
//! Of steps whose times only a run can tell, the end of the last is judged.

use robsim_base::Diagnostic;
use robsim_base::display::seconds;
use robsim_scenario::Manifest;
use robsim_scenario::manifest::{StepInfo, Travel};
use robsim_sim::{Channel, SignalTable};

use crate::summary::Analysis;

/// The time in which a joint must be there.
#[derive(Clone, Copy)]
struct Occasion {
    /// What ends with it, and when.
    what: &'static str,
    end: f64,
    /// Its first and last tick.
    during: [f64; 2],
}

pub(super) struct Arrival {
    joint: String,
    /// From the last to the next.
    occasions: Vec<Occasion>,
    tolerance: f64,
    /// Faster than this, both ways, it is swinging.
    swing: f64,
    /// Position, command and velocity.
    pub channels: [Channel; 3],
    /// So far in this occasion: the greatest gap, the greatest speed, and how often that passed `swing` a new way.
    seen: (f64, f64, usize),
    way: f64,
    /// The latest time and gap, if the end of the run is no occasion.
    last: Option<[f64; 2]>,
    failure: Option<String>,
}

/// The last third of each time in which every command rests, and the end of the run.
fn rests(manifest: &Manifest) -> Vec<Occasion> {
    let still = manifest
        .certain_steps()
        .iter()
        .filter(|step| step.rests)
        .map(|step| ([step.start, step.end.min(manifest.duration)], step.jumps.is_empty()));
    let mut spans: Vec<[f64; 2]> = Vec::new();
    let after =
        [manifest.steps.iter().map(|step| step.end).fold(0.0, f64::max).min(manifest.duration), manifest.duration];
    for ([start, end], goes_on) in
        still.chain(manifest.open_from.is_none().then_some((after, true))).filter(|([start, end], _)| start <= end)
    {
        match spans.last_mut() {
            Some(last) if last[1] == start && goes_on => last[1] = end,
            _ => spans.push([start, end]),
        }
    }
    let occasion = |[start, end]: [f64; 2]| {
        let is_last = end == manifest.duration && manifest.open_from.is_none();
        let last = end - if is_last { 0.5 } else { 1.5 } * manifest.step;
        Occasion {
            what: if is_last { "run" } else { "step" },
            end,
            during: [((start + 2.0 * end) / 3.0).min(last), last],
        }
    };
    spans.into_iter().filter(|&[start, end]| end > start || end == manifest.duration).map(occasion).collect()
}

impl Arrival {
    pub fn all(manifest: &Manifest, signals: &SignalTable, analysis: Analysis) -> Result<Vec<Self>, Diagnostic> {
        let mut all = Vec::new();
        for (robot, joint) in
            manifest.loaded_robots().flat_map(|robot| robot.joints.iter().map(move |own| (robot, own)))
        {
            let path = format!("{}/joints/{}", robot.name, joint.name);
            let jumps = manifest.certain_steps().iter().filter(|step| step.jumps.contains(&path) && !joint.is_servo());
            let end_of =
                |step: &StepInfo| Occasion { what: "step", end: step.end, during: [step.end - 1.5 * manifest.step; 2] };
            let (mut occasions, tolerance) = match joint.tolerance.filter(|_| analysis == Analysis::Run) {
                Some(tolerance) if joint.is_servo() => (rests(manifest), tolerance),
                Some(tolerance) => {
                    (manifest.certain_steps().iter().map(end_of).chain(rests(manifest).pop()).collect(), tolerance)
                }
                None => (jumps.map(end_of).collect(), 1e-6),
            };
            let is_open = manifest.open_from.is_some() && joint.tolerance.is_some() && analysis == Analysis::Run;
            if occasions.is_empty() && !is_open {
                continue;
            }
            occasions.reverse();
            occasions.sort_by(|a, b| b.end.total_cmp(&a.end));
            let channel = |name| signals.channel(&format!("{path}/{name}"));
            let channels = [channel("position")?, channel("command/position")?, channel("velocity")?];
            let swing = if joint.travel == Travel::Revolute { 10f64.to_radians() } else { 0.1 };
            all.push(Self {
                joint: path,
                occasions,
                tolerance,
                swing,
                channels,
                seen: (0.0, 0.0, 0),
                way: 0.0,
                last: is_open.then_some([0.0; 2]),
                failure: None,
            });
        }
        Ok(all)
    }

    /// Before this time, [`Arrival::observe`] has nothing to do.
    pub fn due(&self) -> f64 {
        if self.last.is_some() { 0.0 } else { self.occasions.last().map_or(f64::INFINITY, |own| own.during[0]) }
    }

    pub fn observe(&mut self, time: f64, value_of: impl Fn(&Channel) -> f64) {
        /// Fewer turns than this are the end of a sound response.
        const SWINGS: usize = 5;
        self.last = self.last.map(|_| [time, (value_of(&self.channels[1]) - value_of(&self.channels[0])).abs()]);
        let Some(&Occasion { what, end, during }) = self.occasions.last().filter(|own| time >= own.during[0]) else {
            return;
        };
        let [position, command, velocity] = &self.channels;
        let (position, command, velocity) = (value_of(position), value_of(command), value_of(velocity));
        let turns =
            velocity.abs() > self.swing && std::mem::replace(&mut self.way, velocity.signum()) != velocity.signum();
        self.seen = (
            self.seen.0.max((command - position).abs()),
            self.seen.1.max(velocity.abs()),
            self.seen.2 + usize::from(turns),
        );
        if time < during[1] {
            return;
        }
        let ((gap, speed, swings), joint) = (std::mem::take(&mut self.seen), &self.joint);
        self.occasions.pop();
        self.failure = if gap > self.tolerance {
            Some(self.lag(gap, what, end))
        } else {
            (swings >= SWINGS).then(|| {
                let (speed, end) = (self.channels[2].kind.show(speed), seconds(end));
                format!("`{joint}` still swings at {speed} when the {what} ends at {end}")
            })
        };
        self.occasions.retain(|_| self.failure.is_none());
    }

    fn lag(&self, gap: f64, what: &str, end: f64) -> String {
        let (joint, gap, end) = (&self.joint, self.channels[0].kind.show(gap), seconds(end));
        format!("`{joint}` is still {gap} from its command when the {what} ends at {end}")
    }

    pub fn failure(&self, is_complete: bool) -> Option<String> {
        let last = self.last.filter(|own| is_complete && own[1] > self.tolerance);
        self.failure.clone().or(last.map(|[time, gap]| self.lag(gap, "run", time)))
    }
}
