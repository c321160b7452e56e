//! `<link>`: mass and shapes.

use robsim_base::{Diagnostic, Pose, Sym3, Vec3, limits};
use robsim_model::{Geometry, MassProperties, Shape};

use super::Reader;
use super::frames::Frames;
use crate::draft::DraftLink;
use crate::element::Element;

impl Reader<'_, '_> {
    pub(super) fn link(&mut self, element: Element, frames: &Frames, is_static: bool) -> Option<DraftLink> {
        element.check_spelling(&["name", "pose", "inertial", "visual", "collision", "gravity"]);
        let mut link = DraftLink::new(element.attribute("name")?);
        let x_model_link = frames.get(&link.name.text)?.pose;
        let collisions: Vec<_> = element
            .children("collision")
            .map(|holder| (holder, self.geometry(holder, frames, &x_model_link)))
            .collect();
        link.visuals =
            element.children("visual").filter_map(|holder| self.geometry(holder, frames, &x_model_link)).collect();
        link.mass = match element.child("inertial") {
            Some(inertial) if inertial.is_set("auto") => {
                from_collisions(inertial, &collisions, &mut self.triangles).unwrap_or_default()
            }
            Some(inertial) => stated(inertial, frames, &x_model_link),
            None if is_static => MassProperties::default(),
            None => {
                let cause = format!("link `{}` has no <inertial>, so it has 1 kg and 1 kg·m²", link.name.text);
                element.note(Diagnostic::warning(cause).remedy("those are SDFormat's defaults: give its real values"));
                MassProperties { mass: 1.0, center: Vec3::zero(), inertia: Sym3::diagonal([1.0; 3].into()) }
            }
        };
        link.collisions = collisions.into_iter().filter_map(|(_, geometry)| geometry).collect();
        self.note_unused_in_link(element);
        Some(link)
    }

    fn note_unused_in_link(&self, link: Element) {
        let decays =
            |decay: Element| ["linear", "angular"].iter().any(|tag| decay.number_in(tag).unwrap_or(0.0) != 0.0);
        let holds = |outer, inner| {
            link.children(outer).any(|own| own.children(inner).any(|inner| inner.elements().next().is_some()))
        };
        for (is_there, kind) in [
            (link.flag_in("gravity") == Some(false), "exemptions from gravity"),
            (link.flag_in("kinematic") == Some(true), "<kinematic> settings"),
            (link.children("velocity_decay").any(decays), "velocity decays"),
            (holds("inertial", "fluid_added_mass"), "added masses of fluid"),
            (holds("collision", "surface"), "contact settings"),
        ] {
            if is_there {
                self.unused.add(kind, link);
            }
        }
    }

    fn geometry(&mut self, holder: Element, frames: &Frames, x_model_link: &Pose) -> Option<Geometry> {
        holder.check_spelling(&["pose", "geometry", "density"]);
        let Some(element) = holder.child("geometry").and_then(|geometry| geometry.elements().next()) else {
            self.unused.add("visuals and collisions with no shape", holder);
            return None;
        };
        element.check_spelling(&["size", "radius", "radii", "length", "uri", "scale"]);
        let size = |tag, default| element.size_in(tag).unwrap_or(default);
        let sizes = |tag| element.vector_in(tag).map_or([1.0; 3], |sizes| sizes.to_array().map(f64::abs)).into();
        let shape = match element.tag() {
            "box" => Shape::Box { size: sizes("size") },
            "sphere" => Shape::Sphere { radius: size("radius", 1.0) },
            "cylinder" => Shape::Cylinder { radius: size("radius", 1.0), length: size("length", 1.0) },
            "capsule" => Shape::Capsule { radius: size("radius", 0.5), length: size("length", 1.0) },
            "ellipsoid" => Shape::Ellipsoid { radii: sizes("radii") },
            "mesh" if element.children("submesh").next().is_none() => Shape::Mesh {
                mesh: self.meshes.load(&element.require_child("uri")?.content(), &element.folder())?,
                scale: element.vector_in("scale").unwrap_or([1.0; 3].into()),
            },
            "empty" => return None,
            _ => {
                self.unused.add("planes, cones, height maps, polylines, images and submeshes", element);
                return None;
            }
        };
        Some(Geometry::new(shape, frames.local_pose(holder, x_model_link), color(holder)))
    }
}

