//! A plant from links, and how finely it must be stepped.

use std::sync::Arc;

use robsim_base::{Real, Vec3};
use robsim_dynamics::{Drives, Integrator, Tree, weightless_coordinate};
use robsim_model::{Drive, Internal, Limits, Link, Motor, coordinate_starts};

use super::{Axis, Mechanisms, Mover, Plant};
use crate::drive::{Chain, Origin};
use crate::modes::Structure;
use crate::stiffness::mobilities;

/// Sizing asks what a motion takes, so there every actuator is ideal and has no limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EffortLimits {
    Apply,
    Ignore,
}

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub gravity: Vec3,
    /// The temperature around the motors.
    pub ambient: f64,
    pub integrator: Integrator,
    pub step: f64,
    pub limits: EffortLimits,
}

/// Radians of a vibration in one part of a step. Its frequency then comes out 0.2 % low.
const ANGLE_PER_PART: f64 = 0.15;
/// What needs more is far too fast to show in the signals. It stays stable, and keeps its energy.
const MOST_PARTS: f64 = 20.0;

impl Plant {
    pub fn new(links: &[Link], settings: Settings) -> Self {
        Self::with_chains(links, settings, |link| links[link].joint.drive.has_motor_side())
    }

    /// `has_chain` picks the joints whose drives are read, beside those that have a controller.
    pub fn with_chains(links: &[Link], settings: Settings, has_chain: impl Fn(usize) -> bool) -> Self {
        let (Settings { gravity, ambient, integrator, step, limits }, starts) = (settings, coordinate_starts(links));
        let axis = |(link, Link { joint, .. }): (usize, &Link)| {
            // A gripper is meant to stall.
            let applies = limits == EffortLimits::Apply || joint.grips;
            let limit = |limit: Option<f64>| limit.filter(|_| applies).unwrap_or(f64::INFINITY);
            let [lower, upper] = Limits::ends(joint.limits.position);
            let mover = match (joint.internal, joint.drive.actuated) {
                (Some(Internal::Spring { stiffness, damping }), _) => Mover::Spring { stiffness, damping },
                (_, false) => Mover::Nothing,
                _ if joint.drive.controller.is_some() && limits == EffortLimits::Apply => Mover::Servo,
                _ => Mover::Ideal,
            };
            let brake = joint.drive.brake.torque.filter(|_| !matches!(mover, Mover::Servo)).unwrap_or(0.0);
            let (effort_limit, rate_limits) =
                (limit(joint.limits.effort), [joint.limits.speed, joint.limits.acceleration].map(limit));
            Axis {
                link,
                q: starts[link].0,
                v: starts[link].1,
                mover,
                effort_limit,
                rate_limits,
                stops: [lower.unwrap_or(f64::NEG_INFINITY), upper.unwrap_or(f64::INFINITY)],
                locks: joint.drive.gear.efficiencies()[1] == 0.0 && !matches!(mover, Mover::Servo),
                brake: brake * joint.drive.ratio().abs(),
            }
        };
        let axes: Vec<Axis> = links.iter().enumerate().filter(|(_, link)| link.joint.is_axis()).map(axis).collect();
        let has_several_axes = |&link: &usize| links[link].joint.kind.sizes().1 > 1;
        let [others, guided] = [false, true].map(|is_guided| {
            (0..links.len())
                .filter(|link| has_several_axes(link) && links[*link].joint.is_guided == is_guided)
                .flat_map(|link| starts[link].1..starts[link].1 + links[link].joint.kind.sizes().1)
                .collect()
        });
        let tree = tree(links, &axes, gravity);
        let damping = |coordinate| tree.friction(coordinate).viscous.into_iter().fold(0.0, f64::max);
        let rates = mobilities(&tree, |coordinate| damping(coordinate) > 0.0).into_iter().enumerate();
        let damping_rates = rates.map(|(coordinate, mobility)| mobility * damping(coordinate)).collect();
        let is_nonlinear = |Drive { gear, amplifier, .. }: &Drive| {
            gear.efficiencies() != [1.0; 2]
                || gear.stiffness.or(amplifier.voltage_limit).or(amplifier.current_limit).is_some()
        };
        let has_nonlinear_drives =
            axes.iter().any(|own| matches!(own.mover, Mover::Servo) && is_nonlinear(&links[own.link].joint.drive));
        let (chains, mechanisms) = (Vec::new(), Mechanisms::new(links));
        let mut plant = Self {
            tree,
            axes,
            chains,
            others,
            guided,
            damping_rates,
            mechanisms,
            has_nonlinear_drives,
            is_direct: false,
            integrator,
            step,
            implicit_parts: None,
        };
        plant.implicit_parts =
            plant.fastest_rate(links).map(|rate| (rate * step).ceil().clamp(1.0, MOST_PARTS) as usize);
        let h = step / plant.implicit_parts.unwrap_or(1) as f64;
        for (axis, own) in plant.axes.iter().enumerate() {
            let (is_simulated, drive) = (matches!(own.mover, Mover::Servo), &links[own.link].joint.drive);
            if is_simulated || (drive.actuated && has_chain(own.link)) {
                plant.chains.push(Chain::new(Origin {
                    drive: Arc::new(drive.clone()),
                    axis,
                    is_simulated,
                    ambient,
                    h,
                }));
            }
        }
        Self { is_direct: plant.has_only_direct_drives(), ..plant }
    }

