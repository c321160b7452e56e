//! The part of the report that comes from the recording, which is read once: the plots, and the client's data.

use std::collections::{BTreeMap, HashSet};

use robsim_analysis::Summary;
use robsim_analysis::summary::Outcome;
use robsim_base::Diagnostic;
use robsim_base::display::seconds;
use robsim_base::units::Kind;
use robsim_scenario::Manifest;
use robsim_scenario::manifest::{Findings, Motion, Node};
use robsim_sim::SignalTable;
use robsim_sim::recording::Recording;
use serde::Serialize;

use super::catalog::Catalog;
use super::duty::DutyPlan;
use super::figure::{Backdrop, Section};
use super::maps::Maps;
use super::script_safe;
use crate::sampling::{Frames, Probe, Probes, Trace};

/// About one stretch for each pixel across a plot.
const RESOLUTION: usize = 250;
/// The frames hold about this many numbers at most, which is some four megabytes of text.
const REPLAY_NUMBERS: usize = 400_000;
const FRAMES: [usize; 2] = [50, 5000];
/// More steps than this would be stripes too thin to see.
const MOST_STEPS: usize = 100;

#[derive(Serialize)]
pub struct Replay {
    notes: Vec<String>,
    steps: Vec<Step>,
    sections: Vec<Section>,
    /// [`ClientData`] as JSON that is safe inside a script element. Empty with no client to read it.
    data: String,
}

#[derive(Clone, Serialize)]
struct Step {
    name: String,
    start: f64,
    end: f64,
    /// Steps that go on side by side have lanes of their own.
    lane: usize,
    /// Of a failure.
    cause: Option<String>,
}

/// `client/src/report/recorded.ts` reads this.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ClientData<'a> {
    scene: &'a [Node],
    has_gravity: bool,
    has_arena: bool,
    /// The signals whose paths through space are drawn.
    tools: Vec<String>,
    /// Of each body that touches: the signals of its wrench and of its point.
    contacts: Vec<[String; 2]>,
    steps: &'a [Step],
    times: Vec<f64>,
    columns: Vec<Vec<f32>>,
    /// The columns of each signal that the 3D view follows.
    signals: BTreeMap<&'a str, Vec<usize>>,
}

impl Replay {
    /// `None` if the recording has no rows.
    pub fn new(
        summary: &Summary,
        manifest: &Manifest,
        recording: &Recording,
        has_client: bool,
    ) -> Result<Option<Self>, Diagnostic> {
        let Catalog { mut probes, mut groups, omissions, .. } = Catalog::new(summary, manifest, recording.signals())?;
        let mut traces = vec![Trace::new(RESOLUTION); probes.count()];
        let jointed = manifest.robots.iter().filter(|robot| !robot.joints.is_empty());
        let part = |name: &String| if summary.vehicles.contains_key(name) { "base" } else { "tool" };
        let tools: Vec<String> =
            jointed.map(|robot| format!("{}/{}/position", robot.name, part(&robot.name))).collect();
        let mut maps = manifest.fleet.as_ref().map(|own| Maps::new(own, recording.signals()));
        let contacts = contact_signals(summary, manifest);
        let signals = add_scene_signals(
            &mut probes,
            recording.signals(),
            &manifest.scene,
            &[&tools, contacts.as_flattened()].concat(),
        );

        let most_frames = (REPLAY_NUMBERS / probes.count().max(1)).clamp(FRAMES[0], FRAMES[1]);
        let mut frames = Frames::new(most_frames, notable_times(summary).take(most_frames / 4).collect());
        let (mut first_row, mut values) = (None, Vec::new());
        recording.replay(|time, row| {
            probes.read(row, first_row.get_or_insert_with(|| row.to_vec()), &mut values);
            traces.iter_mut().zip(&values).for_each(|(trace, &value)| trace.push(time.seconds(), value));
            for duty in groups.iter_mut().flat_map(|group| &mut group.duties) {
                duty.locus.push(duty.columns.map(|column| values[column]).into());
            }
            frames.push(time.seconds(), &values);
            maps.iter_mut().for_each(|own| own.observe(row));
        })?;
        let times = frames.times();
        let (Some(&first), Some(&last)) = (times.first(), times.last()) else { return Ok(None) };

        let mut notes = coverage(summary, manifest, &frames, [first, last], has_client);
        let steps = steps(summary, &mut notes);
        let spans: Vec<[f64; 2]> =
            steps.iter().map(|step| [step.start, if step.lane == 0 { step.end } else { step.start }]).collect();
        let backdrop = Backdrop { probes: &probes, traces: &traces, time: [first, last], steps: &spans };
        let findings =
            recording.attachment(Findings::FILE).and_then(|own| serde_json::from_slice(own).ok()).unwrap_or_default();
        let mut sections = Vec::from_iter(maps.map(|own| own.section(&findings)).transpose()?.flatten());
        for group in groups {
            let timed = group.plans.into_iter().map(|plan| plan.draw(&backdrop));
            let figures = group.duties.into_iter().map(DutyPlan::draw).chain(timed).collect::<Result<_, _>>()?;
            sections.push(Section { title: group.title, note: group.note, figures });
        }
        if !summary.breaches.is_empty() {
            notes.insert(0, "Red shading marks a joint at or beyond a limit.".into());
        }
        if !omissions.is_empty() {
            notes.push(
                omissions.join(" ") + " Failures and the greatest loads are kept; `robsim plot` draws any signal.",
            );
        }
        let data = has_client.then(|| {
            let columns = (0..probes.count()).map(|index| frames.column(index)).collect();
            let has_gravity = manifest.gravity != [0.0; 3];
            script_safe(&ClientData {
                scene: &manifest.scene,
                has_gravity,
                has_arena: manifest.fleet.as_ref().is_some_and(|own| own.ground.is_some()),
                tools,
                contacts,
                steps: &steps,
                times,
                columns,
                signals,
            })
        });
        Ok(Some(Self { notes, steps, sections, data: data.transpose()?.unwrap_or_default() }))
    }
}

