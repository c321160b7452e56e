//! The vehicle level's schedule for its camera: between which bearings there is something left to see.

use super::chart::Chart;
use crate::hierarchy::{Mark, Sweep};
use crate::{Spot, Stance, wrapped};

/// What a vehicle searches with, as it looks now.
pub(super) struct Eye {
    pub pose: Stance,
    /// From side to side.
    pub angle: f64,
    pub range: f64,
}

/// The cells that the sweep will get to from where the vehicle is, in order.
#[derive(Clone, Default)]
pub(super) struct Glances(Vec<usize>);

impl Glances {
    /// The head turns by `range` either side of `heading`. `doubts` are places at which there may be a victim.
    pub fn schedule(
        &mut self,
        (chart, area): (&Chart, [Spot; 2]),
        (eye, heading, range): (&Eye, f64, f64),
        doubts: impl Iterator<Item = Spot>,
    ) -> Sweep {
        /// In rad/s, on the way there and back.
        const PACE: f64 = 1.4;
        let (grid, reach, half) = (chart.terrain.grid, eye.range - 0.3, range + 0.3 * eye.angle);
        let (rays, mut ends) = ((2.0 * half * reach / (1.5 * grid.cell)).ceil().max(1.0), [f64::MAX, f64::MIN]);
        let mut include = |bearing: f64| ends = [ends[0].min(bearing), ends[1].max(bearing)];
        self.0.clear();
        for bearing in (0..=rays as usize).map(|own| half * (2.0 * own as f64 / rays - 1.0)) {
            grid.march(eye.pose.at, Spot::towards(heading + bearing), reach, |index, _| {
                let mark = chart.terrain.marks[index];
                if mark == Mark::Free && chart.is_to_search(index, area) {
                    self.0.push(index);
                    include(bearing);
                }
                mark.is_open()
            });
        }
        self.0.sort_unstable();
        self.0.dedup();
        for way in doubts.map(|own| own - eye.pose.at) {
            let (bearing, pose) = (wrapped(way.bearing() - heading), Stance { heading: way.bearing(), ..eye.pose });
            _ = (bearing.abs() < half && chart.is_in_view(&Eye { pose, ..*eye }, eye.pose.at + way))
                .then(|| include(bearing));
        }
        let ([right, left], inset) = (ends, 0.25 * eye.angle);
        if right > left {
            return Sweep::default();
        }
        let (middle, half) = (heading + 0.5 * (right + left), (0.5 * (left - right) - inset).max(0.0));
        Sweep { from: middle - half, to: middle + half, period: (4.0 * half / PACE).max(0.5) }
    }

    /// With its neighbours, since the rays of the schedule miss some cells that the camera will not.
    pub fn covers(&self, cell: usize) -> bool {
        self.0.get(self.0.partition_point(|&own| own + 1 < cell)).is_some_and(|&own| own <= cell + 1)
    }

    pub fn cells(&self) -> impl Iterator<Item = usize> {
        self.0.iter().copied()
    }
}
