//! Charts of numbers, mostly against time. A [`Panel`] lays itself out on a [`Drawing`], which becomes SVG or PNG.

mod axis;
mod drawing;
mod output;
mod panel;
mod style;

pub use axis::Unit;
pub use drawing::{Align, Area, Drawing};
pub use output::text_width;
pub use panel::{Band, Bound, Curve, Panel};
pub use style::{Color, Stroke};
