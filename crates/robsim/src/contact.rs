//! Where a simulation's bodies touch, and what its rays meet. All is in world axes.

/// One point that bears a load.
#[derive(Clone, Debug)]
pub struct Contact(pub(crate) robsim_scenario::Touch);

impl Contact {
    /// Each is an object's name, `ROBOT/LINK` or `floor`.
    pub fn bodies(&self) -> [&str; 2] {
        self.0.bodies.each_ref().map(String::as_str)
    }

    pub fn point(&self) -> [f64; 3] {
        self.0.point.to_array()
    }

    /// From the first body to the second.
    pub fn normal(&self) -> [f64; 3] {
        self.0.normal.to_array()
    }

    /// On the second body.
    pub fn force(&self) -> [f64; 3] {
        self.0.force.to_array()
    }

    pub fn depth(&self) -> f64 {
        self.0.depth
    }
}

/// Where a ray first meets a body.
#[derive(Clone, Debug)]
pub struct RayHit(pub(crate) robsim_scenario::RayHit);

impl RayHit {
    pub fn body(&self) -> &str {
        &self.0.body
    }

    pub fn distance(&self) -> f64 {
        self.0.distance
    }

    pub fn point(&self) -> [f64; 3] {
        self.0.point.to_array()
    }

    pub fn normal(&self) -> [f64; 3] {
        self.0.normal.to_array()
    }
}
