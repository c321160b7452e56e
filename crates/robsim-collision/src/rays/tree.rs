//! A binary tree of boxes along the axes, split by the surface-area heuristic.

use robsim_base::Vec3;
use robsim_model::Bounds;

#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    pub bounds: Bounds,
    /// A leaf's item, or the first of two nodes side by side, which is the lower along `axis`.
    pub index: u32,
    /// `None` for a leaf.
    pub axis: Option<u8>,
}

/// No branch is longer.
pub(super) const DEPTH: usize = 64;

fn area(own: Option<Bounds>) -> f64 {
    let Vec3 { x, y, z } = own.map_or(Vec3::zero(), |own| own.upper - own.lower);
    x * y + y * z + z * x
}

fn grown(sum: Option<Bounds>, more: Option<Bounds>) -> Option<Bounds> {
    sum.zip(more).map(|(a, b)| a.joined(b)).or(sum).or(more)
}

fn middle(own: &Bounds, axis: usize) -> f64 {
    (own.lower + own.upper).to_array()[axis]
}

/// The root comes first, and each box is a leaf.
pub(super) fn build(boxes: impl Iterator<Item = Bounds>) -> Vec<Node> {
    let mut items: Vec<(Bounds, u32)> = boxes.zip(0..).collect();
    let mut nodes = Vec::from_iter(items.first().map(|own| Node { bounds: own.0, index: 0, axis: None }));
    let mut open = Vec::from_iter((!items.is_empty()).then_some((0, 0..items.len(), 0)));
    while let Some((node, range, depth)) = open.pop() {
        let own = &mut items[range.clone()];
        let bounds = own.iter().fold(own[0].0, |sum, item| sum.joined(item.0));
        nodes[node] = Node { bounds, index: own[0].1, axis: None };
        if own.len() > 1 {
            let (axis, count) = split(own, depth < DEPTH / 2);
            let first = nodes.len();
            nodes[node] = Node { bounds, index: first as u32, axis: Some(axis as u8) };
            nodes.extend([nodes[node]; 2]);
            let cut = range.start + count;
            open.extend([(first + 1, cut..range.end, depth + 1), (first, range.start..cut, depth + 1)]);
        }
    }
    nodes
}

/// Puts the lower items first. It gives the axis, and how many they are.
fn split(items: &mut [(Bounds, u32)], may_be_uneven: bool) -> (usize, usize) {
    const BINS: usize = 12;
    let spread = Bounds::of_points(items.iter().map(|own| own.0.lower + own.0.upper)).unwrap_or_default();
    let (lower, size) = (spread.lower.to_array(), (spread.upper - spread.lower).to_array());
    let longest = (0..3).fold(0, |best, own| if size[own] > size[best] { own } else { best });
    let mut best = (f64::INFINITY, longest, items.len() / 2);
    for axis in (0..3).filter(|&own| may_be_uneven && size[own] > 0.0 && items.len() > 2) {
        let mut bins = [(None, 0); BINS];
        for (bounds, _) in &*items {
            let bin =
                &mut bins[(((middle(bounds, axis) - lower[axis]) / size[axis] * BINS as f64) as usize).min(BINS - 1)];
            *bin = (grown(bin.0, Some(*bounds)), bin.1 + 1);
        }
        let add = |sum: (Option<Bounds>, usize), own: &(Option<Bounds>, usize)| (grown(sum.0, own.0), sum.1 + own.1);
        for cut in (1..BINS).filter(|&own| bins[own].1 > 0) {
            let [low, high] = [&bins[..cut], &bins[cut..]].map(|own| own.iter().fold((None, 0), add));
            let cost = area(low.0) * low.1 as f64 + area(high.0) * high.1 as f64;
            best = if cost < best.0 && low.1 > 0 { (cost, axis, low.1) } else { best };
        }
    }
    let (_, axis, count) = best;
    items.select_nth_unstable_by(count, |a, b| middle(&a.0, axis).total_cmp(&middle(&b.0, axis)));
    (axis, count)
}

/// Shows `visit` the item of each leaf whose box meets `around`.
pub(super) fn meeting(nodes: &[Node], around: &Bounds, mut visit: impl FnMut(usize)) {
    let (mut open, mut count) = ([0; DEPTH], usize::from(!nodes.is_empty()));
    let is_short = |upper: Vec3, lower: Vec3| (upper.x < lower.x) | (upper.y < lower.y) | (upper.z < lower.z);
    while count > 0 {
        count -= 1;
        let Node { bounds, index, axis } = nodes[open[count] as usize];
        let is_apart = is_short(bounds.upper, around.lower) | is_short(around.upper, bounds.lower);
        match axis {
            _ if is_apart => {}
            None => visit(index as usize),
            Some(_) => (open[count], open[count + 1], count) = (index + 1, index, count + 2),
        }
    }
}