    /// An entry of `v` that no ideal actuator holds and that moves no inertia, which leaves its motion undefined.
    pub fn weightless_coordinate(&self) -> Option<usize> {
        let mut held = self.guided_or(true, false);
        self.axes.iter().for_each(|axis| held[axis.v] = matches!(axis.mover, Mover::Ideal));
        weightless_coordinate(&self.tree, &held)
    }

    /// How many parts a second the servos and springs need, if there are any.
    fn fastest_rate(&self, links: &[Link]) -> Option<f64> {
        /// The modes of flexible links that are followed closely.
        const MODES: usize = 4;
        let servos: Vec<&Axis> = self.axes.iter().filter(|axis| matches!(axis.mover, Mover::Servo)).collect();
        let has_mode = |Drive { motor, gear, .. }: &Drive| motor.constant().or(gear.stiffness).is_some();
        let mobilities = mobilities(&self.tree, |coordinate| {
            servos.iter().any(|axis| axis.v == coordinate && has_mode(&links[axis.link].joint.drive))
        });
        let mut rates: Vec<f64> =
            servos.iter().map(|axis| servo_rate(&links[axis.link].joint.drive, mobilities[axis.v])).collect();
        if self.axes.iter().any(|axis| matches!(axis.mover, Mover::Spring { .. })) {
            let frequencies = Structure::new(links, Vec3::zero(), false).frequencies(&self.tree.neutral());
            rates
                .push(frequencies.into_iter().take(MODES).fold(0.0, f64::max) * std::f64::consts::TAU / ANGLE_PER_PART);
        }
        let slipping = self.axes.iter().filter(|axis| !matches!(axis.mover, Mover::Ideal)).map(|axis| axis.v);
        let damped = slipping.chain(self.others.iter().copied()).map(|coordinate| self.damping_rates[coordinate]);
        rates.into_iter().reduce(f64::max).map(|fastest| damped.fold(fastest, f64::max))
    }
}

/// `mobility` is the joint's acceleration under a unit of effort.
fn servo_rate(drive: &Drive, mobility: f64) -> f64 {
    let (motor, per_inertia) = (&drive.motor, drive.reflected_inertia().recip());
    let rotor_mobility = if drive.gear.stiffness.is_some() { per_inertia } else { mobility };
    let resistance = motor.resistance.unwrap_or(f64::INFINITY);
    let electrical = motor.inductance.filter(|&inductance| inductance > 0.0).map(|inductance| resistance / inductance);
    let mechanical = motor.constant().map(|constant| (constant * drive.ratio()).powi(2) / resistance * rotor_mobility);
    let ringing = drive.gear.stiffness.map(|stiffness| (stiffness * (mobility + per_inertia)).sqrt());
    let slow = [mechanical, ringing].map(|rate| rate.map(|rate| rate / ANGLE_PER_PART));
    slow.into_iter().chain([electrical]).flatten().filter(|rate| rate.is_finite()).fold(0.0, f64::max)
}

/// Without what the servos' chains take over: the friction on the motor's side, and a rotor that is behind a spring.
fn tree(links: &[Link], axes: &[Axis], gravity: Vec3) -> Tree {
    /// Each spring gets an inertia of its own, with which it would ring this fast. So no piece is ever weightless.
    const FASTEST: f64 = 2e5;
    let mut links = std::borrow::Cow::Borrowed(links);
    for axis in axes {
        let own = &links[axis.link].joint.drive;
        let rotor_inertia = match axis.mover {
            Mover::Servo if own.gear.stiffness.is_some() => 0.0,
            Mover::Servo => own.reflected_inertia(),
            Mover::Spring { stiffness, .. } => stiffness / (FASTEST * FASTEST),
            _ => continue,
        };
        let motor = Motor { rotor_inertia: Some(rotor_inertia), mass: Some(own.added_mass()), ..Motor::default() };
        links.to_mut()[axis.link].joint.drive = Drive { motor, friction: own.friction, ..Drive::default() };
    }
    Tree::new(&links, gravity, Drives::Counted)
}

impl<T: Real> Plant<T> {
    /// The same plant on every lane.
    pub fn of(plant: &Plant) -> Self {
        let axis = |&Axis { link, q, v, mover, effort_limit, rate_limits, brake, locks, stops }: &Axis| {
            let mover = match mover {
                Mover::Ideal => Mover::Ideal,
                Mover::Nothing => Mover::Nothing,
                Mover::Servo => Mover::Servo,
                Mover::Spring { stiffness, damping } => {
                    Mover::Spring { stiffness: T::of(stiffness), damping: T::of(damping) }
                }
            };
            Axis {
                link,
                q,
                v,
                mover,
                effort_limit: T::of(effort_limit),
                rate_limits: rate_limits.map(T::of),
                brake: T::of(brake),
                locks,
                stops,
            }
        };
        Self {
            tree: Tree::of(&plant.tree),
            axes: plant.axes.iter().map(axis).collect(),
            chains: plant.chains.iter().map(Chain::of).collect(),
            others: plant.others.clone(),
            guided: plant.guided.clone(),
            damping_rates: plant.damping_rates.iter().map(|&rate| T::of(rate)).collect(),
            mechanisms: plant.mechanisms.clone(),
            has_nonlinear_drives: plant.has_nonlinear_drives,
            is_direct: plant.is_direct,
            integrator: plant.integrator,
            step: plant.step,
            implicit_parts: plant.implicit_parts,
        }
    }
}
