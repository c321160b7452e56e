//! The mobility level's judgment: of the arcs that the vehicle can drive from here, the one that gets it on best and keeps clear.

use std::f64::consts::PI;

use super::cloud::{Class, Cloud};
use super::map::Map;
use crate::{Chassis, Spot, Stance, wrapped};

/// What is near, in the vehicle's frame.
#[derive(Clone, Default)]
pub(super) struct Around {
    xs: Vec<f32>,
    ys: Vec<f32>,
    discs: Vec<(Spot, f64)>,
}

impl Around {
    pub fn gather(
        &mut self,
        (map, cloud): (&Map, &Cloud),
        others: impl Iterator<Item = (Spot, f64)>,
        pose: Stance,
        reach: f64,
    ) {
        let turn = Spot::towards(-pose.heading);
        let own = |at: Spot| (at - pose.at).turned(turn);
        self.discs = others.map(|(at, radius)| (own(at), radius)).filter(|own| own.0.norm() < reach + own.1).collect();
        [&mut self.xs, &mut self.ys].into_iter().for_each(Vec::clear);
        let mut add = |at: Spot| {
            self.xs.push(own(at).x as f32);
            self.ys.push(own(at).y as f32);
        };
        map.obstacles_near(pose.at, reach, &mut add);
        let mut last = pose.at;
        for point in cloud
            .points
            .iter()
            .filter(|own| matches!(own.class, Class::Obstacle | Class::Teammate) && own.at.distance(pose.at) < reach)
        {
            if point.at.distance(last) > 0.04 {
                add(point.at);
                last = point.at;
            }
        }
    }

    pub fn clearance(&self, at: Spot) -> f64 {
        // Numbers that are not negative are in the order of their bits, and whole numbers are compared on SIMD lanes.
        let squares = self
            .xs
            .iter()
            .zip(&self.ys)
            .map(|(x, y)| ((x - at.x as f32).powi(2) + (y - at.y as f32).powi(2)).to_bits() as i32);
        let nearest = f64::from(f32::from_bits(squares.fold(1e6f32.to_bits() as i32, i32::min) as u32).sqrt());
        self.discs.iter().fold(nearest, |least, (center, radius)| least.min(center.distance(at) - radius))
    }
}

pub(super) struct Choice {
    /// The length and the turn of each.
    pub legs: Vec<[f64; 2]>,
    pub speed: f64,
}

/// How an arc turns out.
struct Trial {
    /// How far along it the vehicle can go, and its pose there.
    free: f64,
    end: Stance,
    /// The mean of how much nearer it comes to things than it likes.
    unease: f64,
}

#[derive(Clone, Default)]
pub(super) struct ArcChooser {
    /// Where a car began to back up.
    reversing_from: Option<Spot>,
}

struct Judge<'a> {
    around: &'a Around,
    /// The clearance that it must keep, which is no more than it has, and the one that it likes.
    least: f64,
    liked: f64,
}

impl Judge<'_> {
    fn try_arc(&self, heading: f64, [length, turn]: [f64; 2]) -> Trial {
        const STRIDE: f64 = 0.1;
        let (start, count) = (Stance { at: Spot::default(), heading }, (length.abs() / STRIDE).ceil().max(1.0));
        let mut trial = Trial { free: 0.0, end: start, unease: 0.0 };
        for share in (1..=count as u32).map(|own| f64::from(own) / count) {
            let pose = start.after(Spot::new(share * length, 0.0), share * turn);
            let clearance = self.around.clearance(pose.at);
            if clearance < self.least {
                break;
            }
            trial = Trial {
                free: share * length.abs(),
                end: pose,
                unease: trial.unease + (self.liked - clearance).max(0.0) / count,
            };
        }
        trial
    }
}

impl ArcChooser {
    /// How far on along a route it aims.
    pub fn lookahead(chassis: &Chassis) -> f64 {
        (2.0 * chassis.radius()).max(0.8 * chassis.top_speed()).max(chassis.tightest_curvature().recip())
    }

