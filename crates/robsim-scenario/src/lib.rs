//! A scenario file becomes a simulation. Start reading at [`Scenario::load`]. The bundled files live here too.
//!
//! **Invariant:** all that can be wrong with a file is found while it loads. This crate judges nothing and writes no
//! file but the cache of meshes' pieces: it gives out signals, and a [`Manifest`] that says what they mean.

mod blocks;
pub mod bundled;
mod cameras;
mod contact;
mod control;
mod files;
mod fleet;
mod lanes;
mod linear;
pub mod links;
pub mod manifest;
mod read;
pub mod schema;
mod simulation;
pub mod sketch;
mod start;
mod structure;
pub mod study;
mod tape;
mod terms;
mod wiring;
mod world;

use std::sync::Arc;

use robsim_base::Diagnostic;
use robsim_dynamics::Integrator;
use robsim_manipulation::task::{Rehearsal, Task};
use robsim_model::{Drive, Link};
use robsim_physics::Settings;
use robsim_sim::{Radio, SensorFault, SignalTable, Time};

pub use files::{RobotSettings, load_robot, tables_beside_robot};
pub use fleet::{Fleet, Guest, Hosting, OwnNode};
pub use lanes::{Entrant, Lanes, Prelude};
pub use linear::{Linearizer, Loop, Tunable};
pub use manifest::Manifest;
pub use read::{Adjustments, Usarsim};
pub use robsim_formats::catalogue::{self, Catalogue};
pub use robsim_formats::toml_file::{OVERRIDES, quoted};
pub use robsim_formats::{table, write};
pub use robsim_physics::EffortLimits;
pub use robsim_vision::Picture;
pub use simulation::{ExecutiveTerms, NodeStatus, RayHit, Simulation, Touch, blank_program};
pub use start::Start;
pub use tape::Tape;
pub use terms::{FitTerms, MarginTerms, ReachTerms};
pub use world::{Force, Member, World};

/// A scenario that has been read, checked and planned. A robot file is one with that robot and no task.
#[derive(Clone, Debug)]
pub struct Scenario {
    pub world: Arc<World>,
    pub manifest: Manifest,
    pub seed: u64,
    pub step: Time,
    /// Zero with no task and no `duration`. Of a run that ends with its task, it is only as rehearsed.
    pub duration: Time,
    /// Time between rows of the recording.
    pub recording_period: Time,
    /// Commands that jump, and so cannot be sized.
    pub jumps: Vec<Diagnostic>,
    /// Inputs that nothing feeds. Only a program that steps the simulation can do without.
    pub unfed: Vec<Diagnostic>,
    /// Why it takes a person, or a replay of one.
    pub prompts: Vec<Diagnostic>,
    pub catalogue: Arc<Catalogue>,
    pub margins: MarginTerms,
    pub fit: FitTerms,
    pub reach: ReachTerms,
    pub study: Option<Arc<study::StudyTerms>>,
    pub executive: Option<Arc<ExecutiveTerms>>,
    pub links: Arc<links::LinkTerms>,
    /// The file's other federates, unless this one is to run alone.
    pub companions: Vec<Arc<Scenario>>,
    blocks: Arc<Vec<control::OwnBlock>>,
    nodes: Vec<OwnNode>,
    pub task: Arc<Task>,
    timeline: Arc<manifest::Timeline>,
    script: Arc<read::Script>,
    integrator: Integrator,
    plan: Arc<Rehearsal>,
    wiring: Arc<wiring::Wiring>,
}

impl Scenario {
    pub fn signals(&self) -> &SignalTable {
        &self.wiring.table
    }

    /// The manifest with what a viewer draws. Only a recording needs that, and meshes make it large.
    pub fn manifest_with_scene(&self) -> Manifest {
        let scene = manifest::scene(&self.world).into_iter().chain(manifest::others(self)).collect();
        Manifest { scene, ..self.manifest.clone() }
    }

    /// What a cockpit draws beside that.
    pub fn outfit(&self) -> manifest::Outfit {
        manifest::Outfit::new(self)
    }

    /// Does the slow work that a first touch of each mesh would need, for as long as `goes_on`.
    pub fn prepare_meshes(&self, goes_on: impl Fn() -> bool) {
        self.world.touching.colliders.iter().rev().take_while(|_| goes_on()).for_each(|own| own.solid.prepare());
    }

    /// The link by which an operator sees.
    pub fn downlink(&self) -> Option<&Radio> {
        self.world.teleoperation.as_ref().map(|own| &own.radios[1])
    }

    /// The same scenario with other masses, figures or gains. Its manifest, its signals and its laws stay as they are.
    pub fn with_links(&self, links: Vec<Link>) -> Self {
        Self { world: Arc::new(World { links, ..World::clone(&self.world) }), ..self.clone() }
    }

    /// The same scenario with no noise, and with sensors that do not round. Those of vehicles stay as they are.
    pub fn noiseless(&self) -> Self {
        let mut world = World::clone(&self.world);
        world.links.iter_mut().for_each(|link| link.joint.drive.noise = Default::default());
        for flaws in world
            .sensors
            .iter_mut()
            .map(|own| &mut own.flaws)
            .chain(world.telemetry.iter_mut().map(|own| &mut own.flaws))
        {
            flaws.noise.iter_mut().chain(&mut flaws.resolution).for_each(|own| *own = 0.0);
            flaws.faults.retain(|own| !matches!(own.1, SensorFault::Noisy(_)));
        }
        world.optics.cameras.iter_mut().for_each(|own| own.noise = 0.0);
        Self { world: Arc::new(world), ..self.clone() }
    }

    /// The same scenario with other parts in the drive of `link`, which is one of [`World::to_select`].
    pub fn with_drive(&self, link: usize, drive: Drive) -> Self {
        let mut world = World::clone(&self.world);
        world.links[link].joint.drive = drive;
        let robots = world.robots.iter().map(|robot| manifest::RobotInfo::new(&world, robot)).collect();
        let manifest =
            Manifest { robots, poses: structure::poses(&world, &self.task, &self.plan), ..self.manifest.clone() };
        Self { world: Arc::new(world), manifest, ..self.clone() }
    }

    fn settings(&self, limits: EffortLimits) -> Settings {
        let (gravity, ambient) = (self.world.gravity, self.world.ambient);
        Settings { gravity, ambient, integrator: self.integrator, step: self.step.seconds(), limits }
    }

    /// The joints that signals and tables show, each with its link.
    pub fn listed_joints(&self) -> impl Iterator<Item = (usize, &manifest::JointInfo)> {
        let links = (0..self.world.links.len()).filter(|&link| self.world.links[link].joint.is_listed());
        links.zip(self.manifest.robots.iter().flat_map(|robot| &robot.joints))
    }

    /// The world's `q` at time zero.
    pub fn start(&self) -> &[f64] {
        &self.plan.start.q
    }

    /// Limits and collisions that the task's motions run into, as they are rehearsed.
    pub fn foresee(&self) -> Vec<Diagnostic> {
        self.plan.foresee(&self.task)
    }

    /// At time zero.
    pub fn situation(&self) -> &robsim_motion::Situation {
        &self.plan.start
    }
}
