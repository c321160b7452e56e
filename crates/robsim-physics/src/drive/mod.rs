//! One joint's drive: the user's stage, the amplifier, the motor, the brake and the gear.
//!
//! Under a controller the chain is simulated, and moves the joint. Else the joint moves as commanded, and the chain
//! tells what that implies for the motor.

mod heat;
mod stage;
mod train;
mod winding;

use std::sync::Arc;

use robsim_base::Real;
use robsim_model::Drive;

pub use heat::Thermal;
use stage::LinearStage;
use train::Push;
pub use train::Train;
pub(crate) use train::{Guess, Offer, Span};
use winding::{Flow, Level};
pub use winding::{Winding, steady_slope};

use crate::plant::STILL;

/// Copper's. A winding that runs away stops there, so that its signals stay numbers.
const MELTING_POINT: f64 = 1085.0;

/// What holds during one step. Each of the last three is 0 or 1.
#[derive(Clone, Copy, Debug)]
pub struct DriveInput<T = f64> {
    /// The controller's output.
    pub command: T,
    /// At each of [`robsim_model::ProcessNoise::PLACES`].
    pub noise: [T; 5],
    pub brake: T,
    /// The motor gives nothing.
    pub limp: T,
    /// The joint has seized.
    pub frozen: T,
}

impl<T: Real> DriveInput<T> {
    pub fn idle() -> Self {
        let zero = T::zero();
        Self { command: zero, noise: [zero; 5], brake: zero, limp: zero, frozen: zero }
    }
}

/// A drive at an instant. The first six are at the motor, and the rest as the joint feels them.
#[derive(Clone, Copy, Debug)]
pub struct Reading<T = f64> {
    pub position: T,
    pub speed: T,
    pub torque: T,
    pub current: T,
    pub voltage: T,
    pub temperature: T,
    pub gear_torque: T,
    pub gear_loss: T,
    /// What accelerates the rotor.
    pub rotor_effort: T,
}

impl<T: Real> Reading<T> {
    pub(crate) fn zero() -> Self {
        let zero = T::zero();
        let (position, speed, torque, current, voltage, temperature) = (zero, zero, zero, zero, zero, zero);
        Self {
            position,
            speed,
            torque,
            current,
            voltage,
            temperature,
            gear_torque: zero,
            gear_loss: zero,
            rotor_effort: zero,
        }
    }
}

#[derive(Clone, Debug)]
pub struct DriveState<T = f64> {
    stage: Vec<T>,
    amplifier: T,
    current: T,
    /// Of an implied current, over the last step.
    slope: T,
    temperatures: [T; 2],
    /// Position and speed, where a spring parts the rotor from the joint.
    pub(crate) rotor: [T; 2],
    pub(crate) guess: Guess<T>,
    /// What the supply has given, less what it got back.
    pub energy: T,
    /// What of that the winding has turned into heat.
    pub heat: T,
}

impl<T: Real> DriveState<T> {
    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.stage.copy_from_slice(&other.stage);
        *self = Self { stage: std::mem::take(&mut self.stage), ..*other };
    }
}

impl DriveState {
    pub(crate) fn on_lanes<T: Real>(&self) -> DriveState<T> {
        let [amplifier, current, slope, energy, heat] =
            [self.amplifier, self.current, self.slope, self.energy, self.heat].map(T::of);
        let [link, rotor, gear_torque] = [self.guess.link, self.guess.rotor, self.guess.gear_torque].map(T::of);
        let (stage, temperatures) = (self.stage.iter().copied().map(T::of).collect(), self.temperatures.map(T::of));
        let guess = Guess { link, rotor, gear_torque };
        DriveState { stage, amplifier, current, slope, temperatures, rotor: self.rotor.map(T::of), guess, energy, heat }
    }
}

/// The amplifier's output through one part of a step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Feed<T>(Level<T>);

impl<T: Real> Feed<T> {
    pub fn zero() -> Self {
        Self(Level::steady(T::zero()))
    }
}

#[derive(Clone, Debug)]
pub struct Chain<T = f64> {
    /// Its place in [`crate::Plant::axes`].
    pub axis: usize,
    pub is_simulated: bool,
    pub train: Train<T>,
    stage: Option<LinearStage<T>>,
    winding: Winding<T>,
    thermal: Option<Thermal<T>>,
    origin: Origin,
}

/// What a chain is made from.
#[derive(Clone, Debug)]
pub(crate) struct Origin {
    pub drive: Arc<Drive>,
    pub axis: usize,
    pub is_simulated: bool,
    pub ambient: f64,
    /// The length of a part of a step.
    pub h: f64,
}

