//! Look-ahead through a tree of decisions that a program describes.

use robsim_base::Diagnostic;
use robsim_logic::look_ahead::{self as inner, Branch, Terms, Turn};

use crate::Error;
use crate::error::bad;

/// What can follow a state: each move with the state that it leads to.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Branches<M, S> {
    /// We choose, for the highest value. With no moves, the state is an end.
    Max(Vec<(M, S)>),
    /// An opponent does, for the lowest.
    Min(Vec<(M, S)>),
    /// Each has its probability.
    Chance(Vec<(M, f64, S)>),
}

pub trait Game {
    type State;
    type Move;
    type Error: From<Error>;

    fn branches(&mut self, state: &Self::State) -> Result<Branches<Self::Move, Self::State>, Self::Error>;
    /// Of an end, or of a state at the greatest depth.
    fn value(&mut self, state: &Self::State) -> Result<f64, Self::Error>;
    fn name(&self, of: &Self::Move) -> String;
}

#[derive(Clone, Copy, Debug)]
pub struct LookAhead(Terms);

#[derive(Clone, Debug)]
pub struct Outlook<M> {
    choice: Option<M>,
    inner: inner::Outlook,
}

struct Adapter<'a, G>(&'a mut G);

impl<G: Game> inner::Game for Adapter<'_, G> {
    type State = G::State;
    type Label = G::Move;
    type Error = G::Error;

    fn branches(&mut self, state: &G::State) -> Result<(Turn, Vec<Branch<Self>>), G::Error> {
        let sure = |all: Vec<(G::Move, G::State)>| {
            all.into_iter().map(|(label, state)| Branch { label, probability: 1.0, state }).collect()
        };
        Ok(match self.0.branches(state)? {
            Branches::Max(all) => (Turn::Best, sure(all)),
            Branches::Min(all) => (Turn::Worst, sure(all)),
            Branches::Chance(all) => (
                Turn::Chance,
                all.into_iter().map(|(label, probability, state)| Branch { label, probability, state }).collect(),
            ),
        })
    }

    fn worth(&mut self, state: &G::State) -> Result<f64, G::Error> {
        self.0.value(state)
    }

    fn name(&self, label: &G::Move) -> String {
        self.0.name(label)
    }

    fn fault(fault: Diagnostic) -> G::Error {
        bad(fault).into()
    }
}

impl Default for LookAhead {
    fn default() -> Self {
        Self(Terms { depth: None, prunes: true, budget: robsim_base::limits::LOGIC_STEPS })
    }
}

impl LookAhead {
    /// To every end, with alpha-beta pruning.
    pub fn new() -> Self {
        Self::default()
    }

    /// In branches of any kind.
    pub fn depth(self, depth: usize) -> Self {
        Self(Terms { depth: Some(depth), ..self.0 })
    }

    pub fn prune(self, prunes: bool) -> Self {
        Self(Terms { prunes, ..self.0 })
    }

    /// The most nodes to visit.
    pub fn budget(self, budget: u64) -> Self {
        Self(Terms { budget, ..self.0 })
    }

    pub fn search<G: Game>(self, game: &mut G, state: &G::State) -> Result<Outlook<G::Move>, G::Error> {
        inner::look_ahead(&mut Adapter(game), state, self.0).map(|(choice, inner)| Outlook { choice, inner })
    }
}

impl<M> Outlook<M> {
    /// The first of the best moves, unless the state is an end or chance decides there.
    pub fn choice(&self) -> Option<&M> {
        self.choice.as_ref()
    }

    pub fn value(&self) -> f64 {
        self.inner.tree.value
    }

    /// How many were visited.
    pub fn nodes(&self) -> u64 {
        self.inner.nodes
    }

    /// How many of those were evaluated.
    pub fn leaves(&self) -> u64 {
        self.inner.leaves
    }

    /// The top of the tree, as a summary has its trees.
    pub fn tree_json(&self) -> String {
        serde_json::json!(self.inner.tree).to_string()
    }
}
