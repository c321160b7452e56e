//! Points of contact, and how those that lie in one plane are thinned out.

use parry3d_f64::math::Vector;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Point {
    /// On the second shape.
    pub at: Vector,
    /// From the first shape to the second.
    pub normal: Vector,
    pub gap: f64,
    /// See [`crate::Touch::bend`].
    pub bend: Option<[Vector; 2]>,
}

impl Point {
    pub fn new(at: Vector, normal: Vector, gap: f64) -> Self {
        Self { at, normal, gap, bend: None }
    }

    /// With the shapes' roles swapped.
    pub fn reversed(&self) -> Self {
        Self { at: self.at - self.normal * self.gap, normal: -self.normal, ..*self }
    }
}

/// The corners of the convex outline of `items`, anticlockwise about `normal`. What is within `flat` of a side is none.
pub(crate) fn outline<T: Copy>(
    items: &mut [T],
    at: impl Fn(&T) -> Vector,
    normal: Vector,
    flat: f64,
    corners: &mut Vec<T>,
) {
    // Askew, so that the sides of a box do not tie.
    let (first, second) = normal.any_orthonormal_pair();
    let across = first * 0.92 + second * 0.39;
    items.sort_unstable_by(|a, b| at(a).dot(across).total_cmp(&at(b).dot(across)));
    corners.clear();
    for _ in 0..2 {
        let kept = corners.len();
        for item in &*items {
            while let [.., before, last] = &corners[kept..] {
                let side = at(item) - at(before);
                if (at(last) - at(before)).cross(side).dot(normal) > flat * side.length() {
                    break;
                }
                corners.pop();
            }
            corners.push(*item);
        }
        corners.pop();
        items.reverse();
    }
    corners.dedup_by(|a, b| at(a).distance(at(b)) <= flat);
    if corners.is_empty() {
        corners.extend(items.first());
    }
}

/// Adds to `kept` the corners of a patch, eight at most, and its deepest point. Those closer than `fine` count as one.
pub(crate) fn thin(patch: &mut [Point], fine: f64, corners: &mut Vec<Point>, kept: &mut Vec<Point>) {
    const MOST: usize = 8;
    let Some(&deepest) = patch.iter().min_by(|a, b| a.gap.total_cmp(&b.gap)) else { return };
    outline(patch, |own| own.at, deepest.normal, fine, corners);
    while corners.len() > MOST {
        let count = corners.len();
        // The weights break the ties of a regular polygon the same way each time.
        let loss = |&index: &usize| {
            let [before, own, after] = [count - 1, 0, 1].map(|shift| corners[(index + shift) % count].at);
            (own - before).cross(after - own).length() * (1.0 + 1e-3 * index as f64)
        };
        corners.remove((0..count).min_by(|a, b| loss(a).total_cmp(&loss(b))).unwrap_or(0));
    }
    if corners.iter().all(|own| own.gap > deepest.gap + 1e-3 * fine) {
        corners.retain(|own| own.at.distance(deepest.at) > 2.0 * fine);
        corners.push(deepest);
    }
    kept.append(corners);
}