robsim_base::blend!(DriveInput { command, noise, brake, limp, frozen });
robsim_base::blend!(DriveState { stage, amplifier, current, slope, temperatures, rotor, guess, energy, heat });
robsim_base::blend!(Chain { train, stage, winding, thermal } equal { axis, is_simulated } but { origin });

impl<T: Real> Chain<T> {
    pub(crate) fn new(origin: Origin) -> Self {
        let Origin { ref drive, axis, is_simulated, ambient, h } = origin;
        Self {
            axis,
            is_simulated,
            train: Train::new(drive, is_simulated),
            stage: drive.stage.as_ref().map(|stage| LinearStage::new(stage, h)),
            winding: Winding::new(drive, h),
            thermal: drive.motor.winding_time_constant.and_then(|time| Thermal::new(&drive.motor, time, ambient)),
            origin,
        }
    }

    pub(crate) fn of(chain: &Chain) -> Self {
        Self::new(chain.origin.clone())
    }

    /// Cold, with no current, and with the gear unwound at the joint's `q` and `v`.
    pub(crate) fn state(&self, q: T, v: T) -> DriveState<T> {
        let zero = T::zero();
        DriveState {
            stage: self.stage.as_ref().map(LinearStage::state).unwrap_or_default(),
            amplifier: zero,
            current: zero,
            slope: zero,
            temperatures: [T::of(self.origin.ambient); 2],
            rotor: [q, v],
            guess: Guess { link: zero, rotor: zero, gear_torque: zero },
            energy: zero,
            heat: zero,
        }
    }

