//! The pose at which a target's four lights would show where they do, by least squares from several starts.

use nalgebra::{Matrix6, Vector6};
use robsim_base::{Mat3, Pose, Vec3};

use crate::{Lens, lights};

/// It is seen from where its z axis points.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub lights: [Vec3; 4],
    pub color: Vec3,
}

#[derive(Clone, Copy, Debug)]
pub struct Sighting {
    /// In the camera's frame.
    pub pose: Pose,
    /// The root of the mean square, in pixels.
    pub residual: f64,
}

type Spots = [[f64; 2]; 4];

/// In pixels. Lights that fit worse are something else.
const LOOSEST: f64 = 0.5;

impl Target {
    /// `last` is where it was seen before.
    pub fn find(&self, lens: &Lens, colors: &[[u8; 3]], last: Option<Pose>) -> Option<Sighting> {
        let spots = lights::find(lens, colors, self.color)?;
        let orders = (0..256usize).map(|own| [0, 2, 4, 6].map(|shift| own >> shift & 3));
        let orders =
            orders.filter(|own| (0..4).all(|light| own.contains(&light))).map(|own| own.map(|light| spots[light]));
        let best = |a: &Sighting, b: &Sighting| a.residual.total_cmp(&b.residual);
        let followed = last.and_then(|pose| {
            let nearest = orders
                .clone()
                .min_by(|a, b| self.residual(lens, &pose, a).total_cmp(&self.residual(lens, &pose, b)))?;
            self.fit(lens, pose, &nearest).filter(|own| own.residual < 0.3 * LOOSEST)
        });
        followed.or_else(|| {
            let mut facing: Vec<_> = orders.map(|own| (self.facing(lens, &own), own)).collect();
            facing.sort_by(|a, b| self.residual(lens, &a.0, &a.1).total_cmp(&self.residual(lens, &b.0, &b.1)));
            let tilts =
                [[0.0, 0.0], [0.6, 0.0], [-0.6, 0.0], [0.0, 0.6], [0.0, -0.6]].map(|[x, y]| Vec3::new(x, y, 0.0));
            let starts = facing
                .iter()
                .take(8)
                .flat_map(|(pose, own)| tilts.map(|tilt| (pose.offset_by(Vec3::zero(), tilt), own)));
            starts.filter_map(|(pose, own)| self.fit(lens, pose, own)).min_by(best)
        })
    }

    fn residual(&self, lens: &Lens, pose: &Pose, spots: &Spots) -> f64 {
        let misses = self.lights.iter().zip(spots).map(|(&light, spot)| (lens.project(*pose * light), spot));
        (misses.map(|(own, spot)| (own[0] - spot[0]).powi(2) + (own[1] - spot[1]).powi(2)).sum::<f64>() / 4.0).sqrt()
    }

    /// Square to the camera, with the turn and the distance that fit best.
    fn facing(&self, lens: &Lens, spots: &Spots) -> Pose {
        let mean = |all: &[Vec3; 4]| all.iter().fold(Vec3::zero(), |sum, &own| sum + own * 0.25);
        let (flip, rays) = (Mat3::about_x(std::f64::consts::PI), spots.map(|own| lens.ray(own)));
        let pairs = self
            .lights
            .iter()
            .zip(&rays)
            .map(|(&light, &ray)| (flip * (light - mean(&self.lights)), ray - mean(&rays)));
        let [cosine, sine, size] = pairs.fold([0.0; 3], |[c, s, n], (a, b)| {
            [c + a.x * b.x + a.y * b.y, s + a.x * b.y - a.y * b.x, n + a.x * a.x + a.y * a.y]
        });
        let rotation = Mat3::about_z(sine.atan2(cosine)) * flip;
        Pose {
            rotation,
            position: mean(&rays) * (size / cosine.hypot(sine).max(1e-12)) - rotation * mean(&self.lights),
        }
    }

    fn fit(&self, lens: &Lens, mut pose: Pose, spots: &Spots) -> Option<Sighting> {
        for _ in 0..20 {
            let (mut square, mut pull) = (Matrix6::<f64>::zeros(), Vector6::zeros());
            for (&light, spot) in self.lights.iter().zip(spots) {
                let (point, seen) = (pose * light, lens.project(pose * light));
                for axis in 0..2 {
                    let slope = (Vec3::unit(axis) - Vec3::unit(2) * (point.to_array()[axis] / point.z))
                        * (lens.focal / point.z);
                    let row = Vector6::from_iterator(
                        slope.to_array().into_iter().chain((point - pose.position).cross(slope).to_array()),
                    );
                    (square, pull) = (square + row * row.transpose(), pull + row * (spot[axis] - seen[axis]));
                }
            }
            let step = (square + Matrix6::from_diagonal(&square.diagonal()) * 1e-6).cholesky()?.solve(&pull);
            let step = step * (0.5 / step.rows(3, 3).norm()).min(1.0);
            pose = pose.offset_by(Vec3::from_slice(step.as_slice()), Vec3::from_slice(&step.as_slice()[3..]));
            if step.norm() < 1e-7 {
                break;
            }
        }
        let (residual, is_before) =
            (self.residual(lens, &pose, spots), self.lights.iter().all(|&own| (pose * own).z > 0.0));
        (is_before && residual < LOOSEST && pose.rotation.column(2).dot(pose.position) < 0.0)
            .then_some(Sighting { pose, residual })
    }
}
