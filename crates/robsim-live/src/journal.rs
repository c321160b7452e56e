//! `inputs.jsonl`: all that was done to a live run, from which it replays. `docs/cockpit.md` gives the format.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use robsim_base::display::seconds;
use robsim_base::{Diagnostic, Faults, Pose, Source, limits};
use robsim_scenario::{Adjustments, Simulation, Usarsim};
use robsim_sim::{Signal, Time};
use serde::{Deserialize, Serialize};

pub const FILE: &str = "inputs.jsonl";
const FORMAT: u32 = 1;

/// The first line: what was laid over the scenario.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Header {
    format: u32,
    #[serde(default)]
    pub scenario: String,
    #[serde(default)]
    set: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    payload: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    tool: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    acceleration: Vec<String>,
    #[serde(default, skip_serializing_if = "is_unused")]
    usarsim: Usarsim,
}

fn is_unused(own: &Usarsim) -> bool {
    *own == Usarsim::None
}

impl Header {
    pub fn new(scenario: &str, adjustments: &Adjustments) -> Self {
        let Adjustments { overrides: set, payload, tool, accelerations: acceleration, usarsim, .. } =
            adjustments.clone();
        Self { format: FORMAT, scenario: scenario.into(), set, payload, tool, acceleration, usarsim }
    }

    /// Its own, and over them `more`.
    pub fn adjustments(&self, more: &Adjustments) -> Adjustments {
        Adjustments {
            overrides: [&self.set[..], &more.overrides].concat(),
            payload: more.payload.clone().or(self.payload.clone()),
            tool: more.tool.clone().or(self.tool.clone()),
            accelerations: [&self.acceleration[..], &more.accelerations].concat(),
            usarsim: self.usarsim,
            ..more.clone()
        }
    }
}

