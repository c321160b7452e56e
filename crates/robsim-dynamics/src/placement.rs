//! Where a body stands in its parent's frame, in the cheapest form that its joint allows.

use robsim_base::{Mat3, Pose, Quat, Real, Sym3, Turn, Vec3};

use crate::tree::{Kind, Tree};
use crate::workspace::Workspace;

/// The pose of a child frame in a parent frame.
pub(crate) trait Placement<T: Real> {
    /// The child's origin in the parent's frame.
    fn offset(&self) -> Vec3<T>;
    fn to_parent(&self, vector: Vec3<T>) -> Vec3<T>;
    fn to_child(&self, vector: Vec3<T>) -> Vec3<T>;
    /// R M Rᵀ.
    fn matrix_to_parent(&self, matrix: &Mat3<T>) -> Mat3<T>;
    fn symmetric_to_parent(&self, matrix: &Sym3<T>) -> Sym3<T>;
    /// The child's pose in the frame in which the parent has `x_a_parent`.
    fn after(&self, x_a_parent: &Pose<T>) -> Pose<T>;
}

impl<T: Real> Placement<T> for Pose<T> {
    #[inline(always)]
    fn offset(&self) -> Vec3<T> {
        self.position
    }

    #[inline(always)]
    fn to_parent(&self, vector: Vec3<T>) -> Vec3<T> {
        self.rotation * vector
    }

    #[inline(always)]
    fn to_child(&self, vector: Vec3<T>) -> Vec3<T> {
        self.rotation.transpose_mul(vector)
    }

    #[inline(always)]
    fn matrix_to_parent(&self, matrix: &Mat3<T>) -> Mat3<T> {
        self.rotation * *matrix * self.rotation.transpose()
    }

    #[inline(always)]
    fn symmetric_to_parent(&self, matrix: &Sym3<T>) -> Sym3<T> {
        matrix.rotated(&self.rotation)
    }

    #[inline(always)]
    fn after(&self, x_a_parent: &Pose<T>) -> Pose<T> {
        *x_a_parent * *self
    }
}

/// R = Rx(twist) Rz(turn): two plane rotations, which cost less than a matrix and need not be multiplied out.
pub(crate) struct TwoTurns<T> {
    pub offset: Vec3<T>,
    pub twist: Turn<T>,
    pub turn: Turn<T>,
}

impl<T: Real> TwoTurns<T> {
    #[inline(always)]
    fn about_z(&self, matrix: &Mat3<T>) -> Mat3<T> {
        let back = self.turn.reversed();
        matrix.turned_about_z(back).transpose().turned_about_z(back).transpose()
    }

    #[inline(always)]
    fn about_x(&self, matrix: &Mat3<T>) -> Mat3<T> {
        let back = self.twist.reversed();
        matrix.turned_about_x(back).transpose().turned_about_x(back).transpose()
    }
}

impl<T: Real> Placement<T> for TwoTurns<T> {
    #[inline(always)]
    fn offset(&self) -> Vec3<T> {
        self.offset
    }

    #[inline(always)]
    fn to_parent(&self, vector: Vec3<T>) -> Vec3<T> {
        let (x, y) = self.turn.forward(vector.x, vector.y);
        let (y, z) = self.twist.forward(y, vector.z);
        Vec3::new(x, y, z)
    }

    #[inline(always)]
    fn to_child(&self, vector: Vec3<T>) -> Vec3<T> {
        let (y, z) = self.twist.backward(vector.y, vector.z);
        let (x, y) = self.turn.backward(vector.x, y);
        Vec3::new(x, y, z)
    }

    #[inline(always)]
    fn matrix_to_parent(&self, matrix: &Mat3<T>) -> Mat3<T> {
        self.about_x(&self.about_z(matrix))
    }

    #[inline(always)]
    fn symmetric_to_parent(&self, matrix: &Sym3<T>) -> Sym3<T> {
        let turned = Sym3::upper(&self.about_z(&matrix.to_matrix()));
        Sym3::upper(&self.about_x(&turned.to_matrix()))
    }

    #[inline(always)]
    fn after(&self, x_a_parent: &Pose<T>) -> Pose<T> {
        let rotation = x_a_parent.rotation.turned_about_x(self.twist).turned_about_z(self.turn);
        Pose { rotation, position: *x_a_parent * self.offset }
    }
}

/// Evaluates `$work` with `$x` bound to the placement of `$body`, number `$index`, as [`place`] left it in `$ws`.
macro_rules! placed {
    ($ws:expr, $index:expr, $body:expr, |$x:ident| $work:expr) => {
        if $body.kind == $crate::tree::Kind::Chained {
            let offset = $body.x_parent_joint.position;
            let $x = &$crate::placement::TwoTurns { offset, twist: $body.twist, turn: $ws.turns[$index] };
            $work
        } else {
            let $x = &$ws.x_parent_body[$index];
            $work
        }
    };
}
pub(crate) use placed;

/// Places every body in its parent's frame. A loop of its own lets the joints' sines overlap in the processor.
#[inline(always)]
pub(crate) fn place<T: Real>(tree: &Tree<T>, ws: &mut Workspace<T>, q: &[T]) {
    let (bodies, ws) = (&tree.bodies[..], ws.per_body(tree.bodies.len()));
    for index in 1..bodies.len() {
        let body = &bodies[index];
        let (q, fixed) = (&q[body.q..], &body.x_parent_joint);
        let position = q[0].mul_add(body.multiplier, body.phase);
        if body.kind == Kind::Chained {
            ws.turns[index] = Turn::of(position);
            continue;
        }
        ws.x_parent_body[index] = match body.kind {
            Kind::Chained | Kind::Hinge => {
                Pose { rotation: fixed.rotation.turned_about_z(Turn::of(position)), ..*fixed }
            }
            Kind::Slide => Pose { position: fixed.rotation.column(2).mul_add(position, fixed.position), ..*fixed },
            Kind::Ball => Pose { rotation: fixed.rotation * Quat::from_slice(q).to_matrix(), ..*fixed },
            Kind::Free => *fixed * Pose::from_slice(q),
        };
    }
}
