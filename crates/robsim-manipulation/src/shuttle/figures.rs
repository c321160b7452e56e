//! The figures of the two arms' software.

pub const INCH: f64 = 0.0254;
pub(super) const DEGREE: f64 = std::f64::consts::PI / 180.0;
pub(super) const FOOT: f64 = 12.0 * INCH;

/// Angles of joints are in degrees. Each set of rates is unloaded coarse and vernier, then loaded coarse and vernier.
#[derive(Debug)]
pub struct Figures {
    pub joints: &'static [JointFigures],
    /// Of the point of resolution: linear and angular.
    pub rates: [[f64; 2]; 4],
    /// The seconds from rest to the coarse rate: unloaded and loaded.
    pub ramps: [f64; 2],
    /// A limp joint is pulled at up to this many times its unloaded coarse rate, which is just within what its drive bears.
    pub limp_rate: f64,
    /// Whether it lies in a cradle with all joints at zero, and has the Shuttle arm's three singularities.
    pub is_shuttle_arm: bool,
}

#[derive(Debug)]
pub struct JointFigures {
    pub reach: [f64; 2],
    pub soft_stop: [f64; 2],
    pub rates: [f64; 4],
}

/// A reach alarm comes 2° before its soft stop.
const fn joint([lower, upper]: [f64; 2], [coarse, vernier, loaded]: [f64; 3]) -> JointFigures {
    JointFigures {
        reach: [lower + 2.0, upper - 2.0],
        soft_stop: [lower, upper],
        rates: [coarse, vernier, loaded, 0.5 * loaded],
    }
}

const SHOULDER: [f64; 3] = [1.27, 0.42, 0.229];
const WRIST: [f64; 3] = [2.64, 0.88, 0.476];

pub const SRMS: Figures = Figures {
    joints: &[
        joint([-177.4, 177.4], SHOULDER),
        joint([0.6, 142.4], SHOULDER),
        joint([-157.6, -0.4], [1.78, 0.59, 0.321]),
        joint([-116.4, 116.4], WRIST),
        joint([-116.6, 116.6], WRIST),
        joint([-442.0, 442.0], WRIST),
    ],
    rates: [
        [2.0 * FOOT, 4.76 * DEGREE],
        [0.61 * FOOT, 4.76 * DEGREE],
        [0.2 * FOOT, 0.476 * DEGREE],
        [0.1 * FOOT, 0.238 * DEGREE],
    ],
    ramps: [1.5, 6.0],
    limp_rate: 1.75,
    is_shuttle_arm: true,
};

const ANY: JointFigures = joint([-267.0, 267.0], [4.0, 1.33, 0.4]);

pub const SSRMS: Figures = Figures {
    joints: &[ANY; 7],
    rates: [[0.37, 4.0 * DEGREE], [0.15, 1.33 * DEGREE], [0.02, 0.24 * DEGREE], [0.012, 0.12 * DEGREE]],
    ramps: [3.0, 6.0],
    limp_rate: 1.0,
    is_shuttle_arm: false,
};

/// The computer looks at the hand controllers this often, in seconds.
pub(super) const CYCLE: f64 = 0.08;

/// On each axis and each angle.
pub(super) const CAPTURE_ENVELOPE: [f64; 2] = [4.0 * INCH, 15.0 * DEGREE];
/// In seconds from the trigger: when the snares have closed, the carriage has drawn in, and the hold is rigid.
pub(super) const CAPTURE_TIMES: [f64; 3] = [2.5, 9.5, 13.5];

/// The travel of the arm's latches and of a payload's, in seconds.
pub(super) const ARM_LATCH_TIME: f64 = 8.0;
pub(super) const PAYLOAD_LATCH_TIME: f64 = 30.0;
/// How near its place a trunnion is ready to latch, and each joint of a cradled arm.
pub(super) const READY_TO_LATCH: [f64; 2] = [INCH, 0.5 * DEGREE];

/// This near a berth or a berthed fixture, the coarse rate counts against the student.
pub(super) const VERNIER_ZONE: f64 = 2.0 * FOOT;

/// The alarms' bands: the wrist's distance from the shoulder's yaw axis, the elbow's angle, and the wrist's yaw.
pub(super) const NEAR_SHOULDER_AXIS: f64 = 36.0 * INCH;
pub(super) const NEAR_STRAIGHT_ELBOW: f64 = -7.6 * DEGREE;
pub(super) const NEAR_WRIST_LOCK: [f64; 2] = [75.0 * DEGREE, 105.0 * DEGREE];
/// Of any other arm.
pub(super) const LEAST_SINGULARITY_MARGIN: f64 = 0.02;