#[derive(Clone, Debug)]
pub enum Input {
    Write(String, Vec<f64>),
    /// Steps of a task, as a TOML value.
    Do(String),
    /// A node, and the keys of a command.
    Command([String; 2]),
    /// A sentence to the executive.
    Say(String),
    /// Of the robots of USARSim's clients.
    Join(Arrival),
    Leave(String),
    Flip(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Arrival {
    pub name: String,
    pub class: String,
    pub position: [f64; 3],
    pub rpy: [f64; 3],
}

/// With the first error that `read` has noted.
fn refusal_of(read: impl FnOnce(&Faults) -> Option<()>) -> Result<(), Diagnostic> {
    let faults = Faults::default();
    let first = || faults.list().into_iter().min_by_key(|own| own.severity != robsim_base::Severity::Error);
    read(&faults).ok_or_else(|| first().unwrap_or_else(|| Diagnostic::error("this is no step")))
}

impl Input {
    /// One for each signal that lies within `place`.
    pub(crate) fn writes(simulation: &Simulation, (place, values): (Signal, Vec<f64>)) -> Vec<Self> {
        let all = simulation.scenario().signals().iter().as_slice();
        let within = all[all.partition_point(|own| own.start < place.start)..]
            .iter()
            .take_while(|own| own.start < place.range().end);
        within
            .map(|own| Self::Write(own.path.clone(), values[own.start - place.start..][..own.signal().width].into()))
            .collect()
    }

    /// What is refused changes nothing.
    pub fn apply(&self, simulation: &mut Simulation) -> Result<(), Diagnostic> {
        match self {
            Self::Write(path, values) => simulation.write(path, values),
            Self::Do(steps) => refusal_of(|faults| simulation.begin_errand(&format!("task = {steps}"), faults)),
            Self::Command([node, text]) => refusal_of(|faults| simulation.command(node, text, faults)),
            Self::Say(text) => simulation.say(text).map(drop),
            Self::Join(own) => {
                simulation.join([&own.name, &own.class], Pose::from_rpy(own.position.into(), own.rpy.into()))
            }
            Self::Leave(name) => simulation.leave(name),
            Self::Flip(name) => simulation.flip(name),
        }
    }
}

/// With no input, it says only that the run came this far.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Line {
    time: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    write: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    values: Option<Vec<f64>>,
    #[serde(rename = "do", skip_serializing_if = "Option::is_none")]
    steps: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    command: Option<[String; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    say: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    join: Option<Arrival>,
    #[serde(skip_serializing_if = "Option::is_none")]
    leave: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    flip: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    digest: Option<String>,
}

impl Line {
    fn inputs(self) -> impl Iterator<Item = Input> {
        let written = self.write.zip(self.values).map(|(path, values)| Input::Write(path, values));
        let guests = [self.join.map(Input::Join), self.leave.map(Input::Leave), self.flip.map(Input::Flip)];
        [written, self.steps.map(Input::Do), self.command.map(Input::Command), self.say.map(Input::Say)]
            .into_iter()
            .chain(guests)
            .flatten()
    }
}

/// Of the bits of all signals.
fn digest(simulation: &Simulation) -> String {
    let mix = |sum: u64, own: &f64| (sum.rotate_left(23) ^ own.to_bits()).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    format!("{:016x}", simulation.row().iter().fold(0, mix))
}

pub(crate) struct Journal {
    path: PathBuf,
    file: File,
    /// In bytes, with what is yet to be written.
    length: u64,
    pending: Vec<u8>,
}

impl Journal {
    pub fn create(path: &Path, header: &Header) -> Result<Self, Diagnostic> {
        let file = File::options().read(true).write(true).create(true).truncate(true).open(path);
        let mut journal =
            Self { path: path.into(), file: file.map_err(failure(path))?, length: 0, pending: Vec::new() };
        journal.add(header);
        Ok(journal)
    }

    pub fn length(&self) -> u64 {
        self.length
    }

    pub fn note(&mut self, now: Time, input: Input) {
        let line = Line { time: now.seconds(), ..Line::default() };
        self.add(&match input {
            Input::Write(path, values) => Line { write: Some(path), values: Some(values), ..line },
            Input::Do(steps) => Line { steps: Some(steps), ..line },
            Input::Command(own) => Line { command: Some(own), ..line },
            Input::Say(text) => Line { say: Some(text), ..line },
            Input::Join(own) => Line { join: Some(own), ..line },
            Input::Leave(name) => Line { leave: Some(name), ..line },
            Input::Flip(name) => Line { flip: Some(name), ..line },
        });
    }

    /// Notes where the run is, and puts all on disk.
    pub fn mark(&mut self, simulation: &Simulation) -> Result<(), Diagnostic> {
        self.add(&Line { time: simulation.now().seconds(), digest: Some(digest(simulation)), ..Line::default() });
        self.flush()
    }

    /// Takes `simulation`, which is as it was when the journal had `length`, on to `target`, and forgets what came after.
    pub fn retrace(
        &mut self,
        (simulation, length): (&mut Simulation, u64),
        target: Time,
        mut each: impl FnMut(&Simulation),
    ) -> Result<(), Diagnostic> {
        self.flush()?;
        let mut text = String::new();
        let read = self.file.seek(SeekFrom::Start(length)).and_then(|_| self.file.read_to_string(&mut text));
        read.map_err(failure(&self.path))?;
        let mut replay = Replay::parse(&self.path, &text, 0)?;
        while simulation.now() < target && replay.advance(simulation)? {
            each(simulation);
        }
        self.length = length + text.split_inclusive('\n').take(replay.done).map(str::len).sum::<usize>() as u64;
        let cut = self.file.set_len(self.length).and_then(|()| self.file.seek(SeekFrom::End(0)));
        cut.map(drop).map_err(failure(&self.path))
    }

    fn add(&mut self, line: &impl Serialize) {
        let before = self.pending.len();
        _ = serde_json::to_writer(&mut self.pending, line);
        self.pending.push(b'\n');
        self.length += (self.pending.len() - before) as u64;
    }

    fn flush(&mut self) -> Result<(), Diagnostic> {
        self.file.write_all(&self.pending).map_err(failure(&self.path))?;
        self.pending.clear();
        Ok(())
    }
}

fn failure(path: &Path) -> impl Fn(io::Error) -> Diagnostic {
    move |why| Diagnostic::error(format!("cannot write `{}`: {why}", path.display()))
}

/// Does to a simulation what a journal says.
pub struct Replay {
    path: PathBuf,
    /// Each with its number in the file.
    lines: Vec<(usize, Line)>,
    done: usize,
    departure: Option<Time>,
}

fn at_line(path: &Path, number: usize, cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("line {number} of `{}`: {cause}", path.display()))
}

fn parsed<T: serde::de::DeserializeOwned>(path: &Path, number: usize, text: &str) -> Result<T, Diagnostic> {
    let cause = |why: serde_json::Error| why.to_string().replace(" at line 1 column ", ", in column ");
    serde_json::from_str(text).map_err(|why| at_line(path, number, cause(why)))
}

impl Replay {
    /// `path` is a journal, or the folder of a live run.
    pub fn open(path: &Path) -> Result<(Header, Self), Diagnostic> {
        let path = &if path.is_dir() { path.join(FILE) } else { path.into() };
        let source = Source::decode("", &Source::read_bytes(path, limits::JOURNAL_BYTES)?);
        let text = source.text().trim_start();
        let skipped = source.text()[..source.text().len() - text.len()].matches('\n').count() + 1;
        let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
        let format = serde_json::from_str::<serde_json::Value>(first).ok().and_then(|own| own["format"].as_u64());
        let cause = match format {
            Some(own) if own == u64::from(FORMAT) => {
                return Ok((parsed(path, skipped, first)?, Self::parse(path, rest, skipped)?));
            }
            Some(own) => format!("`{}` has format {own}, and this robsim reads format {FORMAT}", path.display()),
            None => format!("`{}` does not hold the inputs of a live run", path.display()),
        };
        Err(Diagnostic::error(cause).remedy(format!("give the folder that `robsim live` wrote, or the `{FILE}` in it")))
    }

