//! `[arena]`: what stands in it, who lies in it, and where vehicles start.

use robsim_base::units::Kind;
use robsim_base::{Diagnostic, Location, Pose, Rng, Vec3, limits};
use robsim_dynamics::Twist;
use robsim_formats::MeshCache;
use robsim_formats::robot_toml::contact::MATERIAL_KEYS;
use robsim_formats::toml_file::{Field, Table};
use robsim_mobility::arena::{Arena, Design, Level, Victim};
use robsim_mobility::{Patrol, Spot, StartPose, Tag};
use robsim_model::{Bounds, Geometry, Link, MassProperties};

use crate::read::robots::Crew;
use crate::read::surroundings::body;
use crate::read::{Names, check_name};
use crate::world::Object;

const KEYS: [&str; 12] = [
    "level",
    "size",
    "corridor",
    "seed",
    "victims",
    "tags",
    "starts",
    "obstacles",
    "radio",
    "knowledge",
    "area",
    "origin",
];

#[derive(Default)]
pub(in crate::read) struct Layout<'a> {
    pub(super) table: Option<Table<'a>>,
    pub(super) victims: Vec<Victim>,
    pub(super) tags: Vec<Tag>,
    pub(super) starts: Vec<StartPose>,
    pub(super) area: Option<[Spot; 2]>,
}

/// A start with no height is set down from here.
pub(super) const SKY: f64 = 1e4;
/// How far above the ground USARSim's clients are told that such a start is.
pub(super) const CLEAR: f64 = 0.25;

/// Two lengths, with a height that is `usual`, or three.
pub(super) fn point(field: &Field, usual: f64) -> Option<Vec3> {
    match field.list()?.len() {
        2 => field.array(|own| own.quantity(Kind::Length)).map(|[x, y]| Vec3::new(x, y, usual)),
        _ => field.vector(Kind::Length),
    }
}

/// `[x, y, heading]`, or a table with a position and a heading.
pub(super) fn stance(field: &Field, height: f64) -> Option<(Vec3, f64)> {
    if field.is_table() {
        let table = field.table(&["position", "heading"])?;
        let heading = table.read("heading", |own| own.quantity(Kind::Angle)).unwrap_or(0.0);
        return Some((point(&table.require("position", "[\"1 m\", 0]")?, height)?, heading));
    }
    match &field.list()?[..] {
        [x, y, heading] => Some((
            Vec3::new(x.quantity(Kind::Length)?, y.quantity(Kind::Length)?, height),
            heading.quantity(Kind::Angle)?,
        )),
        _ => field.refuse(
            Diagnostic::error("a place on the ground is x, y and a heading")
                .remedy("write it as in: [\"1 m\", 0, \"90 deg\"]"),
        ),
    }
}

pub(super) fn corners(field: &Field) -> Option<[Spot; 2]> {
    let all = field.list()?.iter().map(|own| point(own, 0.0)).collect::<Option<Vec<_>>>()?;
    let bounds = Bounds::of_points(all.iter().copied())
        .filter(|own| all.len() == 2 && own.upper.x > own.lower.x && own.upper.y > own.lower.y);
    let fault =
        || Diagnostic::error("an area is two opposite corners").remedy("write it as in: [[0, 0], [\"10 m\", \"8 m\"]]");
    field.take(bounds.map(|own| [own.lower, own.upper].map(Spot::below)).ok_or_else(fault))
}

fn scenery(name: &str, shapes: Vec<Geometry>) -> Object {
    let (mass, start, velocity) = (MassProperties::default(), Pose::identity(), Twist::zero());
    Object { name: name.into(), visuals: shapes.clone(), collisions: shapes, mass, start, velocity, is_fixed: true }
}

fn generate(table: &Table, seed: u64) -> Option<Arena> {
    let level = table.get("level")?.choice(&Level::NAMES)?;
    let cells = table.get("size").map_or(Some([8.0; 2]), |field| {
        let fault =
            || Diagnostic::error(format!("`size` is the cells along x and y, each from 3 to {}", limits::MAZE_CELLS));
        let cells = field.array(|own| own.whole_number().map(|own| own as f64))?;
        field.take(
            cells.iter().all(|own| (3.0..=limits::MAZE_CELLS as f64).contains(own)).then_some(cells).ok_or_else(fault),
        )
    })?;
    let corridor = table.get("corridor").map_or(Some(1.2), |field| {
        field.take(
            Some(field.positive(Kind::Length)?)
                .filter(|own| (0.8..=10.0).contains(own))
                .ok_or_else(|| Diagnostic::error("`corridor` is from 0.8 to 10 m")),
        )
    })?;
    let wanted = table.get("victims").map_or(Some(((cells[0] * cells[1]) as u64 / 8).min(100)), |own| {
        if own.is_list() { Some(0) } else { own.whole_number() }
    })? as usize;
    let arena =
        Arena::new(&Design { level, cells: cells.map(|own| own as usize), corridor, victims: wanted.min(200) }, seed);
    if let Some(field) = table.get("victims").filter(|_| arena.victims.len() < wanted) {
        field.note(
            Diagnostic::warning(format!("this arena has room for only {} victims", arena.victims.len()))
                .remedy("make its `size` greater"),
        );
    }
    Some(arena)
}

