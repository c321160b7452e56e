//! Finds a vehicle's wheels, their steering and its head among a robot's joints.

use robsim_base::units::Kind;
use robsim_base::{Diagnostic, Pose, Vec3};
use robsim_formats::toml_file::{Field, Table};
use robsim_mobility::{Chassis, Head, HeadJoint, Mount, Spot, Steer, Steering, Wheel};
use robsim_model::{Bounds, Geometry, JointKind, Robot, chain_to_root};

/// A robot with all its joints at zero.
pub(super) struct Frames<'a> {
    pub robot: &'a Robot,
    /// Of each link's joint, in the base link's frame.
    joints: Vec<Pose>,
}

impl<'a> Frames<'a> {
    pub fn new(robot: &'a Robot) -> Self {
        let mut own = Self { robot, joints: vec![robot.links[0].joint.x_joint_link.inverse()] };
        for link in &robot.links[1..] {
            own.joints.push(own.link(link.parent.unwrap_or(0)) * link.joint.x_parent_joint);
        }
        own
    }

    fn link(&self, link: usize) -> Pose {
        self.joints[link] * self.robot.links[link].joint.x_joint_link
    }

    fn axis(&self, link: usize) -> Vec3 {
        self.joints[link].rotation * self.robot.links[link].joint.axis
    }

    /// The link itself and those that carry it, as far as a joint moves them.
    fn movers(&self, link: usize) -> impl Iterator<Item = usize> {
        chain_to_root(&self.robot.links, link)
            .filter(|&own| own > 0 && self.robot.links[own].joint.kind != JointKind::Fixed)
    }

    /// Of the links that are `wanted`.
    pub fn shapes(&self, wanted: impl Fn(usize) -> bool) -> Vec<Geometry> {
        let of_link = |(index, link): (usize, &'a robsim_model::Link)| {
            let shapes = if link.collisions.is_empty() { &link.visuals } else { &link.collisions };
            shapes.iter().map(move |own| Geometry { x_link_shape: self.link(index) * own.x_link_shape, ..own.clone() })
        };
        self.robot.links.iter().enumerate().filter(|own| wanted(own.0)).flat_map(of_link).collect()
    }

    pub fn center_of_mass(&self) -> Vec3 {
        let parts = self.robot.links.iter().enumerate().map(|(index, own)| own.mass.placed(&self.link(index)));
        parts.reduce(|sum, own| sum.joined(&own)).unwrap_or_default().center
    }

    /// Of `pose` in the frame of `link`. `None` if that moves with a joint which is not the head's.
    pub fn mount(&self, head: &[HeadJoint], link: usize, pose: Pose) -> Option<Mount> {
        let Some(mover) = self.movers(link).next() else {
            return Some(Mount { joint: None, pose: self.link(link) * pose });
        };
        let joint = head.iter().position(|own| own.link == mover)?;
        Some(Mount { joint: Some(joint), pose: self.joints[mover].inverse() * self.link(link) * pose })
    }

    /// Those that `key` lists, or else those that are `usual`.
    fn listed(&self, table: &Table, key: &str, usual: impl Fn(usize) -> bool) -> Option<Vec<usize>> {
        let is_commanded = |&link: &usize| self.robot.links[link].joint.is_commanded();
        let Some(list) = table.get(key) else {
            return Some((1..self.joints.len()).filter(is_commanded).filter(|&own| usual(own)).collect());
        };
        let joint = |own: &Field| {
            let passive = || Diagnostic::error(format!("a joint in `{key}` needs an actuator"));
            own.take(
                self.robot.find_axis(own.text()?).and_then(|link| Some(link).filter(is_commanded).ok_or_else(passive)),
            )
        };
        let mut all: Vec<usize> = list.list()?.iter().map(joint).collect::<Option<_>>()?;
        all.sort_unstable();
        all.dedup();
        Some(all)
    }

    fn wheel(&self, link: usize, radius: Option<f64>) -> Result<Wheel, Diagnostic> {
        let (joint, center) = (&self.robot.links[link].joint, self.joints[link].position);
        let fault = |why: &str| Diagnostic::error(format!("the wheel `{}` {why}", joint.name));
        if joint.kind != JointKind::Revolute || self.axis(link).y.abs() < 0.99 || joint.limits.position.is_some() {
            return Err(
                fault("must turn without end about the base's y axis").remedy("a vehicle has x forward and z up")
            );
        }
        let bounds = Bounds::around(&self.shapes(|own| self.movers(own).next() == Some(link)));
        let radius = radius.or(bounds.map(|own| center.z - own.lower.z)).filter(|&own| own > 1e-4);
        let steers = |&own: &usize| self.robot.links[own].joint.is_commanded() && self.axis(own).z.abs() > 0.9;
        let steer = self.movers(link).skip(1).find(steers).map(|own| {
            let limits = self.robot.links[own].joint.limits;
            let limit = limits.position.map_or(1e6, |[lower, upper]| upper.min(-lower).max(0.0));
            Steer { link: own, sense: self.axis(own).z.signum(), limit, speed: limits.speed.unwrap_or(2.0) }
        });
        Ok(Wheel {
            name: joint.name.clone(),
            link,
            at: Spot::new(center.x, bounds.map_or(center.y, |own| 0.5 * (own.lower.y + own.upper.y))),
            radius: radius
                .ok_or_else(|| fault("has no shape to tell its size").remedy("give the vehicle's `wheel_radius`"))?,
            sense: self.axis(link).y.signum(),
            steer,
        })
    }

