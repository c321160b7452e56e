//! Shapes made ready for queries, and the choice of a method for each pair of kinds.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use parry3d_f64::math::Vector;
use robsim_base::{Pose, Vec3};
use robsim_model::{Bounds, Mesh, MeshUse, Shape};

use crate::convex::{Convex, Core, Placed};
use crate::frame::{Frame, vec3, vector};
use crate::hole::Bore;
use crate::manifold::{Clipper, Hint, Query, fineness};
use crate::meshed::Meshed;
use crate::patch::{Point, thin};
use crate::polytope::Polytope;
use crate::triangles::Gatherer;

/// Cheap to clone.
#[derive(Clone)]
pub struct Solid {
    kind: Arc<Kind>,
    /// Of the box around it.
    pub(crate) center: Vector,
    pub(crate) half: Vector,
}

enum Kind {
    /// All below z = 0.
    Floor,
    Bore(Bore),
    /// With the facets that a hole needs of it.
    Convex(Convex, OnceLock<Option<Arc<Polytope>>>),
    Mesh(Box<Meshed>),
}

#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub distance: f64,
    pub normal: Vec3,
}

/// A simple shape that holds a solid: a box or a cylinder along z, swollen by `rounding`.
#[derive(Clone, Copy, Debug)]
pub struct Outline {
    pub center: Vec3,
    /// Half its sizes before the swelling.
    pub core: Vec3,
    pub rounding: f64,
    pub is_round: bool,
    /// Whether it is the solid itself.
    pub is_exact: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Scratch {
    clipper: Clipper,
    gatherer: Gatherer,
    patch: [Vec<Point>; 2],
    of_piece: Vec<Point>,
}

/// Makes solids, and shares those of a mesh that is used again.
pub struct Solids {
    /// Where convex pieces are kept between runs.
    cache: Option<PathBuf>,
    known: HashMap<MeshKey, (Arc<Mesh>, Option<Solid>)>,
}

/// Its address, its scale and its use.
type MeshKey = (usize, [u64; 3], MeshUse);

impl Solids {
    pub fn new(cache: Option<PathBuf>) -> Self {
        Self { cache, known: HashMap::new() }
    }

    /// A shape with no size has none.
    pub fn of(&mut self, shape: &Shape, mesh_use: MeshUse) -> Option<Solid> {
        let convex = |core, radius| Solid::convex(Convex::new(core, radius));
        let solid = match *shape {
            Shape::Box { size } => convex(Core::Box(vector(size) * 0.5), 0.0),
            Shape::Cylinder { radius, length } => convex(Core::Cylinder { radius, half: length * 0.5 }, 0.0),
            Shape::Capsule { radius, length } if length > 0.0 => convex(Core::Segment(length * 0.5), radius),
            Shape::Capsule { radius, .. } | Shape::Sphere { radius } => convex(Core::Point, radius),
            Shape::Ellipsoid { radii } => convex(Core::Ellipsoid(vector(radii)), 0.0),
            Shape::Hole(ref hole) => Solid {
                kind: Arc::new(Kind::Bore(Bore::new(hole))),
                center: Vector::ZERO,
                half: vector(hole.size) * 0.5,
            },
            Shape::Mesh { ref mesh, scale } => {
                let make = || (mesh.clone(), Solid::of_mesh(mesh, scale, mesh_use, self.cache.clone()));
                return self
                    .known
                    .entry((Arc::as_ptr(mesh).addr(), scale.key(), mesh_use))
                    .or_insert_with(make)
                    .1
                    .clone();
            }
        };
        (solid.half.max_element() > 0.0).then_some(solid)
    }
}

impl Solid {
    pub fn floor() -> Self {
        Self { kind: Arc::new(Kind::Floor), center: Vector::ZERO, half: Vector::splat(1e100) }
    }

    pub(crate) fn convex(shape: Convex) -> Self {
        Self { center: shape.center, half: shape.half, kind: Arc::new(Kind::Convex(shape, OnceLock::new())) }
    }

