//! From the rotor to the gear's output. Speeds, efforts and inertia are all as the joint feels them.
//!
//! A gear passes on η of its input while it drives, and takes its input over η while it is driven. So at rest the
//! output may be anywhere in a band, as it may under Coulomb friction, and the joint truly sticks.

use robsim_base::Real;
use robsim_dynamics::JointFriction;
use robsim_model::{Drive, Friction};

use crate::plant::STILL;

/// A gear that locks would else take an endless output. With this much friction at its input, it holds 100 kN·m.
const LEAST_EFFICIENCY: f64 = 1e-9;
const LOCKING_FRICTION: f64 = 1e-4;

#[derive(Clone, Debug)]
pub struct Train<T = f64> {
    pub ratio: T,
    pub inertia: T,
    pub(super) friction: JointFriction<T>,
    /// The output for each unit of input, while driving and while driven.
    slopes: [T; 2],
    pub(crate) is_lossless: bool,
    pub(crate) brake: T,
    pub(super) spring: Option<Spring<T>>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Spring<T> {
    pub stiffness: T,
    damping: T,
    /// Half the backlash.
    pub play: T,
}

/// A part of a step, or with no length an instant.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    pub length: f64,
    /// The time in which friction would bring a joint to rest.
    pub to_stop: f64,
}

/// What the motor gives at the rotor's first speed, and by how much that falls with its mean speed.
#[derive(Clone, Copy, Debug)]
pub(super) struct Push<T> {
    pub effort: T,
    pub drag: T,
}

/// The outcome of the last trial, from which the next takes which way things move.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Guess<T> {
    pub link: T,
    pub rotor: T,
    pub gear_torque: T,
}

/// The gear's output is from `least` to `most`, less `inertia` times the joint's acceleration.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Offer<T: Real> {
    pub least: T,
    pub most: T,
    pub inertia: T,
    /// The rotor's acceleration is the first, plus the second times the joint's.
    pub rotor: [T; 2],
    /// Whether friction holds a rotor that is behind a spring.
    pub is_stuck: T::Mask,
}

robsim_base::blend!(Spring { stiffness, damping, play });
robsim_base::blend!(Guess { link, rotor, gear_torque });
robsim_base::blend!(Train { ratio, inertia, friction, slopes, brake, spring } equal { is_lossless });

impl<T: Real> Train<T> {
    /// Only a gear that `is_simulated` flexes or locks.
    pub fn new(drive: &Drive, is_simulated: bool) -> Self {
        let (gear, [forward, reverse]) = (&drive.gear, drive.gear.efficiencies());
        let [damping, backlash] = [gear.damping, gear.backlash].map(|size| T::of(size.unwrap_or(0.0)));
        let spring = |stiffness| Spring { stiffness: T::of(stiffness), damping, play: backlash * T::of(0.5) };
        let lock = Friction::coulomb(if is_simulated && reverse == 0.0 { LOCKING_FRICTION } else { 0.0 });
        Self {
            ratio: T::of(drive.ratio()),
            inertia: T::of(drive.reflected_inertia()),
            friction: JointFriction::of(&JointFriction::new(&drive.rotor_friction().with_geared(lock, 1.0))),
            slopes: [forward, 1.0 / reverse.max(LEAST_EFFICIENCY)].map(T::of),
            is_lossless: [forward, reverse] == [1.0; 2],
            brake: T::of(drive.brake.torque.unwrap_or(0.0) * drive.ratio().abs()),
            spring: gear.stiffness.filter(|_| is_simulated).map(spring),
        }
    }

    /// Which way a joint is going: by its speed or, as it starts, by its acceleration.
    #[inline(always)]
    pub fn heading(v: T, a: T) -> T {
        T::select(v.abs().at_most(T::of(STILL)), a, v)
    }

    /// What friction on the motor's side takes. At rest it is not counted on to hold a load.
    #[inline(always)]
    pub fn friction(&self, v: T, a: T) -> T {
        self.friction.viscous_effort(v) + self.friction.coulomb_effort(Self::heading(v, a))
    }

    /// What the gear's input takes beyond its `output`. Nor is that counted on at rest.
    #[inline(always)]
    pub fn gear_loss(&self, heading: T, output: T) -> T {
        if self.is_lossless {
            return T::zero();
        }
        let loss = output / self.slope(heading, output) - output;
        T::select(T::zero().below(heading.abs()), loss, T::zero())
    }

    /// What a gear that stands takes of an `input` that is not yet enough to lift its `output`. Friction takes its part first.
    #[inline(always)]
    pub fn standing_loss(&self, input: T, output: T) -> T {
        let (excess, most) = (input - output - self.friction.coulomb_effort(output), self.gear_loss(output, output));
        excess.larger(most.smaller(T::zero())).smaller(most.larger(T::zero()))
    }

    /// What the motor gives, at its shaft, for the gear to give `output`. `brake` is 1 while that is applied.
    #[inline(always)]
    pub fn motor_torque(&self, (v, a): (T, T), output: T, brake: T) -> T {
        let (heading, grip) = (Self::heading(v, a), self.brake * brake);
        let dragged = T::select(heading.below(T::zero()), -grip, grip);
        let braked = T::select(T::zero().below(heading.abs()), dragged, -output.within(grip));
        (output + self.gear_loss(heading, output) + self.inertia * a + self.friction(v, a) + braked) / self.ratio
    }

