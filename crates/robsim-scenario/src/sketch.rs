//! First drafts of robot and scenario files, with comments that lead on to the rest.

use robsim_base::units::Kind;
use robsim_base::{Diagnostic, suggest};
use robsim_formats::toml_file::quoted;
use robsim_model::{JointKind, Robot};

/// The three joints of NASA's ROBSIM.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    /// Bends across its link.
    Hinge,
    /// Turns about its link.
    Swivel,
    /// Extends along its link.
    Slide,
}

impl Motion {
    /// Takes a name or its first letters.
    pub fn parse(text: &str) -> Result<Self, Diagnostic> {
        const NAMES: [(&str, Motion); 3] =
            [("hinge", Motion::Hinge), ("swivel", Motion::Swivel), ("slide", Motion::Slide)];
        let word = text.trim().to_lowercase();
        let mut fitting = NAMES.iter().filter(|(name, _)| {
            name.starts_with(&word) || (*name == "slide" && ["sliding", "prismatic"].contains(&word.as_str()))
        });
        match (fitting.next(), fitting.next()) {
            (Some(&(_, motion)), None) => Ok(motion),
            _ => Err(Diagnostic::error(format!("`{text}` is no kind of joint"))
                .remedy(suggest(&word, NAMES.map(|(name, _)| name)))),
        }
    }
}

/// A joint, and the link that it carries.
#[derive(Clone, Copy, Debug)]
pub struct Segment {
    pub motion: Motion,
    pub length: f64,
    pub mass: f64,
    pub joint_mass: f64,
}

/// A length or a mass. Only a joint's own mass may be zero.
pub fn size(kind: Kind, text: &str, may_be_zero: bool) -> Result<f64, Diagnostic> {
    let value = kind.parse(text)?;
    if kind == Kind::Length && text.trim().parse::<f64>().is_ok() && value >= 10.0 {
        let fault = Diagnostic::error(format!("a bare `{text}` is in metres"));
        return Err(fault.remedy(format!("give it a unit: {text} cm, {text} mm or {text} m")));
    }
    let what = if kind == Kind::Length { "length" } else { "mass" };
    (value > 0.0 || (may_be_zero && value == 0.0))
        .then_some(value)
        .ok_or_else(|| Diagnostic::error(format!("the {what} `{text}` must be above zero")))
}

/// Six digits, so that inches do not turn into a row of nines.
fn written(value: f64, unit: &str) -> String {
    format!("\"{} {unit}\"", format!("{value:.5e}").parse::<f64>().unwrap_or(value))
}