    fn of_mesh(mesh: &Arc<Mesh>, scale: Vec3, mesh_use: MeshUse, cache: Option<PathBuf>) -> Option<Self> {
        let bounds = Bounds::of_points(mesh.vertices.iter().map(|own| own.times(scale)));
        let bounds = bounds.filter(|own| own.lower != own.upper && !mesh.triangles.is_empty())?;
        let ([lower, upper], own) =
            ([bounds.lower, bounds.upper].map(vector), Meshed::new(mesh.clone(), vector(scale), mesh_use, cache));
        Some(Self {
            kind: Arc::new(Kind::Mesh(Box::new(own))),
            center: lower.midpoint(upper),
            half: (upper - lower) * 0.5,
        })
    }

    pub fn is_surface(&self) -> bool {
        self.mesh_used_as(MeshUse::Surface).is_some()
    }

    /// Whether it is the surface of a closed mesh, around this point of its frame.
    pub fn encloses(&self, point: Vec3) -> bool {
        let is_near = (vector(point) - self.center).abs().cmplt(self.half).all();
        is_near
            && self
                .mesh_used_as(MeshUse::Surface)
                .is_some_and(|own| own.is_solid() && own.surface().is_behind(vector(point)))
    }

    pub fn outline(&self) -> Outline {
        /// Half the size of the box that stands for the floor.
        const FAR: f64 = 1e5;
        let (center, core) = (vec3(self.center), vec3(self.half));
        let exact = Outline { center, core, rounding: 0.0, is_round: false, is_exact: true };
        match &*self.kind {
            Kind::Floor => Outline { center: Vec3::new(0.0, 0.0, -FAR), core: [FAR; 3].into(), ..exact },
            Kind::Convex(Convex { core: Core::Box(_), .. }, _) => exact,
            Kind::Convex(Convex { core: Core::Cylinder { .. }, .. }, _) => Outline { is_round: true, ..exact },
            Kind::Convex(Convex { core: core @ (Core::Point | Core::Segment(_)), radius, .. }, _) => {
                Outline { core: vec3(core.support(Vector::Z)), rounding: *radius, ..exact }
            }
            _ => Outline { is_exact: false, ..exact },
        }
    }

    /// How far it can be from the line along `axis` through the centre of its outline.
    pub fn girth(&self, axis: usize) -> f64 {
        let aside = |own: Vector| (own - Vector::AXES[axis] * own[axis]).length();
        match &*self.kind {
            Kind::Mesh(own) => own.points().into_iter().map(|own| aside(own - self.center)).fold(0.0, f64::max),
            Kind::Convex(Convex { core: Core::Cylinder { .. } | Core::Segment(_), .. }, _) if axis == 2 => self.half.x,
            _ => aside(self.half),
        }
    }

    fn mesh_used_as(&self, wanted: MeshUse) -> Option<&Meshed> {
        if let Kind::Mesh(own) = &*self.kind { Some(&**own).filter(|own| own.mesh_use == wanted) } else { None }
    }

    /// In a pair, the one of higher rank comes first, and the other is taken as convex.
    pub(crate) fn rank(&self) -> u8 {
        match &*self.kind {
            Kind::Floor => 3,
            Kind::Mesh(own) if own.mesh_use == MeshUse::Surface => 2,
            Kind::Bore(_) => 1,
            Kind::Convex(..) | Kind::Mesh(_) => 0,
        }
    }

    /// The triangles that rays meet, if it is a mesh and not just its hull.
    pub(crate) fn triangles(&self) -> Option<&crate::triangles::Triangles> {
        self.mesh_used_as(MeshUse::Surface).or(self.mesh_used_as(MeshUse::Pieces)).map(Meshed::surface)
    }

    pub(crate) fn is_floor(&self) -> bool {
        matches!(*self.kind, Kind::Floor)
    }

