//! Pictures from cameras, by rays, and the pose of a target from its lights in one.
//!
//! A camera looks along its z axis, with x to the right and y down, as in OpenCV.
//!
//! **Invariant:** this crate knows no signal or robot, and what finds a target sees nothing but the picture.

mod exposure;
mod lens;
mod lights;
mod pose;

pub use exposure::{Exposure, Lamp, Lighting, Part, Picture, Scenery};
pub use lens::Lens;
pub use pose::{Sighting, Target};
