//! One robot's kinematics and dynamics, for one state or many.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use robsim_base::{Diagnostic, Vec3, limits, parallel, units};
use robsim_dynamics::batch::{self, Batch, Rows};
use robsim_dynamics::{Derivatives, Drives, Tree, weightless_coordinate};
use robsim_model::{Bounds, Joint, JointKind};

use crate::error::{self, bad};
use crate::{Error, ErrorKind, LoadOptions, Message, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Base {
    Fixed,
    /// `q` starts with a position and a quaternion (x, y, z, w), and `v` with the base's linear and angular velocity
    /// in its own axes.
    Free,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Integrator {
    /// Semi-implicit: the velocity changes first.
    Euler,
    Rk4,
}

/// How a calculation is made.
#[derive(Clone, Copy, Debug, Default)]
pub struct DynamicsOptions {
    drives: bool,
    threads: Option<usize>,
}

impl DynamicsOptions {
    /// The links alone, on all cores where a batch is large enough to gain by them.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether rotor inertia and friction count.
    pub fn drives(self, drives: bool) -> Self {
        Self { drives, ..self }
    }

    /// The most threads to use. No result depends on it.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }
}

/// Each calculation takes one state, or many with their rows end to end, and gives one row of results for each. An
/// argument with a single row serves all states.
#[derive(Clone, Debug)]
pub struct Robot {
    pub(crate) model: robsim_model::Robot,
    pub(crate) file: PathBuf,
    warnings: Vec<Message>,
    /// Without the drives, and with them.
    trees: [Tree; 2],
    weightless: [OnceLock<Option<usize>>; 2],
}

impl Robot {
    /// `file` is a robot file in any known format, or the name of a bundled robot. Gravity is 9.81 m/s² along −z.
    pub fn load(file: impl AsRef<Path>, base: Base) -> Result<Self> {
        Self::load_with(file, base, &LoadOptions::new())
    }

    /// Of `options`, the packages, the arguments and the SRDF count. The rest is for scenarios.
    pub fn load_with(file: impl AsRef<Path>, base: Base, options: &LoadOptions) -> Result<Self> {
        let (mut model, warnings) =
            error::read(|faults| robsim_scenario::load_robot(file.as_ref(), &options.0.files, faults))?;
        model.links[0].joint.kind = if base == Base::Free { JointKind::Free } else { JointKind::Fixed };
        let trees = trees(&model, Vec3::new(0.0, 0.0, -9.81));
        Ok(Self { model, file: file.as_ref().into(), warnings, trees, weightless: Default::default() })
    }

    pub fn with_gravity(self, gravity: [f64; 3]) -> Result<Self> {
        gravity.into_iter().try_for_each(|part| units::sound(part).map(drop)).map_err(bad)?;
        Ok(Self { trees: trees(&self.model, gravity.into()), ..self })
    }

    /// What was doubtful in the file, or not used.
    pub fn warnings(&self) -> &[Message] {
        &self.warnings
    }

    pub fn name(&self) -> &str {
        &self.model.name
    }

    /// The joints in `q`, in order. Fixed and mimic joints and a free base are not among them.
    pub fn joint_names(&self) -> Vec<&str> {
        self.joint_names_where(Joint::is_coordinate)
    }

    pub fn link_names(&self) -> Vec<&str> {
        self.model.links.iter().map(|link| link.name.as_str()).collect()
    }

    /// The joints for which [`Robot::reactions`] can be had: all that move, and with `fixed` the others too.
    pub fn reaction_names(&self, fixed: bool) -> Vec<&str> {
        self.joint_names_where(|joint| fixed || joint.kind != JointKind::Fixed)
    }

    fn joint_names_where(&self, wanted: impl Fn(&Joint) -> bool) -> Vec<&str> {
        self.model.joints().filter(|(_, joint)| wanted(joint)).map(|(_, joint)| joint.name.as_str()).collect()
    }

    pub fn nq(&self) -> usize {
        self.trees[0].nq()
    }

    pub fn nv(&self) -> usize {
        self.trees[0].nv()
    }

    /// Of all links, the base included.
    pub fn mass(&self) -> f64 {
        self.model.mass()
    }

    /// The `q` with every joint at zero.
    pub fn neutral(&self) -> Vec<f64> {
        self.trees[0].neutral()
    }

    /// The lower and the upper corner of the tightest box around the collision shapes of `link`, in its frame.
    pub fn collision_bounds(&self, link: &str) -> Result<[[f64; 3]; 2]> {
        let bounds = Bounds::around(&self.model.links[self.model.find_link(link).map_err(bad)?].collisions);
        let bounds = bounds.ok_or_else(|| {
            bad(Diagnostic::error(format!("link `{link}` has no collision shape that could be read")))
        })?;
        Ok([bounds.lower.to_array(), bounds.upper.to_array()])
    }

    /// The pairs of links that the files say may touch.
    pub fn collision_exclusions(&self) -> Vec<[&str; 2]> {
        self.model.exclusions.iter().map(|pair| pair.map(|link| self.model.links[link].name.as_str())).collect()
    }

    /// The 4 × 4 pose of `link` in the world, row by row.
    pub fn pose(&self, q: &[f64], link: &str, options: DynamicsOptions) -> Result<Vec<f64>> {
        self.calculate(&batch::LinkPose(self.model.find_link(link).map_err(bad)?), &[("q", q)], options)
    }

    /// The 6 × nv Jacobian at the origin of `link`, in world axes: three linear rows, then three angular.
    pub fn jacobian(&self, q: &[f64], link: &str, options: DynamicsOptions) -> Result<Vec<f64>> {
        self.calculate(&batch::Jacobian(self.model.find_link(link).map_err(bad)?), &[("q", q)], options)
    }

    /// The efforts that give the acceleration `a`.
    pub fn inverse_dynamics(&self, q: &[f64], v: &[f64], a: &[f64], options: DynamicsOptions) -> Result<Vec<f64>> {
        self.calculate(&batch::InverseDynamics, &[("q", q), ("v", v), ("a", a)], options)
    }

    /// The acceleration that the efforts `tau` give.
    pub fn forward_dynamics(&self, q: &[f64], v: &[f64], tau: &[f64], options: DynamicsOptions) -> Result<Vec<f64>> {
        self.require_inertia(options)?;
        self.calculate(&batch::ForwardDynamics, &[("q", q), ("v", v), ("tau", tau)], options)
    }

    /// Three nv × nv matrices: the exact derivatives of [`Robot::inverse_dynamics`] by `q`, by `v` and by `a`. A step
    /// in `q` is one along `v`.
    pub fn inverse_dynamics_derivatives(
        &self,
        q: &[f64],
        v: &[f64],
        a: &[f64],
        options: DynamicsOptions,
    ) -> Result<Vec<f64>> {
        self.derivatives(true, &[("q", q), ("v", v), ("a", a)], options)
    }

    /// The same of [`Robot::forward_dynamics`], by `q`, by `v` and by `tau`.
    pub fn forward_dynamics_derivatives(
        &self,
        q: &[f64],
        v: &[f64],
        tau: &[f64],
        options: DynamicsOptions,
    ) -> Result<Vec<f64>> {
        self.require_inertia(options)?;
        self.derivatives(false, &[("q", q), ("v", v), ("tau", tau)], options)
    }

    fn derivatives(&self, is_inverse: bool, inputs: &[(&str, &[f64])], options: DynamicsOptions) -> Result<Vec<f64>> {
        let width = 3 * self.nv() * self.nv();
        self.checked(inputs, width, options, |tree, rows, count, threads| {
            let (mut output, prescribed) = (vec![0.0; count * width], vec![is_inverse; tree.nv()]);
            let state = |own: usize| [0, 1, 2].map(|which| rows[which].row(own));
            let items = output.chunks_mut(width.max(1)).enumerate();
            parallel::for_each(
                threads,
                items,
                || Derivatives::new(tree),
                |own, (row, out)| own.find(state(row), &prescribed, out),
            );
            let is_finite = output.iter().all(|own| own.is_finite());
            (output, is_finite)
        })
    }

    /// The whole nv × nv matrix.
    pub fn mass_matrix(&self, q: &[f64], options: DynamicsOptions) -> Result<Vec<f64>> {
        self.calculate(&batch::MassMatrix, &[("q", q)], options)
    }

    /// For each of [`Robot::reaction_names`], the parent's force and torque on the child, in the child's frame at the
    /// joint.
    pub fn reactions(
        &self,
        q: &[f64],
        v: &[f64],
        a: &[f64],
        fixed: bool,
        options: DynamicsOptions,
    ) -> Result<Vec<f64>> {
        let wanted = self.model.joints().filter(|(_, joint)| fixed || joint.kind != JointKind::Fixed);
        let links: Vec<usize> = wanted.map(|(link, _)| link).collect();
        self.calculate(&batch::Reactions(&links), &[("q", q), ("v", v), ("a", a)], options)
    }

    /// The mounting's force and torque on the base link, in that link's frame. The link's own weight counts.
    pub fn base_reaction(&self, q: &[f64], v: &[f64], a: &[f64], options: DynamicsOptions) -> Result<Vec<f64>> {
        self.calculate(&batch::Reactions(&[0]), &[("q", q), ("v", v), ("a", a)], options)
    }

    /// Linear momentum, then angular momentum about the world's origin, in world axes.
    pub fn momentum(&self, q: &[f64], v: &[f64], options: DynamicsOptions) -> Result<Vec<f64>> {
        self.calculate(&batch::Momentum, &[("q", q), ("v", v)], options)
    }

    /// Kinetic energy, then potential energy.
    pub fn energy(&self, q: &[f64], v: &[f64], options: DynamicsOptions) -> Result<Vec<f64>> {
        self.calculate(&batch::Energy, &[("q", q), ("v", v)], options)
    }

    /// `q` and then `v`, after `steps` steps of `step` seconds under the constant efforts `tau`. No limit applies.
    pub fn rollout(
        &self,
        [q, v, tau]: [&[f64]; 3],
        step: f64,
        steps: usize,
        integrator: Integrator,
        options: DynamicsOptions,
    ) -> Result<Vec<f64>> {
        if !(step > 0.0 && step.is_finite()) || steps as u64 > limits::STEPS {
            let cause = format!(
                "`step` must be a time above zero and `steps` at most {:e}, but they are {step} and {steps}",
                limits::STEPS
            );
            return Err(bad(Diagnostic::error(cause)));
        }
        self.require_inertia(options)?;
        let integrator = if integrator == Integrator::Euler {
            robsim_dynamics::Integrator::Euler
        } else {
            robsim_dynamics::Integrator::Rk4
        };
        let inputs = [("q", q), ("v", v), ("tau", tau)];
        self.calculate(&batch::Rollout { integrator, step, steps }, &inputs, options).map_err(|error| {
            // If the first instant can be calculated, it is the motion that ran away.
            match self.calculate(&batch::ForwardDynamics, &inputs, options) {
                Ok(_) => {
                    Error::new(ErrorKind::BrokeDown, format!("{error}: the rollout diverged, so try a shorter `step`"))
                }
                Err(_) => error,
            }
        })
    }

    fn require_inertia(&self, options: DynamicsOptions) -> Result<()> {
        let which = usize::from(options.drives);
        let found =
            self.weightless[which].get_or_init(|| weightless_coordinate(&self.trees[which], &vec![false; self.nv()]));
        let Some(coordinate) = *found else { return Ok(()) };
        let link = &self.model.links[robsim_model::link_of_coordinate(&self.model.links, coordinate)];
        let cause =
            format!("forward dynamics is undefined: link `{}` can move with no mass or inertia to resist", link.name);
        Err(bad(Diagnostic::error(cause).remedy("give it its mass and inertia")))
    }

    fn calculate(&self, kernel: &dyn Batch, inputs: &[(&str, &[f64])], options: DynamicsOptions) -> Result<Vec<f64>> {
        let width = kernel.width(&self.trees[0]);
        self.checked(inputs, width, options, |tree, rows, count, threads| kernel.run_rows(tree, rows, count, threads))
    }

    /// The first input is `q`, and the others are as long as `v`. `work` gives `width` numbers for each state, and
    /// whether all are finite.
    fn checked(
        &self,
        inputs: &[(&str, &[f64])],
        width: usize,
        options: DynamicsOptions,
        work: impl FnOnce(&Tree, &[Rows], usize, usize) -> (Vec<f64>, bool),
    ) -> Result<Vec<f64>> {
        let tree = &self.trees[usize::from(options.drives)];
        let width_of = |index| if index == 0 { tree.nq() } else { tree.nv() };
        let rows: Vec<Rows> =
            inputs.iter().enumerate().map(|(index, &(_, values))| Rows { values, width: width_of(index) }).collect();
        let count = count_states(inputs, &rows)?;
        if count.saturating_mul(width) > limits::NUMBERS_IN_MEMORY {
            let cause = format!("the result would have more than the limit of {} numbers", limits::NUMBERS_IN_MEMORY);
            return Err(bad(Diagnostic::error(cause).remedy("split the batch")));
        }
        match work(tree, &rows, count, options.threads.unwrap_or_else(parallel::cores)) {
            (output, true) => Ok(output),
            (output, false) => Err(bad(self.explain_not_finite(inputs, &rows, &output, width))),
        }
    }

    fn explain_not_finite(&self, inputs: &[(&str, &[f64])], rows: &[Rows], output: &[f64], width: usize) -> Diagnostic {
        for (&(name, values), Rows { width, .. }) in inputs.iter().zip(rows) {
            if let Some(index) = values.iter().position(|value| !value.is_finite()) {
                let row = if values.len() > *width { format!("{}, ", index / width) } else { String::new() };
                return Diagnostic::error(format!(
                    "{name}[{row}{}] is {}, but must be a finite number",
                    index % width,
                    values[index]
                ));
            }
        }
        let row = output.iter().position(|value| !value.is_finite()).unwrap_or(0) / width;
        let q = rows[0].values.chunks(self.nq().max(1)).nth(row).unwrap_or(rows[0].values);
        let place = if output.len() > width { format!(" in row {row}") } else { String::new() };
        match self.trees[0].quaternion_starts().find(|&start| q[start..start + 4] == [0.0; 4]) {
            Some(start) => Diagnostic::error(format!("the quaternion q[{start}:{}] is all zeros{place}", start + 4))
                .remedy("no rotation is (0, 0, 0, 1), as the neutral q has it"),
            None => Diagnostic::error(format!("the result is not finite{place}")),
        }
    }
}

fn trees(model: &robsim_model::Robot, gravity: Vec3) -> [Tree; 2] {
    [Drives::Ignored, Drives::Counted].map(|drives| Tree::new(&model.links, gravity, drives))
}

fn count_states(inputs: &[(&str, &[f64])], rows: &[Rows]) -> Result<usize> {
    let mut many: Option<(&str, usize)> = None;
    for (&(name, values), &Rows { width, .. }) in
        inputs.iter().zip(rows).filter(|(_, rows)| rows.values.len() != rows.width)
    {
        if !values.len().is_multiple_of(width) {
            return Err(bad(Diagnostic::error(format!(
                "`{name}` has {} numbers, but this robot takes {width} for each state",
                values.len()
            ))));
        }
        let (first, count) = *many.get_or_insert((name, values.len() / width));
        if count != values.len() / width {
            return Err(bad(Diagnostic::error(format!(
                "`{first}` has {count} states, but `{name}` has {}",
                values.len() / width
            ))));
        }
    }
    Ok(many.map_or(1, |(_, count)| count))
}