    /// Whether it is rigid, and less than wholly efficient.
    #[inline(always)]
    pub(crate) fn loses(&self) -> bool {
        self.spring.is_none() && !self.is_lossless
    }

    #[inline(always)]
    fn slope(&self, heading: T, output: T) -> T {
        T::select((heading * output).below(T::zero()), self.slopes[1], self.slopes[0])
    }

    /// What reaches the gear while the rotor keeps its `speed`, going forwards and backwards, and the inertia there.
    #[inline(always)]
    fn inputs(&self, push: Push<T>, speed: T, brake: T, h: f64) -> ([T; 2], T) {
        let JointFriction { viscous, coulomb } = self.friction;
        let (viscous, grip) = (T::select(speed.below(T::zero()), viscous[1], viscous[0]), self.brake * brake);
        let effort = push.effort - viscous * speed;
        (
            [effort - coulomb[0] - grip, effort + coulomb[1] + grip],
            self.inertia + (push.drag + viscous) * T::of(0.5 * h),
        )
    }

    /// For a rigid gear. `heading` is the way that the joint is thought to go.
    #[inline(always)]
    pub(super) fn rigid(&self, push: Push<T>, (v, heading): (T, T), brake: T, guess: Guess<T>, span: Span) -> Offer<T> {
        let (zero, (inputs, inertia)) = (T::zero(), self.inputs(push, v, brake, span.length));
        let (rotor, is_stuck) = ([zero, T::one()], T::everywhere(false));
        if self.is_lossless {
            return Offer { least: inputs[0], most: inputs[1], inertia, rotor, is_stuck };
        }
        let slope = T::select(heading.abs().at_most(T::of(STILL)), T::one(), self.slope(heading, guess.gear_torque));
        let stopping = inertia * v / T::of(span.to_stop);
        let bound = |input: T, way: T| {
            // The other way is met only by coming to rest.
            let at_rest = self.slope(way, input + stopping) * (input + stopping) - slope * stopping;
            T::select(T::of(STILL).below(heading * way), slope * input, at_rest)
        };
        let (least, most) = (bound(inputs[0], T::one()), bound(inputs[1], -T::one()));
        Offer { least, most: most.larger(least), inertia: slope * inertia, rotor, is_stuck }
    }

    /// For a gear with a spring. `wind` is how far the rotor is ahead of the joint, and how fast that grows.
    #[inline(always)]
    pub(super) fn sprung(
        &self,
        push: Push<T>,
        (speed, wind): (T, [T; 2]),
        brake: T,
        guess: Guess<T>,
        span: Span,
    ) -> Offer<T> {
        let (zero, half) = (T::zero(), T::of(0.5 * span.length));
        let Spring { stiffness, damping, play } =
            self.spring.unwrap_or(Spring { stiffness: zero, damping: zero, play: zero });
        let (coasted, apart) = (wind[0] + half * wind[1], guess.rotor - guess.link);
        let guessed = coasted + half * half * apart;
        // With no play, a wind of nothing must still have its derivative.
        let slack = T::select(zero.below(play), guessed.within(play), zero);
        let (torque, mass) = (stiffness * (coasted - slack) + damping * wind[1], half * (half * stiffness + damping));
        // Teeth can only push.
        let is_engaged =
            play.at_most(zero) | (play.below(guessed.abs()) & zero.below((torque + mass * apart) * guessed));
        let (torque, mass) = (T::select(is_engaged, torque, zero), T::select(is_engaged, mass, zero));
        let ((inputs, inertia), stop) = (self.inputs(push, speed, brake, span.length), -speed / T::of(span.to_stop));
        let slipping = |input: T, way: T| {
            let slope = self.slope(way, torque + mass * apart);
            let mobility = T::one() / (slope * inertia + mass);
            [(slope * input - torque) * mobility, mass * mobility]
        };
        let (forwards, backwards) = (slipping(inputs[0], T::one()), slipping(inputs[1], -T::one()));
        let goes_forwards = stop.below(forwards[0] + forwards[1] * guess.link);
        let is_stuck =
            forwards[0].below(backwards[0]) & !goes_forwards & !(backwards[0] + backwards[1] * guess.link).below(stop);
        let pick = |part: usize, stuck: T| {
            T::select(is_stuck, stuck, T::select(goes_forwards, forwards[part], backwards[part]))
        };
        let rotor = [pick(0, stop), pick(1, zero)];
        let output = torque + mass * rotor[0];
        Offer { least: output, most: output, inertia: mass * (T::one() - rotor[1]), rotor, is_stuck }
    }

    #[inline(always)]
    pub(super) fn stored_energy(&self, wind: T) -> T {
        let Some(Spring { stiffness, play, .. }) = self.spring else { return T::zero() };
        let strain = wind - wind.within(play);
        T::of(0.5) * stiffness * strain * strain
    }
}
