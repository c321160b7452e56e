//! Peak and RMS loads of joints and bases.

use robsim_base::{Diagnostic, Pose, Real, Vec3};
use robsim_dynamics::Wrench;
use robsim_scenario::manifest::{JointInfo, Mounting, ReactionAxes, RobotInfo, Role, Travel};
use robsim_sim::{Channel, SignalTable};

use crate::summary::{BaseMotion, BaseSummary, JointSummary};

/// A joint's reaction as its parts feel it: the effort along the axis, then the radial force, the axial force and the
/// moment that the bearing takes. A slide's axial force is its effort, and its bearing takes the whole moment.
#[inline(always)]
pub(crate) fn bearing_loads<T: Real>(Wrench { force, torque }: Wrench<T>, axis: Vec3<T>, travel: Travel) -> [T; 4] {
    let (axial, radial) = (force.dot(axis).abs(), force.cross(axis).norm());
    match travel {
        Travel::Revolute => [torque.dot(axis).abs(), radial, axial, torque.cross(axis).norm()],
        Travel::Prismatic => [axial, radial, axial, torque.norm()],
    }
}

/// The extremes and the mean square of one number.
pub(super) struct Statistics {
    range: [f64; 2],
    pub peak: f64,
    peak_time: f64,
    last: f64,
    /// ∫ x² dt by the trapezoid rule, and ∫ dt.
    integral: f64,
    time: f64,
}

impl Default for Statistics {
    fn default() -> Self {
        Self {
            range: [f64::INFINITY, f64::NEG_INFINITY],
            peak: 0.0,
            peak_time: 0.0,
            last: 0.0,
            integral: 0.0,
            time: 0.0,
        }
    }
}

impl Statistics {
    pub fn observe(&mut self, time: f64, elapsed: f64, value: f64) {
        self.range = [self.range[0].smaller(value), self.range[1].larger(value)];
        if value.abs() > self.peak {
            (self.peak, self.peak_time) = (value.abs(), time);
        }
        self.integral += 0.5 * elapsed * (self.last * self.last + value * value);
        (self.last, self.time) = (value, self.time + elapsed);
    }

    pub fn rms(&self) -> f64 {
        if self.time > 0.0 { (self.integral / self.time).sqrt() } else { self.peak }
    }
}

/// A reaction in its own axes, and the peak of each component in the axes that are reported.
struct Reaction {
    own: usize,
    reported: usize,
    peaks: [f64; 6],
}

impl Reaction {
    fn new(owner: &str, signals: &SignalTable, axes: ReactionAxes) -> Result<Self, Diagnostic> {
        let start = |name| start_of(signals, &format!("{owner}/{name}"), 6);
        Ok(Self { own: start("reaction")?, reported: start(axes.signal())?, peaks: [0.0; 6] })
    }

    fn observe(&mut self, row: &[f64]) -> Wrench {
        raise(&mut self.peaks, row[self.reported..].iter().map(|value| value.abs()));
        Wrench { force: Vec3::from_slice(&row[self.own..]), torque: Vec3::from_slice(&row[self.own + 3..]) }
    }
}

pub(super) fn start_of(signals: &SignalTable, path: &str, width: usize) -> Result<usize, Diagnostic> {
    let signal = signals.find(path)?.signal();
    (signal.width == width)
        .then_some(signal.start)
        .ok_or_else(|| Diagnostic::error(format!("`{path}` does not have {width} numbers")))
}

fn raise(peaks: &mut [f64], values: impl IntoIterator<Item = f64>) {
    peaks.iter_mut().zip(values).for_each(|(peak, value)| *peak = peak.larger(value));
}

pub(super) struct JointLoads {
    /// Position, velocity and acceleration, and then effort and power unless it is a mimic joint.
    statistics: Vec<(Channel, Statistics)>,
    reaction: Reaction,
    axis: Vec3,
    travel: Travel,
    bearing: [f64; 4],
}

impl JointLoads {
    pub fn new(
        robot: &RobotInfo,
        joint: &JointInfo,
        signals: &SignalTable,
        axes: ReactionAxes,
    ) -> Result<Self, Diagnostic> {
        let names = ["position", "velocity", "acceleration", "effort", "power"]
            .into_iter()
            .take(if joint.role == Role::Mimic { 3 } else { 5 });
        Ok(Self {
            statistics: names
                .map(|name| signals.channel(&robot.signal(joint, name)).map(|own| (own, Statistics::default())))
                .collect::<Result<_, _>>()?,
            reaction: Reaction::new(&format!("{}/joints/{}", robot.name, joint.name), signals, axes)?,
            axis: joint.axis.into(),
            travel: joint.travel,
            bearing: [0.0; 4],
        })
    }

