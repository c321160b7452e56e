//! Where a body stands in its parent's frame, in the cheapest form that its joint allows.

use robsim_base::{Mat3, Pose, Quat, Real, Sym3, Turn, Vec3};

use crate::tree::{Kind, Lean, Tree};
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

    /// `offset × vector + term`.
    #[inline(always)]
    fn lever_add(&self, vector: Vec3<T>, term: Vec3<T>) -> Vec3<T> {
        self.offset().cross_add(vector, term)
    }

    /// `vector × offset`.
    #[inline(always)]
    fn swing(&self, vector: Vec3<T>) -> Vec3<T> {
        vector.cross(self.offset())
    }

    /// `vector × offset + term`.
    #[inline(always)]
    fn swing_add(&self, vector: Vec3<T>, term: Vec3<T>) -> Vec3<T> {
        self.lever_add(-vector, term)
    }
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

/// R = Rx(twist) Rz(turn): two plane rotations, which cost less than a matrix and need not be multiplied out. `LEAN` is
/// a [`Lean`], whose zeros and ones cost nothing.
pub(crate) struct TwoTurns<T, const LEAN: u8> {
    pub offset: Vec3<T>,
    pub twist: Turn<T>,
    pub turn: Turn<T>,
}

pub(crate) const ANY: u8 = Lean::Any as u8;
pub(crate) const PARALLEL: u8 = Lean::Parallel as u8;
pub(crate) const SQUARE: u8 = Lean::Square as u8;

/// R M Rᵀ for the plane matrix M with the rows (a, b) and (c, d). Its trace and its skew part stay as they are.
#[inline(always)]
fn turned_block<T: Real>(Turn { sin, cos }: Turn<T>, [a, b, c, d]: [T; 4]) -> [T; 4] {
    let (squared, mixed, difference, sum) = (sin * sin, sin * cos, a - d, b + c);
    let (along, across) = (squared.mul_add(difference, mixed * sum), (-squared).mul_add(sum, mixed * difference));
    [a - along, b + across, c + across, d + along]
}

impl<T: Real, const LEAN: u8> TwoTurns<T, LEAN> {
    #[inline(always)]
    fn twisted(&self, y: T, z: T) -> (T, T) {
        match LEAN {
            PARALLEL => (y, z),
            SQUARE => (-z, y),
            _ => self.twist.forward(y, z),
        }
    }

    #[inline(always)]
    fn about_z(&self, Mat3 { x, y, z }: Mat3<T>) -> Mat3<T> {
        let [xx, xy, yx, yy] = turned_block(self.turn, [x.x, x.y, y.x, y.y]);
        let ((xz, yz), (zx, zy)) = (self.turn.forward(x.z, y.z), self.turn.forward(z.x, z.y));
        Mat3::from_rows(Vec3::new(xx, xy, xz), Vec3::new(yx, yy, yz), Vec3::new(zx, zy, z.z))
    }

    #[inline(always)]
    fn about_x(&self, Mat3 { x, y, z }: Mat3<T>) -> Mat3<T> {
        let [yy, yz, zy, zz] = match LEAN {
            PARALLEL => [y.y, y.z, z.y, z.z],
            SQUARE => [z.z, -z.y, -y.z, y.y],
            _ => turned_block(self.twist, [y.y, y.z, z.y, z.z]),
        };
        let ((xy, xz), (yx, zx)) = (self.twisted(x.y, x.z), self.twisted(y.x, z.x));
        Mat3::from_rows(Vec3::new(x.x, xy, xz), Vec3::new(yx, yy, yz), Vec3::new(zx, zy, zz))
    }
}

impl<T: Real, const LEAN: u8> Placement<T> for TwoTurns<T, LEAN> {
    #[inline(always)]
    fn offset(&self) -> Vec3<T> {
        self.offset
    }

    #[inline(always)]
    fn to_parent(&self, vector: Vec3<T>) -> Vec3<T> {
        let (x, y) = self.turn.forward(vector.x, vector.y);
        let (y, z) = self.twisted(y, vector.z);
        Vec3::new(x, y, z)
    }

