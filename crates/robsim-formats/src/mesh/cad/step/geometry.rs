//! The points, curves and surfaces of STEP (ISO 10303-42).

use std::f64::consts::TAU;

use robsim_base::{Diagnostic, Mat3, Pose, Vec3, limits};

use super::file::Value;
use crate::mesh::cad::curve::Curve;
use crate::mesh::cad::diagonal;
use crate::mesh::cad::spline::{self, Basis};
use crate::mesh::cad::surface::{Surface, reach};

/// Of a point or a direction.
pub(super) fn coordinates(entity: Value) -> Result<Vec3, Diagnostic> {
    if !matches!(entity.kind(), "CARTESIAN_POINT" | "DIRECTION") {
        return Err(entity.unhandled());
    }
    match entity.get(1)?.each(Value::number)?[..] {
        [x, y, z] => Ok(Vec3::new(x, y, z)),
        _ => Err(entity.fault("this needs 3 coordinates")),
    }
}

fn direction(entity: Value) -> Result<Vec3, Diagnostic> {
    coordinates(entity)?.normalized().ok_or_else(|| entity.fault("this direction has no length"))
}

fn direction_or(entity: Value, default: Vec3) -> Result<Vec3, Diagnostic> {
    if entity.is_unset() { Ok(default) } else { direction(entity) }
}

pub(super) fn frame(entity: Value) -> Result<Pose, Diagnostic> {
    if entity.kind() != "AXIS2_PLACEMENT_3D" {
        return Err(entity.unhandled());
    }
    let z = direction_or(entity.get(2)?, Vec3::unit(2))?;
    let toward_x = direction_or(entity.get(3)?, Vec3::unit(0))?;
    let y = z.cross(toward_x).normalized().unwrap_or_else(|| z.cross(Vec3::unit(1)));
    Ok(Pose { rotation: Mat3::from_columns(y.cross(z), y, z), position: coordinates(entity.get(1)?)? })
}

/// The curve that `entity` trims or wraps, and whether it runs the other way. Vertices say where an edge ends.
pub(super) fn underlying(mut entity: Value) -> Result<(Value, bool), Diagnostic> {
    let mut is_reversed = false;
    for _ in 0..limits::NESTING {
        entity = match entity.kind() {
            "SURFACE_CURVE" | "SEAM_CURVE" | "INTERSECTION_CURVE" | "BOUNDED_SURFACE_CURVE" => entity.get(1)?,
            "TRIMMED_CURVE" => {
                is_reversed ^= entity.get(4)?.is_false();
                entity.get(1)?
            }
            _ => match entity.part("SURFACE_CURVE") {
                Some(part) => part.get(0)?,
                None => return Ok((entity, is_reversed)),
            },
        };
    }
    Err(entity.fault("this curve is defined by itself"))
}

/// A line is made long enough to pass all of `around`.
pub(super) fn curve(entity: Value, around: &[Vec3]) -> Result<Curve, Diagnostic> {
    match entity.kind() {
        "LINE" => {
            let (origin, along) = (coordinates(entity.get(1)?)?, direction(entity.get(2)?.get(1)?)?);
            let [low, high] = reach(around, origin, along);
            let margin = diagonal(around.iter().copied());
            Ok(Curve::line(origin + along * (low - margin), origin + along * (high + margin)))
        }
        kind @ ("CIRCLE" | "ELLIPSE") => {
            let Pose { rotation, position } = frame(entity.get(1)?)?;
            let (a, b) = (entity.get(2)?.number()?, entity.get(if kind == "CIRCLE" { 2 } else { 3 })?.number()?);
            Ok(Curve::arc(position, rotation.column(0) * a, rotation.column(1) * b, [0.0, TAU]))
        }
        "POLYLINE" => {
            let points = entity.get(1)?.each(coordinates)?;
            let (basis, weights) = (even_basis(1, points.len(), 1)?, vec![1.0; points.len()]);
            spline::curve(basis, points, weights)
        }
        _ => {
            let spline = Spline::new(entity, "CURVE")?;
            let points = spline.get(1)?.each(coordinates)?;
            let weights = spline.weights.map_or(Ok(vec![1.0; points.len()]), |list| list.each(Value::number))?;
            spline::curve(spline.basis([0, 5, 6], points.len())?, points, weights)
        }
    }
}