    /// Heat is left out: it is far too slow to matter to a loop.
    pub(crate) fn visit(&self, state: &mut DriveState<T>, mut visit: impl FnMut(&'static str, Option<usize>, &mut T)) {
        let order = state.stage.len() / 2;
        state.stage[..order].iter_mut().enumerate().for_each(|(index, own)| visit("stage", Some(index), own));
        let [position, speed] = &mut state.rotor;
        for (name, own, is_state) in [
            ("amplifier", &mut state.amplifier, self.winding.lag.is_some()),
            ("motor/current", &mut state.current, self.winding.is_inductive),
            ("rotor/position", position, self.is_sprung()),
            ("rotor/speed", speed, self.is_sprung()),
        ] {
            if is_state {
                visit(name, None, own);
            }
        }
    }

    #[inline(always)]
    pub fn is_sprung(&self) -> bool {
        self.train.spring.is_some()
    }

    /// The rotor's position and speed, as the joint feels them.
    #[inline(always)]
    pub fn rotor(&self, state: &DriveState<T>, (q, v): (T, T)) -> [T; 2] {
        if self.is_sprung() { state.rotor } else { [q, v] }
    }

    /// What the tree does not count: the energy of a rotor behind a spring, and that in the spring and the winding.
    #[inline(always)]
    pub(crate) fn energies(&self, state: &DriveState<T>, q: T) -> [T; 2] {
        let magnetic = if self.is_simulated { self.winding.stored_energy(state.current) } else { T::zero() };
        [self.spin_energy(state), self.train.stored_energy(state.rotor[0] - q) + magnetic]
    }

    /// The same without the winding's.
    #[inline(always)]
    pub(crate) fn mechanical_energy(&self, state: &DriveState<T>, q: T) -> T {
        self.spin_energy(state) + self.train.stored_energy(state.rotor[0] - q)
    }

    #[inline(always)]
    fn spin_energy(&self, state: &DriveState<T>) -> T {
        if self.is_sprung() { T::of(0.5) * self.train.inertia * state.rotor[1] * state.rotor[1] } else { T::zero() }
    }

    /// Moves the stage and the amplifier on by one part of a step. Nothing that comes after them acts back on them.
    #[inline(always)]
    pub(crate) fn feed(&self, state: &mut DriveState<T>, input: &DriveInput<T>) -> Feed<T> {
        let command = input.command + input.noise[0];
        let staged = match &self.stage {
            Some(stage) => stage.advance(&mut state.stage, command),
            None => command,
        };
        let Level { mean, end } = self.winding.amplified(state.amplifier, self.winding.demand(staged + input.noise[1]));
        state.amplifier = end;
        Feed(Level { mean: mean + input.noise[2], end: end + input.noise[2] })
    }

    #[inline(always)]
    fn flow(&self, state: &DriveState<T>, input: &DriveInput<T>, feed: Level<T>, speed: T) -> Flow<T> {
        let resistance = self.winding.resistance(state.temperatures[0]);
        let Flow { current, droop } = self.winding.flow(state.current, feed, resistance, speed * self.train.ratio);
        let on = T::one() - input.limp;
        Flow { current: Level { mean: current.mean * on, end: current.end * on }, droop: droop * on }
    }

    /// The current and the voltage now.
    #[inline(always)]
    fn electrics(&self, state: &DriveState<T>, input: &DriveInput<T>, speed: T) -> [T; 2] {
        let (winding, command) = (&self.winding, input.command + input.noise[0]);
        let staged = match &self.stage {
            Some(stage) => stage.output(&state.stage, command),
            None => command,
        };
        let demand = winding.demand(staged + input.noise[1]);
        let output = if winding.lag.is_some() { state.amplifier } else { demand };
        // The voltage that sets a current depends on where that is going.
        let coming = if winding.sets_current && winding.is_inductive {
            winding.amplified(output, demand)
        } else {
            Level::steady(output)
        };
        let flow = self.flow(
            state,
            input,
            Level { mean: coming.mean + input.noise[2], end: coming.end + input.noise[2] },
            speed,
        );
        let resistance = winding.resistance(state.temperatures[0]);
        let voltage = winding.voltage(state.current, flow, resistance, speed * self.train.ratio);
        [if winding.is_inductive { state.current } else { flow.current.end }, voltage]
    }

    /// What the gear will give through `span`, to a joint at `q` and `v` that is thought to go the way of `heading`.
    #[inline(always)]
    pub(crate) fn offer(
        &self,
        (state, input, feed): (&DriveState<T>, &DriveInput<T>, Feed<T>),
        (q, v, heading): (T, T, T),
        guess: Guess<T>,
        span: Span,
    ) -> Offer<T> {
        let ([position, speed], ratio) = (self.rotor(state, (q, v)), self.train.ratio);
        let per_ampere = self.winding.constant * ratio;
        let (current, drag) = if span.length == 0.0 {
            (self.electrics(state, input, speed)[0], T::zero())
        } else {
            let gained = guess.rotor * T::of(0.5 * span.length);
            let Flow { current, droop } = self.flow(state, input, feed.0, speed + gained);
            (current.mean + droop * ratio * gained, droop * ratio * per_ampere)
        };
        let push = Push { effort: per_ampere * current + ratio * input.noise[3], drag };
        match self.is_sprung() {
            true => self.train.sprung(push, (speed, [position - q, speed - v]), input.brake, guess, span),
            false => self.train.rigid(push, (v, heading), input.brake, guess, span),
        }
    }

    /// Ends a part of a step that began with the joint at `v`. If it `keeps_books`, it gives the motor's work.
    #[inline(always)]
    pub(crate) fn commit(
        &self,
        (state, input, feed): (&mut DriveState<T>, &DriveInput<T>, Feed<T>),
        v: T,
        (outcome, is_stuck): (Guess<T>, T::Mask),
        (h, keeps_books): (f64, bool),
    ) -> T {
        let (length, speed) = (T::of(h), self.rotor(state, (T::zero(), v))[1]);
        let mean_speed = speed + outcome.rotor * T::of(0.5 * h);
        let (flow, turn) = (self.flow(state, input, feed.0, mean_speed), mean_speed * self.train.ratio * length);
        let mut work = T::zero();
        if keeps_books || self.thermal.is_some() {
            let heat = self.winding.heat(state.current, flow, self.winding.resistance(state.temperatures[0]));
            work = self.winding.constant * flow.current.mean * turn;
            let magnetised = self.winding.stored_energy(flow.current.end) - self.winding.stored_energy(state.current);
            (state.energy, state.heat) = (state.energy + heat + work + magnetised, state.heat + heat);
            self.warm(state, heat / length, h);
        }
        let end_speed = T::select(is_stuck, T::zero(), speed + outcome.rotor * length);
        (state.current, state.guess) = (flow.current.end, outcome);
        state.rotor = [state.rotor[0] + mean_speed * length, end_speed];
        work
    }

    #[inline(always)]
    fn warm(&self, state: &mut DriveState<T>, power: T, h: f64) {
        if let Some(thermal) = &self.thermal {
            let [winding, housing] = thermal.after(state.temperatures, power, h);
            state.temperatures = [winding.smaller(T::of(MELTING_POINT)), housing];
        }
    }

    /// Of a simulated chain, given the `outcome` of this instant.
    #[inline(always)]
    pub(crate) fn reading(
        &self,
        state: &DriveState<T>,
        input: &DriveInput<T>,
        at: (T, T),
        outcome: Guess<T>,
    ) -> Reading<T> {
        let ([position, speed], ratio) = (self.rotor(state, at), self.train.ratio);
        let [current, voltage] = self.electrics(state, input, speed);
        let (torque, rotor_effort) = (self.winding.constant * current, self.train.inertia * outcome.rotor);
        let mut gear_loss = T::zero();
        if !self.train.is_lossless {
            let standing = self.train.standing_loss(torque * ratio - rotor_effort, outcome.gear_torque);
            let moving = self.train.gear_loss(speed, outcome.gear_torque);
            gear_loss = T::select(speed.abs().at_most(T::of(STILL)), standing, moving);
        }
        Reading {
            position: position * ratio,
            speed: speed * ratio,
            torque,
            current,
            voltage,
            temperature: state.temperatures[0],
            gear_torque: outcome.gear_torque,
            gear_loss,
            rotor_effort,
        }
    }

    /// What the joint gets.
    #[inline(always)]
    pub(crate) fn effort(&self, reading: &Reading<T>) -> T {
        reading.torque * self.train.ratio - reading.gear_loss
    }

    /// Of a chain whose ideal actuator gives `effort`, of which `gear_torque` leaves the gear.
    #[inline(always)]
    pub(crate) fn implied(
        &self,
        state: &DriveState<T>,
        [q, v, a]: [T; 3],
        [effort, gear_torque]: [T; 2],
        on: T,
        step: f64,
    ) -> Reading<T> {
        let (winding, ratio) = (&self.winding, self.train.ratio);
        let gear_loss = self.train.gear_loss(Train::heading(v, a), gear_torque) * on;
        let (torque, temperature) = ((effort + gear_loss) / ratio, state.temperatures[0]);
        let current = torque / winding.constant;
        let slope = steady_slope(state.slope, (current - state.current) / T::of(step));
        let voltage =
            winding.resistance(temperature) * current + winding.constant * v * ratio + winding.inductance * slope;
        let rotor_effort = self.train.inertia * a;
        Reading {
            position: q * ratio,
            speed: v * ratio,
            torque,
            current,
            voltage,
            temperature,
            gear_torque,
            gear_loss,
            rotor_effort,
        }
    }

    /// Moves an implied chain on by one step from `reading`.
    #[inline(always)]
    pub(crate) fn follow(&self, state: &mut DriveState<T>, reading: &Reading<T>, step: f64) {
        let (length, current) = (T::of(step), reading.current);
        let power = self.winding.resistance(reading.temperature) * current * current;
        (state.slope, state.current) = ((current - state.current) / length, current);
        (state.energy, state.heat) = (state.energy + reading.voltage * current * length, state.heat + power * length);
        self.warm(state, power, step);
    }
}

impl Chain {
    /// Whether the joint gets the effort that is set, with no play, loss or dry friction between, and no heat to follow.
    pub(crate) fn is_direct(&self) -> bool {
        let is_smooth = self.train.is_lossless && self.train.friction.coulomb == [0.0; 2] && self.train.brake == 0.0;
        self.winding.is_direct && is_smooth && !self.is_sprung() && self.thermal.is_none()
    }

    /// How far the gear winds up under `torque`.
    pub(crate) fn wind(&self, torque: f64) -> f64 {
        let spring = self.train.spring.filter(|_| torque.abs() > 1e-12);
        spring.map_or(0.0, |spring| torque / spring.stiffness + spring.play.copysign(torque))
    }

    /// Sets up the current that holds `torque` at the gear's output, and gives the command that keeps it so.
    pub(crate) fn hold(&self, state: &mut DriveState, torque: f64, speed: f64) -> f64 {
        let winding = &self.winding;
        let current = self.train.motor_torque((speed, 0.0), torque, 0.0) / winding.constant;
        let voltage = winding.resistance(state.temperatures[0]) * current + winding.constant * speed * self.train.ratio;
        state.amplifier = winding.demand(if winding.sets_current { current } else { voltage } / winding.gain);
        state.current = current;
        // No limit is passed, even at the start.
        state.current = self.flow(state, &DriveInput::idle(), Level::steady(state.amplifier), speed).current.end;
        let staged = state.amplifier / winding.gain;
        self.stage.as_ref().map_or(staged, |stage| stage.hold(&mut state.stage, staged))
    }
}
