//! The mobility level's sensing: what each point of a scan is, and which way its surface faces.

use robsim_base::Vec3;

use crate::hierarchy::signals::CloudSignals;
use crate::{Chassis, Spot, Stance};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    /// A lone return, or a lone lack of one.
    Noise,
    /// Nothing is there, or nothing low enough to matter.
    Open,
    Ground,
    Obstacle,
    /// Another vehicle, which is kept out of the map.
    Teammate,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Point {
    pub at: Spot,
    pub height: f64,
    pub class: Class,
    /// Towards the scanner, where its neighbours are in line.
    pub normal: Option<Spot>,
}

#[derive(Clone, Default)]
pub(super) struct Cloud {
    time: Option<f64>,
    /// The vehicle's place, and the scanner's.
    pub center: Spot,
    pub viewpoint: Vec3,
    pub points: Vec<Point>,
}

impl Cloud {
    /// `height` is the scanner's above the ground. It says whether there was a new scan.
    pub fn take(
        &mut self,
        (signals, row): (&CloudSignals, &[f64]),
        columns: usize,
        (chassis, height): (&Chassis, f64),
        others: impl Iterator<Item = (Spot, f64)> + Clone,
    ) -> bool {
        /// Beyond another vehicle's radius, for the time that its report has taken.
        const STALE: f64 = 0.18;
        let (time, beams) = (row[signals.time.start], row[signals.points.range()].as_chunks::<4>().0);
        self.viewpoint = Vec3::from_slice(&row[signals.viewpoint.range()]);
        if self.time.replace(time) == Some(time) || beams.iter().all(|own| *own == [0.0; 4]) {
            return false;
        }
        self.center = Spot::from_slice(&row[signals.pose.range()]);
        let (eye, ground) = (Spot::below(self.viewpoint), self.viewpoint.z - height);
        // One plane of beams meets the ground only while the vehicle is tilted, by an angle that is not known well.
        let lowest = if beams.len() > columns { chassis.climbs } else { chassis.climbs.max(0.5 * height) };
        let highest = chassis.ride + chassis.bounds.upper.z + 0.3;
        self.points.clear();
        for line in beams.chunks(columns) {
            let hit = |index: usize| line.get(index).filter(|own| own[3] > 0.0).map(|own| Spot::from_slice(own));
            for (index, &[x, y, z, has_hit]) in line.iter().enumerate() {
                let (at, beside) = (Spot::new(x, y), [index.wrapping_sub(1), index + 1].map(hit));
                let is_near = |other: &Spot| other.distance(at) < 0.1 + 0.08 * at.distance(eye);
                let class = match has_hit > 0.0 {
                    false if beside.iter().any(Option::is_some) => Class::Noise,
                    false => Class::Open,
                    true if z < ground + lowest => Class::Ground,
                    true if z > ground + highest => Class::Open,
                    true if columns > 2 && !beside.iter().flatten().any(is_near) => Class::Noise,
                    true if others.clone().any(|(other, radius)| other.distance(at) < radius + STALE) => {
                        Class::Teammate
                    }
                    true => Class::Obstacle,
                };
                let normal = (class == Class::Obstacle)
                    .then(|| facing(at, eye, |offset| hit(index.wrapping_add_signed(offset))))
                    .flatten();
                self.points.push(Point { at, height: z, class, normal });
            }
            let first = self.points.len() - line.len();
            distrust_loose_things(&mut self.points[first..], eye);
        }
        true
    }

    pub fn shift(&mut self, by: Stance) {
        let turn = Spot::towards(by.heading);
        let carry = |own: Spot| by.at + own.turned(turn);
        (self.center, self.viewpoint) =
            (carry(self.center), carry(Spot::below(self.viewpoint)).at_height(self.viewpoint.z));
        for point in &mut self.points {
            (point.at, point.normal) = (carry(point.at), point.normal.map(|own| own.turned(turn)));
        }
    }
}

/// What is small and stands free may be moving, and would drag the pose along. So it gets no faces to be matched by.
fn distrust_loose_things(line: &mut [Point], eye: Spot) {
    const SMALL: f64 = 1.2;
    let hits: Vec<(usize, Spot)> =
        line.iter().enumerate().filter(|own| own.1.class == Class::Obstacle).map(|own| (own.0, own.1.at)).collect();
    let mut start = 0;
    for piece in hits.chunk_by(|a, b| a.1.distance(b.1) < 0.15 + 0.08 * a.1.distance(eye)) {
        let (first, last) = (piece[0], piece[piece.len() - 1]);
        let is_hidden = |end: (usize, Spot), other: usize| {
            hits.get(other).is_some_and(|own| own.0.abs_diff(end.0) <= 2 && own.1.distance(eye) < end.1.distance(eye))
        };
        let is_free = !is_hidden(first, usize::wrapping_sub(start, 1)) && !is_hidden(last, start + piece.len());
        if is_free && piece.iter().all(|own| own.1.distance(first.1) < SMALL) {
            piece.iter().for_each(|own| line[own.0].normal = None);
        }
        start += piece.len();
    }
}

/// `neighbour` gives the point so many beams on.
fn facing(at: Spot, eye: Spot, neighbour: impl Fn(isize) -> Option<Spot>) -> Option<Spot> {
    /// Over a shorter line, noise would decide.
    const SPAN: f64 = 0.06;
    let end = |sign: isize| (1..=10).filter_map(|own| neighbour(sign * own)).find(|own| own.distance(at) > SPAN);
    let (first, last) = (end(-1)?, end(1)?);
    let normal = (last - first).left() * first.distance(last).recip();
    let is_straight = (at - first).dot(normal).abs() < 0.025
        && (first - at).dot(last - at) < 0.0
        && first.distance(last) < 0.3 + 0.15 * at.distance(eye);
    is_straight.then(|| normal * (eye - at).dot(normal).signum())
}
