//! Design robots and rehearse their work.
//!
//! ```
//! use robsim::{Base, DynamicsOptions, Robot, RunOptions, Scenario};
//!
//! let arm = Robot::load("puma560", Base::Fixed)?;
//! let rest = [0.0; 6];
//! let holding = arm.inverse_dynamics(&rest, &rest, &rest, DynamicsOptions::new())?;
//! assert!((holding[1] - 37.4837).abs() < 1e-4);
//!
//! let run = Scenario::load("pick-and-place")?.run(RunOptions::new().keep_signals(true))?;
//! assert!(run.summary().passed());
//! assert_eq!(run.signals().get("arm/joints/elbow/effort")?.len(), run.signals().time().len());
//! # Ok::<(), robsim::Error>(())
//! ```
//!
//! Units are SI, and angles are radians. This is the only robsim crate with a stable interface, which is
//! all that these pages show.
//!
//! **Invariant:** all input is checked here or below, so no call panics, and no inner crate's type shows.

mod block;
mod catalogue;
mod contact;
mod convert;
mod course;
mod describe;
mod error;
mod export;
mod federate;
mod files;
mod fmu;
mod inverse_kinematics;
mod ledger;
mod linear;
mod links;
mod live;
mod look_ahead;
mod node;
mod parcel;
mod picture;
mod planner;
mod recording;
mod robot;
mod rule_findings;
mod rules;
mod run;
mod scenario;
mod signals;
mod simulation;
mod sketch;
mod study;
mod summary;
mod target;
mod task_plan;
mod trajectory;
mod value;

pub use block::Block;
pub use contact::{Contact, RayHit};
pub use convert::RobotFormat;
pub use error::{Error, ErrorKind, Message, Result};
pub use federate::{Attribute, Federate, FederateModel, FederateOptions, Rti};
pub use fmu::{FmuOptions, write_fmu};
pub use linear::{LinearModel, LinearOptions};
pub use live::{Live, LiveOptions};
pub use look_ahead::{Branches, Game, LookAhead, Outlook};
pub use node::{Node, NodePorts};
pub use picture::Picture;
pub use planner::{PathOptions, Planner, PlannerOptions};
pub use recording::{Recording, compare};
pub use robot::{Base, DynamicsOptions, Integrator, Robot};
pub use rule_findings::RuleFindings;
pub use rules::{Answer, Rules};
pub use run::{Run, RunOptions, replay};
pub use scenario::{Bundled, LoadOptions, Scenario, bundled};
pub use signals::Signals;
pub use simulation::Simulation;
pub use study::{CaseColumn, Study, StudyOptions, StudyResult};
pub use summary::Summary;
pub use target::Target;
pub use task_plan::{TaskPlan, TaskPlanOptions, TaskProblem};
pub use trajectory::{Timing, Trajectory};
pub use value::Value;

/// What only the command line, the Python package and the FMUs need. It may change at any time.
#[doc(hidden)]
pub mod internal {
    pub use robsim_base::display::{count, printable};

    pub use crate::catalogue::Catalogue;
    pub use crate::fmu::Cosimulation;
    pub use crate::links::serve_process;
    pub use crate::live::send;
    pub use crate::node::start_node;
    pub use crate::recording::{ImageFormat, Plot};
    pub use crate::rule_findings::RuleGap;
    pub use crate::sketch::{Sketch, json_schema, start_scenario};
    pub use crate::study::{Worker, Workers};
}

/// The SIMD instruction set that batches use on this processor, such as `AVX2`.
pub fn instruction_set() -> &'static str {
    robsim_base::instruction_set()
}