fn tag(field: &Field) -> Option<Tag> {
    let table = field.table(&["id", "position", "data"])?;
    let (id, position) =
        (table.require("id", "1")?.whole_number()?, point(&table.require("position", "[\"1 m\", 0]")?, 0.0)?);
    Some(Tag { id, position, data: table.read("data", super::word).unwrap_or_default() })
}

impl<'a> Layout<'a> {
    /// Its walls, its ground and its victims are added to `objects`.
    pub fn read(top: &Table<'a>, seed: u64, names: &mut Names, objects: &mut Vec<Object>) -> Self {
        let Some(table) = top.get("arena").filter(|own| !own.is("none")).and_then(|own| own.table(&KEYS)) else {
            return Self::default();
        };
        let (mut own, seed) = (Self::default(), table.read("seed", Field::whole_number).unwrap_or(seed));
        let counted = |key| table.get(key).filter(|own| !own.is_list());
        let generated = generate(&table, seed);
        if table.get("level").is_none() {
            let all =
                [table.get("size"), table.get("corridor"), counted("victims"), counted("tags")].into_iter().flatten();
            all.for_each(|own| {
                own.note(
                    Diagnostic::error(format!("this `{}` is for an arena that is generated", own.key()))
                        .remedy("add: level = \"yellow\""),
                )
            });
        }
        let mut pieces = Vec::new();
        if let Some(Arena { walls, ground, victims, starts, area }) = generated {
            pieces.extend(
                [("walls".to_owned(), walls), ("ground".into(), ground)].into_iter().filter(|own| !own.1.is_empty()),
            );
            let (mut rng, count) =
                (Rng::new(seed, "tags"), counted("tags").and_then(|own| own.whole_number()).unwrap_or(0));
            let scattered = |id| Tag {
                id,
                position: starts[rng.index(starts.len())].at.at_height(0.0)
                    + rng.vector(0.4).times(Vec3::new(1.0, 1.0, 0.0)),
                data: String::new(),
            };
            own.tags = (1..=count.min(limits::FEATURES as u64)).map(scattered).collect();
            own.starts = (1..)
                .zip(starts)
                .map(|(number, own)| StartPose {
                    name: format!("Start{number}"),
                    above: own.at.at_height(CLEAR),
                    heading: own.heading,
                })
                .collect();
            (own.victims, own.area) = (victims, Some(area));
        }
        let listed = |key| table.get(key).filter(Field::is_list).and_then(|own| own.list()).unwrap_or_default();
        for (position, heading) in listed("victims").iter().filter_map(|own| stance(own, 0.0)) {
            own.victims.push(Victim::seated(
                format!("victim{}", own.victims.len() + 1),
                &Pose::from_rpy(position, Vec3::unit(2) * heading),
            ));
        }
        own.tags.extend(listed("tags").iter().filter_map(tag));
        if let Some(entries) = table.read("starts", Field::entries) {
            let start = |(field, at): &(Field, &Location)| {
                let (above, heading) = check_name(field, at).and_then(|()| stance(field, SKY))?;
                Some(StartPose { name: field.key().into(), above, heading })
            };
            own.starts = entries.iter().filter_map(start).collect();
        }
        own.area = table.read("area", corners).or(own.area);
        for (name, shapes) in
            pieces.into_iter().chain(own.victims.iter().map(|own| (own.name.clone(), own.shapes.clone())))
        {
            names.reserve(&name, &table.whole());
            objects.push(scenery(&name, shapes));
        }
        Self { table: Some(table), ..own }
    }

    pub fn add_obstacles(&self, crew: &mut Crew, names: &mut Names, meshes: &mut MeshCache) {
        for (field, _) in self.table.iter().flat_map(|own| names.claim_all(own, "obstacles")).collect::<Vec<_>>() {
            obstacle(&field, meshes)
                .into_iter()
                .for_each(|(link, patrol)| crew.enlist_obstacle(field.key(), link, patrol));
        }
    }
}

fn obstacle(field: &Field, meshes: &mut MeshCache) -> Option<(Link, Patrol)> {
    let table = field.table(&[&["shape", "shapes", "color", "path", "speed"][..], &MATERIAL_KEYS].concat())?;
    let (_, visuals, collisions) = body(&table, meshes);
    let (path, standing) = (table.require("path", "[[0, 0], [\"3 m\", 0]]")?, -Bounds::around(&collisions)?.lower.z);
    let points: Vec<Vec3> = path.list()?.iter().map(|own| point(own, standing)).collect::<Option<_>>()?;
    if points.iter().all(|own| *own == points[0]) {
        return path.refuse(Diagnostic::error("a `path` needs two points that differ"));
    }
    let speed = table.read("speed", |own| own.positive(Kind::Speed)).unwrap_or(0.5);
    Some((Link { visuals, collisions, ..Link::frame("body", None, Pose::identity()) }, Patrol { points, speed }))
}
