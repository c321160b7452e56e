//! Where the world's origin is on the Earth. x is east, and y is north.

use crate::Spot;

/// In radians, on the ellipsoid of WGS 84.
#[derive(Clone, Copy, Debug)]
pub struct Globe {
    pub latitude: f64,
    pub longitude: f64,
}

impl Default for Globe {
    /// Gaithersburg, where NIST is.
    fn default() -> Self {
        Self { latitude: 39.14f64.to_radians(), longitude: (-77.22f64).to_radians() }
    }
}

impl Globe {
    /// Metres in a radian of longitude, and of latitude.
    fn scales(&self) -> Spot {
        const RADIUS: f64 = 6_378_137.0;
        const FLATTENING: f64 = 1.0 / 298.257_223_563;
        let eccentricity = FLATTENING * (2.0 - FLATTENING);
        let w = 1.0 - eccentricity * self.latitude.sin().powi(2);
        Spot::new(self.latitude.cos(), (1.0 - eccentricity) / w) * (RADIUS / w.sqrt())
    }

    /// Longitude and latitude.
    pub fn angles(&self, at: Spot) -> [f64; 2] {
        [crate::wrapped(self.longitude + at.x / self.scales().x), self.latitude + at.y / self.scales().y]
    }

    pub fn spot(&self, [longitude, latitude]: [f64; 2]) -> Spot {
        Spot::new(
            crate::wrapped(longitude - self.longitude) * self.scales().x,
            (latitude - self.latitude) * self.scales().y,
        )
    }
}
