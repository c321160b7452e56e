//! `robsim.Planner` and `robsim.Trajectory`.

use std::path::PathBuf;

use numpy::PyUntypedArrayMethods;
use pyo3::prelude::*;
use robsim::{LoadOptions, PathOptions, PlannerOptions, Target, Timing};

use crate::arrays::{Array, numbers, shaped};
use crate::block::Paths;
use crate::errors::{InputError, at_least, raise};
use crate::scenario::{Overrides, load};

type Any<'a, 'py> = &'a Bound<'py, PyAny>;

/// Some joints of a scenario, with all else as it was when this was made. Its q has one entry for each of them.
#[pyclass(module = "robsim", frozen)]
pub struct Planner(pub robsim::Planner);

/// A path in time.
#[pyclass(module = "robsim", frozen)]
pub struct Trajectory(robsim::Trajectory);

pub fn options(
    robots: Option<Paths>,
    joints: Option<Paths>,
    clearance: f64,
    singularity_margin: f64,
) -> PlannerOptions {
    let options = PlannerOptions::new().clearance(clearance).singularity_margin(singularity_margin);
    let options = Paths::all(robots).into_iter().fold(options, PlannerOptions::robot);
    Paths::all(joints).into_iter().fold(options, PlannerOptions::joint)
}

pub fn target(pose: Any, free: Option<Paths>) -> PyResult<Target> {
    let whole = Target::new(numbers("pose", pose)?.as_slice()?);
    whole.and_then(|own| Paths::all(free).iter().try_fold(own, |own, part| own.free(part))).map_err(raise)
}

pub fn vector(name: &str, value: Option<Any>) -> PyResult<Option<Vec<f64>>> {
    value.map(|own| Ok(numbers(name, own)?.as_slice()?.to_vec())).transpose()
}

/// One row, or several.
fn rows(name: &str, value: Any) -> PyResult<Vec<Vec<f64>>> {
    let array = numbers(name, value)?;
    Ok(array.as_slice()?.chunks(array.shape().last().map_or(1, |&own| own.max(1))).map(<[f64]>::to_vec).collect())
}

