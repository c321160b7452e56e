//! A vehicle's hull among its surroundings. It counts collisions, and guides a kinematic vehicle over the ground.

use std::sync::Arc;

use robsim_base::{Pose, Quat, Real, Vec3};
use robsim_collision::Ruler;
use robsim_sim::{Block, Ports, Stop, Time, pose_in};

use super::chassis::Motion;
use crate::{Field, Spot, Unit, periodic};

/// A kinematic vehicle comes no nearer than the first. Within the second it touches, and beyond the third it has left.
const NEAREST: f64 = 0.002;
const TOUCHING: f64 = 0.006;
const CLEAR: f64 = 0.03;

#[derive(Clone)]
pub struct Glide {
    name: String,
    period: Time,
    unit: Unit,
    pub(crate) field: Arc<Field>,
    ruler: Box<Ruler>,
    /// A pose in which its gap to all that is fixed was measured, and that gap.
    measured: (Pose, f64),
    neighbours: Vec<(usize, Pose)>,
    feet: [Vec3; 4],
    has_left: bool,
}

impl Glide {
    pub fn new(unit: &Unit, field: &Arc<Field>, step: Time) -> Self {
        let chassis = &unit.vehicle.chassis;
        Self {
            name: format!("the hull of `{}`", unit.name),
            period: step,
            unit: unit.clone(),
            field: field.clone(),
            ruler: Box::default(),
            measured: (Pose::identity(), f64::NEG_INFINITY),
            neighbours: Vec::new(),
            feet: chassis.feet().map(|own| own.at_height(-chassis.ride)),
            has_left: true,
        }
    }

    /// Or [`CLEAR`], if it is no less.
    #[inline(always)]
    fn gap(&mut self, pose: &Pose) -> f64 {
        const LOOKOUT: f64 = 0.4;
        let (vehicle, (then, gap)) = (&self.unit.vehicle, self.measured);
        let hull = (&vehicle.hull.0, &(*pose * vehicle.hull.1));
        let turned = [0, 1, 2].map(
            #[inline(always)]
            |own| (pose.rotation.row(own) - then.rotation.row(own)).norm(),
        );
        let moved = (pose.position - then.position).norm() + Vec3::from(turned).norm() * vehicle.reach;
        if gap - moved < CLEAR && moved > 0.0 {
            self.measured = (*pose, self.field.fixed.gap(hull, LOOKOUT, &mut self.ruler));
        }
        self.field.gap_to(&self.neighbours, hull, self.measured.1.min(CLEAR), &mut self.ruler)
    }

    /// Between each foot and the ground, which is taken to be right there if there is none at all.
    #[inline(always)]
    fn heights(&self, pose: &Pose) -> [f64; 4] {
        let (lift, up) = (self.unit.vehicle.chassis.climbs + 0.01, Vec3::unit(2));
        let above = self.feet.map(
            #[inline(always)]
            |foot| up.mul_add(lift, *pose * foot),
        );
        self.field.fixed.depths(above).map(
            #[inline(always)]
            |own| if own.is_finite() { own - lift } else { 0.0 },
        )
    }

