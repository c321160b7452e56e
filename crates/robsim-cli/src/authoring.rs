//! `new` and `convert`: the commands that write robot and scenario files.

use std::io::{BufRead, Write, stderr, stdin};
use std::path::{Path, PathBuf};

use robsim::internal::Sketch;
use robsim::{Base, FmuOptions, LoadOptions, Result, Robot, RobotFormat};

use crate::arguments::{Converting, New};
use crate::commands::{has_ending, named_or_in, source_options, wrote};
use crate::terminal::{self, print, refuse, remark};
use crate::{Host, Status};

pub fn convert(arguments: &Converting, host: &Host) -> Result<Status> {
    const ENDINGS: [&str; 3] = ["urdf", "toml", "fmu"];
    let Converting { file, output, out, to, inputs, outputs, set, joining, sources } = arguments;
    let out = output.as_deref().or(out.as_deref()).unwrap_or(Path::new(""));
    let Some(ending) = ENDINGS.into_iter().find(|ending| has_ending(out, ending)).or(to.as_deref()) else {
        return Ok(refuse(format_args!(
            "`{}` ends in none of .urdf, .toml and .fmu; for a folder, add --to",
            out.display()
        )));
    };
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let stem = name.strip_suffix(".xacro").map_or(&**file, Path::new).file_stem().unwrap_or_default().to_string_lossy();
    let out = named_or_in(out, &ENDINGS, &format!("{stem}.{ending}"));
    if out.canonicalize().is_ok_and(|out| file.canonicalize().is_ok_and(|file| file == out)) {
        return Ok(refuse(format_args!("this would replace `{}` itself; choose another name", file.display())));
    }
    if ending == "fmu" {
        let options = outputs.iter().fold(inputs.iter().fold(FmuOptions::new(), FmuOptions::input), FmuOptions::output);
        let options = host.fmu_library_folder.iter().fold(options, FmuOptions::library_folder);
        let load = crate::federation::joining(set.iter().fold(source_options(sources), LoadOptions::set), joining);
        terminal::show(&robsim::write_fmu(file, &load, &options, &out)?);
    } else if [inputs, outputs, set].iter().any(|own| !own.is_empty())
        || joining.federate.is_some()
        || joining.rti.is_some()
    {
        return Ok(refuse("--inputs, --outputs, --set, --federate and --rti are for an FMU"));
    } else {
        let robot = Robot::load_with(file, Base::Fixed, &source_options(sources))?;
        terminal::show(robot.warnings());
        terminal::show(&robot.save(&out, if ending == "urdf" { RobotFormat::Urdf } else { RobotFormat::Toml })?);
    }
    wrote(&[out]);
    Ok(Status::Done)
}

pub fn new(arguments: &New) -> Result<Status> {
    if arguments.schema {
        print(robsim::internal::json_schema().trim_end());
        return Ok(Status::Done);
    }
    let ended =
        |file: PathBuf, ending| if has_ending(&file, ending) { file } else { file.with_added_extension(ending) };
    if let Some(level) = &arguments.node {
        let file = robsim::internal::start_node(
            &ended(arguments.file.clone().unwrap_or(format!("{level}_node").into()), "py"),
            level,
        )?;
        wrote(std::slice::from_ref(&file));
        remark(format_args!("Next: python {}", file.display()));
        return Ok(Status::Done);
    }
    let file = arguments.file.clone().unwrap_or("arm".into());
    if ["urdf", "xacro", "xml", "sdf"].iter().any(|ending| has_ending(&file, ending)) {
        return Ok(refuse("a new file is TOML, so name it .toml; `robsim convert` then makes URDF of it"));
    }
    let file = ended(file, "toml");
    // Said before the questions, so that no answer is lost.
    if file.exists() {
        return Ok(refuse(format_args!("`{}` exists already; choose another name", file.display())));
    }
    let (mut sketch, payload) = (Sketch::new(), arguments.payload.as_deref());
    sketch.set_payload(payload.unwrap_or("0"))?;
    for joint in &arguments.joint {
        // Where commas have spaces after them, one without is a decimal mark.
        match joint.split(if joint.contains(", ") { ", " } else { "," }).map(str::trim).collect::<Vec<_>>()[..] {
            [kind, length, mass] => sketch.add_joint(kind, length, mass, "0")?,
            [kind, length, mass, own] => sketch.add_joint(kind, length, mass, own)?,
            _ => return Ok(refuse(format_args!("--joint `{joint}` is not of the form 'hinge, 50 cm, 3 kg'"))),
        }
    }
    if arguments.joint.is_empty() && arguments.robot.is_none() && interview(&mut sketch, payload.is_none()).is_none() {
        return Ok(refuse("the answers ended before the arm was described; in a script, use --joint"));
    }
    wrote(&match &arguments.robot {
        Some(robot) => {
            robsim::internal::start_scenario(&file, robot, payload.unwrap_or("0"), &source_options(&arguments.sources))?
        }
        None => sketch.save(&file)?,
    });
    remark(format_args!("Next: robsim run {}", file.display()));
    Ok(Status::Done)
}

