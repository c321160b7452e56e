//! The `robsim` command. It is a library so that the Python package can carry it too.
//!
//! **Invariant:** no logic of its own. Results go to standard output, and all else to standard error.

mod arguments;
mod authoring;
mod check;
mod commands;
mod completion;
mod federation;
mod live;
mod rules;
mod study;
mod task_plan;
mod terminal;

use std::ffi::OsString;

use clap::Parser;
use robsim::ErrorKind;

/// The exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    Done = 0,
    Failed = 1,
    BadInput = 2,
    BrokeDown = 3,
}

/// Runs the command that `arguments` give after the program's name, and returns its exit status.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let dask = &|_: &str| Err("--dask needs the Python package: pip install 'robsim[dask]'".into());
    run_with(arguments, &Host { dask, fmu_library_folder: None })
}

/// Gives the workers of the Dask scheduler at an address, or why it cannot.
pub type Dask<'a> = &'a (dyn Fn(&str) -> Result<Box<dyn robsim::internal::Workers>, String> + Sync);

/// What the Python package adds.
pub struct Host<'a> {
    pub dask: Dask<'a>,
    pub fmu_library_folder: Option<std::path::PathBuf>,
}

pub fn run_with(arguments: impl IntoIterator<Item = OsString>, host: &Host) -> u8 {
    let status = match arguments::Arguments::try_parse_from(arguments) {
        Ok(arguments) => commands::execute(&arguments, host).unwrap_or_else(|error| {
            terminal::show(error.messages());
            match error.kind() {
                ErrorKind::TaskFailed => Status::Failed,
                ErrorKind::BrokeDown => Status::BrokeDown,
                _ => Status::BadInput,
            }
        }),
        Err(usage) => {
            _ = usage.print();
            if usage.use_stderr() { Status::BadInput } else { Status::Done }
        }
    };
    status as u8
}
