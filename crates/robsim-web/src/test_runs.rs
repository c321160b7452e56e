//! Small runs for the tests to show.

use std::sync::Arc;

use robsim_analysis::summary::Analysis;
use robsim_analysis::{Assessor, Summary};
use robsim_base::Faults;
use robsim_scenario::{Adjustments, EffortLimits, Manifest, Scenario, Simulation};
use robsim_sim::recording::{Recorder, Recording};
use tempfile::TempDir;

pub struct Run {
    pub summary: Summary,
    pub manifest: Manifest,
    pub recording: Recording,
    _folder: TempDir,
}

/// `rows` rows, 10 ms apart, of a chain in which hinges and slides alternate. Its joints are `j0`, `j1` and so on,
/// but for the last, which moves for 1 s. That joint, the step, the title and a failing check are named `last_name`.
pub fn chain(joints: usize, last_name: &str, rows: u64) -> Run {
    let folder = tempfile::tempdir().unwrap();
    let name = serde_json::to_string(last_name).unwrap();
    let joint = |index: usize| {
        let name = if index + 1 == joints { name.clone() } else { format!("'j{index}'") };
        let kind = ["revolute", "prismatic"][index % 2];
        format!(
            "[[joints]]\nname = {name}\ntype = '{kind}'\ndh = {{ a = 0.1 }}\n\
             link = {{ mass = 1, inertia = [0.01, 0.01, 0.01] }}\n"
        )
    };
    let robot = format!("format = 1\nname = 'chain'\ndh = 'standard'\n{}", (0..joints).map(joint).collect::<String>());
    let scenario = format!(
        "format = 1\ntitle = {name}\nstep = 0.01\nrobots.arm.model = 'chain.toml'\n\
         [[task]]\nname = {name}\ndo = 'move_joints'\nto = {{ {name} = 0.5 }}\ntime = 1\n\
         [[checks]]\nname = {name}\nsignal = 'arm/tool/position/x'\nbelow = -1\n"
    );
    std::fs::write(folder.path().join("chain.toml"), robot).unwrap();
    std::fs::write(folder.path().join("scenario.toml"), scenario).unwrap();
    let faults = Faults::default();
    let scenario = Scenario::load(&folder.path().join("scenario.toml"), &Adjustments::default(), &faults);
    let scenario = Arc::new(scenario.unwrap_or_else(|| panic!("{:?}", faults.list())));

    let path = folder.path().join("run.mcap");
    let mut recorder = Recorder::create(&path, scenario.signals(), &[]).unwrap();
    let mut assessor = Assessor::new(&scenario.manifest, scenario.signals(), Analysis::Run).unwrap();
    let mut simulation = Simulation::new(&scenario, EffortLimits::Apply).unwrap();
    for _ in 0..rows {
        let now = simulation.now();
        recorder.record(now, simulation.row()).unwrap();
        assessor.follow(&simulation);
        assessor.observe(now, simulation.row());
        simulation.tick().unwrap();
    }
    recorder.finish(&[]).unwrap();
    let (summary, recording) = (assessor.finish(None), Recording::open(&path).unwrap());
    Run { summary, manifest: scenario.manifest_with_scene(), recording, _folder: folder }
}
