//! Look-ahead through a tree of choices, threats and chances: expectiminimax, with alpha-beta pruning.

use robsim_base::display::brief;
use robsim_base::{Diagnostic, limits};
use serde::{Deserialize, Serialize};

/// Who decides in a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Turn {
    /// We do, for the highest value.
    #[serde(rename = "max")]
    Best,
    /// An opponent does, for the lowest.
    #[serde(rename = "min")]
    Worst,
    Chance,
}

pub struct Branch<G: Game + ?Sized> {
    pub label: G::Label,
    /// It counts only where chance decides.
    pub probability: f64,
    pub state: G::State,
}

pub trait Game {
    type State;
    type Label;
    type Error;

    /// A state with no branches is an end.
    fn branches(&mut self, state: &Self::State) -> Result<(Turn, Vec<Branch<Self>>), Self::Error>;
    fn worth(&mut self, state: &Self::State) -> Result<f64, Self::Error>;
    fn name(&self, label: &Self::Label) -> String;
    fn fault(fault: Diagnostic) -> Self::Error;
}

#[derive(Clone, Copy, Debug)]
pub struct Terms {
    /// In branches of any kind. With none, it goes to every end.
    pub depth: Option<usize>,
    pub prunes: bool,
    /// Of nodes.
    pub budget: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Node {
    pub label: String,
    pub value: f64,
    /// Where pruning has left the value open: whether it is `at most` or `at least` that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bound: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub probability: Option<f64>,
    /// Whether it is the branch that is taken.
    pub chosen: bool,
    /// A leaf has none.
    pub turn: Option<Turn>,
    /// How many of its branches were not worth a look.
    pub pruned: usize,
    /// Of a large tree, only the top is kept.
    pub children: Vec<Node>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outlook {
    pub nodes: u64,
    pub leaves: u64,
    pub tree: Node,
}

struct Search<'a, G> {
    game: &'a mut G,
    terms: Terms,
    nodes: u64,
    leaves: u64,
}

/// With the best branch from `state`, unless it is an end or chance decides there.
pub fn look_ahead<G: Game>(
    game: &mut G,
    state: &G::State,
    terms: Terms,
) -> Result<(Option<G::Label>, Outlook), G::Error> {
    /// About how many nodes are kept to be shown.
    const KEPT: usize = 4000;
    let mut search = Search { game, terms, nodes: 0, leaves: 0 };
    let (tree, best) = search.visit(state, 0, [f64::NEG_INFINITY, f64::INFINITY], KEPT)?;
    Ok((best, Outlook { nodes: search.nodes, leaves: search.leaves, tree }))
}

impl<G: Game> Search<'_, G> {
    /// Values outside `window` make no difference further up. `room` is for the nodes that it keeps.
    fn visit(
        &mut self,
        state: &G::State,
        depth: usize,
        window: [f64; 2],
        room: usize,
    ) -> Result<(Node, Option<G::Label>), G::Error> {
        let refuse = |cause: String| Err(G::fault(Diagnostic::error(cause)));
        self.nodes += 1;
        if self.nodes > self.terms.budget {
            return refuse(format!("the look-ahead has used up its budget of {} nodes", self.terms.budget));
        } else if depth > limits::LOOK_AHEAD_DEPTH {
            return refuse(format!("a look-ahead is limited to {} levels; give it a depth", limits::LOOK_AHEAD_DEPTH));
        }
        let (turn, branches) =
            if self.terms.depth == Some(depth) { (Turn::Best, Vec::new()) } else { self.game.branches(state)? };
        let (label, children, count) = (String::new(), Vec::new(), branches.len());
        let mut node =
            Node { label, value: 0.0, bound: None, probability: None, chosen: false, turn: None, pruned: 0, children };
        if count == 0 {
            (self.leaves, node.value) = (self.leaves + 1, self.game.worth(state)?);
            return if node.value.is_finite() {
                Ok((node, None))
            } else {
                refuse(format!("a state is worth {}", node.value))
            };
        }
        let total: f64 = branches.iter().map(|own| own.probability).sum();
        if turn == Turn::Chance && !((total - 1.0).abs() < 1e-6 && branches.iter().all(|own| own.probability >= 0.0)) {
            let names: Vec<String> = branches.iter().take(6).map(|own| self.game.name(&own.label)).collect();
            let names = robsim_base::display::names(names);
            return refuse(format!(
                "the chances of {names} must be from 0 to 1 and add up to 1, and come to {}",
                brief(total)
            ));
        }
        // Every outcome of chance counts in the mean, so each needs its true value.
        let is_narrowed = self.terms.prunes && turn != Turn::Chance;
        let mut inner = if is_narrowed { window } else { [f64::NEG_INFINITY, f64::INFINITY] };
        let (mut best, is_kept) = (None, count <= room || depth == 0);
        for (index, Branch { label, probability, state }) in branches.into_iter().enumerate() {
            let mut child = self.visit(&state, depth + 1, inner, (room / count).saturating_sub(1))?.0;
            let value = child.value;
            if is_kept {
                (child.label, child.probability) =
                    (self.game.name(&label), (turn == Turn::Chance).then_some(probability));
                node.children.push(child);
            }
            if turn == Turn::Chance {
                node.value += probability * value;
            } else if best.is_none() || (if turn == Turn::Best { value > node.value } else { value < node.value }) {
                (node.value, best) = (value, Some((index, label)));
            }
            if is_narrowed {
                inner =
                    if turn == Turn::Best { [inner[0].max(value), inner[1]] } else { [inner[0], inner[1].min(value)] };
                if inner[0] >= inner[1] {
                    node.pruned = count - index - 1;
                    break;
                }
            }
        }
        let bound =
            if node.value <= window[0] { Some("at most") } else { (node.value >= window[1]).then_some("at least") };
        (node.turn, node.bound) = (Some(turn), bound.filter(|_| is_narrowed).map(Into::into));
        best.as_ref().and_then(|own| node.children.get_mut(own.0)).into_iter().for_each(|own| own.chosen = true);
        Ok((node, best.map(|own| own.1)))
    }
}
