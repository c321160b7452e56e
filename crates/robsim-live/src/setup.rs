//! What a browser is told of a scenario, and of its blocks.

use std::collections::HashMap;

use robsim_scenario::Simulation;
use robsim_scenario::manifest::{JointInfo, Limits, RobotInfo, Travel};
use robsim_sim::{Block, Excerpt, Schedule, Signal, Time};
use serde_json::{Value, json};

pub fn setup(simulation: &Simulation) -> Value {
    let scenario = simulation.scenario();
    let (manifest, outfit) = (scenario.manifest_with_scene(), scenario.outfit());
    let signals: HashMap<&str, Signal> = scenario.signals().iter().map(|own| (&*own.path, own.signal())).collect();
    let joint = |robot: &RobotInfo, own: &JointInfo| {
        let command = signals.get(&*robot.signal(own, "command/position"));
        let is_free = command.is_some_and(|&own| simulation.writer_of(own).is_none());
        // A slider needs two ends.
        let span = if own.travel == Travel::Prismatic { 2.0 } else { std::f64::consts::TAU };
        let limits = match Limits::ends(own.position_limits) {
            [Some(lower), None] => Some([lower, lower + span]),
            [None, Some(upper)] => Some([upper - span, upper]),
            [lower, upper] => lower.zip(upper).map(Into::into),
        };
        json!({"name": own.name, "slides": own.travel == Travel::Prismatic, "limits": limits, "isFree": is_free})
    };
    let robot = |own: &RobotInfo| json!({"name": own.name, "tool": own.tool, "joints": own.joints.iter().map(|each| joint(own, each)).collect::<Value>()});
    let remote = manifest.teleoperation.as_ref();
    let link = scenario.downlink().zip(remote).map(|(own, remote)| {
        json!({"delays": remote.delays, "jitter": own.jitter.seconds(), "loss": own.loss, "rate": own.period.seconds().recip()})
    });
    let contacts =
        manifest.contact.bodies.iter().map(|own| ["contact", "contact_point"].map(|part| format!("{}/{part}", own.1)));
    json!({
        "type": "setup",
        "title": manifest.title,
        "step": manifest.step,
        "plan": scenario.task.actions().map(|own| &*own.0.name).collect::<Value>(),
        "isIdle": scenario.duration == Time::ZERO,
        "hasExecutive": scenario.executive.is_some(),
        "hasGravity": manifest.gravity != [0.0; 3],
        "scene": manifest.scene,
        "signals": scenario.signals().packed(),
        "fleet": manifest.fleet,
        "robots": manifest.robots.iter().map(robot).collect::<Value>(),
        "arms": remote.map_or(&[][..], |own| &own.arms),
        "flyers": remote.map_or(&[][..], |own| &own.flyers),
        "link": link,
        "cameras": outfit.cameras,
        "light": outfit.light,
        "links": outfit.links,
        "bodies": outfit.bodies,
        "trainer": outfit.trainer,
        "contacts": contacts.collect::<Vec<_>>(),
        "warnings": manifest.warnings,
    })
}

/// `excerpt` is what a browser has of the row.
pub fn blocks(simulation: &Simulation, excerpt: &Excerpt) -> Value {
    let block = |block: &dyn Block| {
        let period = match block.schedule() {
            Schedule::Continuous => Some(Time::ZERO),
            Schedule::Periodic(own) => Some(block.sampling().map_or(own, |own| own[0])),
            Schedule::At(_) => None,
        };
        let (ports, places) = (block.ports(), |all: [Vec<Signal>; 2]| {
            // What it does not have still joins two blocks, and so gets a place beyond its row.
            let place = |own: &Signal| excerpt.place(own.start).unwrap_or(excerpt.table().width() + own.start);
            all.concat().iter().map(|own| json!([place(own), own.width])).collect::<Value>()
        });
        json!({
            "name": block.name(),
            "period": period.map(Time::seconds),
            "inputs": places([ports.inputs, ports.glances]),
            "outputs": places([ports.outputs, ports.state_outputs]),
        })
    };
    json!({"type": "blocks", "blocks": simulation.blocks().map(block).collect::<Value>()})
}
