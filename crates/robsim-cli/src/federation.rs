//! `robsim rti`, and `robsim run --process`.

use robsim::{LoadOptions, Result, Rti, RunOptions};
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::Status;
use crate::arguments::{Input, Joining};
use crate::commands::load_options;
use crate::terminal::{Vigil, remark};

pub fn joining(options: LoadOptions, Joining { federate, rti }: &Joining) -> LoadOptions {
    let options = federate.iter().fold(options, |options, own| options.federate(own));
    rti.iter().fold(options, |options, own| options.rti(own))
}

pub fn serve_rti(host: &str, port: u16) -> Result<Status> {
    let (rti, stop) = (Rti::open(host, port)?, std::sync::Arc::default());
    [SIGINT, SIGTERM].into_iter().for_each(|own| _ = signal_hook::flag::register(own, std::sync::Arc::clone(&stop)));
    remark(format_args!("The RTI is at {}\nCtrl-C ends it.", rti.address()));
    while !stop.load(std::sync::atomic::Ordering::Relaxed) {
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    Ok(Status::Done)
}

pub fn serve_process(input: &Input, name: &str) -> Result<Status> {
    let vigil = Vigil::default();
    robsim::internal::serve_process(
        &input.file,
        &load_options(input, []),
        name,
        RunOptions::new().while_waiting(&|what| vigil.show(what)),
    )?;
    remark("The run has ended.");
    Ok(Status::Done)
}
