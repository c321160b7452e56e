//! Signals and blocks between processes, over Zenoh.

pub(crate) mod host;
mod inputs;
mod relay;
mod session;
mod wire;

use std::sync::Arc;
use std::time::{Duration, Instant};

use robsim_base::Diagnostic;
use robsim_base::display::names;
use robsim_hla::{Patience, endure};
use robsim_scenario::links::BusTerms;
use robsim_scenario::{EffortLimits, Simulation};
use robsim_sim::{Signal, Time};
use serde_json::{Value, json};
use zenoh::Wait;
use zenoh::liveliness::LivelinessToken;

use crate::links::{Halt, Link, Write};
use inputs::Input;
use relay::Relay;
use session::{LOOK, Session, cause};

pub(crate) struct Bus {
    session: Session,
    /// Each with its key.
    published: Vec<(String, Signal)>,
    inputs: Vec<Input>,
    relays: Vec<Arc<Relay>>,
    patience: Duration,
    token: Option<LivelinessToken>,
}

/// What the run answers at the key `about`.
fn about(
    terms: &BusTerms,
    session: &Session,
    simulation: &Simulation,
    (is_live, limits): (bool, EffortLimits),
) -> Value {
    let table = simulation.scenario().signals();
    let entry = |kind, path: &str, signal: Signal| {
        let parts = signal.range().filter_map(|own| table.channel_at(own));
        let parts: Value = parts.map(|own| json!({"path": own.path, "unit": own.kind.unit()})).collect();
        json!({"path": path, "key": session.key(kind, path), "width": signal.width, "components": parts})
    };
    json!({
        "format": 1,
        "period": terms.period.seconds(),
        "signals": terms.published.iter().map(|own| entry("signals", &own.0, own.1)).collect::<Value>(),
        "inputs": terms.subscriptions.iter().map(|own| entry("inputs", &own.path, own.signal)).collect::<Value>(),
        "internal": wire::Offer { is_live, is_sizing: limits == EffortLimits::Ignore, fingerprint: wire::fingerprint(simulation) },
    })
}

impl Bus {
    pub fn open(
        terms: &BusTerms,
        simulation: &mut Simulation,
        setting: (bool, EffortLimits),
    ) -> Result<Self, Diagnostic> {
        Self::declare(terms, simulation, setting).map_err(|why| {
            Diagnostic::error(format!(
                "cannot open Zenoh at {}: {why}",
                names([&terms.listen[..], &terms.connect].concat())
            ))
            .remedy(
                "if another program listens there, give `zenoh.listen` another endpoint, or `zenoh.connect` that one",
            )
        })
    }

    fn declare(terms: &BusTerms, simulation: &mut Simulation, setting: (bool, EffortLimits)) -> Result<Self, String> {
        let session = Session::open(terms, false)?;
        let (key, answer) = (session.key("about", ""), about(terms, &session, simulation, setting).to_string());
        let inputs = terms.subscriptions.iter().map(|own| Input::open(&session, own)).collect::<Result<_, _>>()?;
        let relays = terms.processes.iter().map(|own| Relay::open(&session, &own.name, terms, simulation.whole_row()));
        let relays: Vec<Arc<Relay>> = relays.collect::<Result<_, _>>()?;
        simulation.hand_over(|process, number, block| relays[process].stand_in_for(number, block));
        let token = Some(session.inner.liveliness().declare_token(key.clone()).wait().map_err(cause)?);
        let queryable = session.inner.declare_queryable(key.clone());
        queryable
            .callback(move |query| _ = query.reply(key.clone(), answer.clone()).wait())
            .background()
            .wait()
            .map_err(cause)?;
        let published = terms.published.iter().map(|(path, own)| (session.key("signals", path), *own)).collect();
        Ok(Self { session, published, inputs, relays, patience: terms.patience, token })
    }

    fn publish(&self, now: Time, row: &[f64]) -> Result<(), Halt> {
        let payload = |values: &[f64]| [now.seconds()].iter().chain(values).flat_map(|own| own.to_le_bytes()).collect();
        let signals =
            self.published.iter().try_for_each(|(key, own)| self.session.put(key, payload(&row[own.range()]), false));
        signals.and_then(|()| self.session.put(&self.session.key("time", ""), payload(&[]), true)).map_err(Halt::Failed)
    }
}

impl Link for Bus {
    fn exchange(&mut self, now: Time, row: &[f64], patience: Patience) -> Result<Vec<Write>, Halt> {
        /// Between the repeats of the first sample, which is missed by whoever has not yet subscribed.
        const REPEAT: Duration = Duration::from_millis(100);
        let wait = (Instant::now(), self.patience);
        while let Some(own) = self.relays.iter().find(|own| now == Time::ZERO && !own.is_there()) {
            endure(wait, &format!("the process `{}`", own.name), patience)?;
            std::thread::sleep(LOOK);
        }
        let mut sent = self.publish(now, row).map(|()| Instant::now())?;
        for own in &self.inputs {
            while !own.is_ready(now, LOOK) {
                endure(
                    wait,
                    &format!("a value at the key `{}` whose time is {} s or later", own.key, now.seconds()),
                    patience,
                )?;
                if now == Time::ZERO && sent.elapsed() > REPEAT {
                    sent = self.publish(now, row).map(|()| Instant::now())?;
                }
            }
        }
        self.inputs.iter().filter_map(|own| own.take().map_err(Halt::Failed).transpose()).collect()
    }

    fn doubts(&self) -> Vec<String> {
        self.inputs
            .iter()
            .filter(|own| !own.was_used())
            .map(|own| format!("Nothing has come at the key `{}`.", own.key))
            .collect()
    }

    fn finish(&mut self, _: Patience) {
        if let Some(token) = self.token.take() {
            self.relays.iter().for_each(|own| own.dismiss());
            _ = self.session.put(&self.session.key("end", ""), Vec::new(), true);
            _ = token.undeclare().wait();
            _ = self.session.inner.close().wait();
        }
    }
}

impl Drop for Bus {
    fn drop(&mut self) {
        self.finish(&|_| true);
    }
}
