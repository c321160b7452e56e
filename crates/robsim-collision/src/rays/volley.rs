//! Rays in packets of SIMD lanes. A bundle of packets goes down the tree as one, and sheds those at its ends that miss a box.

use robsim_base::{LaneJob, Mask, Mat3, Pose, Real, Vec3};

use super::Caster;
use super::targets::{reciprocals, through_box};
use super::tree::{DEPTH, Node};

pub(super) struct Volley<'a> {
    pub caster: &'a Caster,
    pub pose: &'a Pose,
    pub directions: &'a [Vec3],
    pub distances: &'a mut [f64],
}

#[derive(Clone, Copy)]
struct Packet<T> {
    direction: Vec3<T>,
    reciprocals: Vec3<T>,
    nearest: T,
}

impl<T: Real> Packet<T> {
    /// Where its rays enter a node's box, and which do so before they have met anything.
    #[inline(always)]
    fn meets(&self, node: &Node, origin: Vec3) -> (T, T::Mask) {
        let (entry, exit) = through_box(&node.bounds, origin, self.reciprocals);
        (entry, entry.at_most(exit.smaller(self.nearest)))
    }
}

#[inline(always)]
fn trace<T: Real>(caster: &Caster, origin: Vec3, packets: &mut [Packet<T>]) {
    let (mut open, mut count) = ([(0u32, 0u16, packets.len() as u16); DEPTH], usize::from(!caster.nodes.is_empty()));
    while count > 0 {
        count -= 1;
        let (next, from, to) = open[count % DEPTH];
        let (node, mut from, mut to) = (&caster.nodes[next as usize], from as usize, to as usize);
        let Some(axis) = node.axis else {
            let target = &caster.targets[node.index as usize];
            for own in &mut packets[from..to] {
                let (entry, meets) = own.meets(node, origin);
                if meets.any() {
                    let distance = target.distance(origin, own.direction, entry, own.nearest);
                    own.nearest = T::select(meets & distance.below(own.nearest), distance, own.nearest);
                }
            }
            continue;
        };
        while from < to && !packets[from].meets(node, origin).1.any() {
            from += 1;
        }
        while from + 1 < to && !packets[to - 1].meets(node, origin).1.any() {
            to -= 1;
        }
        if from < to {
            // The side that the origin is on comes first.
            let [low, high] =
                [&caster.nodes[node.index as usize].bounds, &caster.nodes[node.index as usize + 1].bounds];
            let side = u32::from((origin * 2.0 - low.upper - high.lower).to_array()[axis as usize % 3] > 0.0);
            open[count % DEPTH] = (node.index + 1 - side, from as u16, to as u16);
            open[(count + 1) % DEPTH] = (node.index + side, from as u16, to as u16);
            count += 2;
        }
    }
}

impl Volley<'_> {
    #[inline(always)]
    fn in_bundles<T: Real, const PACKETS: usize>(self) {
        let (rotation, origin, size) = (Mat3::<T>::of(&self.pose.rotation), self.pose.position, PACKETS * T::LANES);
        let mut packets = [Packet { direction: Vec3::zero(), reciprocals: Vec3::zero(), nearest: T::zero() }; PACKETS];
        for (directions, distances) in self.directions.chunks(size).zip(self.distances.chunks_mut(size)) {
            let last = directions.len().min(distances.len()) - 1;
            let packets = &mut packets[..=last / T::LANES];
            for (index, packet) in packets.iter_mut().enumerate() {
                let first = index * T::LANES;
                let [x, y, z] = [
                    T::from_lanes(
                        #[inline(always)]
                        |lane| directions[last.min(first + lane)].x,
                    ),
                    T::from_lanes(
                        #[inline(always)]
                        |lane| directions[last.min(first + lane)].y,
                    ),
                    T::from_lanes(
                        #[inline(always)]
                        |lane| directions[last.min(first + lane)].z,
                    ),
                ];
                let range = T::from_lanes(
                    #[inline(always)]
                    |lane| distances[last.min(first + lane)],
                );
                let direction = rotation * Vec3::new(x, y, z);
                let reciprocals = reciprocals(direction);
                *packet = Packet { direction, reciprocals, nearest: self.caster.to_floor(origin, reciprocals, range) };
            }
            trace(self.caster, origin, packets);
            for (distances, packet) in distances.chunks_mut(T::LANES).zip(&*packets) {
                for (lane, own) in distances.iter_mut().enumerate() {
                    *own = packet.nearest.lane(lane);
                }
            }
        }
    }
}

impl LaneJob for Volley<'_> {
    type Output = ();

    fn run<T: Real>(self) {
        T::accelerated(
            #[inline(always)]
            || {
                if self.directions.len() > 8 * T::LANES {
                    self.in_bundles::<T, 48>()
                } else {
                    self.in_bundles::<T, 8>()
                }
            },
        );
    }
}
