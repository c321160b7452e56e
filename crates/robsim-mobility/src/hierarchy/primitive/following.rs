//! The primitive level's judgment and behaviour. Arcs become way points, and it heads for the first that is not yet within
//! its neighbourhood, by the law of the paper "MOAST and USARSim" (NIST, 2006), section 5.2.

use crate::hierarchy::{Autonomy, Course, Leg, State};
use crate::{Chassis, Spot, Stance, wrapped};

/// The speed and the rate of turning for a heading `error`: speed is given up before geometry is.
fn law(error: f64, [speed, turn_rate, cutoff]: [f64; 3]) -> [f64; 2] {
    [speed * (1.0 - error.abs() / cutoff).max(0.0), (-turn_rate * error / cutoff).clamp(-turn_rate, turn_rate)]
}

#[derive(Clone)]
pub(super) struct Follower {
    speed: f64,
    legs: Vec<(Stance, Leg)>,
    /// The leg that it is on, and the share of that up to the way point nearest to it.
    leg: usize,
    share: f64,
    /// How far it has turned on the spot, and its heading when that was last added to.
    turned: (f64, f64),
    has_strayed: bool,
}

impl Leg {
    /// The share of it from one way point to the next.
    fn spacing(&self) -> f64 {
        (self.length.abs() / (0.25 * self.tolerance).min(0.05)).ceil().clamp(1.0, 1e6).recip()
    }

    fn neighbourhood(&self) -> f64 {
        1.5 * self.tolerance
    }
}

impl Follower {
    pub fn new(course: Course, pose: Stance) -> Self {
        let turned = (wrapped(pose.heading - course.start.heading), pose.heading);
        Self { speed: course.speed, legs: course.placed().collect(), leg: 0, share: 0.0, turned, has_strayed: false }
    }

    /// It gives the speed and the rate of turning.
    pub fn steer(&mut self, pose: Stance, figures: (&Chassis, &Autonomy)) -> ([f64; 2], State) {
        while let Some(&(start, leg)) = self.legs.get(self.leg) {
            let motion =
                if leg.length == 0.0 { self.pivot(leg.turn, pose, figures) } else { self.drive(pose, figures) };
            if let Some(motion) = motion {
                return (motion, if self.has_strayed { State::Straying } else { State::Executing });
            }
            (self.leg, self.share, self.turned) =
                (self.leg + 1, 0.0, (wrapped(pose.heading - leg.along(start, 1.0).heading), pose.heading));
        }
        ([0.0; 2], if self.has_strayed { State::Failed } else { State::Done })
    }

    /// `None` once it has turned.
    fn pivot(&mut self, turn: f64, pose: Stance, (chassis, own): (&Chassis, &Autonomy)) -> Option<[f64; 2]> {
        const NEAR: f64 = 0.02;
        self.turned = (self.turned.0 + wrapped(pose.heading - self.turned.1), pose.heading);
        let error = self.turned.0 - turn;
        self.has_strayed |= !chassis.can_pivot() && error.abs() > NEAR;
        (chassis.can_pivot() && error.abs() > NEAR).then(|| [0.0, law(error, [0.0, own.turn_rate, own.cutoff])[1]])
    }

    /// The legs from this one on that go the same way with no stop.
    fn stretch(&self) -> impl Iterator<Item = &(Stance, Leg)> {
        let sign = self.legs[self.leg].1.length.signum();
        self.legs[self.leg..].iter().take_while(move |own| own.1.length * sign > 0.0)
    }

    /// The first way point that is not near `at`. Beyond the last, they go straight on.
    fn way_point(&self, at: Spot) -> Spot {
        let (mut share, mut beyond) = (self.share, at);
        for &(start, leg) in self.stretch() {
            while share < 1.0 {
                share = (share + leg.spacing()).min(1.0);
                if leg.along(start, share).at.distance(at) > leg.neighbourhood() {
                    return leg.along(start, share).at;
                }
            }
            let end = leg.along(start, 1.0);
            (share, beyond) = (
                0.0,
                end.carry(Spot::new(
                    (leg.neighbourhood() - end.at.distance(at)).max(0.3 * leg.tolerance).copysign(leg.length),
                    0.0,
                )),
            );
        }
        beyond
    }

    /// `None` once it is past the end of its leg.
    fn drive(&mut self, pose: Stance, (chassis, own): (&Chassis, &Autonomy)) -> Option<[f64; 2]> {
        /// Sideways, in m/s²: well short of tipping over.
        const SWAY: f64 = 2.0;
        const CREEP: f64 = 0.03;
        let (start, leg) = self.legs[self.leg];
        let (sign, away) = (leg.length.signum(), |share: f64| leg.along(start, share.min(1.0)).at.distance(pose.at));
        while self.share < 1.0 && away(self.share + leg.spacing()) <= away(self.share) {
            self.share = (self.share + leg.spacing()).min(1.0);
        }
        let offset = leg.along(start, self.share).inverse().carry(pose.at);
        let left = (1.0 - self.share) * leg.length.abs() - sign * offset.x;
        self.has_strayed |= offset.y.abs() > leg.tolerance;
        if left < 0.003 && self.share + leg.spacing() >= 1.0 {
            return None;
        }
        // It must be able to slow down for each bend that is to come, and for the end.
        let (mut speed, mut ahead) =
            (if self.speed > 0.0 { self.speed.min(chassis.top_speed()) } else { own.speed }, 0.0);
        for (index, (_, next)) in self.stretch().enumerate() {
            let radius = (next.length / next.turn).abs();
            speed = speed.min(
                ((own.turn_rate * radius).min((SWAY * radius).sqrt()).powi(2) + chassis.acceleration * ahead).sqrt(),
            );
            ahead += if index == 0 { left.max(0.0) } else { next.length.abs() };
        }
        speed = speed.min((chassis.acceleration * ahead).sqrt().min(4.0 * ahead)).max(CREEP);
        let error = wrapped(pose.heading - ((self.way_point(pose.at) - pose.at) * sign).bearing());
        let [forward, turn] = law(error, [speed, own.turn_rate, own.cutoff]);
        // A car turns only as it goes.
        Some([sign * if chassis.can_pivot() { forward } else { forward.max(0.4 * speed) }, turn])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_law_is_the_papers() {
        let figures = [0.8, 2.0, 0.5];
        assert_eq!(
            [0.0, 0.25, -0.125, 0.5, -3.0].map(|error| law(error, figures)),
            [[0.8, 0.0], [0.4, -1.0], [0.8 * 0.75, 0.5], [0.0, -2.0], [0.0, 2.0]]
        );
    }
}
