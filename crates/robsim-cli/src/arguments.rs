//! The command line, and its help.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::ArgPredicate;
use clap::{Args, Parser, Subcommand, ValueEnum};

/// Design robots and rehearse their work.
#[derive(Parser)]
#[command(name = "robsim", bin_name = "robsim", version, after_help = AFTER_HELP)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// Print the result as JSON, in SI units
    #[arg(long, global = true)]
    pub json: bool,
    /// The most cores to use [default: all]
    #[arg(long, global = true, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
}

const USUAL_PLAN_BUDGET: NonZeroUsize = NonZeroUsize::new(robsim::TaskPlanOptions::USUAL_BUDGET).unwrap();

const AFTER_HELP: &str = "\
Try:
  robsim run pick-and-place
  robsim size puma560 --payload \"2 kg\"
  robsim size size-drives
  robsim margins servo
  robsim reach access-panel
  robsim study tolerance-study
  robsim run autonomous-servicing
  robsim run hla-obstacles
  robsim live delay-alignment
  robsim live search-and-rescue

Exit status: 0 done, 1 a check or task failed, 2 bad input, 3 the run broke down.";

#[derive(Subcommand)]
pub enum Command {
    /// Simulate a scenario, and write report.html, run.mcap and summary.json
    Run {
        #[command(flatten)]
        input: Input,
        /// The folder for the files [default: robsim-out/NAME]
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
        /// Do again what was done in a live run: its folder, or the inputs.jsonl in that
        #[arg(long, value_name = "PATH")]
        replay: Option<PathBuf>,
        /// Run only the blocks that [zenoh.processes] gives to this process, for the run of the same file
        #[arg(long, value_name = "NAME", conflicts_with_all = ["out", "replay"])]
        process: Option<String>,
    },
    /// Run in real time, and serve the cockpit to fly it from, and USARSim's clients
    #[command(mut_arg("file", |own| own.required(false).required_unless_present("usarsim").default_value_if("usarsim", ArgPredicate::IsPresent, "yellow-arena")))]
    Live {
        #[command(flatten)]
        input: Input,
        /// The folder for the files [default: robsim-out/NAME-live]
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
        #[command(flatten)]
        serving: Serving,
        #[command(flatten)]
        usarsim: Usarsim,
    },
    /// Give a command to a node of a vehicle's hierarchy, in a live run
    #[command(after_help = "Examples:\n  robsim send scout1 'go_to = [3, 4]'\n  robsim send section stop")]
    Send {
        /// ROBOT/LEVEL or section, with * for any text. A robot alone is its highest node that takes the command
        node: String,
        /// The keys of a `command` step, or just stop, resume or search
        command: String,
        /// The port of the run's cockpit
        #[arg(long, default_value_t = robsim::LiveOptions::USUAL_PORT)]
        port: u16,
        /// Its computer
        #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1")]
        host: String,
        /// Its token, if it has one
        #[arg(long, env = "ROBSIM_TOKEN", hide_env_values = true)]
        token: Option<String>,
    },
    /// Serve HLA federates, over the Federate Protocol
    Rti {
        /// The port, or 0 for any that is free
        #[arg(long, default_value_t = robsim::Rti::USUAL_PORT)]
        port: u16,
        /// The name or address to listen at, or 0.0.0.0 for all. Whoever reaches it can join
        #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1")]
        host: String,
    },
    /// Find what each joint, drive and base must deliver and bear: over the task, or for a robot alone at its worst
    Size {
        #[command(flatten)]
        input: Input,
        /// Also write the report, the summary and any recording to this folder
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
        /// Choose the lightest motor, gear and bearing that pass, for each joint
        #[arg(long)]
        select: bool,
    },
    /// Find how stable each loop is in every pose, or propose gains
    Margins {
        #[command(flatten)]
        input: Input,
        /// Also write the report, with its plots, and the summary to this folder
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
        #[command(flatten)]
        terms: MarginTerms,
    },
    /// Find where the tool can go, whether it gets to its targets, and where to put the base
    Reach {
        #[command(flatten)]
        input: Input,
        /// The folder for report.html, summary.json and envelope.csv [default: robsim-out/NAME-reach]
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
        #[command(flatten)]
        terms: ReachTerms,
    },
    /// Fit masses, friction and figures of drives to a measurement
    Identify {
        #[command(flatten)]
        input: Input,
        /// A CSV file with a time column, what drove the robot, and what was measured
        data: PathBuf,
        /// A figure to fit, by its key or the end of that, with * for any text: payload.mass, 'drives.*.friction'
        #[arg(long, value_name = "KEY", value_delimiter = ',')]
        fit: Vec<String>,
        /// Also write the report, with its plots, and the summary to this folder
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
    },
    /// Run many cases: a sweep, a sample, a search for where a check fails, or an optimisation
    Study(Studying),
    /// Find the actions that reach the goal of a PDDL problem
    Plan(Planning),
    /// Put a question to a file of rules, or to a scenario's: whether something holds, why, or why not
    Ask(Asking),
    /// Find every fault in a scenario, a robot or a file of rules without running it
    Check {
        #[command(flatten)]
        input: Input,
        /// For a file of rules: ask what holds in each situation that none covers, and add the answers as rules
        #[arg(long, short)]
        interactive: bool,
    },
    /// Start a robot from its joints, lengths and masses, a scenario for a robot that you have, or a node of autonomy
    New(New),
    /// Write a robot as URDF or as robsim's TOML, or a scenario as an FMU
    Convert(Converting),
    /// Show the bundled robots, scenarios and parts, or print one to start your own from
    List {
        /// The one to print
        name: Option<String>,
    },
    /// Write the report of a recording, even one that was cut short, or compare several
    Report {
        /// MCAP files, or the folders of runs
        #[arg(required = true, value_name = "RECORDING")]
        recordings: Vec<PathBuf>,
        /// A folder, or a file ending in .html [default: beside the recording, or robsim-out/comparison.html]
        #[arg(long, value_name = "PATH")]
        out: Option<PathBuf>,
    },
    /// Write a recording's signals as CSV, in SI units
    Export {
        /// An MCAP file, or the folder of a run
        recording: PathBuf,
        /// Paths or their beginnings, with * for any text: 'arm/joints/*/effort' [default: all]
        #[arg(value_name = "SIGNAL")]
        signals: Vec<String>,
        /// A folder, or a file ending in .csv [default: standard output]
        #[arg(long, value_name = "PATH")]
        out: Option<PathBuf>,
    },
    /// Draw signals of one recording, or of several together, as SVG or PNG
    Plot {
        /// An MCAP file, or the folder of a run
        recording: PathBuf,
        /// More recordings, then signals as for `export` [default: each joint's position, velocity and effort]
        #[arg(value_name = "RECORDING|SIGNAL")]
        rest: Vec<String>,
        /// A folder, or a file ending in .svg or .png [default: plot.svg beside the recording]
        #[arg(long, value_name = "PATH")]
        out: Option<PathBuf>,
        /// The format, where --out does not end in one
        #[arg(long, value_enum)]
        format: Option<Format>,
        /// A heading for the picture
        #[arg(long)]
        title: Option<String>,
        /// The first time to show
        #[arg(long, value_name = "TIME")]
        from: Option<String>,
        /// The last time to show
        #[arg(long, value_name = "TIME")]
        until: Option<String>,
    },
    /// Print the script with which a shell completes robsim's commands and options
    #[command(after_help = "In ~/.bashrc:\n  source <(robsim completion bash)")]
    Completion {
        /// The shell that is to read it
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct Input {
    /// A scenario or robot file, or the name of a bundled one
    pub file: PathBuf,
    /// Set any scenario key, spelt as in TOML: --set 'task.0.time=3 s'
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
    /// A mass at the tool, such as "3 kg"
    #[arg(long, value_name = "MASS", allow_hyphen_values = true)]
    pub payload: Option<String>,
    /// The link that is the tool [default: as the file says, or the end of the arm]
    #[arg(long, value_name = "LINK")]
    pub tool: Option<String>,
    /// The joints' acceleration limit, such as "300 deg/s^2"; give it again in m/s^2 for sliding joints
    #[arg(long, value_name = "LIMIT", allow_hyphen_values = true)]
    pub acceleration: Vec<String>,
    /// The axes that reactions are given in [default: link]
    #[arg(long, value_parser = ["link", "world"])]
    pub axes: Option<String>,
    #[command(flatten)]
    pub joining: Joining,
    #[command(flatten)]
    pub sources: Sources,
}

#[derive(Args)]
#[command(after_help = "Examples:
  robsim study tolerance-study
  robsim study tolerance-study --case 17
  robsim study servo --vary 'robots.rig.drives.shaft.amplifier.gain=20..200' --method threshold")]
pub struct Studying {
    #[command(flatten)]
    pub input: Input,
    /// The folder for the files. A study goes on from the cases that are there [default: robsim-out/NAME-study]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Vary a key over a range, over so many values of one, or over a list: 'KEY=1 kg..3 kg', 'KEY=0..1:5', 'KEY=a,b'
    #[arg(long, value_name = "KEY=VALUES", value_parser = assignment, allow_hyphen_values = true)]
    pub vary: Vec<(String, String)>,
    /// The size of a sample, or the most cases of an optimisation [default: 1000]
    #[arg(long, value_name = "N")]
    pub cases: Option<u64>,
    /// How the cases are chosen [default: grid if all values are listed, and else latin]
    #[arg(long, value_parser = ["grid", "random", "latin", "sobol", "threshold", "optimize"])]
    pub method: Option<String>,
    /// Run this case alone, and write its full report to case-N in the folder
    #[arg(long, value_name = "N", conflicts_with_all = ["shard", "merge", "dask", "restart"])]
    pub case: Option<usize>,
    /// Run only every Nth case. The same command without this then merges the shards
    #[arg(long, value_name = "I/N", value_parser = shard)]
    pub shard: Option<(usize, NonZeroUsize)>,
    /// Take in the cases that shards have written to other folders
    #[arg(long, value_name = "DIR", num_args = 1..)]
    pub merge: Vec<PathBuf>,
    /// Have the cases run by the Dask cluster whose scheduler is there
    #[arg(long, value_name = "ADDRESS")]
    pub dask: Option<String>,
    /// Move the folder's cases to earlier/N, and start anew
    #[arg(long)]
    pub restart: bool,
}

fn shard(text: &str) -> Result<(usize, NonZeroUsize), &'static str> {
    let both = text.split_once('/').and_then(|own| Some((own.0.trim().parse().ok()?, own.1.trim().parse().ok()?)));
    both.ok_or("write I/N, such as 3/16")
}

#[derive(Args)]
#[command(after_help = "Examples:
  robsim convert puma560 puma.urdf
  robsim convert servo servo.fmu --outputs 'rig/joints/*/position'")]
pub struct Converting {
    /// A robot file in any known format, a scenario, or the name of a bundled one
    pub file: PathBuf,
    /// The new file, ending in .urdf, .toml or .fmu; or with --to, its folder [default: here]
    #[arg(conflicts_with = "out", required_unless_present_any = ["out", "to"])]
    pub output: Option<PathBuf>,
    /// The same as OUTPUT
    #[arg(long, value_name = "PATH")]
    pub out: Option<PathBuf>,
    /// The format, where the output does not end in one
    #[arg(long, value_parser = ["urdf", "toml", "fmu"])]
    pub to: Option<String>,
    /// Of an FMU: signals that nothing else drives, as paths or their beginnings, with * for any text
    #[arg(long, value_name = "SIGNAL", value_delimiter = ',')]
    pub inputs: Vec<String>,
    /// Of an FMU: the signals that it gives
    #[arg(long, value_name = "SIGNAL", value_delimiter = ',')]
    pub outputs: Vec<String>,
    /// Of an FMU: set any scenario key, spelt as in TOML
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
    #[command(flatten)]
    pub joining: Joining,
    #[command(flatten)]
    pub sources: Sources,
}

#[derive(Args)]
pub struct Joining {
    /// Of a file with [federates], only this one
    #[arg(long, value_name = "NAME")]
    pub federate: Option<String>,
    /// The RTI of its federation [default: 127.0.0.1:15164, or one of their own for all federates of a file]
    #[arg(long, value_name = "[HOST:]PORT")]
    pub rti: Option<String>,
}

#[derive(Args)]
pub struct Planning {
    /// A PDDL file with the predicates and actions
    pub domain: PathBuf,
    /// A PDDL file with the objects, the start and the goal
    pub problem: PathBuf,
    /// Find a plan of least cost, which can take far longer
    #[arg(long)]
    pub optimal: bool,
    /// The most states to look at
    #[arg(long, value_name = "STATES", default_value_t = USUAL_PLAN_BUDGET)]
    pub budget: NonZeroUsize,
}

#[derive(Args)]
#[command(after_help = "Examples:
  robsim ask rules.pl 'ancestor(X, carl)'
  robsim ask rules.pl 'why not alarm' --given 'temperature(70)'
  robsim ask fault-diagnosis 'why is there a fault'")]
pub struct Asking {
    /// A file of rules ending in .pl, or a scenario with an [executive]
    pub file: PathBuf,
    /// In plain words or in Prolog's syntax, and perhaps after why or why not [default: each line of the input]
    pub question: Vec<String>,
    /// A fact to add first
    #[arg(long, value_name = "FACT")]
    pub given: Vec<String>,
    /// When in a scenario's run to ask [default: at its end]
    #[arg(long, value_name = "TIME")]
    pub at: Option<String>,
    /// Set any scenario key, spelt as in TOML
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
    /// The most solutions to show
    #[arg(long, value_name = "N", default_value = "1000")]
    pub limit: NonZeroUsize,
    /// The most steps that the search may take [default: 10000000, or the scenario's]
    #[arg(long, value_name = "STEPS")]
    pub budget: Option<u64>,
}

#[derive(Args)]
pub struct Serving {
    /// The port, or 0 for any that is free
    #[arg(long, default_value_t = robsim::LiveOptions::USUAL_PORT)]
    pub port: u16,
    /// The name or address to listen at, or 0.0.0.0 for all. Any but loopback needs a token [default: 127.0.0.1]
    #[arg(long, value_name = "ADDRESS")]
    pub host: Option<String>,
    /// What browsers must show to get in [default: none on loopback, and else a random one]
    #[arg(long, env = "ROBSIM_TOKEN", hide_env_values = true)]
    pub token: Option<String>,
}

#[derive(Args)]
#[group(skip)]
pub struct Usarsim {
    /// Serve USARSim's clients there, usually at 3000. Its protocol has no token [default: on loopback, in yellow-arena]
    #[arg(long, value_name = "[HOST:]PORT", value_parser = place)]
    pub usarsim: Option<(String, u16)>,
    /// The port of its image server [default: 2003 above that, as 5003 is above 3000]
    #[arg(long, value_name = "PORT", requires = "usarsim")]
    pub usarsim_images: Option<u16>,
    /// Drive the scenario's vehicles as robots on this USARSim server
    #[arg(long, value_name = "[HOST:]PORT", value_parser = place, conflicts_with = "usarsim")]
    pub connect: Option<(String, u16)>,
    /// Let time pass only as clients send STEP, once so many robots are there
    #[arg(long, value_name = "ROBOTS", num_args = 0..=1, default_missing_value = "1")]
    pub lock_step: Option<usize>,
}

fn place(text: &str) -> Result<(String, u16), &'static str> {
    let (host, port) = text.trim().rsplit_once(':').unwrap_or(("127.0.0.1", text.trim()));
    Ok((host.into(), port.parse().map_err(|_| "write a port up to 65535, or HOST:PORT")?))
}

