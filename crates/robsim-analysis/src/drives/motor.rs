//! What a motor, its amplifier and its brake must give.

use robsim_base::units::Kind;
use robsim_model::{Drive, Motor};

use super::standards::required;
use super::temperature::Heating;
use super::verdict::{Known, known};
use super::{Demand, Effort, Terms, Verdicts};
use crate::summary::{Criterion, DriveSummary, Envelope, Finding, Peak, Verdict};

/// The limit of class F insulation.
pub(super) const USUAL_HOTTEST: f64 = 155.0;

/// How hot the winding gets is known only at the end. So the worst moment is kept for each of these temperatures.
const TEMPERATURES: [f64; 5] = [-40.0, 25.0, 70.0, 120.0, 180.0];

/// At the motor's shaft, and in the direction of its torque.
#[derive(Clone, Copy, Default)]
struct Moment {
    time: f64,
    speed: f64,
    current: f64,
    back_voltage: f64,
    /// By NASA and by ECSS.
    required: [f64; 2],
}

/// What the motor has to work with.
#[derive(Clone, Copy)]
struct Supply {
    constant: Option<f64>,
    voltage: Option<f64>,
    current: Option<f64>,
}

impl Supply {
    fn torque(&self, speed: f64, resistance: Option<f64>) -> Known {
        let constant = known(self.constant, "motor.torque_constant")?;
        let (voltage, resistance) = (known(self.voltage, "sizing.supply")?, known(resistance, "motor.resistance")?);
        Ok(constant
            * ((voltage - constant * speed.max(0.0)).max(0.0) / resistance).min(self.current.unwrap_or(f64::INFINITY)))
    }

    /// Of voltage and under each standard: what a moment takes.
    fn strain(&self, moment: &Moment, resistance: Option<f64>, which: usize) -> f64 {
        match which {
            0 => (moment.back_voltage + moment.current * resistance.unwrap_or(0.0)).abs(),
            _ => moment.required[which - 1] / self.torque(moment.speed, resistance).unwrap_or(1.0).max(1e-300),
        }
    }
}

pub(crate) struct MotorDuty<'a> {
    drive: &'a Drive,
    terms: Terms<'a>,
    supply: Supply,
    resistances: [Option<f64>; 5],
    speed: Peak,
    torque: Peak,
    held: Peak,
    inertia: Peak,
    peak_shares: [f64; 5],
    time: f64,
    /// Of the torque, and of each share.
    squares: (f64, [f64; 5]),
    heating: Heating,
    /// For each kind of strain and each temperature.
    worst: [[(f64, Moment); 5]; 3],
}

impl<'a> MotorDuty<'a> {
    pub fn new(drive: &'a Drive, terms: Terms<'a>) -> Self {
        let Drive { motor, amplifier, .. } = drive;
        let voltage = amplifier.voltage_limit.or(terms.sizing.supply).or(motor.voltage);
        let current = amplifier.current_limit.into_iter().chain(motor.greatest_current()).reduce(f64::min);
        Self {
            drive,
            terms,
            supply: Supply { constant: motor.constant(), voltage, current },
            resistances: TEMPERATURES.map(|temperature| motor.resistance_at(temperature)),
            speed: Peak::default(),
            torque: Peak::default(),
            held: Peak::default(),
            inertia: Peak::default(),
            peak_shares: [0.0; 5],
            time: 0.0,
            squares: (0.0, [0.0; 5]),
            heating: Heating::new(motor, terms.duration),
            worst: Default::default(),
        }
    }