/// `radians` is the size of the file's unit of angle, and `around` holds the points of the face's edges.
pub(super) fn surface(mut entity: Value, radians: f64, around: &[Vec3]) -> Result<Surface, Diagnostic> {
    if matches!(entity.kind(), "RECTANGULAR_TRIMMED_SURFACE") && entity.get(6)?.text == entity.get(7)?.text {
        entity = entity.get(1)?;
    }
    let (place, number) = (|| frame(entity.get(1)?), |index| entity.get(index)?.number());
    let profile = || -> Result<Curve, Diagnostic> {
        let (own, is_reversed) = underlying(entity.get(1)?)?;
        let own = curve(own, around)?;
        Ok(if is_reversed {
            Curve::new(own.steps.iter().rev().map(|t| -t).collect(), move |t| own.at(-t))
        } else {
            own
        })
    };
    Ok(match entity.kind() {
        "PLANE" => Surface::plane(place()?, around),
        "CYLINDRICAL_SURFACE" => Surface::cone(place()?, number(2)?, 0.0, around),
        "CONICAL_SURFACE" => Surface::cone(place()?, number(2)?, (number(3)? * radians).tan(), around),
        "SPHERICAL_SURFACE" => Surface::sphere(place()?, number(2)?),
        "TOROIDAL_SURFACE" | "DEGENERATE_TOROIDAL_SURFACE" => Surface::torus(place()?, number(2)?, number(3)?, around),
        "SURFACE_OF_REVOLUTION" => {
            let axis = entity.get(2)?;
            let (origin, along) = (coordinates(axis.get(1)?)?, direction_or(axis.get(2)?, Vec3::unit(2))?);
            Surface::revolved(profile()?, origin, along, [0.0, TAU])
        }
        "SURFACE_OF_LINEAR_EXTRUSION" => {
            let (profile, along) = (profile()?, direction(entity.get(2)?.get(1)?)?);
            let [face, own] =
                [around, &profile.points().collect::<Vec<_>>()].map(|all| reach(all, Vec3::zero(), along));
            Surface::extruded(profile, along, [face[0] - own[1], face[1] - own[0]])
        }
        _ => {
            let spline = Spline::new(entity, "SURFACE")?;
            let rows = spline.get(2)?.each(|row| row.each(coordinates))?;
            let bases =
                [spline.basis([0, 7, 9], rows.len())?, spline.basis([1, 8, 10], rows.first().map_or(0, Vec::len))?];
            let points = rows.concat();
            let weights = match spline.weights {
                Some(list) => list.each(|row| row.each(Value::number))?.concat(),
                None => vec![1.0; points.len()],
            };
            spline::surface(bases, points, weights)?
        }
    })
}

/// A B-spline's attributes, whether it is written as one entity or as a complex one.
struct Spline<'a> {
    entity: Value<'a>,
    /// Without the name.
    attributes: Vec<Value<'a>>,
    weights: Option<Value<'a>>,
    /// The word that says how its knots lie.
    form: &'static str,
}

impl<'a> Spline<'a> {
    fn new(entity: Value<'a>, what: &str) -> Result<Self, Diagnostic> {
        let forms = [("B_SPLINE", "_WITH_KNOTS"), ("QUASI_UNIFORM", ""), ("BEZIER", "")];
        let found = forms.iter().find_map(|(form, end)| Some((*form, entity.part(&format!("{form}_{what}{end}"))?)));
        let (form, own) = found.ok_or_else(|| entity.unhandled())?;
        let attributes = match entity.part(&format!("B_SPLINE_{what}")) {
            Some(common) => [common.each(Ok)?, own.each(Ok)?].concat(),
            None => own.each(Ok)?.into_iter().skip(1).collect(),
        };
        let weights = entity.part(&format!("RATIONAL_B_SPLINE_{what}")).map(|part| part.get(0)).transpose()?;
        Ok(Self { entity, attributes, weights, form })
    }

    fn get(&self, index: usize) -> Result<Value<'a>, Diagnostic> {
        self.attributes.get(index).copied().ok_or_else(|| self.entity.fault("this spline has too few values"))
    }

    /// From the attributes at these places, for `count` control points.
    fn basis(&self, [degree, repeats, knots]: [usize; 3], count: usize) -> Result<Basis, Diagnostic> {
        let degree = (self.get(degree)?.number()? as usize).min(limits::SPLINE_DEGREE + 1);
        if self.form != "B_SPLINE" {
            return even_basis(degree, count, if self.form == "BEZIER" { degree } else { 1 });
        }
        let pairs = self.get(knots)?.each(Value::number)?.into_iter().zip(self.get(repeats)?.each(Value::number)?);
        let all = pairs.flat_map(|(knot, repeats)| std::iter::repeat_n(knot, repeats as usize));
        Basis::new(degree, all.take(count + degree + 2).collect())
    }
}

/// Clamped at both ends, with inner knots one apart and each there `repeats` times.
fn even_basis(degree: usize, count: usize, repeats: usize) -> Result<Basis, Diagnostic> {
    let knot = |at: usize| at.min(count).saturating_sub(degree).div_ceil(repeats.max(1)) as f64;
    Basis::new(degree, (0..=count + degree).map(knot).collect())
}