    fn parse(path: &Path, text: &str, skipped: usize) -> Result<Self, Diagnostic> {
        let mut lines: Vec<(usize, Line)> = Vec::new();
        for (number, text) in (skipped + 1..).zip(text.split_inclusive('\n')).filter(|own| !own.1.trim().is_empty()) {
            let line: Line = match parsed(path, number, text.trim_end()) {
                // A run that was killed may have left half a line.
                Err(_) if !text.ends_with(['\n', '}']) => break,
                line => line?,
            };
            let last = lines.last().map_or(0.0, |own| own.1.time);
            if !(last..=limits::DURATION).contains(&line.time) {
                let range = format!("from {} to {}", seconds(last), seconds(limits::DURATION));
                return Err(at_line(path, number, format_args!("times only rise, so this one must be {range}")));
            }
            if line.write.is_some() != line.values.is_some() {
                return Err(at_line(path, number, "`write` and `values` go together"));
            }
            lines.push((number, line));
        }
        Ok(Self { path: path.into(), lines, done: 0, departure: None })
    }

    pub fn end(&self) -> Time {
        Time::from_seconds(self.lines.last().map_or(0.0, |own| own.1.time))
    }

    /// The name and the class of each robot that joins, as far as a recording has room for them.
    pub fn guests(&self) -> Vec<[&str; 2]> {
        let mut all: Vec<[&str; 2]> = Vec::new();
        for own in self.lines.iter().filter_map(|own| own.1.join.as_ref()) {
            let is_new = all.len() < 4 * limits::GUESTS && all.iter().all(|known| known[0] != own.name);
            all.extend(is_new.then_some([&*own.name, &*own.class]));
        }
        all.sort_unstable();
        all
    }

    /// The first time at which the signals were found not to be the live run's.
    pub fn departure(&self) -> Option<Time> {
        self.departure
    }

    /// Gives what is due, and takes a step. It says whether it did, which it does not at the end.
    pub fn advance(&mut self, simulation: &mut Simulation) -> Result<bool, Diagnostic> {
        let now = simulation.now();
        while let Some((number, line)) = self.lines.get(self.done).filter(|own| Time::from_seconds(own.1.time) <= now) {
            if line.digest.as_ref().is_some_and(|own| self.departure.is_none() && *own != digest(simulation)) {
                self.departure = Some(now);
            }
            for input in line.clone().inputs() {
                let located =
                    |own: Diagnostic| Diagnostic { remedy: own.remedy, ..at_line(&self.path, *number, own.cause) };
                input.apply(simulation).map_err(located)?;
            }
            self.done += 1;
        }
        let goes_on = self.done < self.lines.len() && simulation.status().is_ok();
        if goes_on {
            _ = simulation.tick();
        }
        Ok(goes_on)
    }
}