    #[inline(always)]
    fn to_child(&self, vector: Vec3<T>) -> Vec3<T> {
        let (y, z) = match LEAN {
            PARALLEL => (vector.y, vector.z),
            SQUARE => (vector.z, -vector.y),
            _ => self.twist.backward(vector.y, vector.z),
        };
        let (x, y) = self.turn.backward(vector.x, y);
        Vec3::new(x, y, z)
    }

    #[inline(always)]
    fn matrix_to_parent(&self, matrix: &Mat3<T>) -> Mat3<T> {
        self.about_x(self.about_z(*matrix))
    }

    #[inline(always)]
    fn symmetric_to_parent(&self, matrix: &Sym3<T>) -> Sym3<T> {
        Sym3::upper(&self.matrix_to_parent(&matrix.to_matrix()))
    }

    #[inline(always)]
    fn after(&self, x_a_parent: &Pose<T>) -> Pose<T> {
        let rotation = x_a_parent.rotation.turned_about_x(self.twist).turned_about_z(self.turn);
        Pose { rotation, position: *x_a_parent * self.offset }
    }

    #[inline(always)]
    fn lever_add(&self, vector: Vec3<T>, term: Vec3<T>) -> Vec3<T> {
        let Vec3 { x, z, .. } = self.offset;
        let along_x = Vec3::new(term.x, (-x).mul_add(vector.z, term.y), x.mul_add(vector.y, term.z));
        match LEAN {
            PARALLEL => along_x,
            SQUARE => Vec3::new((-z).mul_add(vector.y, term.x), z.mul_add(vector.x, along_x.y), along_x.z),
            _ => self.offset.cross_add(vector, term),
        }
    }

    #[inline(always)]
    fn swing(&self, vector: Vec3<T>) -> Vec3<T> {
        let Vec3 { x, z, .. } = self.offset;
        match LEAN {
            PARALLEL => Vec3::new(T::zero(), vector.z * x, -(vector.y * x)),
            SQUARE => Vec3::new(vector.y * z, (-vector.x).mul_add(z, vector.z * x), -(vector.y * x)),
            _ => vector.cross(self.offset),
        }
    }
}

/// Evaluates `$work` with `$x` bound to the placement of `$body`, number `$index`, as [`place`] left it in `$ws`. With
/// `by lean` it is faster, and is compiled twice more. `turns` is for a body that is known to be chained.
macro_rules! placed {
    ($ws:expr, $index:expr, $body:expr, |$x:ident| $work:expr) => {
        if $body.kind == $crate::tree::Kind::Chained {
            placed!(@turns ANY, $ws, $index, $body, $x, $work)
        } else {
            let $x = &$ws.x_parent_body[$index];
            $work
        }
    };
    (by lean, $ws:expr, $index:expr, $body:expr, |$x:ident| $work:expr) => {
        if $body.kind == $crate::tree::Kind::Chained {
            placed!(turns by lean, $ws, $index, $body, |$x| $work)
        } else {
            let $x = &$ws.x_parent_body[$index];
            $work
        }
    };
    (turns by lean, $ws:expr, $index:expr, $body:expr, |$x:ident| $work:expr) => {
        match $body.lean {
            $crate::tree::Lean::Parallel => placed!(@turns PARALLEL, $ws, $index, $body, $x, $work),
            $crate::tree::Lean::Square => placed!(@turns SQUARE, $ws, $index, $body, $x, $work),
            $crate::tree::Lean::Any => placed!(@turns ANY, $ws, $index, $body, $x, $work),
        }
    };
    (@turns $lean:ident, $ws:expr, $index:expr, $body:expr, $x:ident, $work:expr) => {{
        let (offset, twist, turn) = ($body.x_parent_joint.position, $body.twist, $ws.turns[$index]);
        let $x = &$crate::placement::TwoTurns::<_, { $crate::placement::$lean }> { offset, twist, turn };
        $work
    }};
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
