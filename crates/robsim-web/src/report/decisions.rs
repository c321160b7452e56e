//! The executive's decisions: a timeline, and a list in which proofs, plans and trees can be unfolded.

use robsim_analysis::Summary;
use robsim_base::display::{brief, count};
use robsim_decide::{Decision, Kind};
use robsim_logic::Line;
use robsim_logic::look_ahead::{Node, Outlook, Turn};
use serde::Serialize;

#[derive(Serialize)]
pub(super) struct Decisions {
    duration: String,
    lanes: Vec<Lane>,
    entries: Vec<Entry>,
}

#[derive(Serialize)]
struct Lane {
    name: String,
    marks: Vec<Mark>,
}

/// In percent of the run. One that has no width is a moment.
#[derive(Serialize)]
struct Mark {
    left: f64,
    width: Option<f64>,
    class: String,
    text: String,
    entry: Option<usize>,
}

#[derive(Serialize)]
struct Entry {
    time: f64,
    kind: Kind,
    text: String,
    is_open: bool,
    steps: Vec<Mark>,
    proof: Vec<Row>,
    /// Each with its heading.
    trees: Vec<(String, Vec<Row>)>,
}

/// A node of a tree that is written from top to bottom.
#[derive(Serialize)]
struct Row {
    text: String,
    note: String,
    class: &'static str,
    is_open: bool,
    has_children: bool,
    /// How many of the nodes above it end with it.
    closes: usize,
}

/// Each with its depth.
fn nested(all: Vec<(usize, Row)>) -> Vec<Row> {
    let next: Vec<usize> = all.iter().skip(1).map(|own| own.0).chain([0]).collect();
    let rows = all.into_iter().zip(next);
    rows.map(|((depth, own), next)| Row { has_children: next > depth, closes: depth.saturating_sub(next), ..own })
        .collect()
}

fn proof_row(line: &Line) -> (usize, Row) {
    let note: Vec<&str> =
        [&line.reason].into_iter().chain(&line.place).map(|own| &**own).filter(|own| !own.is_empty()).collect();
    let class = if line.holds { "" } else { "fails" };
    (
        line.depth,
        Row {
            text: line.text.clone(),
            note: note.join(", "),
            class,
            is_open: line.depth < 2,
            has_children: false,
            closes: 0,
        },
    )
}

fn tree_rows(node: &Node, depth: usize, all: &mut Vec<(usize, Row)>) {
    let value =
        format!("worth {}{}", node.bound.as_ref().map(|own| format!("{own} ")).unwrap_or_default(), brief(node.value));
    let turn = node.turn.map(|own| match own {
        Turn::Best => "the best of these",
        Turn::Worst => "the worst of these",
        Turn::Chance => "the mean of these",
    });
    let parts = [
        node.probability.map(|own| format!("{} % likely", brief(100.0 * own))),
        Some(value),
        turn.filter(|_| !node.children.is_empty()).map(Into::into),
        (node.pruned > 0).then(|| format!("{} more pruned", node.pruned)),
    ];
    let (note, class) =
        (parts.into_iter().flatten().collect::<Vec<_>>().join(", "), if node.chosen { "chosen" } else { "" });
    let is_open = depth == 0 || (depth == 1 && node.chosen);
    all.push((depth, Row { text: node.label.clone(), note, class, is_open, has_children: false, closes: 0 }));
    node.children.iter().for_each(|own| tree_rows(own, depth + 1, all));
}

fn tree(Outlook { nodes, tree, .. }: &Outlook) -> (String, Vec<Row>) {
    let mut all = Vec::new();
    tree_rows(tree, 0, &mut all);
    (format!("The look-ahead, through {}", count(*nodes as usize, "node")), nested(all))
}

impl Decisions {
    pub fn new(summary: &Summary) -> Option<Self> {
        /// Of a lane.
        const MOST_MARKS: usize = 600;
        let (all, end) = (&summary.decisions, summary.duration.filter(|_| !summary.decisions.is_empty())?);
        let share = |time: f64| (1e4 * time.min(end) / end.max(1e-9)).round() / 100.0;
        let bar = |text: &str, class: &str, times: [Option<f64>; 2]| Mark {
            left: share(times[0].unwrap_or(0.0)),
            width: times[0].map(|own| share(times[1].unwrap_or(end)) - share(own)),
            class: class.into(),
            text: text.into(),
            entry: None,
        };
        let steps =
            |own: &Decision| own.steps.iter().map(|own| bar(&own.action, &own.outcome, [own.start, own.end])).collect();
        let moments = |name: &str, is_in: &dyn Fn(&Decision) -> bool| {
            let mark = |(index, own): (usize, &Decision)| {
                let class = if matches!(own.kind, Kind::Surprise | Kind::Failure) { "failed" } else { "" };
                Mark {
                    width: None,
                    entry: Some(index),
                    ..bar(&own.text.replace('`', ""), class, [Some(own.time), None])
                }
            };
            Lane {
                name: name.into(),
                marks: all.iter().enumerate().filter(|own| is_in(own.1)).map(mark).take(MOST_MARKS).collect(),
            }
        };
        let mut lanes = vec![
            moments("Rules", &|own| own.kind == Kind::Rule),
            moments("Look-aheads", &|own| !own.trees.is_empty()),
            moments("Goals and plans", &|own| matches!(own.kind, Kind::Goal | Kind::Plan | Kind::Operator)),
            moments("Surprises", &|own| matches!(own.kind, Kind::Surprise | Kind::Failure)),
        ];
        for robot in summary.robots.keys().chain(summary.vehicles.keys()).map(Some).chain([None]) {
            let own = summary.steps.iter().filter(|own| own.robot.as_ref() == robot).take(MOST_MARKS);
            let marks = own.map(|own| {
                bar(&own.name, if own.cause.is_some() { "failed" } else { "done" }, [Some(own.start), Some(own.end)])
            });
            let name = robot.map_or("Other steps".into(), |own| format!("Steps of {own}"));
            lanes.extend(lanes.iter().all(|own| own.name != name).then(|| Lane { name, marks: marks.collect() }));
        }
        lanes.retain(|own| !own.marks.is_empty());
        let entry = |own: &Decision| Entry {
            time: own.time,
            kind: own.kind,
            text: own.text.clone(),
            is_open: matches!(own.kind, Kind::Plan | Kind::Remark) || !own.trees.is_empty(),
            steps: steps(own),
            proof: nested(own.proof.iter().flat_map(|own| &own.0).map(proof_row).collect()),
            trees: own.trees.iter().map(tree).collect(),
        };
        Some(Self { duration: format!("{} s", brief(end)), lanes, entries: all.iter().map(entry).collect() })
    }
}
