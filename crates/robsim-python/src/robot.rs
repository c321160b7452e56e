//! `robsim.Robot`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use robsim::{Base, DynamicsOptions, Integrator, LoadOptions};

use crate::arrays::{Array, States, columns, numbers, shaped};
use crate::block::Paths;
use crate::errors::{self, InputError, raise, warn};
use crate::planner::{table, target, vector};

type Any<'a, 'py> = &'a Bound<'py, PyAny>;

/// One robot's kinematics and dynamics. Each call takes one state, or a batch with one state a row.
#[pyclass(module = "robsim", frozen)]
pub struct Robot(robsim::Robot);

fn options(drives: bool, threads: Option<i64>) -> PyResult<DynamicsOptions> {
    Ok(errors::threads(threads)?.into_iter().fold(DynamicsOptions::new().drives(drives), DynamicsOptions::threads))
}

impl Robot {
    /// Runs `work` on `q` and the `others`, without the GIL. It also gives the number of rows, for a batch.
    fn calculate<'py, const N: usize>(
        &self,
        arguments: [(&str, Any<'_, 'py>); N],
        work: impl FnOnce(&robsim::Robot, [&[f64]; N]) -> robsim::Result<Vec<f64>> + Send,
    ) -> PyResult<(Vec<f64>, Option<usize>)> {
        let states = States::new(
            arguments.map(|(name, value)| (name, value, if name == "q" { self.0.nq() } else { self.0.nv() })),
        )?;
        let slices = states.slices();
        Ok((arguments[0].1.py().detach(|| work(&self.0, slices)).map_err(raise)?, states.rows))
    }

    fn array<'py, const N: usize>(
        &self,
        arguments: [(&str, Any<'_, 'py>); N],
        shape: &[usize],
        work: impl FnOnce(&robsim::Robot, [&[f64]; N]) -> robsim::Result<Vec<f64>> + Send,
    ) -> PyResult<Array<'py>> {
        let (values, rows) = self.calculate(arguments, work)?;
        shaped(arguments[0].1.py(), values, rows, shape)
    }
}

#[pymethods]
#[allow(clippy::too_many_arguments)]
impl Robot {
    /// Reads a robot file, or a bundled robot. `base` is "fixed" or "free". `packages` maps ROS packages' names to their
    /// folders, and `args` gives xacro's arguments.
    #[staticmethod]
    #[pyo3(signature = (file, base="fixed", *, gravity=None, packages=None, args=None, srdf=None))]
    fn load(
        py: Python<'_>,
        file: PathBuf,
        base: &str,
        gravity: Option<Any>,
        packages: Option<BTreeMap<String, PathBuf>>,
        args: Option<&Bound<PyDict>>,
        srdf: Option<PathBuf>,
    ) -> PyResult<Self> {
        let base = match base {
            "fixed" => Base::Fixed,
            "free" => Base::Free,
            other => return Err(InputError::new_err(format!("`base` must be \"fixed\" or \"free\", not {other:?}"))),
        };
        let places = packages.into_iter().flatten().map(|(name, folder)| format!("{name}={}", folder.display()));
        let options = places.fold(srdf.into_iter().fold(LoadOptions::new(), LoadOptions::srdf), LoadOptions::package);
        let word =
            |value: Bound<PyAny>| value.extract::<bool>().map_or_else(|_| value.to_string(), |flag| flag.to_string());
        let options = args
            .into_iter()
            .flatten()
            .fold(options, |options, (name, value)| options.arg(name.to_string(), word(value)));
        let mut robot = py.detach(|| robsim::Robot::load_with(file, base, &options)).map_err(raise)?;
        if let Some(gravity) = gravity {
            let parts = numbers("gravity", gravity)?
                .as_slice()?
                .try_into()
                .map_err(|_| InputError::new_err("`gravity` must have three numbers"))?;
            robot = robot.with_gravity(parts).map_err(raise)?;
        }
        warn(py, robot.warnings())?;
        Ok(Self(robot))
    }

    #[getter]
    fn name(&self) -> &str {
        self.0.name()
    }

    /// The joints in q, in order. Fixed and mimic joints and a free base are not among them.
    #[getter]
    fn joint_names(&self) -> Vec<&str> {
        self.0.joint_names()
    }

    #[getter]
    fn link_names(&self) -> Vec<&str> {
        self.0.link_names()
    }

    #[getter]
    fn nq(&self) -> usize {
        self.0.nq()
    }

    #[getter]
    fn nv(&self) -> usize {
        self.0.nv()
    }

    /// Of all links, the base included.
    #[getter]
    fn mass(&self) -> f64 {
        self.0.mass()
    }