    pub fn observe(&mut self, time: f64, elapsed: f64, row: &[f64]) {
        self.statistics.iter_mut().for_each(|(channel, own)| own.observe(time, elapsed, channel.value(row)));
        let wrench = self.reaction.observe(row);
        let loads = f64::accelerated(
            #[inline(always)]
            || bearing_loads(wrench, self.axis, self.travel),
        );
        raise(&mut self.bearing, loads);
    }

    pub fn finish(self, joint: &JointInfo) -> JointSummary {
        let all: Vec<Statistics> = self.statistics.into_iter().map(|own| own.1).collect();
        let (position, speed, effort, power) = (&all[0], &all[1], all.get(3), all.get(4));
        JointSummary {
            peak_effort: effort.map(|effort| effort.peak),
            peak_effort_time: effort.map(|effort| effort.peak_time),
            rms_effort: effort.map(Statistics::rms),
            rms_speed: Some(speed.rms()),
            peak_power: power.map(|power| power.peak),
            rms_power: power.map(Statistics::rms),
            peak_reaction: Some(self.reaction.peaks),
            ..JointSummary::new(
                joint,
                position.range.map(|end| if end.is_finite() { end } else { 0.0 }),
                [speed.peak, all[2].peak],
                self.bearing,
            )
        }
    }
}

impl JointSummary {
    /// What every analysis gives: the range, the peak speed and acceleration, and the peaks of [`bearing_loads`].
    pub(crate) fn new(
        joint: &JointInfo,
        position_range: [f64; 2],
        [peak_speed, peak_acceleration]: [f64; 2],
        bearing: [f64; 4],
    ) -> Self {
        Self {
            travel: joint.travel,
            role: joint.role,
            peak_effort: None,
            rms_effort: None,
            effort_limit: joint.effort_limit,
            peak_speed,
            rms_speed: None,
            speed_limit: joint.speed_limit,
            peak_acceleration,
            peak_power: None,
            rms_power: None,
            position_range,
            peak_link_effort: bearing[0],
            peak_radial_force: bearing[1],
            peak_axial_force: (joint.travel == Travel::Revolute).then_some(bearing[2]),
            peak_moment: bearing[3],
            peak_effort_time: None,
            peak_reaction: None,
            worst_case: None,
            drive: None,
        }
    }
}

pub(super) struct BaseLoads {
    reaction: Reaction,
    /// Of the force and the torque.
    peaks: [f64; 2],
    free: Option<FreeBase>,
}

struct FreeBase {
    position: usize,
    quaternion: usize,
    angular_speed: Channel,
    start: Option<Pose>,
    motion: BaseMotion,
}

impl BaseLoads {
    pub fn new(robot: &RobotInfo, signals: &SignalTable, axes: ReactionAxes) -> Result<Self, Diagnostic> {
        let base = format!("{}/base", robot.name);
        let free = FreeBase {
            position: start_of(signals, &format!("{base}/position"), 3)?,
            quaternion: start_of(signals, &format!("{base}/quaternion"), 4)?,
            angular_speed: signals.channel(&format!("{base}/velocity/angular"))?,
            start: None,
            motion: BaseMotion::default(),
        };
        Ok(Self {
            reaction: Reaction::new(&base, signals, axes)?,
            peaks: [0.0; 2],
            free: (robot.mounting == Mounting::Free).then_some(free),
        })
    }

    pub fn observe(&mut self, row: &[f64]) {
        let Wrench { force, torque } = self.reaction.observe(row);
        raise(&mut self.peaks, [force.norm(), torque.norm()]);
        if let Some(free) = &mut self.free {
            let (position, quaternion) =
                (Vec3::from_slice(&row[free.position..]), robsim_base::Quat::from_slice(&row[free.quaternion..]));
            let pose = Pose { rotation: quaternion.to_matrix(), position };
            let (shift, turn) = free.start.get_or_insert(pose).offset_to(&pose);
            free.motion = BaseMotion {
                final_position: position.to_array(),
                final_quaternion: quaternion.to_array(),
                final_shift: shift.norm(),
                final_turn: turn.norm(),
                peak_shift: free.motion.peak_shift.max(shift.norm()),
                peak_turn: free.motion.peak_turn.max(turn.norm()),
                peak_angular_speed: free.motion.peak_angular_speed.max(free.angular_speed.value(row)),
            };
        }
    }

    pub fn finish(self, robot: &RobotInfo) -> BaseSummary {
        let ([peak_force, peak_torque], peak_reaction) = (self.peaks, Some(self.reaction.peaks));
        BaseSummary {
            mounting: robot.mounting,
            peak_force,
            peak_torque,
            peak_reaction,
            motion: self.free.map(|free| free.motion),
            attitude: None,
        }
    }
}