    #[inline(always)]
    pub fn observe(&mut self, demand: &Demand, effort: &Effort) {
        let (&Demand { time, weight, links, .. }, ratio) = (demand, self.drive.ratio());
        let way = if effort.torque == 0.0 { 0.0 } else { effort.torque.signum() };
        let (per_ratio, [rotor, friction, gear_loss]) = (ratio.recip(), effort.losses);
        let mut shares = [links[0], links[1], rotor, friction, gear_loss];
        shares.iter_mut().for_each(|share| *share *= per_ratio);
        self.speed.observe(time, demand.speed * ratio);
        self.held.observe(time, shares[0]);
        self.inertia.observe(time, demand.inertia);
        if self.torque.observe(time, effort.torque) {
            self.peak_shares = shares.map(|share| share * way + 0.0);
        }
        (self.time, self.squares.0) = (self.time + weight, self.squares.0 + weight * effort.torque * effort.torque);
        self.squares.1.iter_mut().zip(shares).for_each(|(sum, share)| *sum += weight * share * share);
        if let Some(constant) = self.supply.constant {
            self.observe_winding(demand, effort, shares, [constant, way]);
        }
    }

    /// `way` is the sign of the torque.
    fn observe_winding(&mut self, demand: &Demand, effort: &Effort, shares: [f64; 5], [constant, way]: [f64; 2]) {
        let (&Demand { time, weight, .. }, ratio) = (demand, self.drive.ratio());
        self.heating.observe(time, weight, effort.torque / constant);
        let asked = required(self.terms.sizing, shares.map(|share| share * way));
        let (speed, current, required) =
            (demand.speed * ratio * way, effort.torque / constant, asked.map(|own| own.unwrap_or(0.0)));
        let moment = Moment { time, speed, current, back_voltage: effort.back_voltage, required };
        for which in (0..3).filter(|&which| which == 0 || asked[which - 1].is_some()) {
            for (worst, &resistance) in self.worst[which].iter_mut().zip(&self.resistances) {
                let strain = self.supply.strain(&moment, resistance, which);
                if strain > worst.0 * (1.0 + 1e-12) {
                    *worst = (strain, moment);
                }
            }
        }
    }

    /// Whether what has been seen so far fails already, whatever the rest of the task is like. `squares` is the
    /// integral of the torque's square over all of it, if that is known.
    pub fn has_failed(&self, squares: Option<f64>) -> bool {
        let (motor, sizing, constant) = (&self.drive.motor, self.terms.sizing, self.supply.constant.unwrap_or(1.0));
        let exceeds = |value: f64, limit: Option<f64>| limit.is_some_and(|limit| value > limit * (1.0 + 1e-9));
        // The winding is no colder than its surroundings. Heat adds to every strain but the voltage of braking.
        let coldest = TEMPERATURES.iter().rposition(|&own| own <= self.terms.ambient).unwrap_or(0);
        let [(voltage, when), nasa, ecss] = self.worst.map(|each| each[coldest]);
        let mean_square =
            squares.unwrap_or(self.squares.0) / (constant * constant * self.terms.duration.unwrap_or(f64::MAX));
        let heats = self.steady_load(mean_square) > Some(1.05);
        exceeds(self.speed.peak, motor.max_speed)
            || exceeds(self.torque.peak / constant, self.supply.current)
            || exceeds(self.inertia.peak / self.drive.reflected_inertia(), sizing.inertia_ratio)
            || (sizing.repeat && (exceeds(mean_square.sqrt(), motor.greatest_rms_current()) || heats))
            || (when.speed >= 0.0
                && exceeds(voltage, self.supply.voltage.map(|own| own * (1.0 - sizing.voltage_reserve))))
            || exceeds(nasa.0.max(ecss.0), Some(1.0))
    }

