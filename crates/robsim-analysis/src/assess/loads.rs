//! Peak and RMS loads of joints and bases.

use robsim_base::{Diagnostic, Pose, Quat, Real, Vec3};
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

/// The peak and the mean square of one number.
#[derive(Default)]
pub(super) struct Statistics {
    pub peak: f64,
    peak_time: f64,
    last_square: f64,
    /// ∫ x² dt by the trapezoid rule, and ∫ dt.
    integral: f64,
    time: f64,
}

impl Statistics {
    #[inline(always)]
    pub fn observe(&mut self, time: f64, elapsed: f64, value: f64) {
        self.peak_time = if value.abs() > self.peak { time } else { self.peak_time };
        self.peak = self.peak.larger(value.abs());
        self.integral += 0.5 * elapsed * (self.last_square + value * value);
        (self.last_square, self.time) = (value * value, self.time + elapsed);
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

    #[inline(always)]
    fn observe(&mut self, row: &[f64]) -> Wrench {
        raise(&mut self.peaks, &row[self.reported..][..6]);
        wrench_at(row, self.own)
    }
}

#[inline(always)]
pub(super) fn wrench_at(row: &[f64], start: usize) -> Wrench {
    let own = &row[start..][..6];
    Wrench { force: Vec3::from_slice(own), torque: Vec3::from_slice(&own[3..]) }
}

pub(super) fn start_of(signals: &SignalTable, path: &str, width: usize) -> Result<usize, Diagnostic> {
    let signal = signals.find(path)?.signal();
    (signal.width == width)
        .then_some(signal.start)
        .ok_or_else(|| Diagnostic::error(format!("`{path}` does not have {width} numbers")))
}

#[inline(always)]
fn raise<const N: usize>(peaks: &mut [f64; N], values: &[f64]) {
    for index in 0..N {
        peaks[index] = peaks[index].max(values[index].abs());
    }
}

pub(super) struct JointLoads {
    /// The places in the row of its position, velocity and acceleration.
    motion: [usize; 3],
    range: [f64; 2],
    speed: Statistics,
    peak_acceleration: f64,
    /// Its effort and its power, each with its place. A mimic joint has neither.
    work: Option<[(usize, Statistics); 2]>,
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
        let place = |name| start_of(signals, &robot.signal(joint, name), 1);
        let work = match joint.role {
            Role::Mimic => None,
            _ => Some([place("effort")?, place("power")?].map(|own| (own, Statistics::default()))),
        };
        Ok(Self {
            motion: [place("position")?, place("velocity")?, place("acceleration")?],
            range: [f64::INFINITY, f64::NEG_INFINITY],
            speed: Statistics::default(),
            peak_acceleration: 0.0,
            work,
            reaction: Reaction::new(&format!("{}/joints/{}", robot.name, joint.name), signals, axes)?,
            axis: joint.axis.into(),
            travel: joint.travel,
            bearing: [0.0; 4],
        })
    }

    #[inline(always)]
    pub fn observe(&mut self, time: f64, elapsed: f64, row: &[f64]) {
        let position = row[self.motion[0]];
        self.range = [self.range[0].smaller(position), self.range[1].larger(position)];
        self.speed.observe(time, elapsed, row[self.motion[1]]);
        self.peak_acceleration = self.peak_acceleration.larger(row[self.motion[2]].abs());
        if let Some([effort, power]) = &mut self.work {
            effort.1.observe(time, elapsed, row[effort.0]);
            power.1.observe(time, elapsed, row[power.0]);
        }
        raise(&mut self.bearing, &bearing_loads(self.reaction.observe(row), self.axis, self.travel));
    }

    pub fn finish(self, joint: &JointInfo) -> JointSummary {
        let [effort, power] = [0, 1].map(|index| self.work.as_ref().map(|own| &own[index].1));
        JointSummary {
            peak_effort: effort.map(|effort| effort.peak),
            peak_effort_time: effort.map(|effort| effort.peak_time),
            rms_effort: effort.map(Statistics::rms),
            rms_speed: Some(self.speed.rms()),
            peak_power: power.map(|power| power.peak),
            rms_power: power.map(Statistics::rms),
            peak_reaction: Some(self.reaction.peaks),
            ..JointSummary::new(
                joint,
                self.range.map(|end| if end.is_finite() { end } else { 0.0 }),
                [self.speed.peak, self.peak_acceleration],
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

    #[inline(always)]
    pub fn observe(&mut self, row: &[f64]) {
        let Wrench { force, torque } = self.reaction.observe(row);
        raise(&mut self.peaks, &[force.norm(), torque.norm()]);
        if let Some(free) = &mut self.free {
            let (position, quaternion) =
                (Vec3::from_slice(&row[free.position..]), Quat::from_slice(&row[free.quaternion..]));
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
