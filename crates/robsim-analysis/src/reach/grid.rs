//! Cubes that fill a box.

use robsim_base::Vec3;

pub(super) struct Grid {
    /// The middle of one cell.
    pub anchor: Vec3,
    pub side: f64,
    first: Vec3,
    counts: [usize; 3],
}

impl Grid {
    /// With so many `cells` along the longest side of `bounds`, and some more around them.
    pub fn new([lower, upper]: [Vec3; 2], anchor: Vec3, cells: usize) -> Self {
        let size = upper - lower;
        let (side, spare) = (size.x.max(size.y).max(size.z).max(1e-3) / cells as f64, 2.0 + (cells / 12) as f64);
        let steps =
            |corner: Vec3, more: f64| Vec3::from((corner - anchor).to_array().map(|own| (own / side).round() + more));
        let (from, to) = (steps(lower, -spare), steps(upper, spare));
        Self { anchor, side, first: anchor + from * side, counts: (to - from).to_array().map(|own| own as usize + 1) }
    }

    fn place(&self, cell: usize) -> [usize; 3] {
        [cell % self.counts[0], cell / self.counts[0] % self.counts[1], cell / (self.counts[0] * self.counts[1])]
    }

    fn number(&self, place: [isize; 3]) -> Option<usize> {
        let within = |axis: usize| usize::try_from(place[axis]).ok().filter(|&own| own < self.counts[axis]);
        Some(within(0)? + self.counts[0] * (within(1)? + self.counts[1] * within(2)?))
    }

    pub fn middle(&self, cell: usize) -> Vec3 {
        self.first + Vec3::from(self.place(cell).map(|own| own as f64)) * self.side
    }

    pub fn cell_at(&self, point: Vec3) -> Option<usize> {
        self.number((point - self.first).to_array().map(|own| (own / self.side).round() as isize))
    }

    /// Those that share a face, and with `all` those too that share an edge or a corner.
    pub fn around(&self, cell: usize, all: bool) -> impl Iterator<Item = usize> {
        let (place, farthest) = (self.place(cell), if all { 3 } else { 1 });
        let shifts = (0..27).map(|own: isize| [own % 3 - 1, own / 3 % 3 - 1, own / 9 - 1]);
        let shifts = (1..=farthest).flat_map(move |far| {
            shifts.clone().filter(move |own| own.iter().map(|own| own.abs()).sum::<isize>() == far)
        });
        shifts.filter_map(move |shift| self.number([0, 1, 2].map(|axis| place[axis] as isize + shift[axis])))
    }
}