/// Each with its default and its help.
const QUESTIONS: [(&str, &str, &str); 4] = [
    (
        "kind: hinge, swivel or slide",
        "hinge",
        "A hinge bends across its link, as an elbow does. A swivel turns about its link, as a wrist rolls. A slide extends along it.",
    ),
    (
        "length of its link",
        "40 cm",
        "From this joint to the next one, or to the tool. Any unit will do: 0.4 m, 400 mm, 16 in.",
    ),
    ("mass of its link", "2 kg", "The structure alone. It is spread evenly over a cylinder."),
    ("mass of the joint itself", "0 kg", "Its motor, gear and bearing, as a point at the joint."),
];

/// `None` if the input ends first.
fn interview(sketch: &mut Sketch, asks_payload: bool) -> Option<()> {
    const MOST_JOINTS: usize = 100;
    remark("Describe the arm from its base outwards. Enter takes the value in brackets, and ? explains a question.");
    let help = "Three joints place a tool, and six also turn it every way.";
    let count = ask("How many joints", "3", help, |answer| {
        answer
            .parse()
            .ok()
            .filter(|count| (1..=MOST_JOINTS).contains(count))
            .ok_or(format!("give a whole number from 1 to {MOST_JOINTS}"))
    })?;
    for number in 1..=count {
        let mut answers = QUESTIONS.map(|(_, default, _)| default.to_owned());
        for (index, (question, default, help)) in QUESTIONS.into_iter().enumerate() {
            let default = if (number, index) == (1, 0) { "swivel" } else { default };
            ask(&format!("Joint {number}, {question}"), default, help, |answer| {
                answers[index] = answer.to_owned();
                Sketch::new()
                    .add_joint(&answers[0], &answers[1], &answers[2], &answers[3])
                    .map_err(|error| error.to_string())
            })?;
        }
        sketch.add_joint(&answers[0], &answers[1], &answers[2], &answers[3]).ok()?;
    }
    if asks_payload {
        let help = "The gripper and what it holds, as a point at the end of the last link.";
        ask("Mass at the tool", "0 kg", help, |answer| sketch.set_payload(answer).map_err(|error| error.to_string()))?;
    }
    Some(())
}

/// Asks until `accept` takes the answer.
fn ask<T>(
    question: &str,
    default: &str,
    help: &str,
    mut accept: impl FnMut(&str) -> std::result::Result<T, String>,
) -> Option<T> {
    loop {
        _ = write!(stderr(), "{question} [{default}]: ");
        let line = stdin().lock().lines().next()?.ok()?;
        match line.trim_start_matches('\u{feff}').trim() {
            "?" | "help" => remark(format_args!("  {help}")),
            answer => match accept(if answer.is_empty() { default } else { answer }) {
                Ok(value) => return Some(value),
                Err(why) => remark(format_args!("  {why}\n  {help}")),
            },
        }
    }
}
