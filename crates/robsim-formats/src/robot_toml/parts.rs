//! Poses, masses and shapes, as robot files and scenarios both write them.

use robsim_base::units::{Kind, looks_like_degrees};
use robsim_base::{Diagnostic, Mat3, Pose, Quat, Sym3, Vec3};
use robsim_model::{Geometry, MassProperties, Shape};

use super::{contact, ground};
use crate::MeshCache;
use crate::draft::Named;
use crate::toml_file::{Field, Table};

pub const SHAPE_KEYS: [&str; 9] =
    ["box", "cylinder", "capsule", "sphere", "ellipsoid", "mesh", "hole", "terrain", "occupancy_map"];

/// From the keys `position`, and `rpy` or `quaternion`.
pub fn pose(table: &Table) -> Pose {
    Pose { rotation: rotation(table).unwrap_or(Mat3::identity()), position: position(table).unwrap_or_default() }
}

pub fn position(table: &Table) -> Option<Vec3> {
    table.read("position", |field| field.vector(Kind::Length))
}

pub fn rotation(table: &Table) -> Option<Mat3> {
    let (key, field) = table.at_most_one(&["rpy", "quaternion"])?;
    if key == "rpy" {
        let rpy = field.vector(Kind::Angle)?;
        if let Some(angle) = rpy.to_array().into_iter().find(|&angle| looks_like_degrees(angle)) {
            field.note(
                Diagnostic::warning(format!("a bare {angle} is in radians"))
                    .remedy(format!("for degrees write \"{angle} deg\"")),
            );
        }
        return Some(Mat3::from_rpy(rpy));
    }
    let quaternion = Quat::from_slice(&field.array::<4>(|item| item.quantity(Kind::Number))?);
    let length = quaternion.norm_squared().sqrt();
    if (length - 1.0).abs() > 0.01 {
        let fault = Diagnostic::error(format!("a quaternion has length 1, but this one has {length:.3}"));
        return field.refuse(fault.remedy("the order is x, y, z, w, so no rotation is [0, 0, 0, 1]"));
    }
    Some(quaternion.to_matrix())
}

/// From the keys `mass`, `center` and `inertia`. With no inertia it is a point mass.
pub fn mass_properties(table: &Table) -> MassProperties {
    MassProperties {
        mass: table.read("mass", |field| field.non_negative(Kind::Mass)).unwrap_or(0.0),
        center: table.read("center", |field| field.vector(Kind::Length)).unwrap_or_default(),
        inertia: table.read("inertia", inertia).unwrap_or_default(),
    }
}

fn inertia(field: &Field) -> Option<Sym3> {
    if field.is_list() {
        return field.array(|item| item.quantity(Kind::Inertia)).map(|moments| Sym3::diagonal(moments.into()));
    }
    let table = field.table(&["xx", "yy", "zz", "xy", "xz", "yz"])?;
    let [xx, yy, zz] = ["xx", "yy", "zz"].map(|key| table.require(key, "0.01")?.quantity(Kind::Inertia));
    let [xy, xz, yz] =
        ["xy", "xz", "yz"].map(|key| table.read(key, |field| field.quantity(Kind::Inertia)).unwrap_or(0.0));
    Some(Sym3 { xx: xx?, yy: yy?, zz: zz?, xy, xz, yz })
}

/// From whichever of [`SHAPE_KEYS`] is there. A mesh that cannot be read is an error only if it `is_needed`.
pub fn shape(table: &Table, meshes: &mut MeshCache, is_needed: bool) -> Option<Shape> {
    let (key, field) = table.exactly_one(&SHAPE_KEYS)?;
    let lengths = || field.array(|item| item.non_negative(Kind::Length)).map(Vec3::from);
    match key {
        "box" => return lengths().map(|size| Shape::Box { size }),
        "ellipsoid" => return lengths().map(|radii| Shape::Ellipsoid { radii }),
        "mesh" => return mesh(&field, meshes, is_needed),
        "hole" => return contact::hole(&field),
        "terrain" => return ground::terrain(&field, meshes),
        "occupancy_map" => return ground::occupancy_map(&field, meshes),
        _ => {}
    }
    let sizes = field.table(if key == "sphere" { &["radius"] } else { &["radius", "length"] })?;
    let size = |key| sizes.require(key, "\"5 cm\"")?.non_negative(Kind::Length);
    let radius = size("radius");
    Some(match key {
        "sphere" => Shape::Sphere { radius: radius? },
        "capsule" => Shape::Capsule { length: size("length")?, radius: radius? },
        _ => Shape::Cylinder { length: size("length")?, radius: radius? },
    })
}

