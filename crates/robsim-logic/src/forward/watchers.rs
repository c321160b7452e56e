//! Which tokens have read what, so that a change finds them at once.

use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};
use robsim_base::Diagnostic;
use rustc_hash::{FxBuildHasher, FxHashMap};
use slotmap::{Key as _, KeyData};

use super::TokenId;
use crate::machine::{Context, Reading};
use crate::program::{Clause, Probe};
use crate::{Key, Term};

#[derive(Clone, Default)]
struct OfPredicate {
    masks: Vec<u32>,
    tokens: BTreeSet<(Probe, u64)>,
}

#[derive(Clone, Default)]
pub(super) struct Watchers {
    stored: FxHashMap<Key, OfPredicate>,
    /// By goal, with its last answers.
    outside: IndexMap<Term, (Vec<Term>, IndexSet<TokenId, FxBuildHasher>), FxBuildHasher>,
}

impl Watchers {
    pub fn add(&mut self, token: TokenId, reading: &Reading) {
        match reading {
            &Reading::Stored(key, probe) => {
                let own = self.stored.entry(key).or_default();
                own.masks.extend((!own.masks.contains(&probe.mask)).then_some(probe.mask));
                own.tokens.insert((probe, token.data().as_ffi()));
            }
            Reading::Outside(goal, answers) => {
                self.outside
                    .entry(goal.clone())
                    .or_insert_with(|| (answers.clone(), IndexSet::default()))
                    .1
                    .insert(token);
            }
        }
    }

    pub fn remove(&mut self, token: TokenId, reading: &Reading) {
        match reading {
            Reading::Stored(key, probe) => {
                _ = self.stored.get_mut(key).map(|own| own.tokens.remove(&(*probe, token.data().as_ffi())))
            }
            Reading::Outside(goal, _) => {
                if self.outside.get_mut(goal).is_some_and(|own| own.1.swap_remove(&token) && own.1.is_empty()) {
                    self.outside.swap_remove(goal);
                }
            }
        }
    }

    /// Those whose reading `clause` may bear on.
    pub fn of_change(&self, clause: &Clause) -> Vec<TokenId> {
        let (stored, id) = (self.stored.get(&clause.key), |own: &(Probe, u64)| TokenId::from(KeyData::from_ffi(own.1)));
        if !clause.is_plain() {
            let outside = self.outside.iter().filter(|own| own.0.key() == Some(clause.key)).flat_map(|own| &own.1.1);
            return stored.iter().flat_map(|own| &own.tokens).map(id).chain(outside.copied()).collect();
        }
        let Some(OfPredicate { masks, tokens }) = stored else { return Vec::new() };
        let probes = masks.iter().filter_map(|&own| Probe::of_head(&clause.head, own));
        probes.flat_map(|own| tokens.range((own, 0)..=(own, u64::MAX))).map(id).collect()
    }

    /// Each goal is asked once, however many have read it.
    pub fn of_changed_readings(&mut self, context: &mut Context) -> Result<Vec<TokenId>, Diagnostic> {
        let mut all = Vec::new();
        for (goal, (answers, tokens)) in &mut self.outside {
            let now = context.ask_outside(goal)?;
            if now != *answers {
                *answers = now;
                all.extend(tokens.iter());
            }
        }
        Ok(all)
    }
}