    /// The velocity that it is to have after the step, in its own axes.
    #[inline(always)]
    fn guide(&mut self, (pose, gap): (&Pose, f64), [linear, angular]: [Vec3; 2], row: &[f64]) -> [Vec3; 2] {
        let (Unit { vehicle, signals, .. }, h) = (&self.unit, self.period.seconds());
        let (velocity, turn) = vehicle.chassis.motion(|index| {
            let ([speed, angle], wheel) = (signals.rolling(vehicle, row, index), &vehicle.chassis.wheels[index]);
            [speed + h * wheel.sense * wheel.radius * row[signals.wheels[index].0.command[2].start], angle]
        });
        let is_still = velocity.norm() + turn.abs() + linear.norm() + angular.norm() < 1e-12;
        // With this gain it settles as fast as it can without ringing.
        let (gain, mut heights) = ((0.34 / h).min(40.0), self.heights(pose));
        // A foot that is over an edge hangs there, and the vehicle goes no further that way.
        let (edge, mut brink) = (3.0 * vehicle.chassis.climbs, Spot::default());
        if heights.iter().any(|&own| own < edge) {
            for (height, foot) in heights.iter_mut().zip(self.feet).filter(|own| *own.0 >= edge) {
                (*height, brink) = (0.0, brink + Spot::below(foot));
            }
        }
        let [sink, roll, pitch] =
            vehicle.chassis.settling(heights).map(|own| if own.abs() < 1e-12 { 0.0 } else { gain * own });
        let (tilting, steepest) =
            (Vec3::new(roll.clamp(-3.0, 3.0), pitch.clamp(-3.0, 3.0), 0.0), vehicle.chassis.slope.cos());
        let mut is_free = |(velocity, turn): Motion| {
            let turning = (Vec3::unit(2) * turn + tilting + angular * 0.5) * h;
            let (position, rotation) =
                ((velocity.at_height(0.0) + linear * 0.5) * h, Quat::from_rotation_vector(turning).to_matrix());
            let ahead = *pose * Pose { position, rotation };
            let is_steep = ahead.rotation.z.z < steepest && (ahead.rotation * velocity.at_height(0.0)).z > 0.0;
            let is_falling = velocity.dot(brink) > 0.0;
            !(is_steep || is_falling) && self.gap(&ahead) >= NEAREST.min(gap - 1e-9)
        };
        // What cannot go all the way may go part of it, or only turn, or only go on.
        let tries = [(1.0, 1.0), (0.5, 0.5), (0.2, 0.2), (0.0, 1.0), (1.0, 0.0)].map(|(a, b)| (velocity * a, turn * b));
        let (velocity, turn) =
            tries.into_iter().find(|&own| is_still || is_free(own)).unwrap_or((Spot::default(), 0.0));
        [velocity.at_height((-sink).clamp(-3.0, 3.0)), Vec3 { z: turn, ..tilting }]
    }
}

impl Block for Glide {
    periodic!();

    fn ports(&self) -> Ports {
        let own = &self.unit.signals;
        let wheels = own.wheels.iter().map(|own| own.0.command[2]).filter(|_| own.guide.is_some());
        Ports {
            inputs: own.pose.into_iter().chain([own.velocity]).chain(wheels).collect(),
            outputs: [own.distance, own.is_touching, own.collisions].into_iter().chain(own.guide).collect(),
            ..Ports::default()
        }
    }

    fn update(&mut self, _: Time, row: &mut [f64]) -> Result<(), Stop> {
        f64::accelerated(
            #[inline(always)]
            || {
                let (own, h) = (&self.unit.signals, self.period.seconds());
                let (pose, guide, [distance, is_touching, collisions]) =
                    (pose_in(row, own.pose), own.guide, [own.distance, own.is_touching, own.collisions]);
                let now = [0, 3].map(
                    #[inline(always)]
                    |first| pose.rotation.transpose_mul(Vec3::from_slice(&row[own.velocity.start + first..])),
                );
                let (vehicle, pace) = (&self.unit.vehicle, now[0].norm().max(self.unit.vehicle.chassis.top_speed()));
                let range = vehicle.reach + CLEAR + 2.0 * h * pace;
                self.field.hulls_near((row, own.pose[0]), pose.position, range, &mut self.neighbours);
                let gap = self.gap(&pose);
                row[distance.start] += h * Spot::below(now[0]).norm();
                row[is_touching.start] = (gap < TOUCHING).into();
                row[collisions.start] += f64::from(gap < TOUCHING && self.has_left);
                self.has_left = gap >= CLEAR || (self.has_left && gap >= TOUCHING);
                if let Some(guide) = guide {
                    let next = self.guide((&pose, gap), now, row);
                    ((next[0] - now[0]) * h.recip()).write_to(&mut row[guide.start..]);
                    ((next[1] - now[1]) * h.recip()).write_to(&mut row[guide.start + 3..]);
                }
            },
        );
        Ok(())
    }
}
