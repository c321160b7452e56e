//! What turns a joint, as far as it adds to the joint's load.

/// A size for each direction of the joint's motion. Both are zero or more.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PerDirection {
    pub positive: f64,
    pub negative: f64,
}

impl PerDirection {
    pub fn both(size: f64) -> Self {
        Self { positive: size, negative: size }
    }

    fn plus(self, other: Self, factor: f64) -> Self {
        Self { positive: self.positive + other.positive * factor, negative: self.negative + other.negative * factor }
    }

    fn swapped(self) -> Self {
        Self { positive: self.negative, negative: self.positive }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Friction {
    pub viscous: PerDirection,
    pub coulomb: PerDirection,
}

impl Friction {
    /// This friction together with `other`, which acts on a shaft that turns `ratio` times as fast.
    pub fn with_geared(self, other: Self, ratio: f64) -> Self {
        Self {
            viscous: self.viscous.plus(other.viscous, ratio * ratio),
            coulomb: self.coulomb.plus(other.coulomb, ratio.abs()),
        }
    }

    /// As seen from a joint that counts the other way.
    pub fn reversed(self) -> Self {
        Self { viscous: self.viscous.swapped(), coulomb: self.coulomb.swapped() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Drive {
    /// False for a joint that nothing drives.
    pub actuated: bool,
    /// Radians of the motor for each radian or metre of the joint.
    pub gear_ratio: f64,
    /// At the motor's shaft.
    pub rotor_inertia: f64,
    /// At the motor's shaft, with the directions those of the joint.
    pub motor_friction: Friction,
    /// At the joint.
    pub friction: Friction,
}

impl Default for Drive {
    fn default() -> Self {
        let none = Friction::default();
        Self { actuated: true, gear_ratio: 1.0, rotor_inertia: 0.0, motor_friction: none, friction: none }
    }
}

impl Drive {
    /// The rotor's inertia as the joint feels it.
    pub fn reflected_inertia(&self) -> f64 {
        self.rotor_inertia * self.gear_ratio * self.gear_ratio
    }

    /// All friction, as the joint feels it.
    pub fn reflected_friction(&self) -> Friction {
        self.friction.with_geared(self.motor_friction, self.gear_ratio)
    }
}
