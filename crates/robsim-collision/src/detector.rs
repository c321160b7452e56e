//! Finds all that touches or is about to, among many moving solids.
//!
//! Each solid has a box with room to move in, and the pairs are listed afresh only when one leaves its own. A pair that
//! was found apart is not asked again until its solids have moved far enough to have closed the gap.

use parry3d_f64::math::Vector;
use robsim_base::{Pose, Vec3};

use crate::frame::{Frame, vec3, vector};
use crate::manifold::{Hint, Query};
use crate::patch::Point;
use crate::solid::{Scratch, Solid};

/// A gap that counts even between bodies at rest.
pub const MARGIN: f64 = 1e-4;

#[derive(Clone, Debug)]
pub struct Collider {
    pub body: usize,
    pub x_body_solid: Pose,
    pub solid: Solid,
}

/// Of a body, in the world.
#[derive(Clone, Copy, Debug)]
pub struct Motion {
    pub pose: Pose,
    /// How far its origin is about to move, and how far it is about to turn.
    pub shift: Vec3,
    pub turn: Vec3,
    /// No point of it will move further than this.
    pub reach: f64,
}

/// A point of contact, in the world.
#[derive(Clone, Copy, Debug)]
pub struct Touch {
    /// On the smaller of the two solids.
    pub point: Vec3,
    /// From the first to the second.
    pub normal: Vec3,
    pub gap: f64,
    /// A point and a vector. As that point of the second moves by s, the gap closes by half of (vector · s)².
    pub bend: Option<[Vec3; 2]>,
}

#[derive(Clone, Copy)]
struct Place {
    /// `None` where the two are one.
    x_body_solid: Option<Frame>,
    frame: Frame,
    center: Vector,
    radius: f64,
    /// No point of it has gone further than this in all.
    odometer: f64,
    /// The box that the list of pairs allows for.
    lower: Vector,
    upper: Vector,
}

#[derive(Clone, Copy)]
struct Pair {
    colliders: [usize; 2],
    hint: Hint,
    /// The sum of the two odometers at which they could first meet.
    clear_until: f64,
}

#[derive(Clone)]
pub struct Detector {
    places: Vec<Place>,
    /// In order.
    pairs: Vec<Pair>,
    old_pairs: Vec<Pair>,
    sweep: Vec<usize>,
    scratch: Scratch,
    points: Vec<Point>,
    touches: Vec<Touch>,
}

impl Collider {
    /// No point of it is further from its body's origin.
    pub fn reach(&self) -> f64 {
        (self.x_body_solid * vec3(self.solid.center)).norm() + self.solid.half.length()
    }

    /// Half the diagonal of the box around it.
    pub fn size(&self) -> f64 {
        self.solid.half.length()
    }
}

impl Detector {
    pub fn new(colliders: &[Collider]) -> Self {
        let place = |own: &Collider| Place {
            x_body_solid: (own.x_body_solid != Pose::identity()).then(|| Frame::new(&own.x_body_solid)),
            frame: Frame::IDENTITY,
            center: own.solid.center,
            radius: own.size(),
            odometer: 0.0,
            lower: Vector::INFINITY,
            upper: Vector::NEG_INFINITY,
        };
        Self {
            places: colliders.iter().map(place).collect(),
            pairs: Vec::with_capacity(4 * colliders.len()),
            old_pairs: Vec::with_capacity(4 * colliders.len()),
            sweep: (0..colliders.len()).collect(),
            scratch: Scratch::default(),
            points: Vec::new(),
            touches: Vec::new(),
        }
    }