    pub fn finish(self) -> (DriveSummary, Verdicts) {
        let (Drive { motor, gear, .. }, Supply { constant, voltage, current }) = (self.drive, self.supply);
        let rms = |square: f64| if self.time > 0.0 { (square / self.time).sqrt() } else { 0.0 };
        let (temperature, when) = self.heating.hottest(motor, self.terms);
        let hot = temperature.ok().filter(|own| own.is_finite()).or(motor.max_temperature).unwrap_or(USUAL_HOTTEST);
        let resistance = motor.resistance_at(hot);
        let worst: [(f64, Moment); 3] = std::array::from_fn(|which| {
            let again =
                self.worst[which].iter().map(|(_, moment)| (self.supply.strain(moment, resistance, which), *moment));
            again.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default()
        });
        let needed_voltage =
            known(constant, "motor.torque_constant").and(known(resistance, "motor.resistance")).map(|_| worst[0].0);
        let amperes = |torque: f64| known(constant, "motor.torque_constant").map(|constant| torque / constant);
        let [peak_current, rms_current] = [self.torque.peak, rms(self.squares.0)].map(amperes);

        let [speed_kind, effort_kind] = super::shaft(self.terms.travel, gear.ratio);
        let lacking = [
            (motor.rotor_inertia.is_none(), "motor.rotor_inertia"),
            (gear.ratio.is_some() && gear.efficiency.is_none(), "gear.efficiency"),
        ];
        let lacking = lacking.into_iter().find_map(|(lacks, key)| lacks.then_some(key));
        // A motor that is rated in torque needs no constant to be held to that.
        let by_torque = |value, limit: Option<f64>| {
            limit.filter(|_| constant.is_none()).map(|limit| Verdict::at_most(effort_kind, Ok(value), Ok(limit)))
        };
        let peak = by_torque(self.torque.peak, motor.peak_torque).map(|own| own.at(self.torque.time));
        let mut loaded = vec![(Criterion::PeakCurrent, peak.unwrap_or_else(|| self.peak_current(peak_current)))];
        if self.terms.sizing.repeat || when.is_none() || motor.max_temperature.is_none() {
            let limit = known(motor.greatest_rms_current(), "motor.continuous_current");
            let verdict = by_torque(rms(self.squares.0), motor.continuous_torque);
            loaded
                .push((Criterion::RmsCurrent, verdict.unwrap_or(Verdict::at_most(Kind::Current, rms_current, limit))));
        }
        // In an open loop the voltage is the user's own choice.
        if self.drive.controller.is_none() || self.drive.has_loop() {
            let allowed =
                known(voltage, "sizing.supply").map(|supply| supply * (1.0 - self.terms.sizing.voltage_reserve));
            let verdict = Verdict::at_most(Kind::Voltage, needed_voltage, allowed).at(worst[0].1.time);
            let is_beyond = needed_voltage.ok() > voltage && voltage.is_some();
            let verdict =
                if is_beyond { verdict.noting("what that current would take with a hot winding") } else { verdict };
            loaded
                .push((Criterion::Voltage, verdict.short_of(motor.inductance.is_none().then_some("motor.inductance"))));
        }
        // With no time constant the temperature is that of the RMS current, and the truth lies between it and the peak's.
        let could_be_hotter =
            motor.winding_time_constant.is_none() && !peak_current.is_ok_and(|own| self.bears_for_good(own));
        let verdict = self.temperature(temperature).short_of(could_be_hotter.then_some("motor.winding_time_constant"));
        // The steady state is only a bound for a task that is done once.
        let is_steady = self.terms.sizing.repeat || when.is_some() || self.terms.duration == Some(0.0);
        let verdict = match verdict.result {
            Finding::Failed if !is_steady && motor.max_temperature > Some(self.terms.ambient) => {
                Verdict { result: Finding::Passed, value: None, ..verdict }
                    .short_of(Some("motor.winding_time_constant"))
            }
            _ => verdict,
        };
        let is_in_the_end = self.terms.sizing.repeat && when.is_some() && verdict.note.is_none();
        let verdict = if is_in_the_end { verdict.noting("after many repeats") } else { verdict };
        loaded.push((Criterion::WindingTemperature, Verdict { time: when, ..verdict }));
        let asked = required(self.terms.sizing, [0.0; 5]);
        for (index, standard) in
            [Criterion::Nasa, Criterion::Ecss].into_iter().enumerate().filter(|(index, _)| asked[*index].is_some())
        {
            let moment = worst[index + 1].1;
            let verdict =
                Verdict::at_most(effort_kind, Ok(moment.required[index]), self.supply.torque(moment.speed, resistance));
            loaded.push((
                standard,
                verdict.at(moment.time).short_of(current.is_none().then_some("amplifier.current_limit")),
            ));
        }
        let mut checks = vec![(
            Criterion::MotorSpeed,
            Verdict::peak(speed_kind, self.speed, known(motor.max_speed, "motor.max_speed")),
        )];
        checks.extend(loaded.into_iter().map(|(what, verdict)| (what, verdict.short_of(lacking))));
        checks.extend(self.inertia_ratio().map(|verdict| (Criterion::InertiaRatio, verdict)));
        checks.extend(
            self.drive.brake.torque.map(|torque| (Criterion::Brake, Verdict::peak(effort_kind, self.held, Ok(torque)))),
        );

        let torque_of = |current: Option<f64>| Some(constant? * current?);
        let summary = DriveSummary {
            peak_motor_speed: self.speed.peak,
            peak_motor_torque: self.torque.peak,
            rms_motor_torque: rms(self.squares.0),
            peak_shares: self.peak_shares.into(),
            rms_shares: self.squares.1.map(rms).into(),
            peak_current: peak_current.ok(),
            rms_current: rms_current.ok(),
            peak_voltage: needed_voltage.ok(),
            voltage_in_hand: needed_voltage.ok().zip(voltage).map(|(needed, supply)| 1.0 - needed / supply),
            envelope: Envelope {
                stall_torque: torque_of(voltage.zip(resistance).map(|(voltage, resistance)| voltage / resistance)),
                no_load_speed: voltage.zip(constant).map(|(voltage, constant)| voltage / constant),
                peak_torque: torque_of(current),
                continuous_torque: torque_of(motor.greatest_rms_current()),
                max_speed: motor.max_speed.into_iter().chain(gear.max_speed).reduce(f64::min),
            },
            ..DriveSummary::default()
        };
        (summary, checks)
    }

