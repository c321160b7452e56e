//! `[cameras.NAME]`, `[targets.NAME]` and `[light]`.

use std::sync::Arc;

use crate::read::sampling;
use robsim_base::units::Kind;
use robsim_base::{Diagnostic, Vec3, find_named, limits};
use robsim_formats::robot_toml::contact::direction;
use robsim_formats::robot_toml::parts;
use robsim_formats::toml_file::{Field, Table};
use robsim_mobility::sensors::Sense;
use robsim_sim::Time;
use robsim_vision::{Lens, Lighting, Target};

use super::Names;
use super::contact::body;
use crate::World;
use crate::cameras::{Camera, Marker, scenery};

pub(super) fn read(top: &Table, world: &mut World, names: &mut Names, step: Time) {
    world.optics.lighting = top.read("light", lighting).unwrap_or_default();
    world.optics.targets = names.claim_all(top, "targets").iter().filter_map(|own| target(&own.0, world)).collect();
    world.optics.cameras =
        names.claim_all(top, "cameras").iter().filter_map(|own| camera(&own.0, world, step)).collect();
    let carries_one =
        world.vehicles().flat_map(|own| &own.2.vehicle.devices).any(|own| matches!(own.sense, Sense::Camera { .. }));
    if !world.optics.cameras.is_empty() || carries_one || world.hosting().is_some() {
        world.optics.scenery = Arc::new(scenery(world));
    }
}

fn lighting(field: &Field) -> Option<Lighting> {
    let (table, usual) = (field.table(&["towards", "intensity", "ambient", "visibility"])?, Lighting::default());
    let level = |key, usual| table.read(key, |own| own.non_negative(Kind::Number)).unwrap_or(usual);
    let visibility = table.read("visibility", |own| own.positive(Kind::Length)).unwrap_or(usual.visibility);
    let towards = table.read("towards", direction).unwrap_or(usual.towards);
    Some(Lighting {
        towards,
        intensity: level("intensity", usual.intensity),
        ambient: level("ambient", usual.ambient),
        visibility,
    })
}

fn mount(table: &Table, world: &World) -> Option<usize> {
    table.get("on").map_or(Some(crate::contact::FLOOR), |own| body(&own, world))
}

fn target(field: &Field, world: &World) -> Option<Marker> {
    let table = field.table(&["on", "position", "rpy", "quaternion", "lights", "radius", "color"])?;
    let lights = table.read("lights", |field| {
        let all: Vec<Vec3> = field.list()?.iter().map(|own| own.vector(Kind::Length)).collect::<Option<_>>()?;
        let spread =
            |own: &[Vec3; 4]| (1..4).map(|at| (own[at] - own[0]).cross(own[at % 3 + 1] - own[0]).z.abs()).sum::<f64>();
        let fault = || Diagnostic::error("a target has four `lights`, which must not be in one line as seen along z");
        field.take(<[Vec3; 4]>::try_from(all).ok().filter(|own| spread(own) > 1e-9).ok_or_else(fault))
    });
    // No turn of it looks like another, and the one on a post shows a tilt.
    let usual = [[-0.05, -0.035, 0.0], [0.05, -0.035, 0.0], [-0.05, 0.045, 0.0], [0.025, 0.03, 0.02]].map(Vec3::from);
    let color = Vec3::from_slice(&table.read("color", parts::color).unwrap_or([0.0, 1.0, 0.0, 1.0]));
    Some(Marker {
        name: field.key().into(),
        body: mount(&table, world)?,
        x_body_target: parts::pose(&table),
        target: Target { lights: lights.unwrap_or(usual), color },
        radius: table.read("radius", |own| own.positive(Kind::Length)).unwrap_or(0.004),
    })
}

pub(super) fn picture_size(table: &Table, has_pixel_signals: bool) -> Option<[usize; 2]> {
    let size =
        table.read("size", |field| field.array(|own| Some(own.whole_number()? as f64))).unwrap_or([320.0, 240.0]);
    let most = if has_pixel_signals { limits::PIXEL_SIGNALS } else { limits::PIXELS };
    if !(1.0..=most as f64).contains(&(size[0] * size[1])) {
        let what = if has_pixel_signals { "with `pixel_signals` " } else { "" };
        return table
            .get("size")
            .unwrap_or(table.whole())
            .refuse(Diagnostic::error(format!("{what}a camera has from 1 to {most} pixels")));
    }
    Some(size.map(|own| own as usize))
}

pub(super) fn field_of_view(table: &Table) -> f64 {
    let angle = |field: &Field| match field.positive(Kind::Angle)? {
        own @ 0.001..=3.0 => Some(own),
        _ => field
            .refuse(Diagnostic::error("`field_of_view` is from 0.06 to 170 deg").remedy("write it as in: \"60 deg\"")),
    };
    table.read("field_of_view", angle).unwrap_or(50f64.to_radians())
}

fn camera(field: &Field, world: &World, step: Time) -> Option<Camera> {
    const KEYS: [&str; 12] = [
        "on",
        "position",
        "rpy",
        "quaternion",
        "look_at",
        "size",
        "field_of_view",
        "stereo",
        "rate",
        "noise",
        "finds",
        "pixel_signals",
    ];
    let (table, targets) = (field.table(&KEYS)?, &world.optics.targets);
    let has_pixel_signals = table.read("pixel_signals", Field::flag).unwrap_or(false);
    let lens = Lens::new(picture_size(&table, has_pixel_signals)?, field_of_view(&table));
    let looks_at = table.read("look_at", |field| {
        ["rpy", "quaternion"].into_iter().for_each(|own| _ = table.at_most_one(&["look_at", own]));
        if field.is_list() {
            Some((crate::contact::FLOOR, field.vector(Kind::Length)?))
        } else {
            Some((body(field, world)?, Vec3::zero()))
        }
    });
    let finds = table.read("finds", |field| {
        field.take(find_named("target", field.text()?, targets.iter().map(|own| own.name.as_str())))
    });
    let usual = Time::from_seconds(0.1).rounded_up_to(step);
    Some(Camera {
        name: field.key().into(),
        body: mount(&table, world)?,
        x_body_camera: parts::pose(&table),
        looks_at,
        lens,
        stereo: table.read("stereo", |own| own.positive(Kind::Length)),
        period: sampling(&table, step).unwrap_or(usual),
        noise: table.read("noise", |own| own.non_negative(Kind::Number)).unwrap_or(0.0),
        finds,
        has_pixel_signals,
    })
}
