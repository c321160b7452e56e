//! The caution lights, and the master alarm.

use robsim_base::Pose;
use robsim_motion::{Effector, Linkage};

use super::figures::{
    DEGREE, JointFigures, LEAST_SINGULARITY_MARGIN, NEAR_SHOULDER_AXIS, NEAR_STRAIGHT_ELBOW, NEAR_WRIST_LOCK,
};
use super::{TrainedArm, Trainer};

pub(super) const ALARMS: [&str; 7] =
    ["reach_limit", "soft_stop", "hard_stop", "singular", "control_error", "derigidize", "release"];

#[derive(Clone, Debug, Default)]
pub(super) struct Alarms {
    /// `None` before the first look: what is lit by then sounds no alarm.
    lit: Option<[bool; ALARMS.len()]>,
    pub is_sounding: bool,
    pub count: usize,
}

impl Alarms {
    pub fn show(&mut self, lit: [bool; ALARMS.len()]) {
        let new =
            self.lit.replace(lit).map_or(0, |before| lit.iter().zip(before).filter(|own| *own.0 && !own.1).count());
        (self.is_sounding, self.count) = (self.is_sounding || new > 0, self.count + new);
    }

    /// Another arm has been selected.
    pub fn forget(&mut self) {
        self.lit = None;
    }
}

/// For each joint: 1 if it is beyond the upper of these ends, −1 if beyond the lower, and else 0.
pub(super) fn sides(arm: &TrainedArm, q: &[f64], ends: fn(&JointFigures) -> [f64; 2]) -> impl Iterator<Item = f64> {
    arm.figures
        .joints
        .iter()
        .map(ends)
        .zip(q)
        .map(|([lower, upper], &q)| f64::from(q > upper * DEGREE) - f64::from(q < lower * DEGREE))
}

/// Tells how near an arm is to its singularities.
#[derive(Clone)]
pub(super) struct Singularities {
    effector: Effector,
    /// Of a Shuttle arm: the wrist's yaw joint, and the frame whose z axis is the shoulder's yaw axis.
    wrist: Option<(Effector, Pose)>,
}

impl Singularities {
    pub fn new(trainer: &Trainer, arm: &TrainedArm) -> Self {
        let joints = arm.model.joint_links();
        let at = |link: usize| Effector::new(Linkage::new(&trainer.links, &trainer.start, &joints), link);
        let shoulder = || robsim_motion::link_poses(&trainer.links, &trainer.start)[joints[0]].inverse();
        Self { effector: at(arm.tool), wrist: arm.figures.is_shuttle_arm.then(|| (at(joints[4]), shoulder())) }
    }

    /// 0 for none, and of a Shuttle arm 1 for the shoulder's, 2 for the elbow's and 3 for the wrist's. Any other is 4.
    pub fn near(&mut self, q: &[f64]) -> usize {
        let Some((wrist, x_shoulder_world)) = &mut self.wrist else {
            return 4 * usize::from(self.effector.dexterity(q).margin < LEAST_SINGULARITY_MARGIN);
        };
        let place = *x_shoulder_world * wrist.pose(q).position;
        let bands = [
            place.x.hypot(place.y) < NEAR_SHOULDER_AXIS,
            q[2] > NEAR_STRAIGHT_ELBOW,
            (NEAR_WRIST_LOCK[0]..NEAR_WRIST_LOCK[1]).contains(&q[4].abs()),
        ];
        bands.iter().position(|&own| own).map_or(0, |own| own + 1)
    }
}

/// Counts how often a fault of flying has begun.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tally {
    pub count: usize,
    goes_on: bool,
}

impl Tally {
    pub fn note(&mut self, is_so: bool) {
        (self.count, self.goes_on) = (self.count + usize::from(is_so && !self.goes_on), is_so);
    }
}
