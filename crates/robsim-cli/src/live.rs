//! `robsim live`.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use robsim::{Live, LiveOptions, Result};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use crate::Status;
use crate::arguments::{Input, Serving, Usarsim};
use crate::commands::{conclude, load_options, wrote};
use crate::terminal::{self, remark};

pub fn serve(
    input: &Input,
    out: Option<&Path>,
    (serving, usarsim): (&Serving, &Usarsim),
    as_json: bool,
) -> Result<Status> {
    let options = out.into_iter().fold(LiveOptions::new().port(serving.port), LiveOptions::out);
    let options = serving.host.iter().fold(serving.token.iter().fold(options, LiveOptions::token), LiveOptions::host);
    let options = usarsim.usarsim.iter().fold(options, |own, (host, port)| own.usarsim(host, *port));
    let options = usarsim.connect.iter().fold(options, |own, (host, port)| own.connect(format!("{host}:{port}")));
    let options = usarsim
        .lock_step
        .into_iter()
        .fold(usarsim.usarsim_images.into_iter().fold(options, LiveOptions::usarsim_images), LiveOptions::lock_step);
    let (live, stop) = (Live::open(&input.file, &load_options(input, []), options)?, Arc::new(AtomicBool::new(false)));
    for signal in [SIGINT, SIGTERM] {
        // A second one does not wait for the report.
        _ = flag::register_conditional_default(signal, stop.clone());
        _ = flag::register(signal, stop.clone());
    }
    terminal::show(live.warnings());
    let (served, start) = match live.usarsim() {
        Some([commands, images]) => (
            format!("USARSim's clients connect to {commands}, and get images from {images}\n"),
            "a client connects or a browser opens it",
        ),
        None => (
            String::new(),
            match () {
                () if usarsim.connect.is_some() => "the server has made the robots",
                () if live.is_linked() => "a browser opens it, and the programs that it waits for are there",
                () => "a browser opens it",
            },
        ),
    };
    remark(format_args!(
        "The cockpit is at {}\n{served}The clock starts when {start}. Ctrl-C ends the run, and writes its report.",
        live.url()
    ));
    let mut last = None;
    live.serve(&stop, |run| wrote(last.insert(run).files()))?;
    let Some(summary) = last.as_ref().map(robsim::Run::summary) else { return Ok(Status::Done) };
    let status = conclude(summary, as_json);
    Ok(if summary.was_cut_short() { Status::Done } else { status })
}