fn contact_signals(summary: &Summary, manifest: &Manifest) -> Vec<[String; 2]> {
    const MOST: usize = 40;
    let peak = |body: usize| Some(summary.contact.as_ref()?.bodies.get(manifest.contact.names.get(body)?)?.force.peak);
    let mut all: Vec<_> =
        manifest.contact.bodies.iter().filter_map(|(body, stem)| Some((peak(*body)?, stem))).collect();
    all.sort_by(|a, b| b.0.total_cmp(&a.0));
    all.into_iter()
        .take(MOST)
        .map(|(_, stem)| ["contact", "contact_point"].map(|part| format!("{stem}/{part}")))
        .collect()
}

fn add_scene_signals<'a>(
    probes: &mut Probes,
    table: &'a SignalTable,
    scene: &[Node],
    others: &[String],
) -> BTreeMap<&'a str, Vec<usize>> {
    let followed = scene.iter().flat_map(|node| match &node.motion {
        Some(
            Motion::Turn { angle: path, .. } | Motion::Slide { distance: path, .. } | Motion::Scaled { figures: path },
        ) => [Some(path), None],
        Some(Motion::Free { position, quaternion }) => [position.as_ref(), Some(quaternion)],
        None => [None, None],
    });
    let paths: HashSet<&String> = followed.flatten().chain(others).collect();
    let signals = table.iter().filter(|info| paths.contains(&info.path));
    signals
        .map(|info| (info.path.as_str(), info.channels().map(|channel| probes.add(Probe::Value(channel))).collect()))
        .collect()
}

/// The times that the tables name, so that the slider can stop on them.
fn notable_times(summary: &Summary) -> impl Iterator<Item = f64> {
    let checks = summary.checks.iter().filter_map(|check| check.worst_time);
    let joints = summary.robots.values().flat_map(|robot| robot.joints.values());
    let blows = summary.contact.iter().flat_map(|own| own.bodies.values().map(|own| own.force.time));
    checks
        .chain(blows.take(MOST_STEPS))
        .chain(joints.filter_map(|joint| joint.peak_effort_time))
        .chain(summary.steps.iter().take(MOST_STEPS).map(|step| step.start))
        .chain(summary.breaches.iter().map(|breach| breach.worst_time))
        .chain(summary.drives().flat_map(|(.., drive)| drive.checks.values().filter_map(|own| own.time)))
}

fn steps(summary: &Summary, notes: &mut Vec<String>) -> Vec<Step> {
    if summary.steps.len() > MOST_STEPS {
        notes.push(format!("The task's {} steps are too many to mark.", summary.steps.len()));
        return Vec::new();
    }
    // Of each lane: until when it is busy, and with which robot.
    let mut lanes: Vec<(f64, Option<&String>)> = Vec::new();
    let steps = summary.steps.iter().map(|step| {
        let free = || lanes.iter().enumerate().filter(|own| own.1.0 <= step.start);
        let is_beside =
            summary.steps.iter().any(|own| own.robot != step.robot && own.start < step.end && step.start < own.end);
        let lane = free()
            .find(|own| is_beside && own.1.1 == step.robot.as_ref())
            .or(free().next())
            .map_or(lanes.len(), |own| own.0);
        lanes.resize(lanes.len().max(lane + 1), (0.0, None));
        lanes[lane] = (step.end, step.robot.as_ref());
        Step { name: step.name.clone(), start: step.start, end: step.end, lane, cause: step.cause.clone() }
    });
    steps.collect()
}

/// What the plots and the replay leave out of the run.
fn coverage(
    summary: &Summary,
    manifest: &Manifest,
    frames: &Frames,
    [first, last]: [f64; 2],
    has_client: bool,
) -> Vec<String> {
    let mut notes = Vec::new();
    let period = (last - first) / (frames.rows() - 1).max(1) as f64;
    if summary.outcome != Outcome::Completed && manifest.ends_with_task {
        notes.push(format!("The recording ends at {}, before the task.", seconds(last)));
    } else if last < manifest.duration && !manifest.ends_with_task {
        notes.push(format!("The recording ends at {} of {}.", seconds(last), seconds(manifest.duration)));
    }
    if period > 1.5 * manifest.step {
        notes.push("Not every time step was recorded, so a plot can miss a peak that the tables have.".into());
    }
    if has_client && frames.stride() > 1 {
        let interval = Kind::Time.show(period * frames.stride() as f64);
        notes.push(format!("The plots keep every recorded peak. The slider stops on a recorded row every {interval}."));
    }
    notes
}