/// A colour has no bearing on the physics, so one that cannot be read is no fault.
fn color(holder: Element) -> Option<[f64; 4]> {
    let material = holder.children("material").next()?;
    let text = material.children("diffuse").chain(material.children("ambient")).next()?.content().text;
    let mut parts = text.split_whitespace().map(|word| word.parse().ok().filter(|part: &f64| part.is_finite()));
    let color = [parts.next()??, parts.next()??, parts.next()??, parts.next().unwrap_or(Some(1.0))?];
    Some(color.map(|part| part.clamp(0.0, 1.0)))
}

fn stated(inertial: Element, frames: &Frames, x_model_link: &Pose) -> MassProperties {
    inertial.check_spelling(&["pose", "mass", "inertia", "auto"]);
    if let Some(pose) = inertial.children("pose").find(|pose| pose.filled("relative_to").is_some()) {
        let fault = Diagnostic::warning("`relative_to` is used here, but Gazebo ignores it in an <inertial>");
        pose.note(fault.remedy("give the pose in the link's frame"));
    }
    let tensor = inertial.child("inertia");
    tensor.inspect(|tensor| tensor.check_spelling(&["ixx", "iyy", "izz", "ixy", "ixz", "iyz"]));
    let entry = |tag| tensor.and_then(|tensor| tensor.number_in(tag));
    let (mass, moments) = (inertial.size_in("mass"), ["ixx", "iyy", "izz"].map(entry));
    if mass.is_none() || moments.contains(&None) {
        let fault = Diagnostic::warning("the mass or a moment of inertia is left out here, so it is 1 kg or 1 kg·m²");
        inertial.note(fault.remedy("those are SDFormat's defaults: give the real values"));
    }
    let [xx, yy, zz] = moments.map(|moment| moment.unwrap_or(1.0));
    let [xy, xz, yz] = ["ixy", "ixz", "iyz"].map(|tag| entry(tag).unwrap_or(0.0));
    MassProperties { mass: mass.unwrap_or(1.0), center: Vec3::zero(), inertia: Sym3 { xx, yy, zz, xy, xz, yz } }
        .placed(&frames.local_pose(inertial, x_model_link))
}

/// For `auto`. A stated mass scales the densities.
fn from_collisions(
    inertial: Element,
    collisions: &[(Element, Option<Geometry>)],
    triangles: &mut usize,
) -> Option<MassProperties> {
    let (usual, mut sum) = (inertial.size_in("density").unwrap_or(1000.0), MassProperties::default());
    for (holder, geometry) in collisions {
        let Some(Geometry { shape, x_link_shape, .. }) = geometry else {
            let fault = Diagnostic::error("the link's mass depends on this shape, which is not read");
            holder.note(fault.remedy("mend the shape, or give the mass and inertia in place of `auto`"));
            return None;
        };
        *triangles += if let Shape::Mesh { mesh, .. } = shape { mesh.triangles.len() } else { 0 };
        if *triangles > limits::ROBOT_TRIANGLES {
            let cause = format!("the meshes to be weighed exceed the limit of {} triangles", limits::ROBOT_TRIANGLES);
            holder.note(Diagnostic::error(cause).remedy("use coarser meshes"));
            return None;
        }
        sum =
            sum.joined(&shape.solid(shape.volume() * holder.size_in("density").unwrap_or(usual)).placed(x_link_shape));
    }
    if !(sum.mass > 0.0) {
        let fault = Diagnostic::error("`auto` takes the mass from the link's collision shapes, but they have none");
        inertial.note(fault.remedy("add a <collision>, or give the mass and inertia"));
        return None;
    }
    if inertial.children("inertia").chain(inertial.children("pose")).next().is_some() {
        inertial
            .note(Diagnostic::warning("with `auto`, the <inertia> and <pose> here are not used").remedy("remove them"));
    }
    let mass = inertial.size_in("mass").unwrap_or(sum.mass);
    Some(sum.with_mass(mass))
}
