//! A model of a person at the controls. It sees the way to the goal as that has come down the link, and nothing else.

use std::array::from_fn;
use std::collections::VecDeque;

use robsim_base::Rng;
use robsim_sim::{Block, Ports, Schedule, Stop, Time};

use super::{Guidance, LAG, Mode, RemoteArm};
use crate::laws::tool_space::{Six, halves, joined};

#[derive(Clone, Copy, Debug)]
pub struct OperatorTraits {
    pub reaction_time: Time,
    /// The standard deviation of a move's error along each axis, as a part of the move.
    pub aiming_error: f64,
    /// Else it steers all the time.
    pub moves_and_waits: bool,
}

#[derive(Clone)]
pub struct ModelledOperator {
    name: String,
    arm: RemoteArm,
    traits: OperatorTraits,
    /// The round trip of the link at its worst, and the time between two of its looks.
    round_trip: Time,
    period: Time,
    /// What it has seen and not yet reacted to.
    seen: VecDeque<[f64; Guidance::WIDTH]>,
    rng: Rng,
    rates: Six<f64>,
    /// Of its aim in the present move: linear and angular.
    slip: Six<f64>,
    /// When its move ends, and when it looks again.
    times: [Time; 2],
    presses: f64,
}

impl ModelledOperator {
    pub fn new(arm: &RemoteArm, traits: OperatorTraits, [round_trip, period]: [Time; 2], rng: Rng) -> Self {
        let (name, seen) = (
            format!("the modelled operator of `{}`", arm.name),
            vec![[0.0; Guidance::WIDTH]; (traits.reaction_time.0 / period.0) as usize],
        );
        Self {
            name,
            arm: arm.clone(),
            traits,
            round_trip,
            period,
            seen: seen.into(),
            rng,
            rates: [0.0; 6],
            slip: [0.0; 6],
            times: [Time::ZERO; 2],
            presses: 0.0,
        }
    }

    /// The rates, of which none passes its stop, that cover `error` in no less than `time`, and the time that they take.
    fn aim(&self, error: Six<f64>, time: f64) -> (Six<f64>, f64) {
        let ([shift, turn], [aside, askew]) = (halves(error), halves(self.slip));
        let way = joined(
            (shift + aside * shift.norm()) * self.arm.speeds[0].recip(),
            (turn + askew * turn.norm()) * self.arm.speeds[1].recip(),
        );
        let time = way.iter().fold(time, |most, own| most.max(own.abs()));
        let time = Time::from_seconds(time).rounded_up_to(self.period).seconds();
        (way.map(|own| own / time), time)
    }

    fn fly(&mut self, now: Time, error: Six<f64>, miss: f64) {
        /// The shortest move that a hand makes, and how often a steady one drifts anew.
        const BRIEFEST: f64 = 0.25;
        let loop_time = self.round_trip + self.traits.reaction_time;
        if now >= self.times[1] {
            self.slip = from_fn(|_| self.rng.normal() * self.traits.aiming_error);
            self.times[1] = now + Time::from_seconds(BRIEFEST);
            if self.traits.moves_and_waits && miss > 1.0 {
                let (rates, time) = self.aim(error, BRIEFEST);
                let end = now + Time::from_seconds(time);
                (self.rates, self.times) = (rates, [end, end + loop_time + Time::from_seconds(5.0 * LAG)]);
            }
        }
        if !self.traits.moves_and_waits {
            // With a gain of 1/e over the loop's delay, it does not overshoot.
            (self.rates, self.times[0]) =
                (self.aim(error, std::f64::consts::E * (loop_time.seconds() + LAG)).0, now + self.period);
        }
    }
}

impl Block for ModelledOperator {
    fn name(&self) -> &str {
        &self.name
    }

    fn ports(&self) -> Ports {
        let controls = &self.arm.controls[0];
        Ports {
            inputs: vec![self.arm.guidance[1]],
            outputs: vec![controls.rates, controls.proceed],
            ..Ports::default()
        }
    }

    fn schedule(&self) -> Schedule {
        Schedule::Periodic(self.period)
    }

    fn update(&mut self, now: Time, row: &mut [f64]) -> Result<(), Stop> {
        self.seen.push_back(from_fn(|own| row[self.arm.guidance[1].start + own]));
        let seen = self.seen.pop_front().unwrap_or_default();
        if seen[Guidance::AWAITS] > 0.0 && now >= self.times[1] {
            (self.presses, self.times[1]) =
                (self.presses + 1.0, now + self.round_trip + self.traits.reaction_time + Time::from_seconds(0.5));
        } else if seen[Guidance::MODE] == f64::from(Mode::Manual as u8) && seen[Guidance::MISS] > 0.0 {
            self.fly(now, from_fn(|own| seen[Guidance::ERROR + own]), seen[Guidance::MISS]);
        }
        let controls = &self.arm.controls[0];
        controls.rates.write(row, &if now < self.times[0] { self.rates } else { [0.0; 6] });
        row[controls.proceed.start] = self.presses;
        Ok(())
    }

    fn duplicate(&self) -> Box<dyn Block> {
        Box::new(self.clone())
    }
}