fn mesh(field: &Field, meshes: &mut MeshCache, is_needed: bool) -> Option<Shape> {
    let (mut file, mut scale) = (*field, Vec3::new(1.0, 1.0, 1.0));
    if field.is_table() {
        let table = field.table(&["file", "scale", "unit"])?;
        let factors = |field: &Field| {
            if field.is_list() { field.vector(Kind::Number) } else { Some(scale * field.quantity(Kind::Number)?) }
        };
        let unit = table.read("unit", |field| field.take(Kind::Length.scale_of(field.text()?)));
        scale = table.read("scale", factors).unwrap_or(scale) * unit.unwrap_or(1.0);
        file = table.require("file", "\"part.stl\"")?;
        let ending = file.text()?.rsplit('.').next().unwrap_or_default().to_lowercase();
        if unit.is_some() && ["step", "stp", "iges", "igs", "dae", "gltf", "glb"].contains(&ending.as_str()) {
            let fault = Diagnostic::error("this kind of file states its own unit");
            return table
                .get("unit")?
                .refuse(fault.remedy("leave `unit` out; if the file's own is wrong, mend that with `scale`"));
        }
    }
    let (address, folder) = (Named::new(file.text()?, file.location()), meshes.folder());
    Some(Shape::Mesh {
        mesh: if is_needed { meshes.require(&address, folder) } else { meshes.load(&address, folder) }?,
        scale,
    })
}

/// What `shapes` weigh when they are filled evenly, to the `mass` or with the `density` that `table` gives.
pub fn filled(table: &Table, shapes: &[Geometry]) -> Option<MassProperties> {
    let (key, field) = table.at_most_one(&["mass", "density"])?;
    let amount = field.non_negative(if key == "mass" { Kind::Mass } else { Kind::Density })?;
    let volume: f64 = shapes.iter().map(|geometry| geometry.shape.volume()).sum();
    if !(volume > 0.0) {
        return field.refuse(
            Diagnostic::error(format!("this `{key}` has no volume to fill")).remedy("give a shape that encloses one"),
        );
    }
    for Geometry { shape, .. } in shapes {
        let Shape::Mesh { mesh, .. } = shape else { continue };
        let flaw = match mesh.is_closed() {
            false => "is not closed",
            true if mesh.has_stray_cavity() => "has a body that is inside out",
            true => continue,
        };
        let file = mesh.file.as_deref().and_then(|file| file.file_name()).unwrap_or_default().to_string_lossy();
        let cause = format!("the mesh `{file}` {flaw}, so the mass, centre and inertia taken from it may be wrong");
        field.note(Diagnostic::warning(cause).remedy("mend the mesh, or give `mass`, `center` and `inertia`"));
    }
    let density = if key == "mass" { amount / volume } else { amount };
    let parts = shapes
        .iter()
        .map(|Geometry { shape, x_link_shape, .. }| shape.solid(density * shape.volume()).placed(x_link_shape));
    let whole = parts.fold(MassProperties::default(), |sum, part| sum.joined(&part));
    Some(MassProperties { mass: if key == "mass" { amount } else { whole.mass }, ..whole })
}

/// `"#rrggbb"`, or `"#rrggbbaa"` with an opacity.
pub fn color(field: &Field) -> Option<[f64; 4]> {
    let digits = field.text()?.strip_prefix('#').filter(|digits| matches!(digits.len(), 6 | 8));
    match digits.and_then(|digits| u32::from_str_radix(&format!("{digits:f<8}"), 16).ok()) {
        Some(bits) => Some(bits.to_be_bytes().map(|byte| f64::from(byte) / 255.0)),
        None => field
            .refuse(Diagnostic::error("this is not a colour").remedy("write red, green and blue in hex: \"#d08030\"")),
    }
}
