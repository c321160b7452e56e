//! What turns a joint. The same description is simulated and sized.

pub(crate) mod figures;
mod friction;
mod parts;
mod servo;

use robsim_base::units::Kind;
use serde::{Deserialize, Serialize};

pub use figures::{Allowed, Figure, Figures};
pub use friction::{Friction, PerDirection};
pub use parts::{Bearing, Gear, Label, Motor, Part};
pub use servo::{Amplifier, Applied, Brake, Controller, Law, Pid, ProcessNoise, SelfTuning, Side, SpeedLoop, Stage};

use crate::JointKind;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Drive {
    /// False for a joint that nothing drives.
    pub actuated: bool,
    /// With one, a run simulates the chain from it to the gear. With none, the actuator is ideal.
    pub controller: Option<Controller>,
    pub stage: Option<Stage>,
    pub amplifier: Amplifier,
    pub motor: Motor,
    pub brake: Brake,
    pub gear: Gear,
    pub bearing: Bearing,
    /// At the joint.
    pub friction: Friction,
    pub noise: ProcessNoise,
    /// Whether the links' masses hold those of the parts already.
    pub mass_included: bool,
}

impl Default for Drive {
    fn default() -> Self {
        Self {
            actuated: true,
            controller: None,
            stage: None,
            amplifier: Amplifier::default(),
            motor: Motor::default(),
            brake: Brake::default(),
            gear: Gear::default(),
            bearing: Bearing::default(),
            friction: Friction::default(),
            noise: ProcessNoise::default(),
            mass_included: false,
        }
    }
}

impl Drive {
    /// Radians of the motor for each radian or metre of the joint.
    pub fn ratio(&self) -> f64 {
        self.gear.ratio.unwrap_or(1.0)
    }

    /// Of all that turns with the motor, at its shaft.
    pub fn rotor_inertia(&self) -> f64 {
        self.motor.rotor_inertia.unwrap_or(0.0) + self.gear.inertia.unwrap_or(0.0)
    }

    /// The rotor's inertia as the joint feels it.
    pub fn reflected_inertia(&self) -> f64 {
        self.rotor_inertia() * self.ratio() * self.ratio()
    }

    /// The friction on the motor's side of the gear, as the joint feels it.
    pub fn rotor_friction(&self) -> Friction {
        let of_gear = Friction::coulomb(self.gear.no_load_torque.unwrap_or(0.0));
        Friction::default().with_geared(self.motor.shaft_friction().with_geared(of_gear, 1.0), self.ratio())
    }

    /// All friction that does not depend on the load, as the joint feels it.
    pub fn reflected_friction(&self) -> Friction {
        self.friction.with_geared(self.rotor_friction(), 1.0)
    }

    /// What its parts add to the link that carries the joint.
    pub fn added_mass(&self) -> f64 {
        if self.mass_included { 0.0 } else { self.mass().unwrap_or(0.0) }
    }

    /// Of those parts that state one.
    pub fn mass(&self) -> Option<f64> {
        [self.motor.mass, self.gear.mass, self.bearing.mass].into_iter().flatten().reduce(|sum, own| sum + own)
    }

    /// Whether it says more than how much inertia and friction it adds, and so can be judged.
    pub fn is_rated(&self) -> bool {
        let motor =
            Motor { rotor_inertia: self.motor.rotor_inertia, friction: self.motor.friction, ..Motor::default() };
        let gear = Gear { ratio: self.gear.ratio, ..Gear::default() };
        let Self { amplifier, brake, bearing, .. } = self;
        (&self.motor, &self.gear, brake, bearing) != (&motor, &gear, &Brake::default(), &Bearing::default())
            || amplifier.voltage_limit.or(amplifier.current_limit).is_some()
    }

    /// Whether there is a motor's side to speak of.
    pub fn has_motor_side(&self) -> bool {
        self.is_rated() || self.gear.ratio.is_some() || self.controller.is_some()
    }

    /// Whether a controller watches the joint and heeds its command.
    pub fn has_loop(&self) -> bool {
        self.controller.is_some_and(|own| !matches!(own.law, Law::OpenLoop { .. }))
    }

    /// The side of the gear that its controller watches.
    pub fn feedback(&self) -> Side {
        self.controller.and_then(|own| own.feedback).unwrap_or(Side::Motor)
    }

    /// The controller's output that steadily gives a unit of effort at the joint, and that which a unit of its speed
    /// takes. The winding is cold, and the gear loses nothing.
    pub fn output_per(&self) -> [f64; 2] {
        let gain = self.amplifier.gain.unwrap_or(1.0) * self.stage.as_ref().and_then(Stage::steady_gain).unwrap_or(1.0);
        let per_ampere = self.motor.constant().unwrap_or(1.0) * self.ratio();
        match self.motor.resistance.filter(|_| self.motor.constant().is_some() && !self.amplifier.sets_current) {
            Some(resistance) => [resistance / per_ampere / gain, per_ampere / gain],
            None => [1.0 / per_ampere / gain, 0.0],
        }
    }

    pub fn pid(&self) -> Option<&Pid> {
        match &self.controller.as_ref()?.law {
            Law::Pid(pid) => Some(pid),
            _ => None,
        }
    }

    /// What the controller's output and the amplifier's measure. With no motor constant, both are the motor's effort.
    pub fn signal_kinds(&self, joint: JointKind) -> [Kind; 2] {
        match (self.motor.constant(), self.amplifier.sets_current) {
            (None, _) => [self.motor_kind(joint).units().effort; 2],
            (_, true) if self.amplifier.gain.is_none() => [Kind::Current; 2],
            (_, true) => [Kind::Voltage, Kind::Current],
            (_, false) => [Kind::Voltage; 2],
        }
    }

    /// What the noise at each of [`ProcessNoise::PLACES`] measures.
    pub fn noise_kinds(&self, joint: JointKind) -> [Kind; 5] {
        let [command, amplified] = self.signal_kinds(joint);
        [command, command, amplified, self.motor_kind(joint).units().effort, joint.units().effort]
    }

    /// How the motor moves. That of a slide with no gear is linear.
    pub fn motor_kind(&self, joint: JointKind) -> JointKind {
        if self.gear.ratio.is_some() { JointKind::Revolute } else { joint }
    }
}
