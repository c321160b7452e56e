//! Surfaces of any kind, over a rectangle of parameters. An endless one is made just large enough for its face.

use std::f64::consts::{FRAC_PI_2, TAU};
use std::rc::Rc;

use robsim_base::{Pose, Vec3};

use super::curve::{Curve, angles};
use super::diagonal;

#[derive(Clone)]
pub(super) struct Surface {
    point: Rc<dyn Fn([f64; 2]) -> Vec3>,
    /// Along each parameter, as a curve has them.
    pub steps: [Rc<[f64]>; 2],
}

/// A range that holds all of `points`, measured from `origin` along the unit vector `direction`.
pub(super) fn reach(points: &[Vec3], origin: Vec3, direction: Vec3) -> [f64; 2] {
    let along = || points.iter().map(|&point| (point - origin).dot(direction));
    let margin = 0.01 * diagonal(points.iter().copied());
    [along().fold(f64::MAX, f64::min) - margin, along().fold(f64::MIN, f64::max) + margin]
}

impl Surface {
    pub fn new(steps: [Vec<f64>; 2], point: impl Fn([f64; 2]) -> Vec3 + 'static) -> Self {
        Self { point: Rc::new(point), steps: steps.map(Into::into) }
    }

    pub fn at(&self, parameters: [f64; 2]) -> Vec3 {
        (self.point)(parameters)
    }

    pub fn range(&self, axis: usize) -> [f64; 2] {
        [self.steps[axis][0], self.steps[axis][self.steps[axis].len() - 1]]
    }

    pub fn mapped(self, map: impl Fn(Vec3) -> Vec3 + 'static) -> Self {
        Self { steps: self.steps.clone(), point: Rc::new(move |parameters| map(self.at(parameters))) }
    }

    pub fn plane(frame: Pose, around: &[Vec3]) -> Self {
        let steps = [0, 1].map(|axis| reach(around, frame.position, frame.rotation.column(axis)).to_vec());
        Self::new(steps, move |[x, y]| frame * Vec3::new(x, y, 0.0))
    }

    pub fn extruded(profile: Curve, direction: Vec3, range: [f64; 2]) -> Self {
        Self::new([profile.steps.to_vec(), range.to_vec()], move |[t, along]| profile.at(t) + direction * along)
    }

    /// Its first parameter is the angle about the unit vector `axis`.
    pub fn revolved(profile: Curve, origin: Vec3, axis: Vec3, range: [f64; 2]) -> Self {
        Self::new([angles(range), profile.steps.to_vec()], move |[angle, t]| {
            let offset = profile.at(t) - origin;
            let along = axis * offset.dot(axis);
            origin + along + (offset - along) * angle.cos() + axis.cross(offset) * angle.sin()
        })
    }

    fn about_z(frame: Pose, profile: Curve) -> Self {
        Self::revolved(profile, Vec3::zero(), Vec3::unit(2), [0.0, TAU]).mapped(move |point| frame * point)
    }

    /// Its radius grows by `slope` along z, so that with none it is a cylinder.
    pub fn cone(frame: Pose, radius: f64, slope: f64, around: &[Vec3]) -> Self {
        let (mut range, apex) = (reach(around, frame.position, frame.rotation.column(2)), -radius / slope);
        if slope.abs() > 1e-9 {
            // A face with one rim runs to the apex.
            range[usize::from(range[0] + range[1] < 2.0 * apex)] = apex;
        }
        let [start, end] = range.map(|z| Vec3::new(radius + slope * z, 0.0, z));
        Self::about_z(frame, Curve::line(start, end))
    }

    pub fn sphere(frame: Pose, radius: f64) -> Self {
        let meridian =
            Curve::arc(Vec3::zero(), Vec3::unit(0) * radius, Vec3::unit(2) * radius, [-FRAC_PI_2, FRAC_PI_2]);
        Self::about_z(frame, meridian)
    }

    /// One that crosses its own axis has two sheets, of which this is the one that `around` lies on.
    pub fn torus(frame: Pose, major: f64, minor: f64, around: &[Vec3]) -> Self {
        let misfit = |side: f64| -> f64 {
            let own = around.iter().map(|&point| frame.inverse() * point);
            own.map(|Vec3 { x, y, z }| ((side * x.hypot(y) - major).hypot(z) - minor).abs()).sum()
        };
        let range = match (-major / minor).acos() {
            _ if major.abs() > minor => [0.0, TAU],
            crossing if misfit(-1.0) < 0.5 * misfit(1.0) => [crossing, TAU - crossing],
            crossing => [-crossing, crossing],
        };
        Self::about_z(frame, Curve::arc(Vec3::unit(0) * major, Vec3::unit(0) * minor, Vec3::unit(2) * minor, range))
    }
}