pub fn table(py: Python<'_>, rows: Vec<Vec<f64>>) -> PyResult<Array<'_>> {
    shaped(py, rows.concat(), Some(rows.len()), &[rows.first().map_or(0, Vec::len)])
}

#[pymethods]
#[allow(clippy::too_many_arguments)]
impl Planner {
    /// At the start of a scenario, or for a robot alone. It moves `joints`, or else those of the tools of `robots`.
    #[staticmethod]
    #[pyo3(signature = (file, *, robots=None, joints=None, clearance=0.0, singularity_margin=0.0, set=None))]
    fn load(
        py: Python<'_>,
        file: PathBuf,
        robots: Option<Paths>,
        joints: Option<Paths>,
        clearance: f64,
        singularity_margin: f64,
        set: Overrides,
    ) -> PyResult<Self> {
        let (scenario, _) = load(py, file, (set, None), LoadOptions::new())?;
        let options = options(robots, joints, clearance, singularity_margin);
        py.detach(|| robsim::Planner::new(&scenario, &options)).map(Self).map_err(raise)
    }

    #[getter]
    fn joint_names(&self) -> &[String] {
        self.0.joint_names()
    }

    /// Where the joints were when this was made.
    #[getter]
    fn start<'py>(&self, py: Python<'py>) -> PyResult<Array<'py>> {
        shaped(py, self.0.start(), None, &[self.0.joint_names().len()])
    }

    /// Each two bodies that overlap, with how deep, the deepest first.
    fn collisions(&self, q: Any) -> PyResult<Vec<(&str, &str, f64)>> {
        let all = self.0.collisions(numbers("q", q)?.as_slice()?).map_err(raise)?;
        Ok(all.into_iter().map(|([first, second], depth)| (first, second, depth)).collect())
    }

    /// Up to `count` rows that put the tool at `pose` and touch nothing, the nearest to `near` or the start first.
    #[pyo3(signature = (pose, *, near=None, free=None, count=8))]
    fn inverse_kinematics<'py>(
        &self,
        pose: Any<'_, 'py>,
        near: Option<Any>,
        free: Option<Paths>,
        count: i64,
    ) -> PyResult<Array<'py>> {
        let (target, near, count) = (target(pose, free)?, vector("near", near)?, at_least(1, "count", count)?);
        table(
            pose.py(),
            pose.py().detach(|| self.0.inverse_kinematics(&target, near.as_deref(), count)).map_err(raise)?,
        )
    }

    /// Waypoints from `start` to `goal`, or to one of its rows. The lines between them are proved free.
    #[pyo3(signature = (start, goal, *, budget=100_000, shortcuts=20, seed=0))]
    fn plan<'py>(
        &self,
        start: Any<'_, 'py>,
        goal: Any,
        budget: i64,
        shortcuts: i64,
        seed: u64,
    ) -> PyResult<Array<'py>> {
        let options = PathOptions::new()
            .budget(at_least(1, "budget", budget)?)
            .shortcuts(at_least(0, "shortcuts", shortcuts)?)
            .seed(seed);
        let (py, start, goals) = (start.py(), vector("start", Some(start))?.unwrap_or_default(), rows("goal", goal)?);
        table(py, py.detach(|| self.0.plan(&start, &goals, options)).map_err(raise)?)
    }

    /// From rest to rest along `waypoints`, with the corners rounded. With `spline` it is along the cubic spline through
    /// them instead, which is not checked for collision.
    #[pyo3(signature = (waypoints, profile="fastest", *, time=None, share=1.0, speed=None, jerk=None, blend=None, spline=false))]
    fn trajectory(
        &self,
        waypoints: Any,
        profile: &str,
        time: Option<f64>,
        share: f64,
        speed: Option<f64>,
        jerk: Option<Any>,
        blend: Option<f64>,
        spline: bool,
    ) -> PyResult<Trajectory> {
        let timing = match (profile, time) {
            ("fastest", None) => Timing::fastest(),
            ("least_energy", Some(time)) => Timing::least_energy(time),
            ("least_disturbance", Some(time)) => Timing::least_disturbance(time),
            _ => {
                let cause =
                    "`profile` is \"fastest\" with no `time`, or \"least_energy\" or \"least_disturbance\" with one";
                return Err(InputError::new_err(cause));
            }
        };
        let timing =
            speed.into_iter().fold(timing.share(share), Timing::speed).jerk(&vector("jerk", jerk)?.unwrap_or_default());
        let timing = blend.into_iter().fold(timing, Timing::blend);
        let (points, time) = (
            rows("waypoints", waypoints)?,
            if spline { robsim::Planner::spline_trajectory } else { robsim::Planner::trajectory },
        );
        waypoints.py().detach(|| time(&self.0, &points, &timing)).map(Trajectory).map_err(raise)
    }

    fn __repr__(&self) -> String {
        format!("<robsim.Planner of {} joints>", self.0.joint_names().len())
    }
}

#[pymethods]
impl Trajectory {
    #[getter]
    fn duration(&self) -> f64 {
        self.0.duration()
    }

    /// q, v and a at a time, or with one row for each of several.
    fn at<'py>(&self, time: Any<'_, 'py>) -> PyResult<(Array<'py>, Array<'py>, Array<'py>)> {
        let (times, width) = (numbers("time", time)?, self.0.at(0.0)[0].len());
        if times.as_slice()?.iter().any(|own| own.is_nan()) {
            return Err(InputError::new_err("`time` must be a number"));
        }
        let all: Vec<[Vec<f64>; 3]> = times.as_slice()?.iter().map(|&own| self.0.at(own)).collect();
        let count = (times.ndim() > 0).then_some(all.len());
        let [q, v, a] = [0, 1, 2]
            .map(|order| shaped(time.py(), all.iter().flat_map(|own| &own[order]).copied().collect(), count, &[width]));
        Ok((q?, v?, a?))
    }

    fn __repr__(&self) -> String {
        format!("<robsim.Trajectory of {:.3} s>", self.0.duration())
    }
}
