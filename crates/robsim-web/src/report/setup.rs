//! What was simulated, and how.

use robsim_analysis::tables::{Cell, Table};
use robsim_base::display::{brief, seconds};
use robsim_base::units::Kind;
use robsim_scenario::Manifest;
use robsim_scenario::manifest::{Mounting, RobotInfo, Role};
use serde::Serialize;

use super::Evidence;

#[derive(Serialize)]
pub struct Setup<'a> {
    robots: Table,
    settings: Vec<(&'static str, String)>,
    overrides: &'a [String],
    name: &'a str,
    source: &'a str,
}

impl<'a> Setup<'a> {
    pub fn new(manifest: &'a Manifest, evidence: Evidence) -> Self {
        let mut settings = vec![("Gravity", gravity(manifest.gravity))];
        if let Evidence::Recording(summary, _) = evidence {
            let duration = summary.duration.filter(|_| manifest.ends_with_task).unwrap_or(manifest.duration);
            settings.push(("Duration", seconds(duration)));
        }
        if !matches!(evidence, Evidence::None | Evidence::Reach(_)) {
            settings.extend([
                ("Time step", format!("{} ms", brief(1e3 * manifest.step))),
                ("Integrator", manifest.integrator.clone()),
            ]);
        }
        let labels = ["Robot", "Model", "Base", "Tool", "Joints", "Mass", "Payload"];
        let rows = manifest.robots.iter().map(|robot| (cells(robot), false)).collect();
        let robots = Table::new("Robots".into(), "A mass does not include the payload.", &labels, rows);
        Self { robots, settings, overrides: &manifest.overrides, name: &manifest.name, source: &manifest.source }
    }
}

fn cells(robot: &RobotInfo) -> Vec<Cell> {
    let base = match robot.mounting {
        Mounting::Fixed => "fixed",
        Mounting::Free => "free",
        Mounting::Carried => "on another robot",
        Mounting::Wheels => "on wheels",
        Mounting::Guided => "kinematic",
    };
    let joints = robot.joints.iter().filter(|own| own.role != Role::Mimic).count().to_string();
    let words = [&robot.name, &robot.model, base, &robot.tool, &joints].map(|word| Cell::Text(word.into()));
    let masses = [Some(robot.mass), (robot.payload > 0.0).then_some(robot.payload)];
    words.into_iter().chain(masses.map(|mass| Cell::Quantity(mass, Kind::Mass))).collect()
}

fn gravity(vector: [f64; 3]) -> String {
    match vector {
        [0.0, 0.0, 0.0] => "none".into(),
        [0.0, 0.0, z] if z < 0.0 => format!("{}, down", Kind::Acceleration.show(-z)),
        _ => format!("({}) {}", vector.map(brief).join(", "), Kind::Acceleration.symbol()),
    }
}