    pub fn chassis(&self, table: &Table) -> Option<Chassis> {
        let steering = table.require("steering", "\"skid\"")?.choice(&Steering::NAMES)?;
        let (links, radius) = (&self.robot.links, table.read("wheel_radius", |own| own.positive(Kind::Length)));
        let rolls = |own: usize| links[own].joint.type_name() == "continuous" && self.axis(own).y.abs() > 0.99;
        let place = table.get("wheels").unwrap_or(table.whole());
        let wheels: Vec<Wheel> = self
            .listed(table, "wheels", rolls)?
            .into_iter()
            .map(|own| place.take(self.wheel(own, radius)))
            .collect::<Option<_>>()?;
        let (Some(first), Some(bounds)) = (wheels.first(), Bounds::around(&self.shapes(|_| true))) else {
            let fault = Diagnostic::error("a vehicle needs shapes, and wheels: continuous joints about its y axis");
            return place.refuse(fault.remedy("its base link has x forward and z up"));
        };
        let least = |figure: fn(&robsim_model::Limits) -> Option<f64>| {
            wheels.iter().filter_map(|own| figure(&links[own.link].joint.limits)).reduce(f64::min)
        };
        let figure = |key, kind| table.read(key, |own| own.positive(kind));
        let stated_spin = figure("speed", Kind::Speed).map(|own| own / first.radius);
        let chassis = Chassis {
            steering,
            top_spin: stated_spin
                .into_iter()
                .chain(least(|own| own.speed))
                .reduce(f64::min)
                .unwrap_or(first.radius.recip()),
            top_torque: least(|own| own.effort),
            acceleration: figure("acceleration", Kind::Acceleration).unwrap_or(1.5),
            bounds,
            ride: wheels.iter().map(|own| own.radius - self.joints[own.link].position.z).fold(f64::MIN, f64::max),
            climbs: figure("climbs", Kind::Length).unwrap_or(0.4 * first.radius),
            slope: figure("slope", Kind::Angle).unwrap_or(30f64.to_radians()).min(1.4),
            wheels,
        };
        place.take(fits(&chassis).map_err(Diagnostic::error)).map(|()| chassis)
    }

    pub fn head(&self, table: &Table, chassis: &Chassis, name: String) -> Option<Head> {
        let is_of_wheels = |link: usize| chassis.wheels.iter().any(|own| self.movers(own.link).any(|own| own == link));
        let mut joints: Vec<HeadJoint> = Vec::new();
        for link in self.listed(table, "head", |own| !is_of_wheels(own))? {
            let (joint, parent) = (&self.robot.links[link].joint, self.robot.links[link].parent?);
            let Some(mount) = self.mount(&joints, parent, joint.x_parent_joint).filter(|_| !is_of_wheels(link)) else {
                let fault = Diagnostic::error(format!(
                    "joint `{}` of the head rides neither on the chassis nor on the head",
                    joint.name
                ));
                return table
                    .get("head")
                    .unwrap_or(table.whole())
                    .refuse(fault.remedy("list the head's joints under `head`"));
            };
            let (is_slide, speed) = (joint.kind == JointKind::Prismatic, joint.limits.speed.unwrap_or(1.0));
            let (range, acceleration) =
                (joint.limits.position.unwrap_or([-1e6, 1e6]), joint.limits.acceleration.unwrap_or(5.0 * speed));
            joints.push(HeadJoint {
                name: joint.name.clone(),
                link,
                mount,
                axis: joint.axis,
                is_slide,
                range,
                speed,
                acceleration,
                effort: joint.limits.effort,
            });
        }
        Some(Head { name, joints })
    }
}

/// Whether its wheels can steer it the way that it says.
fn fits(chassis: &Chassis) -> Result<(), &'static str> {
    let (Spot { x: wheelbase, y: track }, steered) =
        (chassis.spacing(), chassis.wheels.iter().filter(|own| own.steer.is_some()));
    let is_apart = steered.clone().all(|own| {
        steered.clone().filter(|other| other.steer.map(|own| own.link) == own.steer.map(|own| own.link)).count() == 1
    });
    let least_limit = steered.clone().filter_map(|own| own.steer).map(|own| own.limit).fold(f64::MAX, f64::min);
    match chassis.steering {
        _ if !is_apart => Err("two wheels cannot share a steering joint"),
        Steering::Skid | Steering::Differential if track < 1e-3 || steered.clone().count() > 0 => {
            Err("this kind of steering needs wheels on both sides, and none that is steered")
        }
        Steering::Differential if wheelbase > 1e-3 => {
            Err("the wheels of a differential drive are on one axle; with more, the steering is \"skid\"")
        }
        Steering::Ackermann if wheelbase < 1e-3 || chassis.steering_limits() == [0.0; 2] => {
            Err("a car needs two axles, and on one of them wheels that joints about z steer")
        }
        Steering::Omni if steered.count() < chassis.wheels.len().max(2) || least_limit < 1.57 => Err(
            "each wheel of an omni-directional vehicle needs a joint about z that steers it by 90 deg either way, or more",
        ),
        _ => Ok(()),
    }
}