/// A robot file with a task of its own. At zero the arm stands straight up.
pub fn robot(name: &str, segments: &[Segment], payload: f64, schema: &str) -> String {
    let reach: f64 = segments.iter().map(|segment| segment.length).sum();
    let (metres, radius) = (
        |length| written(length, "m"),
        |index: usize| 0.05 * reach * (1.0 - 0.5 * index as f64 / segments.len() as f64),
    );
    let foot = 0.05 * reach;
    let mut text = format!(
        "#:schema {schema}
# A robot, and a first job for it. At zero it stands straight up, with each link along its own z.
#   robsim run FILE     simulates the task, and writes a report with a 3D replay
#   robsim size FILE    gives the loads over the task or, with the task removed, the worst loads of any motion
# A bare number is in SI units. Text can have any unit: \"12 in\", \"30 deg\", \"5 lb\".
format = 1
name = {}
tool = \"tool\"

[base]
shapes = [{{ cylinder = {{ radius = {}, length = {} }}, position = [0, 0, {}], color = \"#4a535e\" }}]
",
        quoted(name),
        metres(2.0 * radius(0)),
        metres(foot),
        metres(foot / 2.0),
    );
    let (mut rise, mut goals) = (foot, Vec::new());
    for (index, &Segment { motion, length, mass, joint_mass }) in segments.iter().enumerate() {
        let (about, kind, axis, range, speed, goal) = match motion {
            Motion::Hinge => (
                "A hinge: it bends across its link.",
                "revolute",
                "[0, 1, 0]",
                "\"-150 deg\", \"150 deg\"".into(),
                "\"120 deg/s\"".into(),
                "\"35 deg\"".into(),
            ),
            Motion::Swivel => (
                "A swivel: it turns about its link.",
                "revolute",
                "[0, 0, 1]",
                "\"-180 deg\", \"180 deg\"".into(),
                "\"120 deg/s\"".into(),
                "\"90 deg\"".into(),
            ),
            Motion::Slide => (
                "A slide: it extends along its link.",
                "prismatic",
                "[0, 0, 1]",
                format!("0, {}", metres(length)),
                written(length, "m/s"),
                metres(length / 2.0),
            ),
        };
        // Each key is explained where it first stands.
        let note = |words: &str| if index == 0 { format!("  # {words}") } else { String::new() };
        let lines = [
            format!("\n# {about}\n[[joints]]\nname = \"joint{}\"\ntype = \"{kind}\"", index + 1),
            format!("position = [0, 0, {}]{}", metres(rise), note("in the frame of the link before; `rpy` turns it")),
            format!("axis = {axis}"),
            format!(
                "limits = {{ position = [{range}], speed = {speed} }}{}",
                note("a guess; add `effort` to have it checked")
            ),
            format!("mass = {}{}", written(joint_mass, "kg"), note("the joint's own: motor, gear and bearing")),
            format!(
                "link.mass = {}{}",
                written(mass, "kg"),
                note("fills the shapes, until `link.center` and `link.inertia` say better")
            ),
            format!(
                "link.shapes = [{{ cylinder = {{ radius = {}, length = {} }}, position = [0, 0, {}], color = \"{}\" }}]\n",
                metres(radius(index)),
                metres(length),
                metres(length / 2.0),
                ["#d9d4c7", "#6f93b8"][index % 2]
            ),
        ];
        text += &lines.join("\n");
        goals.push(format!("joint{} = {goal}", index + 1));
        rise = length;
    }
    text += &format!(
        "\n[[joints]]\nname = \"tool_mount\"\ntype = \"fixed\"\nposition = [0, 0, {}]\nlink.name = \"tool\"\nlink.mass = {}  # the gripper and its load\n",
        metres(rise),
        written(payload, "kg")
    );
    text + &task(&goals, 2.0)
}

fn task(goals: &[String], time: f64) -> String {
    format!(
        "
# Other steps are move_tool, joint_rates, tool_rates, follow, grasp, release and insert.
[[task]]
do = \"move_joints\"
to = {{ {} }}
time = \"{time} s\"

[[task]]
do = \"wait\"
time = \"0.5 s\"
",
        goals.join(", ")
    )
}

/// A scenario that moves each joint of `robot` a little, within its limits. `top` and `source` hold the keys that load it.
pub fn scenario(robot: &Robot, [top, source]: [&str; 2], payload: f64, schema: &str) -> String {
    let (mut starts, mut goals, mut time) = (Vec::new(), Vec::new(), 2.0f64);
    let axes = || robot.joints().map(|own| own.1).filter(|joint| joint.is_axis());
    // Where zero is no pose of a robot, it may well fold the other joints into each other too.
    let is_centred =
        axes().any(|own| own.limits.position.is_some_and(|range| !(range[0]..=range[1]).contains(&own.start)));
    for joint in axes() {
        let ((unit, scale), is_slide) = (joint.kind.units().position.customary(), joint.kind == JointKind::Prismatic);
        let [lower, upper] = joint.limits.position.unwrap_or([joint.start - 1.0, joint.start + 1.0]);
        let (middle, grain) = (0.5 * (lower + upper), if is_slide { 1e-3 } else { 1f64.to_radians() });
        let middle = if upper - lower > 4.0 * grain { (middle / grain).round() * grain } else { middle };
        let start = if is_centred && joint.limits.position.is_some() { middle } else { joint.start };
        let room = if upper - start >= start - lower { upper - start } else { lower - start };
        let most = if is_slide { 0.1 } else { 30f64.to_radians() };
        let travel = (0.5 * room).clamp(-most, most);
        let is_bare =
            joint.name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c)) && !joint.name.is_empty();
        let entry = |value: f64| {
            format!(
                "{} = {}",
                if is_bare { joint.name.clone() } else { quoted(&joint.name) },
                written(value * scale, unit)
            )
        };
        starts.extend((start != joint.start).then(|| entry(start)));
        goals.extend(joint.drive.actuated.then(|| entry(start + travel)));
        // A quintic's top speed is 1.875 times its mean.
        time = time.max(joint.limits.speed.map_or(0.0, |speed| (2.0 * travel.abs() / speed).ceil()));
    }
    let task = if goals.is_empty() { String::new() } else { task(&goals, time) };
    format!(
        "#:schema {schema}
# `robsim run FILE` simulates this and writes a report. `robsim size FILE` gives the loads alone.
# A bare number is in SI units. Text can have any unit: \"12 in\", \"30 deg\", \"5 lb\".
format = 1
title = {}
{top}{}
[robots.arm]
{source}tool = {}
start = {{ {} }}  # joints left out start where the robot's file has them
payload = {{ mass = {} }}
{task}
# Every stated limit of a joint is checked anyway.
# [[checks]]
# signal = \"arm/tool/velocity/linear\"
# below = \"1 m/s\"
",
        quoted(&format!("A first move of {}", robot.name)),
        if goals.is_empty() { "duration = \"2 s\"\n" } else { "" },
        quoted(&robot.links[robot.tool_or_guess()].name),
        starts.join(", "),
        written(payload, "kg"),
    )
}
