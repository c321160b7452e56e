//! A wheeled robot: what it is, and the blocks that move it.

mod chassis;
mod glide;
mod head;
mod servo;
mod shadow;
mod signals;

use std::sync::Arc;

use robsim_base::{Mat3, Pose, Vec3};
use robsim_collision::{Caster, Solid};
use robsim_sim::{Time, Window};

use crate::Spot;
use crate::hierarchy::Autonomy;
use crate::sensors::{Device, Sense};
pub use chassis::{Chassis, Steer, Steering, Wheel};
pub use glide::Glide;
pub use head::{Head, HeadJoint, Mount};
pub use servo::Servo;
pub use shadow::Shadow;
pub use signals::{JointPorts, VehicleSignals};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Physics {
    /// Its wheels push it.
    Contact,
    /// It goes where its wheels roll, follows the ground, and stops at what its hull meets.
    Kinematic,
}

#[derive(Clone, Copy, Debug)]
pub struct Battery {
    pub capacity: f64,
    /// The power that it takes standing still.
    pub idle: f64,
    /// From the battery to the ground.
    pub efficiency: f64,
    /// The force that resists rolling, as a share of the weight.
    pub rolling: f64,
}

/// All is in the frame of its base, which has x forward and z up.
#[derive(Clone, Debug)]
pub struct Vehicle {
    /// As USARSim knows it, such as `P2AT`.
    pub class: String,
    pub physics: Physics,
    pub chassis: Chassis,
    pub head: Head,
    pub mass: f64,
    pub center: Vec3,
    /// As USARSim's clients are told.
    pub dimensions: Vec3,
    pub battery: Option<Battery>,
    pub devices: Vec<Device>,
    pub autonomy: Option<Autonomy>,
    /// Whether its headlight is on at first.
    pub has_light_on: bool,
    /// What others' rays meet.
    pub shape: Arc<Caster>,
    /// The box around all of it that is above what it can climb, and no point of which is further than `reach`.
    pub hull: (Solid, Pose),
    pub reach: f64,
    /// When it has no power, and when its radio has none.
    pub outages: Vec<Window>,
    pub blackouts: Vec<Window>,
}

fn is_within(windows: &[Window], now: Time) -> bool {
    windows.iter().any(|own| own.contains(now))
}

impl Vehicle {
    pub(crate) fn is_silent(&self, now: Time) -> bool {
        is_within(&self.blackouts, now)
    }

    /// Whether its servo commands the joint of this link.
    pub fn moves(&self, link: usize) -> bool {
        let mut wheels = self.chassis.wheels.iter().flat_map(|own| [Some(own.link), own.steer.map(|own| own.link)]);
        wheels.any(|own| own == Some(link)) || self.head.joints.iter().any(|own| own.link == link)
    }

    /// Among its sensors: what it searches with. That is a victim sensor, or else a camera, or else a scanner.
    pub fn eye(devices: &[Device]) -> Option<usize> {
        let first = |is: fn(&Sense) -> bool| devices.iter().position(|own| is(&own.sense));
        first(|own| matches!(own, Sense::Victims { .. }))
            .or(first(|own| matches!(own, Sense::Camera { .. })))
            .or(first(|own| own.view().is_some()))
    }

    /// On the ground that is below `above`, or there if there is none.
    pub fn set_down(&self, ground: &Caster, above: Vec3, heading: f64) -> Pose {
        const DEEPEST: f64 = 1e5;
        let (down, chassis) = (Vec3::new(0.0, 0.0, -1.0), &self.chassis);
        let depth = |from: Vec3| Some(ground.distance(from, down, DEEPEST)).filter(|&own| own < DEEPEST);
        let mut pose = Pose { position: above, rotation: Mat3::about_z(heading) };
        let Some(middle) = depth(above).or_else(|| depth(above + down * -0.5 * DEEPEST).map(|own| own - 0.5 * DEEPEST))
        else {
            return pose;
        };
        pose.position.z += chassis.ride - middle;
        // A foot that is beside the ground, or in a wall, says nothing of the slope.
        let reach = chassis.radius() * chassis.slope.tan().min(1.0) + chassis.climbs;
        for _ in 0..6 {
            let gap = |foot: Spot| depth(pose * foot.at_height(-chassis.ride) - down * reach).map(|own| own - reach);
            let [sink, roll, pitch] = chassis
                .settling(chassis.feet().map(|own| gap(own).filter(|own| own.abs() < 0.99 * reach).unwrap_or(0.0)));
            pose = Pose {
                position: pose.position + down * sink,
                rotation: pose.rotation * Mat3::from_rpy(Vec3::new(roll, pitch, 0.0)),
            };
        }
        pose
    }
}

/// A vehicle that starts here is set down on the ground below it.
#[derive(Clone, Debug)]
pub struct StartPose {
    pub name: String,
    pub above: Vec3,
    pub heading: f64,
}
