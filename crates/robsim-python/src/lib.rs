//! `robsim._native`. Its comments are the docstrings, and its stubs are in `python/robsim/_native.pyi`.
//!
//! **Invariant:** no logic of its own. Every call that takes time releases the GIL.

mod arrays;
mod block;
mod contact;
mod errors;
mod federate;
mod linear;
mod look_ahead;
mod node;
mod planner;
mod robot;
mod rules;
mod scenario;
mod simulation;
mod study;
mod task_plan;

use pyo3::prelude::*;

/// Loading a study's cases is mostly small allocations.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pymodule(gil_used = false)]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::block::Block;
    #[pymodule_export]
    use crate::contact::{Contact, RayHit};
    #[pymodule_export]
    use crate::errors::{InputError, InputWarning, PlanningError, SimulationError};
    #[pymodule_export]
    use crate::federate::Federate;
    #[pymodule_export]
    use crate::linear::{LinearModel, linearize};
    #[pymodule_export]
    use crate::look_ahead::{Outlook, look_ahead};
    #[pymodule_export]
    use crate::node::Node;
    #[pymodule_export]
    use crate::planner::{Planner, Trajectory};
    #[pymodule_export]
    use crate::robot::Robot;
    #[pymodule_export]
    use crate::rules::Rules;
    #[pymodule_export]
    use crate::scenario::{Run, identify, margins, reach, run, size};
    #[pymodule_export]
    use crate::simulation::{Simulation, Snapshot};
    #[pymodule_export]
    use crate::study::{Study, Worker, study};
    #[pymodule_export]
    use crate::task_plan::{TaskPlan, plan};

    #[pymodule_export]
    #[allow(non_upper_case_globals)]
    const __version__: &str = env!("CARGO_PKG_VERSION");

    /// The SIMD instruction set that batches use on this processor.
    #[pyfunction]
    fn instruction_set() -> &'static str {
        robsim::instruction_set()
    }

    #[pyfunction]
    fn command_line(py: Python<'_>, arguments: Vec<OsString>, folder: std::path::PathBuf) -> u8 {
        py.detach(|| {
            robsim_cli::run_with(
                arguments,
                &robsim_cli::Host { dask: &crate::study::dask, fmu_library_folder: Some(folder) },
            )
        })
    }
}
