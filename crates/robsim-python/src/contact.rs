//! Contacts and rays, in world axes.

use numpy::PyArray1;
use pyo3::prelude::*;

type Vector<'py> = Bound<'py, PyArray1<f64>>;

/// One point that bears a load. The normal goes from the first body to the second, on which the force acts.
#[pyclass(module = "robsim", frozen)]
pub struct Contact(pub robsim::Contact);

#[pymethods]
impl Contact {
    #[getter]
    fn bodies(&self) -> (&str, &str) {
        self.0.bodies().into()
    }

    #[getter]
    fn point<'py>(&self, py: Python<'py>) -> Vector<'py> {
        PyArray1::from_slice(py, &self.0.point())
    }

    #[getter]
    fn normal<'py>(&self, py: Python<'py>) -> Vector<'py> {
        PyArray1::from_slice(py, &self.0.normal())
    }

    #[getter]
    fn force<'py>(&self, py: Python<'py>) -> Vector<'py> {
        PyArray1::from_slice(py, &self.0.force())
    }

    #[getter]
    fn depth(&self) -> f64 {
        self.0.depth()
    }

    fn __repr__(&self) -> String {
        let [first, second] = self.0.bodies();
        format!("<robsim.Contact of {first} on {second}: {:.4?} N at {:.6?}>", self.0.force(), self.0.point())
    }
}

/// Where a ray first meets a body.
#[pyclass(module = "robsim", frozen)]
pub struct RayHit(pub robsim::RayHit);

#[pymethods]
impl RayHit {
    #[getter]
    fn body(&self) -> &str {
        self.0.body()
    }

    #[getter]
    fn distance(&self) -> f64 {
        self.0.distance()
    }

    #[getter]
    fn point<'py>(&self, py: Python<'py>) -> Vector<'py> {
        PyArray1::from_slice(py, &self.0.point())
    }

    #[getter]
    fn normal<'py>(&self, py: Python<'py>) -> Vector<'py> {
        PyArray1::from_slice(py, &self.0.normal())
    }

    fn __repr__(&self) -> String {
        format!("<robsim.RayHit of {} at {:.6} m>", self.0.body(), self.0.distance())
    }
}
