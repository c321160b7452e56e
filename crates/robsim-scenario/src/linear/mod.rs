//! Linear models of a scenario: its own plant and blocks on dual numbers, less what has no derivative at rest.

mod filters;
mod loops;
mod smooth;

use std::sync::Arc;

use robsim_base::{Diagnostic, Dual, Real};
use robsim_manipulation::CommandSignals;
use robsim_model::coordinate_starts;
use robsim_physics::EffortLimits;
use robsim_sim::{Block, LinearModel, Ports, Probing, Read, Schedule, StateName, Stop, Tap, Time};

use crate::blocks::Assembly;
use crate::control::{EstimatorKind, OwnBlock};
use crate::wiring::Input;
use crate::{Scenario, Start, World};
pub(crate) use filters::design_filters;
pub use loops::{Loop, Tunable};

#[derive(Clone)]
pub struct Linearizer {
    scenario: Arc<Scenario>,
    /// What in the scenario is not linear, and was left out.
    pub left_out: Vec<&'static str>,
}

/// Commands each joint to stay where it is.
#[derive(Clone)]
struct Rest(Arc<[(CommandSignals, f64)]>);

impl Block<Dual> for Rest {
    fn name(&self) -> &str {
        "the task"
    }

    fn ports(&self) -> Ports {
        Ports { outputs: self.0.iter().flat_map(|own| own.0.all()).collect(), ..Ports::default() }
    }

    fn schedule(&self) -> Schedule {
        Schedule::Continuous
    }

    fn update(&mut self, _: Time, row: &mut [Dual]) -> Result<(), Stop> {
        for (signals, position) in &*self.0 {
            signals
                .all()
                .into_iter()
                .zip([*position, 0.0, 0.0])
                .for_each(|(own, value)| row[own.start] = Dual::of(value));
        }
        Ok(())
    }

    fn duplicate(&self) -> Box<dyn Block<Dual>> {
        Box::new(self.clone())
    }
}

impl Linearizer {
    /// With a `payload`, each arm that has a controller carries that in place of its own. Its laws are not told.
    pub fn new(scenario: &Scenario, payload: Option<f64>) -> Result<Self, Diagnostic> {
        scenario.refuse_hidden_states("linearised")?;
        if let Some(name) = scenario.world.closed_chain() {
            return Err(Diagnostic::error(format!(
                "no linear model can be found of a closed chain, such as `{name}` makes"
            )));
        }
        let mut world = World::clone(&scenario.world);
        let left_out = smooth::smooth(&mut world);
        for (robot, mass) in scenario.world.robots.iter().filter_map(|robot| Some((robot, payload?))) {
            if scenario.world.joints(robot).any(|(_, link)| link.joint.drive.has_loop())
                || scenario.world.robots.len() == 1
            {
                let link = robot.payload_in(&mut world.links);
                world.links[link].mass = world.links[link].mass.with_mass(mass);
            }
        }
        Ok(Self { scenario: Arc::new(Scenario { world: Arc::new(world), ..scenario.clone() }), left_out })
    }

    /// `start` is one of [`Scenario::at_rest`], with any `q`.
    pub fn at(&self, start: &Start, mut taps: Vec<Tap>, reads: Vec<Read>) -> Result<LinearModel, Diagnostic> {
        let (scenario, starts) = (&self.scenario, coordinate_starts(&self.scenario.world.links));
        let mut assembly = Assembly::new(scenario, EffortLimits::Apply, start);
        let written: Vec<_> = scenario.blocks.iter().flat_map(OwnBlock::outputs).collect();
        let commands =
            assembly.task_signals().into_iter().zip(starts).filter_map(|(own, (q, _))| Some((own?, start.q[q])));
        assembly.blocks.push(Box::new(Rest(
            commands.filter(|own| own.0.all().iter().all(|own| !written.contains(&own))).collect(),
        )));
        let axes = || scenario.wiring.axes.iter();
        // A filter of the whole arm reads an output after its delay, so an input that it is not to know of enters there.
        let is_filtered =
            |link| scenario.world.estimator(link).is_some_and(|own| matches!(own.kind, EstimatorKind::Arm(_)));
        let delays =
            axes().filter(|axis| is_filtered(axis.link)).filter_map(|axis| axis.drive.output.zip(axis.drive.delayed));
        for (output, delayed) in delays {
            taps.iter_mut().filter(|tap| tap.place == output.start).for_each(|tap| tap.place = delayed.start);
        }
        let efforts =
            axes().filter_map(|axis| if let Input::Effort(own) = axis.input { Some(own) } else { axis.drive.output });
        let pushes = written
            .iter()
            .flat_map(|own| own.range())
            .filter(|place| scenario.wiring.forces.iter().flatten().any(|own| own.range().contains(place)));
        assembly.finish()?.linearize(&Probing {
            taps,
            reads,
            quiet: efforts.map(|own| own.start).chain(pushes).collect(),
        })
    }

    pub fn name_of(&self, StateName(place, word, number): StateName) -> String {
        let path = self.scenario.signals().channel_at(place).map(|own| own.path).unwrap_or_default();
        // A drive's states stand beside its joint's effort.
        let is_of_drive = self.scenario.wiring.axes.iter().any(|axis| axis.effort.start == place);
        let stem = path.strip_suffix("/effort").filter(|_| is_of_drive).unwrap_or(&path);
        let parts = [stem.to_owned(), word.into(), number.map(|own| own.to_string()).unwrap_or_default()];
        parts.into_iter().filter(|own| !own.is_empty()).collect::<Vec<_>>().join("/")
    }
}
