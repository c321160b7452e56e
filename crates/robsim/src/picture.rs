//! What a camera sees.

/// Its pixels go row by row from the top left.
#[derive(Clone, Debug)]
pub struct Picture(pub(crate) [usize; 2], pub(crate) robsim_scenario::Picture);

impl Picture {
    pub fn width(&self) -> usize {
        self.0[0]
    }

    pub fn height(&self) -> usize {
        self.0[1]
    }

    /// Red, green and blue.
    pub fn colors(&self) -> &[[u8; 3]] {
        &self.1.colors
    }

    /// Along the camera's axis, and endless where there is nothing.
    pub fn depths(&self) -> &[f32] {
        &self.1.depths
    }
}