    /// The q with every joint at zero.
    #[getter]
    fn neutral<'py>(&self, py: Python<'py>) -> PyResult<Array<'py>> {
        shaped(py, self.0.neutral(), None, &[self.0.nq()])
    }

    /// The lower and the upper corner of the box around a link's collision shapes, 2 x 3, in the link's frame.
    fn collision_bounds<'py>(&self, py: Python<'py>, link: &str) -> PyResult<Array<'py>> {
        shaped(py, py.detach(|| self.0.collision_bounds(link)).map_err(raise)?.concat(), None, &[2, 3])
    }

    /// The pairs of links that the files say may touch.
    #[getter]
    fn collision_exclusions(&self) -> Vec<(&str, &str)> {
        self.0.collision_exclusions().into_iter().map(Into::into).collect()
    }

    /// The 4 x 4 pose of a link in the world.
    #[pyo3(signature = (q, link, *, threads=None))]
    fn pose<'py>(&self, q: Any<'_, 'py>, link: &str, threads: Option<i64>) -> PyResult<Array<'py>> {
        let options = options(false, threads)?;
        self.array([("q", q)], &[4, 4], |robot, [q]| robot.pose(q, link, options))
    }

    /// A q within the joint limits that puts a link at `pose`, or None. With `near`, it is the nearest to that.
    #[pyo3(signature = (pose, link, *, near=None, free=None))]
    fn inverse_kinematics<'py>(
        &self,
        pose: Any<'_, 'py>,
        link: &str,
        near: Option<Any>,
        free: Option<Paths>,
    ) -> PyResult<Option<Array<'py>>> {
        let (py, target, near) = (pose.py(), target(pose, free)?, vector("near", near)?);
        let found = py.detach(|| self.0.inverse_kinematics(&target, link, near.as_deref())).map_err(raise)?;
        found.map(|own| shaped(py, own, None, &[self.0.nq()])).transpose()
    }

    /// Up to `count` distinct solutions as rows, the nearest first. With none, a PlanningError says why.
    #[pyo3(signature = (pose, link, *, near=None, free=None, count=8))]
    fn inverse_kinematics_solutions<'py>(
        &self,
        pose: Any<'_, 'py>,
        link: &str,
        near: Option<Any>,
        free: Option<Paths>,
        count: i64,
    ) -> PyResult<Array<'py>> {
        let (target, near, count) = (target(pose, free)?, vector("near", near)?, errors::at_least(1, "count", count)?);
        let found = pose.py().detach(|| self.0.inverse_kinematics_solutions(&target, link, near.as_deref(), count));
        table(pose.py(), found.map_err(raise)?)
    }

    /// The 6 x nv Jacobian at a link's origin, in world axes: three linear rows, then three angular.
    #[pyo3(signature = (q, link, *, threads=None))]
    fn jacobian<'py>(&self, q: Any<'_, 'py>, link: &str, threads: Option<i64>) -> PyResult<Array<'py>> {
        let options = options(false, threads)?;
        self.array([("q", q)], &[6, self.0.nv()], |robot, [q]| robot.jacobian(q, link, options))
    }

    /// The efforts that give the acceleration a. With `drives`, rotor inertia and friction count.
    #[pyo3(signature = (q, v, a, *, drives=false, threads=None))]
    fn inverse_dynamics<'py>(
        &self,
        q: Any<'_, 'py>,
        v: Any<'_, 'py>,
        a: Any<'_, 'py>,
        drives: bool,
        threads: Option<i64>,
    ) -> PyResult<Array<'py>> {
        let options = options(drives, threads)?;
        self.array([("q", q), ("v", v), ("a", a)], &[self.0.nv()], |robot, [q, v, a]| {
            robot.inverse_dynamics(q, v, a, options)
        })
    }

    /// The acceleration that the efforts tau give. With `drives`, rotor inertia and friction count.
    #[pyo3(signature = (q, v, tau, *, drives=false, threads=None))]
    fn forward_dynamics<'py>(
        &self,
        q: Any<'_, 'py>,
        v: Any<'_, 'py>,
        tau: Any<'_, 'py>,
        drives: bool,
        threads: Option<i64>,
    ) -> PyResult<Array<'py>> {
        let options = options(drives, threads)?;
        self.array([("q", q), ("v", v), ("tau", tau)], &[self.0.nv()], |robot, [q, v, tau]| {
            robot.forward_dynamics(q, v, tau, options)
        })
    }

    /// Three nv x nv matrices: the exact derivatives of the efforts by q, by v and by a. A step in q is one along v.
    #[pyo3(signature = (q, v, a, *, drives=false, threads=None))]
    fn inverse_dynamics_derivatives<'py>(
        &self,
        q: Any<'_, 'py>,
        v: Any<'_, 'py>,
        a: Any<'_, 'py>,
        drives: bool,
        threads: Option<i64>,
    ) -> PyResult<Array<'py>> {
        let options = options(drives, threads)?;
        self.array([("q", q), ("v", v), ("a", a)], &[3, self.0.nv(), self.0.nv()], |robot, [q, v, a]| {
            robot.inverse_dynamics_derivatives(q, v, a, options)
        })
    }

    /// Three nv x nv matrices: the exact derivatives of the acceleration by q, by v and by tau.
    #[pyo3(signature = (q, v, tau, *, drives=false, threads=None))]
    fn forward_dynamics_derivatives<'py>(
        &self,
        q: Any<'_, 'py>,
        v: Any<'_, 'py>,
        tau: Any<'_, 'py>,
        drives: bool,
        threads: Option<i64>,
    ) -> PyResult<Array<'py>> {
        let options = options(drives, threads)?;
        self.array([("q", q), ("v", v), ("tau", tau)], &[3, self.0.nv(), self.0.nv()], |robot, [q, v, tau]| {
            robot.forward_dynamics_derivatives(q, v, tau, options)
        })
    }

    /// The whole nv x nv matrix. With `drives`, rotor inertia counts.
    #[pyo3(signature = (q, *, drives=false, threads=None))]
    fn mass_matrix<'py>(&self, q: Any<'_, 'py>, drives: bool, threads: Option<i64>) -> PyResult<Array<'py>> {
        let options = options(drives, threads)?;
        self.array([("q", q)], &[self.0.nv(); 2], |robot, [q]| robot.mass_matrix(q, options))
    }

    /// For each moving joint, and with `fixed` each fixed one: the parent's force and torque on the child, in the
    /// child's frame at the joint. This is what reaches the links, so `drives` does not change it.
    #[pyo3(signature = (q, v, a, *, fixed=false, drives=false, threads=None))]
    fn reactions<'py>(
        &self,
        q: Any<'_, 'py>,
        v: Any<'_, 'py>,
        a: Any<'_, 'py>,
        fixed: bool,
        drives: bool,
        threads: Option<i64>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let (options, names, by_name) = (options(drives, threads)?, self.0.reaction_names(fixed), PyDict::new(q.py()));
        let (values, rows) = self
            .calculate([("q", q), ("v", v), ("a", a)], |robot, [q, v, a]| robot.reactions(q, v, a, fixed, options))?;
        for (index, name) in names.iter().enumerate() {
            by_name.set_item(name, shaped(q.py(), columns(&values, 6 * names.len(), 6 * index, 6), rows, &[6])?)?;
        }
        Ok(by_name)
    }

    /// The mounting's force and torque on the base link, in that link's frame. The link's own weight counts.
    #[pyo3(signature = (q, v, a, *, threads=None))]
    fn base_reaction<'py>(
        &self,
        q: Any<'_, 'py>,
        v: Any<'_, 'py>,
        a: Any<'_, 'py>,
        threads: Option<i64>,
    ) -> PyResult<Array<'py>> {
        let options = options(false, threads)?;
        self.array([("q", q), ("v", v), ("a", a)], &[6], |robot, [q, v, a]| robot.base_reaction(q, v, a, options))
    }

    /// Linear momentum, then angular momentum about the world's origin, in world axes.
    #[pyo3(signature = (q, v, *, threads=None))]
    fn momentum<'py>(&self, q: Any<'_, 'py>, v: Any<'_, 'py>, threads: Option<i64>) -> PyResult<Array<'py>> {
        let options = options(false, threads)?;
        self.array([("q", q), ("v", v)], &[6], |robot, [q, v]| robot.momentum(q, v, options))
    }

    /// Kinetic energy, then potential energy. With `drives`, the rotors count.
    #[pyo3(signature = (q, v, *, drives=false, threads=None))]
    fn energy<'py>(
        &self,
        q: Any<'_, 'py>,
        v: Any<'_, 'py>,
        drives: bool,
        threads: Option<i64>,
    ) -> PyResult<Array<'py>> {
        let options = options(drives, threads)?;
        self.array([("q", q), ("v", v)], &[2], |robot, [q, v]| robot.energy(q, v, options))
    }

    /// The final q and v under the constant efforts tau, with no limits or contact. `integrator` is "euler" or "rk4".
    #[pyo3(signature = (q, v, tau, step=1e-3, steps=1000, integrator="euler", *, drives=false, threads=None))]
    fn rollout<'py>(
        &self,
        q: Any<'_, 'py>,
        v: Any<'_, 'py>,
        tau: Any<'_, 'py>,
        step: f64,
        steps: i64,
        integrator: &str,
        drives: bool,
        threads: Option<i64>,
    ) -> PyResult<(Array<'py>, Array<'py>)> {
        let integrator = match integrator {
            "euler" => Integrator::Euler,
            "rk4" => Integrator::Rk4,
            other => {
                return Err(InputError::new_err(format!("`integrator` must be \"euler\" or \"rk4\", not {other:?}")));
            }
        };
        let (options, steps, nq, nv) =
            (options(drives, threads)?, errors::steps(steps)? as usize, self.0.nq(), self.0.nv());
        let (values, rows) = self.calculate([("q", q), ("v", v), ("tau", tau)], |robot, state| {
            robot.rollout(state, step, steps, integrator, options)
        })?;
        let part = |start, length| shaped(q.py(), columns(&values, nq + nv, start, length), rows, &[length]);
        Ok((part(0, nq)?, part(nq, nv)?))
    }

    fn __repr__(&self) -> String {
        format!("<robsim.Robot {:?}: nq={}, nv={}, {:.4} kg>", self.0.name(), self.0.nq(), self.0.nv(), self.0.mass())
    }
}