    fn bears_for_good(&self, current: f64) -> bool {
        self.steady_load(current * current).is_some_and(|share| share <= 1.0 + 1e-9)
    }

    /// The heat of this square of the current, over what the winding can shed at its hottest.
    fn steady_load(&self, square: f64) -> Option<f64> {
        let motor = &self.drive.motor;
        let (hottest, resistance) =
            (motor.max_temperature?, motor.winding_thermal_resistance? + motor.housing_thermal_resistance?);
        Some(square * motor.resistance_at(hottest)? * resistance / (hottest - self.terms.ambient).max(1e-300))
    }

    /// An amplifier lets no more through than its limit, so to be at that is to have wanted more.
    fn peak_current(&self, current: Known) -> Verdict {
        let verdict = Verdict::at_most(Kind::Current, current, known(self.supply.current, "amplifier.current_limit"))
            .at(self.torque.time);
        let is_held_back = current
            .ok()
            .zip(self.drive.amplifier.current_limit)
            .is_some_and(|(own, limit)| (own / limit - 1.0).abs() < 1e-9);
        if is_held_back {
            Verdict { result: Finding::Failed, ..verdict }.noting("the amplifier holds it back")
        } else {
            verdict
        }
    }

    /// Its margin is that of the rise.
    fn temperature(&self, temperature: Known) -> Verdict {
        let (Motor { max_temperature, .. }, ambient) = (&self.drive.motor, self.terms.ambient);
        let rise = |value: f64, limit: f64| (value - ambient) / (limit - ambient).max(1e-300);
        match Verdict::new(Kind::Temperature, [temperature, known(*max_temperature, "motor.max_temperature")], rise) {
            verdict if temperature == Ok(f64::INFINITY) => {
                Verdict { result: Finding::Failed, ..verdict }.noting("it runs away")
            }
            verdict if max_temperature.is_some_and(|limit| temperature.is_ok() && limit < ambient) => {
                Verdict { result: Finding::Failed, ..verdict }
            }
            verdict => verdict,
        }
    }

    fn inertia_ratio(&self) -> Option<Verdict> {
        let rotor =
            known(self.drive.motor.rotor_inertia, "motor.rotor_inertia").map(|_| self.drive.reflected_inertia());
        let verdict = Verdict::at_most(
            Kind::Number,
            rotor.map(|rotor| self.inertia.peak / rotor),
            Ok(self.terms.sizing.inertia_ratio?),
        );
        Some(verdict.at(self.inertia.time))
    }
}
