//! Where a link is to be.

use robsim_base::{Diagnostic, Mat3, Pose, Quat, Vec3, units};

use crate::Result;
use crate::error::bad;

/// A pose in the world, of which some parts may be left free.
#[derive(Clone, Copy, Debug)]
pub struct Target(pub(crate) robsim_motion::Target);

impl Target {
    /// From 3 numbers, a position with any orientation; from 7, a position and a quaternion; from 16, a 4 × 4 matrix
    /// row by row.
    pub fn new(numbers: &[f64]) -> Result<Self> {
        /// Enough for a matrix that was typed with three decimals.
        const SKEW: f64 = 5e-3;
        numbers.iter().try_for_each(|&own| units::sound(own).map(drop)).map_err(bad)?;
        let refuse = |cause: &str| Err(bad(Diagnostic::error(cause)));
        let pose = match numbers.len() {
            3 => return Ok(Self(robsim_motion::Target::point(Vec3::from_slice(numbers)))),
            7 if (Quat::from_slice(&numbers[3..]).norm_squared() - 1.0).abs() > SKEW => {
                return refuse("the quaternion of this pose does not have unit length");
            }
            7 => Pose::from_slice(numbers),
            16 => {
                let [x, y, z] = [0, 4, 8].map(|own| Vec3::from_slice(&numbers[own..]));
                let errors = [x.dot(x) - 1.0, y.dot(y) - 1.0, x.dot(y), (x.cross(y) - z).norm()];
                if errors.iter().any(|own| own.abs() > SKEW) || numbers[12..] != [0.0, 0.0, 0.0, 1.0] {
                    return refuse(
                        "this matrix is no pose: it needs a rotation at its top left, and 0, 0, 0, 1 as its last row",
                    );
                }
                let rotation = Quat::from_matrix(&Mat3::from_rows(x, y, z)).normalized().to_matrix();
                Pose { rotation, position: Vec3::new(numbers[3], numbers[7], numbers[11]) }
            }
            count => {
                return refuse(&format!(
                    "a pose is a 4 x 4 matrix, a position, or a position and a quaternion, but this has {count} numbers"
                ));
            }
        };
        Ok(Self(robsim_motion::Target { pose, free: [false; 6] }))
    }

    /// Leaves free one of the pose's own axes (`x`, `y`, `z`, `rx`, `ry`, `rz`), its `position` or its `orientation`.
    pub fn free(mut self, part: &str) -> Result<Self> {
        robsim_motion::Target::loosen(&mut self.0.free, part).map(|()| self).map_err(bad)
    }
}

/// `name` must have `count` finite numbers.
pub(crate) fn check_pose_of_joints(name: &str, q: &[f64], count: usize) -> Result<()> {
    if q.len() != count {
        return Err(bad(Diagnostic::error(format!("`{name}` has {} numbers, but takes {count}", q.len()))));
    }
    q.iter()
        .try_for_each(|&own| units::sound(own).map(drop))
        .map_err(|why| bad(Diagnostic::error(format!("in `{name}`: {}", why.cause))))
}
