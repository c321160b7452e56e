//! Mass as MuJoCo works it out: from `<inertial>`, from meshes, and within the compiler's bounds.

use robsim_base::{Diagnostic, Mat3, Sym3, Vec3};
use robsim_model::{MassProperties, Mesh};

use super::compiler::Compiler;
use super::defaults::Styled;
use super::orientation;
use crate::element::Element;

pub(super) fn stated(element: Element, compiler: &Compiler) -> MassProperties {
    let inertial = Styled::bare(element);
    let mass = element.require("mass").and_then(|_| inertial.size("mass")).unwrap_or(0.0);
    let (full, diagonal) = (inertial.numbers("fullinertia"), inertial.vector("diaginertia"));
    let pose = orientation::pose(&inertial, compiler);
    if full.is_some() && (diagonal.is_some() || pose.rotation != Mat3::identity()) {
        let fault = Diagnostic::error("`fullinertia` cannot go with `diaginertia` or an orientation");
        element.note(fault.remedy("keep one or the other"));
    }
    let full = full.map(|[xx, yy, zz, xy, xz, yz]| Sym3 { xx, yy, zz, xy, xz, yz });
    let inertia = full.or(diagonal.map(Sym3::diagonal)).unwrap_or_default();
    MassProperties { mass, center: Vec3::zero(), inertia }.placed(&pose)
}

pub(super) fn scaled(body: &MassProperties, factor: f64) -> MassProperties {
    MassProperties { mass: body.mass * factor, inertia: body.inertia.scaled(factor), ..*body }
}

/// Applies `boundmass`, `boundinertia` and `balanceinertia`.
pub(super) fn bounded(body: MassProperties, compiler: &Compiler) -> MassProperties {
    let body = MassProperties { mass: body.mass.max(compiler.least_mass), ..body };
    if compiler.least_inertia == 0.0 && !compiler.balance_inertia {
        return body;
    }
    let (moments, axes) = body.principal();
    let mut mended = moments.map(|moment| moment.max(compiler.least_inertia));
    if compiler.balance_inertia && mended[1] + mended[2] < mended[0] {
        mended = [mended.iter().sum::<f64>() / 3.0; 3];
    }
    if mended == moments {
        body
    } else {
        MassProperties { inertia: Sym3::diagonal(mended.into()).rotated(&axes), ..body }
    }
}

/// A mesh at unit density by MuJoCo's `legacy` rule, or as a shell with unit mass for each unit of area.
///
/// The legacy rule counts the tetrahedron under every face as positive, so it overstates a mesh that is not convex.
pub(super) fn of_faces(mesh: &Mesh, scale: Vec3, is_shell: bool) -> MassProperties {
    let faces = |tip: Vec3| {
        mesh.triangles.iter().map(move |face| face.map(|index| mesh.vertices[index as usize].times(scale) - tip))
    };
    let area = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a).norm() / 2.0;
    let volume = |[a, b, c]: [Vec3; 3]| a.dot(b.cross(c)).abs() / 6.0;
    let centroid = |tip: Vec3, weigh: &dyn Fn([Vec3; 3]) -> f64, corners: f64| {
        let (total, moment) = faces(tip).fold((0.0, Vec3::zero()), |(total, moment), face| {
            (total + weigh(face), moment + (face[0] + face[1] + face[2]) * (weigh(face) / corners))
        });
        if total > 0.0 { tip + moment * (1.0 / total) } else { tip }
    };
    let of_surface = centroid(Vec3::zero(), &area, 3.0);
    let center = if is_shell { of_surface } else { centroid(of_surface, &volume, 4.0) };
    let outer = Sym3::outer;
    let (mut mass, mut spread) = (0.0, Sym3::default());
    for face @ [a, b, c] in faces(center) {
        let (own, divisor) = if is_shell { (area(face), 12.0) } else { (volume(face), 20.0) };
        mass += own;
        spread = spread + (outer(a) + outer(b) + outer(c) + outer(a + b + c)).scaled(own / divisor);
    }
    let inertia = spread.to_inertia();
    MassProperties { mass, center, inertia }
}
