//! `<geom>`: a shape, and the mass that it gives its body.

use robsim_base::{Diagnostic, Pose, Vec3};
use robsim_model::{Geometry, MassProperties, Material, Shape};

use super::assets::{Assets, MeshAsset};
use super::defaults::Styled;
use super::{Model, mass, orientation};
use crate::draft::DraftLink;

const KINDS: [&str; 9] = ["sphere", "capsule", "ellipsoid", "cylinder", "box", "mesh", "plane", "hfield", "sdf"];
const CONTACT_SETTINGS: [&str; 7] = ["condim", "solref", "solimp", "margin", "gap", "adhesion", "surfacevel"];
/// MuJoCo leaves a geom with no more mass than this out of its body.
const NEGLIGIBLE_MASS: f64 = 1e-14;

/// Adds the geom's shape to `link`. If `may_weigh`, the result is the mass that it adds.
pub(super) fn read(
    geom: &Styled,
    x_link_frame: Pose,
    may_weigh: bool,
    link: &mut DraftLink,
    model: &Model,
    assets: &mut Assets,
) -> Option<MassProperties> {
    let kind = geom.choice("type", &KINDS).unwrap_or("sphere");
    let (stated_mass, density) = (geom.size("mass"), geom.size("density").unwrap_or(1000.0));
    let (group, [first, last]) = (geom.number("group").unwrap_or(0.0), model.compiler.inertia_groups);
    let weighs =
        may_weigh && kind != "plane" && (first..=last).contains(&group) && stated_mass.unwrap_or(density) > 0.0;
    let unknown_mass = |what: &str| {
        if weighs {
            let fault = Diagnostic::error(format!("the mass of this geom's body depends on {what}"));
            geom.element().note(fault.remedy("mend that, or give the body an <inertial> that is used in its place"));
        }
    };
    let (shape, x_frame_shape, mesh_mass) = match shape(geom, kind, model, assets) {
        Ok(read) => read?,
        Err(what) => {
            unknown_mass(&what);
            return None;
        }
    };
    let x_link_shape = x_link_frame * x_frame_shape;
    add(geom, Geometry::new(shape.clone(), x_link_shape, color(geom, assets)), group, link, model);
    let unit = match (kind, mesh_mass) {
        ("mesh", None) => Err("the convex hull of a mesh, which is not supported"),
        ("mesh", Some(unit)) if unit.mass > 0.0 => Ok(unit),
        ("mesh", _) => Err("a mesh that has no volume"),
        _ if geom.flag("shellinertia") == Some(true) => Err("`shellinertia`, which is not supported"),
        _ => Ok(shape.solid(shape.volume())),
    };
    let unit = unit.map_err(unknown_mass).ok().filter(|unit| weighs && unit.mass > 0.0)?;
    let own = mass::scaled(&unit, stated_mass.map_or(density, |mass| mass / unit.mass));
    (own.mass > NEGLIGIBLE_MASS).then(|| own.placed(&x_link_shape))
}

/// A shape, its pose, and for a mesh its mass at unit density.
type Placed = (Shape, Pose, Option<MassProperties>);

/// The error says what could not be had. `None` is for a fault that has been noted.
fn shape(geom: &Styled, kind: &str, model: &Model, assets: &mut Assets) -> Result<Option<Placed>, String> {
    let (element, mut pose) = (geom.element(), orientation::pose(geom, &model.compiler));
    if ["plane", "hfield", "sdf"].contains(&kind) {
        model.unused.add("planes, height fields and distance fields", element);
        return Err(format!("a geom of the type `{kind}`, which is not supported"));
    }
    let mut size = geom.leading("size", [0.0; 3]);
    if let Some(name) = geom.text("mesh") {
        let MeshAsset { mesh, scale, unit_mass } =
            assets.mesh(&name).ok_or_else(|| format!("the mesh `{}`, which is not read", name.text))?;
        if kind == "mesh" {
            return Ok(Some((Shape::Mesh { mesh, scale }, pose, unit_mass)));
        }
        let Some(unit) = unit_mass.filter(|unit| unit.mass > 0.0 && !model.compiler.fit_to_bounds) else {
            model.unused.add("shapes fitted to the bounds or the hull of a mesh", element);
            return Err("a shape fitted to the bounds or the hull of a mesh, which is not supported".into());
        };
        let (fitted, x_mesh_shape) = fit(kind, &unit);
        (size, pose) = (fitted.map(|size| size * geom.size("fitscale").unwrap_or(1.0)), pose * x_mesh_shape);
    } else if kind == "mesh" {
        element.require("mesh");
        return Ok(None);
    } else if let Some((middle, length)) = orientation::span(geom) {
        let is_round = kind == "capsule" || kind == "cylinder";
        (size, pose) = ([size[0], if is_round { length / 2.0 } else { size[0] }, length / 2.0], middle);
    }
    let [radius, half, _] = size;
    let (shape, needed) = match kind {
        "sphere" => (Shape::Sphere { radius }, 1),
        "capsule" => (Shape::Capsule { radius, length: 2.0 * half }, 2),
        "cylinder" => (Shape::Cylinder { radius, length: 2.0 * half }, 2),
        "ellipsoid" => (Shape::Ellipsoid { radii: size.into() }, 3),
        _ => (Shape::Box { size: Vec3::from(size) * 2.0 }, 3),
    };
    if size[..needed].iter().any(|size| !(*size > 0.0)) {
        let needs = robsim_base::display::count(needed, "positive number");
        element.note(Diagnostic::error(format!("this {kind} has no size")).remedy(format!("give `size` {needs}")));
        return Ok(None);
    }
    Ok(Some((shape, pose, None)))
}

/// The sizes and pose of a shape like the box that has a mesh's inertia.
fn fit(kind: &str, mesh: &MassProperties) -> ([f64; 3], Pose) {
    let (moments, rotation) = mesh.principal();
    let sum: f64 = moments.iter().sum();
    let [x, y, z] = moments.map(|moment| (1.5 * (sum - 2.0 * moment).max(0.0) / mesh.mass).sqrt());
    let size = match kind {
        "sphere" => [(x + y + z) / 3.0, 0.0, 0.0],
        "capsule" => [(x + y) / 2.0, z - (x + y) / 4.0, 0.0],
        "cylinder" => [(x + y) / 2.0, z, 0.0],
        _ => [x, y, z],
    };
    (size, Pose { rotation, position: mesh.center })
}

fn color(geom: &Styled, assets: &Assets) -> Option<[f64; 4]> {
    const GREY: [f64; 4] = [0.5, 0.5, 0.5, 1.0];
    let own = Some(geom.leading("rgba", GREY)).filter(|color| *color != GREY);
    let color = own.or_else(|| assets.color(&geom.text("material")?.text))?;
    Some(color.map(|part| part.clamp(0.0, 1.0)))
}

fn add(geom: &Styled, geometry: Geometry, group: f64, link: &mut DraftLink, model: &Model) {
    let masks = ["contype", "conaffinity"].map(|name| geom.number(name).unwrap_or(1.0));
    if masks != [0.0; 2] {
        let friction = geom.text("friction").map(|_| geom.leading("friction", [1.0, 0.0, 0.0])[0].max(0.0));
        link.collisions.push(Geometry { material: Material { friction, ..Material::default() }, ..geometry.clone() });
        if masks != [1.0; 2] || CONTACT_SETTINGS.iter().any(|name| geom.text(name).is_some()) {
            model.unused.add("contact settings", geom.element());
        }
    }
    // MuJoCo shows only these groups at first, and models hide their collision shapes in the others.
    if group <= 2.0 {
        link.visuals.push(geometry);
    }
}