    fn as_convex(&self) -> Option<&Convex> {
        match &*self.kind {
            Kind::Floor => None,
            Kind::Bore(bore) => Some(&bore.block),
            Kind::Convex(shape, _) => Some(shape),
            Kind::Mesh(own) => (own.mesh_use != MeshUse::Surface).then(|| own.hull()),
        }
    }

    /// The parts of two solids, if those say more than their hulls do.
    fn pieces<'a>(&'a self, other: &'a Self) -> Option<[&'a [Self]; 2]> {
        let parts = |own: &'a Self| {
            let pieces = own.mesh_used_as(MeshUse::Pieces).map(Meshed::pieces).filter(|own| own.len() > 1);
            pieces.unwrap_or(std::slice::from_ref(own))
        };
        (!self.is_floor()).then(|| [parts(self), parts(other)]).filter(|own| own[0].len() + own[1].len() > 2)
    }

    fn facets(&self) -> Option<&Polytope> {
        match (&*self.kind, &self.as_convex()?.core) {
            (_, Core::Hull(hull)) => Some(hull),
            (Kind::Convex(shape, facets), _) => facets.get_or_init(|| shape.core.faceted()).as_deref(),
            _ => None,
        }
    }

    /// A gap that the boxes around the two are sure to have, where `other` has `frame` in this one's.
    pub(crate) fn bound(&self, other: &Self, frame: &Frame) -> f64 {
        let (center, half) = (frame.point(other.center), frame.spread(other.half));
        if self.is_floor() {
            center.z - half.z
        } else {
            ((center - self.center).abs() - self.half - half).max_element()
        }
    }

    /// Fills `found` with the points at which `other` touches, in this one's frame. The result is a gap that the two are sure to have.
    pub(crate) fn touch(
        &self,
        (other, frame): (&Self, Frame),
        query: Query,
        (scratch, hint): (&mut Scratch, &mut Hint),
        found: &mut Vec<Point>,
    ) -> f64 {
        let gap = self.touch_whole((other, frame), query, (scratch, hint), found);
        let Some([first, second]) = (!found.is_empty()).then(|| self.pieces(other)).flatten() else { return gap };
        let (mut points, mut least) = (std::mem::take(&mut scratch.of_piece), f64::INFINITY);
        found.clear();
        for (a, b) in first.iter().flat_map(|a| second.iter().map(move |b| (a, b))) {
            let mut gap = a.bound(b, &frame);
            if gap <= query.margin {
                gap = gap.max(a.touch_whole((b, frame), query, (scratch, &mut Hint::default()), &mut points));
                found.append(&mut points);
            }
            least = least.min(gap);
        }
        scratch.of_piece = points;
        least
    }

    /// A mesh in pieces is taken as its hull.
    fn touch_whole(
        &self,
        (other, frame): (&Self, Frame),
        query: Query,
        (scratch, hint): (&mut Scratch, &mut Hint),
        found: &mut Vec<Point>,
    ) -> f64 {
        let Some(b) = other.as_convex().map(|shape| Placed { shape, frame }) else { return f64::INFINITY };
        let Scratch { clipper, gatherer, patch: [patch, corners], .. } = scratch;
        match (&*self.kind, self.as_convex()) {
            (Kind::Mesh(own), None) => own.surface().touch(&b, query.margin, (clipper, gatherer), found),
            // The hole of the second of two blocks is ignored.
            (Kind::Bore(bore), _) if other.rank() == 0 => {
                bore.touch((&b, other.facets()), query, (clipper, hint), found)
            }
            (_, Some(shape)) => {
                return clipper.touch(&Placed { shape, frame: Frame::IDENTITY }, &b, query, hint, found);
            }
            (_, None) => {
                clipper.touch_plane((Vector::ZERO, Vector::Z), &[], &b, patch);
                let gap = patch.iter().map(|own| own.gap).fold(f64::INFINITY, f64::min);
                patch.retain(|own| own.gap <= query.margin);
                if patch.len() > 8 {
                    thin(patch, fineness(&b, &b), corners, found)
                } else {
                    found.append(patch)
                }
                patch.clear();
                return gap;
            }
        }
        f64::NEG_INFINITY
    }

    /// Finds now the convex pieces that a first touch would need.
    pub fn prepare(&self) {
        self.mesh_used_as(MeshUse::Pieces).map(Meshed::pieces);
    }

    /// `direction` has unit length. A ray that starts inside a convex shape hits at once.
    pub fn ray(&self, pose: &Pose, origin: Vec3, direction: Vec3, range: f64) -> Option<Hit> {
        let frame = Frame::new(pose);
        let (origin, direction) = (frame.local_point(vector(origin)), frame.local_direction(vector(direction)));
        let (distance, normal) = match &*self.kind {
            Kind::Floor if origin.z <= 0.0 => Some((0.0, -direction)),
            Kind::Floor => Some((-origin.z / direction.z, Vector::Z)).filter(|own| direction.z < 0.0 && own.0 <= range),
            Kind::Mesh(own) if own.mesh_use != MeshUse::Hull => own.surface().ray(origin, direction, range),
            Kind::Bore(bore) => bore.ray(origin, direction, range),
            _ => self.as_convex()?.ray(origin, direction, range),
        }?;
        Some(Hit { distance, normal: vec3(frame.axes * normal) })
    }
}