    /// `carrot` is in the vehicle's frame, and `at` is the vehicle in the world. With `None`, nothing gets it on.
    pub fn choose(
        &mut self,
        around: &Around,
        carrot: Spot,
        (chassis, margin): (&Chassis, f64),
        at: Spot,
    ) -> Option<Choice> {
        let (safe, now) = (chassis.radius() + margin, around.clearance(Spot::default()));
        let judge = Judge { around, least: safe.min(now - 0.001), liked: safe + 0.12 };
        let length = carrot.norm().min(Self::lookahead(chassis));
        let (legs, trial) = if chassis.can_pivot() {
            Self::pivoting(&judge, carrot, length, now < safe)
        } else {
            self.steering(&judge, carrot, chassis, at)
        }?;
        // It lags behind a bend, so it must be able to stop straight ahead too.
        let sign = legs.last().map_or(1.0, |own| own[0].signum());
        let stopping = 0.05 + chassis.top_speed().powi(2) / chassis.acceleration;
        let ahead = if legs.len() > 1 { trial.free } else { judge.try_arc(0.0, [sign * stopping, 0.0]).free };
        let room = if trial.free < length - 1e-6 { ahead.min(trial.free) } else { ahead };
        Some(Choice { legs, speed: (chassis.acceleration * room).sqrt().max(0.12) })
    }

    fn pivoting(judge: &Judge, carrot: Spot, length: f64, is_cramped: bool) -> Option<(Vec<[f64; 2]>, Trial)> {
        /// Beyond this bearing it turns on the spot first.
        const SHARP: f64 = 0.6;
        let offsets = [0.0, 0.1, 0.2, 0.35, 0.5, 0.7, 0.95, 1.25, 1.6, 2.1, 2.6]
            .into_iter()
            .flat_map(|own| [own, -own])
            .skip(1)
            .chain([PI]);
        let mut best: Option<(f64, Vec<[f64; 2]>, Trial)> = None;
        for offset in offsets {
            // No arc that points so far off can come nearer than this.
            if best.as_ref().is_some_and(|own| own.0 < carrot.norm() * offset.abs().min(0.5 * PI).sin()) {
                break;
            }
            let bearing = wrapped(carrot.bearing() + offset);
            let arc = if bearing.abs() > SHARP || bearing == 0.0 {
                [length, 0.0]
            } else {
                [length * bearing / bearing.sin(), 2.0 * bearing]
            };
            let trial = judge.try_arc(if bearing.abs() > SHARP { bearing } else { 0.0 }, arc);
            let miss = trial.end.at.distance(carrot);
            let cost = miss + 2.0 * trial.unease + 0.04 * bearing.abs();
            if trial.free > 0.0
                && (miss < carrot.norm() - 0.2 * length.min(0.15) || is_cramped)
                && best.as_ref().is_none_or(|own| cost < own.0)
            {
                let arc = arc.map(|own| own * trial.free / arc[0]);
                best = Some((cost, if bearing.abs() > SHARP { vec![[0.0, bearing], arc] } else { vec![arc] }, trial));
            }
        }
        best.map(|own| (own.1, own.2))
    }

    /// A car that cannot get round backs up with its wheels the other way.
    fn steering(&mut self, judge: &Judge, carrot: Spot, chassis: &Chassis, at: Spot) -> Option<(Vec<[f64; 2]>, Trial)> {
        let (tightest, length) = (chassis.tightest_curvature(), carrot.norm().min(Self::lookahead(chassis)).max(0.3));
        let best = |length: f64| {
            let arcs = (-5..=5)
                .map(|own| [length, 0.2 * f64::from(own) * tightest * length])
                .map(|own| (own, judge.try_arc(0.0, own)));
            let cost = |own: &Trial| {
                let askew = if own.end.at.distance(carrot) > 0.2 {
                    own.end.inverse().carry(carrot).bearing().abs()
                } else {
                    0.0
                };
                f64::from(length > 0.0) * own.end.at.distance(carrot)
                    + 0.3 * askew
                    + 2.0 * own.unease
                    + (length.abs() - own.free)
            };
            let (arc, trial) = arcs.filter(|own| own.1.free > 0.15).min_by(|a, b| cost(&a.1).total_cmp(&cost(&b.1)))?;
            Some((vec![arc.map(|own| own * trial.free / length.abs())], trial))
        };
        // A point inside its turning circle could be circled for ever.
        let is_inside = Spot::new(carrot.x, carrot.y.abs() - tightest.recip()).norm() < 0.75 * tightest.recip();
        let is_backing = self.reversing_from.is_some_and(|own| own.distance(at) < 0.6 * tightest.recip());
        let forward = || best(length).filter(|_| !is_inside);
        let found = if is_backing { best(-length).or_else(forward) } else { forward().or_else(|| best(-length)) }
            .or_else(|| best(length));
        self.reversing_from =
            found.as_ref().filter(|own| own.0[0][0] < 0.0).and(self.reversing_from.filter(|_| is_backing).or(Some(at)));
        found
    }
}