/// Each sets the key of [margins] that has its name.
#[derive(Args)]
pub struct MarginTerms {
    /// A signal at which to break a loop [default: each controller's output]
    #[arg(long = "loop", value_name = "SIGNAL")]
    pub loops: Vec<String>,
    /// Add this many poses from the joints' ranges [default: 100 with no task, and else none]
    #[arg(long, value_name = "N")]
    pub workspace: Option<u64>,
    /// Payloads to try in each pose, such as "0 kg,5 kg"
    #[arg(long, value_name = "MASS", value_delimiter = ',')]
    pub payloads: Vec<String>,
    /// The least gain margin that passes
    #[arg(long, value_name = "DB")]
    pub gain_margin_db: Option<f64>,
    /// The least phase margin that passes, such as "45 deg"
    #[arg(long, value_name = "ANGLE")]
    pub phase_margin: Option<String>,
    /// The least delay margin that passes, such as "5 ms"
    #[arg(long, value_name = "TIME")]
    pub delay_margin: Option<String>,
    /// The least bandwidth that passes, such as "5 Hz"
    #[arg(long, value_name = "FREQUENCY")]
    pub bandwidth: Option<String>,
    /// Propose PID gains that have this bandwidth and these margins in the worst pose
    #[arg(long)]
    pub tune: bool,
}