/// Scratch for finding distances.
#[derive(Clone, Default)]
pub struct Ruler(Scratch, Vec<Point>);

impl Ruler {
    /// The gap between two solids, which is negative where they overlap, or `below` if it is no less than that.
    pub fn distance(&mut self, both: [(&Solid, &Pose); 2], below: f64) -> f64 {
        self.sure_gap(both, below, f64::INFINITY)
    }

    /// The same, but a result above `enough` may be less than the gap. Boxes and hulls give that at far less cost.
    pub fn sure_gap(&mut self, mut both: [(&Solid, &Pose); 2], below: f64, enough: f64) -> f64 {
        both.sort_by_key(|own| std::cmp::Reverse(own.0.rank()));
        let [(first, pose), (second, other)] = both;
        let frame = Frame::new(pose).local(&Frame::new(other));
        if enough < below
            && let boxed = first.bound(second, &frame)
            && boxed > enough
        {
            return boxed.min(below);
        }
        let gap = self.between_wholes([first, second], frame, below);
        let Some([first, second]) = (gap < below.min(enough)).then(|| first.pieces(second)).flatten() else {
            return gap;
        };
        let pairs = first.iter().flat_map(|a| second.iter().map(move |b| [a, b]));
        pairs.fold(below, |least, own| self.between_wholes(own, frame, least))
    }

    fn between_wholes(&mut self, [first, second]: [&Solid; 2], frame: Frame, below: f64) -> f64 {
        let Self(scratch, found) = self;
        if first.bound(second, &frame) >= below {
            return below;
        }
        if let Some((own, shape)) = first.mesh_used_as(MeshUse::Surface).zip(second.as_convex()) {
            let placed = Placed { shape, frame };
            if !first.encloses(vec3(placed.center())) {
                return own.surface().distance(&placed, below, &mut scratch.clipper);
            }
            let gap = own.surface().distance(&placed, f64::MAX, &mut scratch.clipper);
            return if gap > 0.0 { -gap - 2.0 * second.half.min_element() } else { gap }.min(below);
        }
        found.clear();
        let query = Query { margin: 1e100, travel: Vector::ZERO };
        match first.touch_whole((second, frame), query, (scratch, &mut Hint::default()), found) {
            f64::NEG_INFINITY => found.iter().map(|own| own.gap).fold(below, f64::min),
            gap => gap.min(below),
        }
    }
}

impl std::fmt::Debug for Solid {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "a solid within {} of {}", self.half, self.center)
    }
}
