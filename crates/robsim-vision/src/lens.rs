//! A pinhole. The middle of the first pixel is at (0, 0).

use robsim_base::Vec3;

#[derive(Clone, Copy, Debug)]
pub struct Lens {
    pub width: usize,
    pub height: usize,
    /// In pixels.
    pub focal: f64,
}

impl Lens {
    /// `angle` is that from side to side.
    pub fn new([width, height]: [usize; 2], angle: f64) -> Self {
        Self { width, height, focal: 0.5 * width as f64 / (0.5 * angle).tan() }
    }

    fn middle(&self) -> [f64; 2] {
        [self.width, self.height].map(|own| 0.5 * (own as f64 - 1.0))
    }

    /// The point at a depth of one that shows at this place.
    pub(crate) fn ray(&self, [u, v]: [f64; 2]) -> Vec3 {
        Vec3::new((u - self.middle()[0]) / self.focal, (v - self.middle()[1]) / self.focal, 1.0)
    }

    pub(crate) fn project(&self, point: Vec3) -> [f64; 2] {
        [point.x / point.z * self.focal + self.middle()[0], point.y / point.z * self.focal + self.middle()[1]]
    }
}