/// Each sets the key of [reach] that has its name.
#[derive(Args)]
pub struct ReachTerms {
    /// The robot, if several have joints
    #[arg(long, value_name = "NAME")]
    pub robot: Option<String>,
    /// The joints that move, while the others stay as they start [default: all of the tool's]
    #[arg(long, value_name = "JOINT", value_delimiter = ',')]
    pub joints: Vec<String>,
    /// The name of a pose, or a point such as "0.5,0,40 cm" [default: each pose of a tool under [poses]]
    #[arg(long = "target", value_name = "POSE|X,Y,Z", allow_hyphen_values = true)]
    pub targets: Vec<String>,
    /// Along the longest side of the envelope [default: 36]
    #[arg(long, value_name = "N")]
    pub cells: Option<u64>,
}

#[derive(Args)]
#[command(after_help = "With none of --joint, --robot and --node, it asks.

Example:
  robsim new arm.toml --joint 'swivel, 20 cm, 4 kg' --joint 'hinge, 50 cm, 3 kg, 1.5 kg' --payload '2 kg'")]
pub struct New {
    /// The file to write [default: arm.toml, or LEVEL_node.py]
    pub file: Option<PathBuf>,
    /// Write a Python program instead, with a node of this level of a vehicle's hierarchy
    #[arg(long, value_name = "LEVEL", value_parser = ["primitive", "mobility", "vehicle", "section"], conflicts_with_all = ["joint", "robot", "payload"])]
    pub node: Option<String>,
    /// The next joint from the base: hinge, swivel or slide, its link's length and mass, and its own mass if any
    #[arg(long, value_name = "KIND,LENGTH,MASS[,MASS]")]
    pub joint: Vec<String>,
    /// Write a scenario for this robot file instead
    #[arg(long, value_name = "FILE", conflicts_with = "joint")]
    pub robot: Option<PathBuf>,
    /// A mass at the tool
    #[arg(long, value_name = "MASS")]
    pub payload: Option<String>,
    /// Only print the JSON Schema of robsim's files
    #[arg(long, exclusive = true)]
    pub schema: bool,
    #[command(flatten)]
    pub sources: Sources,
}

#[derive(Args)]
pub struct Sources {
    /// Where a ROS package is, or a folder that holds packages [default: around the file, then by the ROS variables]
    #[arg(long, value_name = "[NAME=]DIR")]
    pub package: Vec<String>,
    /// The value of a xacro argument
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    pub arg: Vec<(String, String)>,
    /// An SRDF file with the pairs of links that may touch
    #[arg(long, value_name = "FILE")]
    pub srdf: Option<PathBuf>,
    /// Your own motors, gears or bearings, as TOML or CSV
    #[arg(long, value_name = "FILE")]
    pub catalog: Vec<PathBuf>,
}

/// `NAME:=VALUE`, as ROS has it, will do too.
fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write NAME=VALUE")?;
    Ok((name.trim_end_matches(':').into(), value.into()))
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Svg,
    Png,
}
