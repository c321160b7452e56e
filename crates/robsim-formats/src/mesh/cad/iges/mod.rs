//! IGES: trimmed surfaces, sewn into solids.

mod file;
mod geometry;
mod sew;

use std::collections::{BTreeMap, HashMap};

use robsim_base::{Diagnostic, Source, Vec3, limits};
use robsim_model::{Bounds, Mesh};

use super::curve::Curve;
use super::ruler::spread;
use super::shell::{self, Shell};
use super::surface::Surface;
use super::trim::{self, Face, Side};
use super::{diagonal, forecast, not_closed};
use crate::mesh::builder::{Builder, check_triangles};
use file::{Entity, File};
use geometry::{curve, placement, surface};

/// A face before it is cut, in the frame of the file.
struct Patch<'a> {
    entity: Entity<'a>,
    surface: Surface,
    edges: Vec<Curve>,
}

pub(in crate::mesh) fn read(source: &Source, warnings: &mut Vec<Diagnostic>) -> Result<Mesh, Diagnostic> {
    let (file, mut builder) = (&File::new(source)?, Builder::default());
    let mut group_of = HashMap::new();
    for group in file.entities().filter(|entity| entity.kind() == 402 && matches!(entity.form(), 1 | 7 | 14 | 15)) {
        let members = group.numbers()?;
        for at in 0..members.count(1)? {
            builder.visit(0)?;
            group_of.insert(members.entity(2 + at)?.index, group.index);
        }
    }
    let mut groups: BTreeMap<_, Vec<Patch>> = BTreeMap::new();
    for entity in file.entities().filter(|entity| entity.stands_alone()) {
        match entity.kind() {
            120 | 122 | 128 | 144 => {
                let patch = Patch::new(entity, &mut builder).map_err(|fault| fault.or_at(&entity.location()))?;
                groups.entry(group_of.get(&entity.index)).or_default().push(patch);
            }
            108 if entity.form() == 0 => {}
            108 | 114 | 118 | 140 | 143 | 150..=198 | 408 | 412 | 414 | 416 | 430 | 510 | 514 => {
                return Err(entity.unhandled());
            }
            _ => {}
        }
    }
    check_forecast(groups.values().flatten())?;
    // Solids that touch are kept apart by their groups, but a group need not be a solid.
    let (mut shells, mut loose, mut triangles, is_one) = (Vec::new(), Vec::new(), 0, groups.len() == 1);
    for patches in groups.into_values() {
        let own = sewn(&patches, triangles)?;
        if is_one || own.iter().all(|shell| shell.is_closed) {
            triangles += own.iter().flat_map(|shell| &shell.faces).map(|face| face.triangles.len()).sum::<usize>();
            shells.extend(own);
        } else {
            loose.extend(patches);
        }
    }
    shells.extend(sewn(&loose, triangles)?);
    if shells.iter().any(|shell| !shell.is_closed) {
        warnings.push(not_closed());
    }
    hollow_out(&mut shells)?;
    shells.iter().try_for_each(|shell| shell.add_to(&mut builder))?;
    let mut mesh = builder.finish();
    mesh.vertices.iter_mut().for_each(|vertex| *vertex = *vertex * file.metres);
    Ok(mesh)
}

fn check_forecast<'a>(patches: impl Iterator<Item = &'a Patch<'a>> + Clone) -> Result<(), Diagnostic> {
    let edges: Vec<_> = patches.clone().flat_map(|patch| &patch.edges).map(|edge| (edge, 1)).collect();
    // A surface of two steps is straight along them, and its faces have no points within.
    let curved = patches.filter(|patch| patch.surface.steps.iter().all(|steps| steps.len() > 2));
    let inner_points = |Patch { surface, edges, .. }: &&Patch| {
        let size = diagonal(edges.iter().flat_map(Curve::points));
        let lines = sew::sew(&edges.iter().collect::<Vec<_>>(), 2e-5 * size);
        lines.and_then(|lines| trim::inner_points(surface, &segments(&lines), Side::WithinSeam)).unwrap_or(0)
    };
    forecast::check(
        forecast::total(&edges, |edge| edge.divide().len() - 1),
        forecast::total(&curved.map(|patch| (patch, 1)).collect::<Vec<_>>(), inner_points),
    )
}

fn segments(lines: &[Vec<Vec3>]) -> Vec<[Vec3; 2]> {
    lines.iter().flat_map(|line| line.windows(2)).map(|pair| [pair[0], pair[1]]).collect()
}

/// With the tightest tolerance that closes them, or else the tightest of all. `earlier` triangles exist already.
fn sewn(patches: &[Patch], earlier: usize) -> Result<Vec<Shell>, Diagnostic> {
    let edges: Vec<&Curve> = patches.iter().flat_map(|patch| &patch.edges).collect();
    let size = diagonal(edges.iter().flat_map(|edge| edge.points()));
    let attempt = |share: f64| -> Result<Vec<Shell>, Diagnostic> {
        let (mut lines, mut faces, mut triangles) = (sew::sew(&edges, share * size)?.into_iter(), Vec::new(), earlier);
        for Patch { entity, surface, edges } in patches {
            let segments = segments(&lines.by_ref().take(edges.len()).collect::<Vec<_>>());
            let face =
                trim::cut(surface, &segments, Side::WithinSeam).map_err(|fault| fault.or_at(&entity.location()))?;
            triangles += face.triangles.len();
            check_triangles(triangles)?;
            faces.push(Face { color: entity.color(), ..face });
        }
        Ok(shell::join(faces))
    };
    let closes = |result: &Result<Vec<Shell>, _>| result.as_ref().is_ok_and(|all| all.iter().all(|own| own.is_closed));
    let tightest = attempt(1e-6);
    if closes(&tightest) { tightest } else { [2e-5, 4e-4].into_iter().map(attempt).find(closes).unwrap_or(tightest) }
}

