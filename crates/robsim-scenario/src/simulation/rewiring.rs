//! Signals and blocks that come and go while a simulation runs. What is refused changes nothing.

use std::sync::Arc;

use robsim_base::units::{self, Kind};
use robsim_base::{Diagnostic, suggest};
use robsim_sim::{Foreign, ForeignBlock, Shape, name_in, title};

use super::Simulation;
use crate::Scenario;
use crate::read::{output_path, resolve_foreign};
use crate::wiring::Wiring;

impl Simulation {
    fn with_wiring(&mut self, change: impl FnOnce(&mut Wiring)) {
        let mut wiring = Wiring::clone(&self.scenario.wiring);
        change(&mut wiring);
        self.scenario = Arc::new(Scenario { wiring: Arc::new(wiring), ..Scenario::clone(&self.scenario) });
    }

    pub fn add_signal(&mut self, path: &str, values: &[f64]) -> Result<(), Diagnostic> {
        let is_taken = |own: &str| {
            [(own, path), (path, own)]
                .iter()
                .any(|(a, b)| a == b || a.strip_prefix(b).is_some_and(|rest| rest.starts_with('/')))
        };
        if let Some(other) = self.scenario.signals().iter().find(|own| is_taken(&own.path)) {
            return Err(Diagnostic::error(format!(
                "`{path}` cannot be added, since there is a signal `{}`",
                other.path
            )));
        }
        if values.is_empty() || path.split('/').any(|own| own.trim().is_empty() || own.contains('*')) {
            return Err(Diagnostic::error("a signal needs a number at least, and a path such as `mine/goal`"));
        }
        values.iter().try_for_each(|&own| units::sound(own).map(drop))?;
        let shape =
            if values.len() == 1 { Shape::Scalar(Kind::Number) } else { Shape::List(Kind::Number, values.len()) };
        self.with_wiring(|own| _ = own.table.add(path.into(), shape));
        self.scheduler.rewire(self.scenario.signals(), values)
    }

    /// One that was added, and that no block has.
    pub fn remove_signal(&mut self, path: &str) -> Result<(), Diagnostic> {
        let signal = self.scenario.signals().find(path)?.signal();
        let user = self.scheduler.blocks().find(|block| {
            let own = block.ports();
            [own.inputs, own.glances, own.outputs].concat().iter().any(|own| signal.range().contains(&own.start))
        });
        let why = match user {
            _ if self.host.signals().find(path).is_ok() => "it is one of the scenario's own".into(),
            Some(block) => format!("{} has it", block.name()),
            None => {
                self.with_wiring(|own| own.table.remove(path));
                return Ok(());
            }
        };
        Err(Diagnostic::error(format!("`{path}` cannot be removed: {why}")))
    }

    /// It runs from the next step on. With `replaces`, it takes the place of the block of its name.
    pub fn add_block(&mut self, foreign: &Foreign, replaces: bool) -> Result<(), Diagnostic> {
        let mut next = self.clone();
        if replaces {
            next.remove_block(&foreign.name)?;
        }
        for path in foreign.outputs.iter().filter(|own| !own.contains('/')).map(|own| output_path(foreign, own)) {
            if next.scenario.signals().find(&path).is_err() {
                next.add_signal(&path, &[0.0])?;
            }
        }
        let (signals, schedule) = resolve_foreign(foreign, next.scenario.signals(), next.scenario.step)?;
        next.scheduler.add(next.scenario.signals(), Box::new(ForeignBlock::new(foreign, signals, schedule)))?;
        next.hidden.extend(foreign.state.is_none().then(|| foreign.name.clone()));
        *self = next;
        Ok(())
    }

    /// One of the user's own. Its outputs stay as they are.
    pub fn remove_block(&mut self, name: &str) -> Result<(), Diagnostic> {
        if !self.scheduler.remove(self.scenario.signals(), &title(name)) {
            let names = self.scheduler.blocks().filter_map(|own| name_in(own.name()));
            return Err(Diagnostic::error(format!("there is no block `{name}`")).remedy(suggest(name, names)));
        }
        self.hidden.retain(|own| own != name);
        Ok(())
    }
}
