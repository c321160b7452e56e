//! STEP and IGES solids, cut into triangles.
//!
//! **Invariant:** faces that meet share the very points of their edge, so a sound solid gives a closed mesh. A face
//! that cannot be cut is an error, and never a gap.

mod chart;
mod curve;
mod forecast;
pub(super) mod iges;
mod ruler;
mod shell;
mod spline;
pub(super) mod step;
mod surface;
mod trim;

use robsim_base::{Diagnostic, Vec3};
use robsim_model::Bounds;

fn diagonal(points: impl IntoIterator<Item = Vec3>) -> f64 {
    let Bounds { lower, upper } = Bounds::of_points(points).unwrap_or_default();
    (upper - lower).norm()
}

fn unhandled(what: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("{what} is not handled, so the part would not be whole"))
        .remedy("export the part as a STEP solid with B-spline surfaces, or as STL")
}

fn uncut(why: &str) -> Diagnostic {
    Diagnostic::error(format!("this face cannot be cut into triangles, because {why}"))
        .remedy("repair the part in its CAD program, or export it as STL")
}

fn not_closed() -> Diagnostic {
    Diagnostic::warning("its faces do not close into solids, so a mass taken from it is not to be trusted")
        .remedy("stitch the surfaces into a solid, and export that as STEP")
}
