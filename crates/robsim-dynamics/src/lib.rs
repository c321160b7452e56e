//! Kinematics and dynamics of rigid-body trees. Start reading at [`inverse_dynamics`].
//!
//! Every kernel takes a [`Tree`], a [`Workspace`] and its inputs, and is written once over [`robsim_base::Real`].
//! `docs/dynamics.md` gives the mathematics.
//!
//! **Invariant:** a kernel allocates nothing, and equal inputs give equal bits on any lane and any thread. Hence this
//! crate reads no file, clock or global. Slices must have the tree's lengths: callers check what users give them.

pub mod batch;
mod conservation;
mod coupled;
mod derivatives;
mod forward;
mod friction;
mod integrate;
mod inverse;
mod kinematics;
mod mass_matrix;
mod momentum;
mod placement;
mod reactions;
mod spatial;
mod tree;
mod workspace;

pub use conservation::{FreeFlyers, Locked, locked_inertia};
pub use derivatives::Derivatives;
pub use forward::{
    forward_dynamics, forward_dynamics_with, hybrid_dynamics, hybrid_dynamics_with, weightless_coordinate,
};
pub use friction::{JointFriction, add_friction};
pub use integrate::{Integrator, Stages, follow, step};
pub use inverse::{Load, State, inverse_dynamics};
pub use kinematics::{jacobian, jacobian_columns, link_pose, link_velocity, update_poses, update_velocities};
pub use mass_matrix::{joint_inertias, mass_entries, mass_matrix, weight_efforts};
pub use momentum::{Totals, totals};
pub use reactions::{inertial_reading, link_motion, reactions};
pub use spatial::{Twist, Wrench};
pub use tree::{Drives, Tree};
pub use workspace::Workspace;
