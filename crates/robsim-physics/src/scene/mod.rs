//! What surrounds a plant: solids that touch, loose bodies, and ties. It steps in plain `f64`.
//!
//! A step is a drift to its middle, one kick, and a drift to its end. Constraints are taken at the middle, and act on
//! the velocity at the end. So their springs are those of the middle of the next step, and a blow does not ring.

mod bolts;
mod contacts;
mod loose;
mod outcome;
mod stepping;
mod ties;

use robsim_base::{Pose, Vec3};
use robsim_collision::Collider;
use robsim_dynamics::Load;
use robsim_model::{MassProperties, Material};

pub use bolts::{Bolt, BoltState, Driver};
use contacts::Memory;
pub use loose::Loose;
use loose::Rigid;
pub use outcome::{BodyContact, Contact, Outcome};
pub(crate) use stepping::SLIGHT;
pub use stepping::SceneWorkspace;
pub use ties::Tie;

/// Of a contact for which nobody states any.
pub const USUAL_FRICTION: f64 = 0.5;
pub const USUAL_STIFFNESS: f64 = 1e7;
/// Damping over stiffness.
pub const USUAL_RELAXATION: f64 = 1e-3;

/// What moves a body.
#[derive(Clone, Copy, Debug)]
pub enum Seat {
    Fixed(Pose),
    /// That of the plant's tree with this number.
    Link(usize),
    /// Its entry of [`SceneState::loose`].
    Loose(usize),
}

#[derive(Clone, Debug)]
pub struct Body {
    pub seat: Seat,
    pub moves: bool,
    /// Bodies of one group never touch each other, and neither do those of one family.
    pub group: usize,
    pub family: Option<usize>,
}

/// Fixed once built, and shared between threads.
#[derive(Clone, Debug)]
pub struct Scene {
    pub bodies: Vec<Body>,
    pub colliders: Vec<Collider>,
    /// One for each collider.
    pub materials: Vec<Material>,
    /// For a contact whose sides state nothing.
    pub usual: Material,
    /// Of groups and of bodies that never touch, the lesser first, in order.
    pub apart_groups: Vec<[usize; 2]>,
    pub apart_bodies: Vec<[usize; 2]>,
    /// One for each entry of [`SceneState::loose`].
    pub masses: Vec<MassProperties>,
    pub ties: Vec<Tie>,
    pub bolts: Vec<Bolt>,
    pub gravity: Vec3,
}

/// All that a scene's future depends on, with the inputs that hold during the next step.
#[derive(Clone, Debug, Default)]
pub struct SceneState {
    pub loose: Vec<Loose>,
    /// Each `link` is an entry of `loose`.
    pub loads: Vec<Load>,
    pub bolts: Vec<BoltState>,
    /// One for each bolt.
    pub drivers: Vec<Option<Driver>>,
    memory: Memory,
    /// Of each entry of the plant's `v` in the last step, if that was under constraints: a first guess at the next.
    accelerations: Vec<f64>,
}

impl Scene {
    pub fn may_touch(&self, a: usize, b: usize) -> bool {
        let ([first, second], sorted) =
            ([a, b].map(|own| &self.bodies[own]), |[a, b]: [usize; 2]| [a.min(b), a.max(b)]);
        (first.moves || second.moves)
            && first.group != second.group
            && (first.family.is_none() || first.family != second.family)
            && self.apart_groups.binary_search(&sorted([first.group, second.group])).is_err()
            && self.apart_bodies.binary_search(&sorted([a, b])).is_err()
    }

    fn is_bare(&self) -> bool {
        /// With more, trying every pair would take too long.
        const FEW: usize = 100;
        let bodies = || self.colliders.iter().map(|own| own.body);
        !self.bodies.iter().any(|own| matches!(own.seat, Seat::Loose(_)))
            && self.ties.is_empty()
            && self.bolts.is_empty()
            && self.colliders.len() <= FEW
            && !bodies().any(|a| bodies().any(|b| self.may_touch(a, b)))
    }
}

impl SceneState {
    pub fn new(loose: Vec<Loose>, bolts: Vec<BoltState>) -> Self {
        Self { loose, drivers: vec![None; bolts.len()], bolts, ..Self::default() }
    }

    /// For a scene that robots have come to or left. `new` gives what each collider has become, if anything.
    pub fn renumber(&mut self, new: impl Fn(usize) -> Option<usize>) {
        self.memory.renumber(new);
        self.accelerations.clear();
    }
}