    /// Shows `found` each pair of colliders that may touch during the motions, in order, with the middle of the smaller.
    /// `may_touch` takes two bodies, and must not change its mind.
    pub fn find(
        &mut self,
        (colliders, motions): (&[Collider], &[Motion]),
        may_touch: impl Fn(usize, usize) -> bool,
        mut found: impl FnMut([usize; 2], Vec3, &[Touch]),
    ) {
        if self.follow(colliders, motions) {
            self.list_pairs(colliders, motions, may_touch);
        }
        for Pair { colliders: indices, hint, clear_until } in &mut self.pairs {
            let ([a, b], [first, second]) = (indices.map(|own| &self.places[own]), indices.map(|own| &colliders[own]));
            let [of_a, of_b] = [first, second].map(|own| &motions[own.body]);
            let (margin, odometers) = (MARGIN + of_a.reach + of_b.reach, a.odometer + b.odometer);
            if odometers + margin < *clear_until {
                continue;
            }
            let frame = a.frame.local(&b.frame);
            let mut gap = first.solid.bound(&second.solid, &frame);
            let (is_second_smaller, points) = (b.radius <= a.radius, &mut self.points);
            let center = if is_second_smaller { b.center } else { a.center };
            points.clear();
            if gap <= margin {
                let travel =
                    |own: &Motion| vector(own.shift) + vector(own.turn).cross(center - vector(own.pose.position));
                let query = Query { margin, travel: a.frame.local_direction(travel(of_b) - travel(of_a)) };
                gap = gap.max(first.solid.touch((&second.solid, frame), query, (&mut self.scratch, hint), points));
            }
            *clear_until = odometers + gap;
            let touch = |own: &Point| Touch {
                point: vec3(a.frame.point(if is_second_smaller { own.at } else { own.reversed().at })),
                normal: vec3(a.frame.axes * own.normal),
                gap: own.gap,
                bend: own.bend.map(|[at, across]| [a.frame.point(at), a.frame.axes * across].map(vec3)),
            };
            self.touches.clear();
            self.touches.extend(points.iter().filter(|own| own.normal.is_finite() && own.gap.is_finite()).map(touch));
            if !self.touches.is_empty() {
                found(*indices, vec3(center), &self.touches);
            }
        }
    }

    /// Says whether any solid has left its box.
    fn follow(&mut self, colliders: &[Collider], motions: &[Motion]) -> bool {
        let mut has_left = false;
        for (place, Collider { body, solid, .. }) in self.places.iter_mut().zip(colliders) {
            let body_frame = Frame::new(&motions[*body].pose);
            let frame = match &place.x_body_solid {
                Some(own) => body_frame.then(own),
                None => body_frame,
            };
            let (center, turned) = (frame.point(solid.center), frame.axes - place.frame.axes);
            if !solid.is_floor() {
                let squares =
                    turned.x_axis.length_squared() + turned.y_axis.length_squared() + turned.z_axis.length_squared();
                place.odometer += center.distance(place.center) + (0.5 * squares).sqrt() * place.radius;
            }
            (place.frame, place.center) = (frame, center);
            let [lower, upper] = place.bounds(solid, motions[*body].reach + MARGIN);
            has_left |= lower.cmplt(place.lower).any() || upper.cmpgt(place.upper).any();
        }
        has_left
    }

    fn list_pairs(&mut self, colliders: &[Collider], motions: &[Motion], may_touch: impl Fn(usize, usize) -> bool) {
        for (place, Collider { body, solid, .. }) in self.places.iter_mut().zip(colliders) {
            let room = 2.0 * MARGIN + 16.0 * motions[*body].reach + 0.2 * solid.half.min_element().min(1.0);
            [place.lower, place.upper] = place.bounds(solid, room);
        }
        // The sweep goes the way in which the solids are most spread out.
        let (places, centers) = (&self.places, || self.places.iter().map(|own| own.center));
        let middle = centers().sum::<Vector>() / places.len() as f64;
        let axis = centers().map(|own| (own - middle).abs()).sum::<Vector>().max_position();
        self.sweep.sort_unstable_by(|&a, &b| places[a].lower[axis].total_cmp(&places[b].lower[axis]));
        std::mem::swap(&mut self.pairs, &mut self.old_pairs);
        self.pairs.clear();
        for (position, &own) in self.sweep.iter().enumerate() {
            let Place { lower, upper, .. } = places[own];
            for &other in
                self.sweep[position + 1..].iter().take_while(|&&other| places[other].lower[axis] <= upper[axis])
            {
                let overlaps = places[other].lower.cmple(upper).all() && lower.cmple(places[other].upper).all();
                if overlaps && may_touch(colliders[own].body, colliders[other].body) {
                    let mut both = [own, other];
                    both.sort_unstable_by_key(|&index| (std::cmp::Reverse(colliders[index].solid.rank()), index));
                    let known = self.old_pairs.binary_search_by_key(&both, |pair| pair.colliders);
                    let new = Pair { colliders: both, hint: Hint::default(), clear_until: f64::NEG_INFINITY };
                    self.pairs.push(known.map_or(new, |index| self.old_pairs[index]));
                }
            }
        }
        self.pairs.sort_unstable_by_key(|pair| pair.colliders);
    }
}

impl Place {
    fn bounds(&self, solid: &Solid, room: f64) -> [Vector; 2] {
        let half = self.frame.spread(solid.half) + room;
        [self.center - half, self.center + half]
    }
}