/// A shell that lies within an odd number of others is a cavity.
fn hollow_out(shells: &mut [Shell]) -> Result<(), Diagnostic> {
    if shells.len() > limits::IGES_SHELLS {
        return Err(crate::mesh::beyond_limit("separate shells", limits::IGES_SHELLS));
    }
    let boxes: Vec<Bounds> = shells.iter().map(Shell::bounds).collect();
    for inner in 0..shells.len() {
        let surrounds = |&outer: &usize| {
            let gaps = (boxes[inner].lower - boxes[outer].lower).min(boxes[outer].upper - boxes[inner].upper);
            gaps.to_array().iter().all(|&gap| gap > 0.0)
                && shells[outer].is_closed
                && shells[outer].surrounds(&shells[inner])
        };
        if (0..shells.len()).filter(surrounds).count() % 2 == 1 {
            shells[inner].turn_inside_out();
        }
    }
    Ok(())
}

impl<'a> Patch<'a> {
    fn new(entity: Entity<'a>, builder: &mut Builder) -> Result<Self, Diagnostic> {
        if entity.kind() != 144 {
            let surface = surface(entity, &[])?;
            return Ok(Self { entity, edges: sides(&surface), surface });
        }
        let numbers = entity.numbers()?;
        let (base, is_trimmed) = (numbers.entity(1)?, numbers.count(2)? != 0);
        let mut edges = if is_trimmed { Vec::new() } else { sides(&surface(base, &[])?) };
        for at in usize::from(!is_trimmed)..=numbers.count(3)? {
            edges.extend(boundary(numbers.entity(4 + at)?, base, builder)?);
        }
        let around: Vec<Vec3> = edges.iter().flat_map(Curve::points).collect();
        let placement = placement(entity)?;
        let moved = move |point| placement.apply(point);
        let edges = edges.into_iter().map(|edge| edge.mapped(moved)).collect();
        Ok(Self { entity, surface: surface(base, &around)?.mapped(moved), edges })
    }
}

/// The four sides of an untrimmed surface.
fn sides(surface: &Surface) -> Vec<Curve> {
    let side = |(axis, end): (usize, usize)| {
        let (own, across) = (surface.clone(), surface.range(1 - axis)[end]);
        Curve::new(surface.steps[axis].to_vec(), move |t| own.at(super::chart::oriented(axis, t, across)))
    };
    [(0, 0), (0, 1), (1, 0), (1, 1)].map(side).into()
}

/// A curve on the surface `base`: as it lies in space, or failing that from its parameters.
fn boundary(entity: Entity, base: Entity, builder: &mut Builder) -> Result<Vec<Curve>, Diagnostic> {
    if entity.kind() != 142 {
        return Err(entity.unhandled());
    }
    let numbers = entity.numbers()?;
    if numbers.count(4)? != 0 {
        let placement = placement(entity)?;
        let own = pieces(numbers.entity(4)?, 0, builder)?;
        return Ok(own.into_iter().map(|piece| piece.mapped(move |point| placement.apply(point))).collect());
    }
    let (surface, kind) = (surface(base, &[])?, base.kind());
    let lifted = |piece: Curve| {
        let (surface, [low, high]) = (surface.clone(), surface.range(0));
        let steps = if piece.steps.len() < 192 { spread(piece.range(), 192).collect() } else { piece.steps.to_vec() };
        Curve::new(steps, move |t| match (kind, piece.at(t)) {
            (120, Vec3 { x, y, .. }) => surface.at([y, x]),
            (122, Vec3 { x, y, .. }) => surface.at([low + x * (high - low), y]),
            (_, Vec3 { x, y, .. }) => surface.at([x, y]),
        })
    };
    Ok(pieces(numbers.entity(3)?, 0, builder)?.into_iter().map(lifted).collect())
}

/// The simple curves of one that may be composite.
fn pieces(entity: Entity, depth: usize, builder: &mut Builder) -> Result<Vec<Curve>, Diagnostic> {
    builder.visit(depth)?;
    match entity.kind() {
        102 => {
            let (numbers, placement, mut all) = (entity.numbers()?, placement(entity)?, Vec::new());
            for at in 0..numbers.count(1)? {
                all.extend(pieces(numbers.entity(2 + at)?, depth + 1, builder)?);
            }
            Ok(all.into_iter().map(|piece| piece.mapped(move |point| placement.apply(point))).collect())
        }
        116 => Ok(Vec::new()),
        _ => {
            // A long curve counts as several parts, so that copies of one cannot fill the memory.
            const STEPS_PER_PART: usize = 32;
            let own = curve(entity)?;
            (0..own.steps.len() / STEPS_PER_PART).try_for_each(|_| builder.visit(depth))?;
            Ok(vec![own])
        }
    }
}
