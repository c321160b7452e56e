//! Poses of a tool and of joints, written in place or named under `[poses]`.

use crate::read::one_or_several;
use robsim_base::units::Kind;
use robsim_base::{Diagnostic, Mat3, Vec3, position_of, suggest};
use robsim_formats::robot_toml::parts;
use robsim_formats::toml_file::{Field, Table};
use robsim_manipulation::task::{Axes, Goal, ToolGoal};
use robsim_motion::Target;

use crate::World;

const KEYS: [&str; 5] = ["position", "rpy", "quaternion", "on", "free"];

#[derive(Clone, Copy)]
pub(crate) enum Named<'a> {
    Tool(ToolGoal),
    /// Its joints are looked up in the robot that goes there.
    Joints(Field<'a>),
}

/// One that is faulty has no value.
#[derive(Default)]
pub(crate) struct Poses<'a>(Vec<(&'a str, Option<Named<'a>>)>);

impl<'a> Poses<'a> {
    pub fn read(top: &Table<'a>, world: &World) -> Self {
        let mut poses = Self::default();
        for (field, location) in top.read("poses", Field::entries).unwrap_or_default() {
            if world.find_bodies(field.key()).is_ok() {
                let fault = Diagnostic::error(format!("two things are named `{}`", field.key()));
                field.faults().push(fault.at(location).remedy("give the pose a name of its own"));
            }
            let read = field.table(&[&KEYS[..], &["joints"]].concat()).and_then(|table| match table.get("joints") {
                Some(joints) => {
                    KEYS.into_iter().for_each(|own| _ = table.at_most_one(&["joints", own]));
                    joints.entries().map(|_| Named::Joints(joints))
                }
                None => in_place(&table, Goal::To, (world, &poses)).map(Named::Tool),
            });
            poses.0.push((field.key(), read));
        }
        poses
    }

    pub fn find(&self, field: &Field) -> Option<Named<'a>> {
        let (name, all) = (field.text()?, || self.0.iter().map(|own| own.0));
        let remedy = || if self.0.is_empty() { "name one under [poses]".into() } else { suggest(name, all()) };
        let index = position_of(name, all())
            .ok_or_else(|| Diagnostic::error(format!("there is no pose `{name}`")).remedy(remedy()));
        self.0[field.take(index)?].1
    }

    pub fn of_tools(&self) -> Vec<(String, ToolGoal)> {
        self.0
            .iter()
            .filter_map(
                |(name, own)| if let Some(Named::Tool(goal)) = own { Some(((*name).into(), *goal)) } else { None },
            )
            .collect()
    }
}

/// A table, or the name of a pose of a tool.
pub(crate) fn tool_pose(field: &Field, goal: Goal, around: (&World, &Poses)) -> Option<ToolGoal> {
    if !field.is_text() || goal == Goal::By {
        return in_place(&field.table(&KEYS)?, goal, around);
    }
    match around.1.find(field)? {
        Named::Tool(own) => Some(own),
        Named::Joints(_) => {
            field.refuse(Diagnostic::error(format!("`{}` is a pose of joints, not of a tool", field.text()?)))
        }
    }
}

fn in_place(table: &Table, goal: Goal, (world, poses): (&World, &Poses)) -> Option<ToolGoal> {
    let whole = table.whole();
    if whole.entries()?.iter().all(|own| own.0.key().eq_ignore_ascii_case("free")) {
        whole.note(Diagnostic::error(format!("`{}` needs a `position`, an `rpy` or a `quaternion`", whole.key())));
    }
    let mut own = ToolGoal {
        goal,
        axes: Axes::World,
        position: parts::position(table),
        rotation: parts::rotation(table),
        long_turn: table.get("rpy").filter(|_| goal == Goal::By).and_then(|field| long_turn(&field)),
        free: [false; 6],
        steers: None,
    };
    one_or_several(table.get("free"))
        .iter()
        .for_each(|field| _ = field.text().map(|word| field.take(Target::loosen(&mut own.free, word))));
    let Some(on) = table.get("on") else { return Some(own) };
    let name = on.text()?;
    if position_of(name, poses.0.iter().map(|own| own.0)).is_none() {
        let names = poses.0.iter().map(|own| own.0).chain(world.objects.iter().map(|own| &*own.name));
        let unknown = Diagnostic::error(format!("there is no object, link or earlier pose `{name}`"))
            .remedy(suggest(name, names));
        let body =
            on.take(world.find_bodies(name).map_err(|fault| if name.contains('/') { fault } else { unknown }))?.start;
        return Some(ToolGoal {
            axes: Axes::On(body),
            position: own.position.or((goal == Goal::To).then(Vec3::zero)),
            ..own
        });
    }
    let base = tool_pose(&on, Goal::To, (world, poses))?;
    let Some(origin) = base.position.filter(|_| goal == Goal::To) else {
        return on.refuse(Diagnostic::error("only a `to` can be on a pose, and only on one that has a `position`"));
    };
    let turned = base.rotation.unwrap_or(Mat3::identity());
    Some(ToolGoal {
        position: Some(origin + turned * own.position.unwrap_or_default()),
        rotation: own.rotation.map(|own| turned * own).or(base.rotation),
        free: if table.get("free").is_some() { own.free } else { base.free },
        ..base
    })
}

/// Half a turn or more, as written. A rotation alone would forget which way it goes, and how often.
fn long_turn(field: &Field) -> Option<Vec3> {
    let rpy = field.vector(Kind::Angle)?;
    let angles = rpy.to_array().map(f64::abs);
    match (
        angles.iter().any(|&angle| angle > 179.9f64.to_radians()),
        angles.iter().filter(|&&angle| angle > 0.0).count(),
    ) {
        (false, _) => None,
        (true, 1) => Some(rpy),
        _ => field.refuse(
            Diagnostic::error("a turn of 180 deg or more must be about x, y or z alone")
                .remedy("split it into several steps"),
        ),
    }
}
