//! The process that some of a run's blocks have moved to.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use robsim_base::display::names;
use robsim_hla::{Patience, endure};
use robsim_scenario::links::BusTerms;
use robsim_scenario::{EffortLimits, Simulation};
use robsim_sim::Block;
use zenoh::Wait;
use zenoh::sample::SampleKind;

use super::session::{LOOK, Session, cause};
use super::wire::{self, Call, Offer, Phase, Reply};
use crate::Halt;

fn offer(session: &Session) -> Option<Offer> {
    let reply = session.inner.get(session.key("about", "")).timeout(Duration::from_secs(2)).wait().ok()?.recv().ok()?;
    let about: serde_json::Value = serde_json::from_slice(&reply.result().ok()?.payload().to_bytes()).ok()?;
    serde_json::from_value(about["internal"].clone()).ok()
}

/// Until the run ends. `start` is told whether that is live, and its limits. The outer error is a failure to begin.
pub fn serve(
    (terms, name): (&BusTerms, &str),
    start: impl FnOnce(bool, EffortLimits) -> Result<Simulation, String>,
    patience: Patience,
) -> Result<Result<(), Halt>, Halt> {
    let (wait, mut session) = ((Instant::now(), terms.patience), None);
    let what = format!("the run at {}", names(if terms.connect.is_empty() { &terms.listen } else { &terms.connect }));
    let (session, offer) = loop {
        session = session.or_else(|| Session::open(terms, true).ok());
        if let Some(both) = session.as_ref().and_then(|own| Some((own.clone(), offer(own)?))) {
            break both;
        }
        endure(wait, &what, patience)?;
        std::thread::sleep(5 * LOOK);
    };
    let limits = if offer.is_sizing { EffortLimits::Ignore } else { EffortLimits::Apply };
    let simulation = start(offer.is_live, limits).map_err(Halt::Failed)?;
    if wire::fingerprint(&simulation) != offer.fingerprint {
        return Err(Halt::Failed(format!("{what} has another file, other settings or another version of robsim")));
    }
    let outcome = answer(&session, name, simulation, patience);
    _ = session.inner.close().wait();
    Ok(outcome)
}

fn answer(session: &Session, name: &str, simulation: Simulation, patience: Patience) -> Result<(), Halt> {
    let (failed, key, (sender, messages)) =
        (|own| Halt::Failed(cause(own)), session.key("processes", name), mpsc::channel());
    let (mourner, liveliness) = (sender.clone(), session.inner.liveliness());
    let calls = session.inner.declare_subscriber(format!("{key}/calls"));
    calls
        .callback(move |own| _ = sender.send(Some(own.payload().to_bytes().into_owned())))
        .background()
        .wait()
        .map_err(failed)?;
    let watcher = liveliness.declare_subscriber(session.key("about", "")).history(true);
    watcher
        .callback(move |own| _ = (own.kind() == SampleKind::Delete).then(|| mourner.send(None)))
        .background()
        .wait()
        .map_err(failed)?;
    let _token = liveliness.declare_token(key.clone()).wait().map_err(failed)?;
    let (mut blocks, mut row) = simulation.into_parts();
    let (mut known, key) = (row.clone(), format!("{key}/replies"));
    while patience(None) {
        match messages.recv_timeout(LOOK) {
            Ok(Some(bytes)) if bytes.is_empty() => return Ok(()),
            Ok(Some(bytes)) => {
                let reply = run(&bytes, &mut blocks, &mut row, &mut known)
                    .ok_or(Halt::Failed("the run has sent something that is no call".into()))?;
                session.put(&key, reply.to_bytes(), true).map_err(Halt::Failed)?;
            }
            // Its token may go before its last message has come.
            Ok(None) if messages.recv_timeout(Duration::from_secs(1)).is_ok_and(|own| own == Some(Vec::new())) => {
                return Ok(());
            }
            Ok(None) => return Err(Halt::Failed("the run is lost".into())),
            Err(_) => {}
        }
    }
    Err(Halt::Cancelled)
}

fn run(mut bytes: &[u8], blocks: &mut [Box<dyn Block>], row: &mut [f64], known: &mut [f64]) -> Option<Reply> {
    let (number, mut stop) = (wire::word(&mut bytes)?, None);
    while !bytes.is_empty() && stop.is_none() {
        let Call { block, phase, now, changes } = Call::read(&mut bytes, row.len())?;
        wire::apply(&changes, row, known);
        let block = blocks.get_mut(block)?;
        match phase {
            Phase::Advance => stop = block.advance(now, row).err(),
            Phase::Publish => block.publish(row),
            Phase::Update => stop = block.update(now, row).err(),
        }
    }
    Some(Reply { number, changes: wire::changes(row, known), stop })
}
