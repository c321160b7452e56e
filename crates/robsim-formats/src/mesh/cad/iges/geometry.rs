//! The curves and surfaces of IGES.

use std::f64::consts::TAU;

use robsim_base::{Diagnostic, Mat3, Pose, Vec3, limits};

use super::file::{Entity, Numbers};
use crate::mesh::affine::Affine;
use crate::mesh::cad::curve::Curve;
use crate::mesh::cad::ruler::within;
use crate::mesh::cad::spline::{self, Basis};
use crate::mesh::cad::surface::Surface;

/// Its matrix, which may have a matrix in turn.
pub(super) fn placement(mut entity: Entity) -> Result<Affine, Diagnostic> {
    let mut whole = Affine::identity();
    for _ in 0..limits::NESTING {
        let Some(matrix) = entity.matrix()? else { return Ok(whole) };
        let entries = matrix.numbers()?.array::<12>(1)?;
        (whole, entity) = (Affine::from_entries(|row, column| entries[4 * row + column]) * whole, matrix);
    }
    Err(entity.fault("this matrix is defined by itself"))
}

fn points(numbers: &Numbers, first: usize, count: usize) -> Result<Vec<Vec3>, Diagnostic> {
    Ok(numbers.list(first, 3 * count)?.chunks(3).map(Vec3::from_slice).collect())
}

/// Anticlockwise from one point to another, and all the way round if they are one.
fn arc(center: Vec3, [a, b]: [f64; 2], ends: [[f64; 2]; 2]) -> Curve {
    let [from, to] = ends.map(|[x, y]| ((y - center.y) / b).atan2((x - center.x) / a));
    let (from, sweep) = (if from < -1e-9 { from + TAU } else { from }, (to - from).rem_euclid(TAU));
    Curve::arc(center, Vec3::unit(0) * a, Vec3::unit(1) * b, [from, from + if sweep < 1e-8 { TAU } else { sweep }])
}

/// The part of a spline's `own` range that is `stated`.
fn used(own: [f64; 2], stated: [f64; 2]) -> [f64; 2] {
    let (low, high) = (own[0].max(stated[0]), own[1].min(stated[1]));
    if low < high { [low, high] } else { own }
}

pub(super) fn curve(entity: Entity) -> Result<Curve, Diagnostic> {
    let numbers = entity.numbers()?;
    let own = match entity.kind() {
        100 => {
            let [z, x, y, x1, y1, x2, y2] = numbers.array(1)?;
            arc(Vec3::new(x, y, z), [(x1 - x).hypot(y1 - y); 2], [[x1, y1], [x2, y2]])
        }
        104 => {
            let [a, b, c, d, e, f, z, x1, y1, x2, y2] = numbers.array(1)?;
            if !(a * c > 0.0) || b.abs() > 1e-9 * a.abs() {
                return Err(entity.unhandled());
            }
            let (x, y) = (-d / (2.0 * a), -e / (2.0 * c));
            arc(Vec3::new(x, y, z), [a, c].map(|own| ((a * x * x + c * y * y - f) / own).sqrt()), [[x1, y1], [x2, y2]])
        }
        110 => Curve::line(numbers.array(1)?.into(), numbers.array(4)?.into()),
        126 => {
            let (count, degree) = (numbers.count(1)? + 1, numbers.count(2)?);
            let weights = 7 + count + degree + 1;
            let basis = Basis::new(degree, numbers.list(7, weights - 7)?.to_vec())?;
            let own = spline::curve(
                basis,
                points(&numbers, weights + count, count)?,
                numbers.list(weights, count)?.to_vec(),
            )?;
            let range = used(own.range(), numbers.array(weights + 4 * count)?);
            own.trimmed(range)
        }
        _ => return Err(entity.unhandled()),
    };
    let placement = placement(entity)?;
    Ok(own.mapped(move |point| placement.apply(point)))
}

/// A plane is made large enough for `around`.
pub(super) fn surface(entity: Entity, around: &[Vec3]) -> Result<Surface, Diagnostic> {
    let (numbers, placement) = (entity.numbers()?, placement(entity)?);
    let unit = |vector: Vec3| vector.normalized().ok_or_else(|| entity.fault("this has no direction"));
    let own = match entity.kind() {
        108 if !around.is_empty() => {
            let [a, b, c, d] = numbers.array(1)?;
            let normal = Vec3::new(a, b, c);
            let position = placement.apply(normal * (d / normal.dot(normal)));
            let axes = placement.linear * Mat3::with_z_along(unit(normal)?);
            let rotation = Mat3::with_z_along(unit(axes.column(0).cross(axes.column(1)))?);
            return Ok(Surface::plane(Pose { rotation, position }, around));
        }
        120 => {
            let (axis, [from, to]) = (curve(numbers.entity(1)?)?, numbers.array(3)?);
            let range = [from, if to > from { to.min(from + TAU) } else { to + TAU }];
            Surface::revolved(curve(numbers.entity(2)?)?, axis.at(0.0), unit(axis.at(1.0) - axis.at(0.0))?, range)
        }
        122 => {
            let profile = curve(numbers.entity(1)?)?;
            let direction = Vec3::from(numbers.array(2)?) - profile.at(profile.range()[0]);
            Surface::extruded(profile, direction, [0.0, 1.0])
        }
        128 => spline_surface(&numbers)?,
        _ => return Err(entity.unhandled()),
    };
    Ok(own.mapped(move |point| placement.apply(point)))
}

fn spline_surface(numbers: &Numbers) -> Result<Surface, Diagnostic> {
    let (rows, columns) = (numbers.count(1)? + 1, numbers.count(2)? + 1);
    let (degrees, count) = ([numbers.count(3)?, numbers.count(4)?], rows * columns);
    let v_knots = 10 + rows + degrees[0] + 1;
    let weights = v_knots + columns + degrees[1] + 1;
    let u = Basis::new(degrees[0], numbers.list(10, v_knots - 10)?.to_vec())?;
    let v = Basis::new(degrees[1], numbers.list(v_knots, weights - v_knots)?.to_vec())?;
    let (stated, points) = (numbers.list(weights, count)?, points(numbers, weights + count, count)?);
    // IGES runs along u first.
    let order = || (0..count).map(|at| at % columns * rows + at / columns);
    let mut own =
        spline::surface([u, v], order().map(|at| points[at]).collect(), order().map(|at| stated[at]).collect())?;
    for axis in 0..2 {
        let range = used(own.range(axis), numbers.array(weights + 4 * count + 2 * axis)?);
        own.steps[axis] = within(own.steps[axis].iter().copied(), range).into();
    }
    Ok(own)
}
