//! The joints that put a link of one robot at a pose.

use robsim_base::Diagnostic;
use robsim_model::chain_to_root;
use robsim_motion::Inverse;

use crate::error::bad;
use crate::target::check_pose_of_joints;
use crate::{Error, ErrorKind, Result, Robot, Target};

impl Robot {
    /// A `q` within the joints' limits that puts `link` at `target`, or `None`. With `near` it is the nearest to that.
    ///
    /// A free base, ball joints and joints that do not move the link stay as in `near`, or else at zero or their
    /// nearest limit.
    pub fn inverse_kinematics(&self, target: &Target, link: &str, near: Option<&[f64]>) -> Result<Option<Vec<f64>>> {
        let (mut inverse, mut whole, from) = self.inverse(link, near)?;
        let found = match near {
            Some(_) => inverse.several(&target.0, (&from, 1), &mut |_| true).pop(),
            None => inverse.any(&target.0, &from),
        };
        Ok(found.map(|own| {
            inverse.effector.linkage.spread(&self.model.links, &own, &mut whole);
            whole
        }))
    }

    /// Up to `count` distinct solutions, the nearest first. With none, the error says how near the link comes and what
    /// stops it.
    pub fn inverse_kinematics_solutions(
        &self,
        target: &Target,
        link: &str,
        near: Option<&[f64]>,
        count: usize,
    ) -> Result<Vec<Vec<f64>>> {
        let (mut inverse, mut whole, from) = self.inverse(link, near)?;
        let found = inverse.several(&target.0, (&from, count.max(1)), &mut |_| true);
        if found.is_empty() {
            let why = inverse.explain(&self.model.links, &target.0, &from);
            return Err(Error::new(ErrorKind::NoSolution, format!("`{link}` cannot reach this pose: {why}")));
        }
        let spread = |own: &Vec<f64>| {
            inverse.effector.linkage.spread(&self.model.links, own, &mut whole);
            whole.clone()
        };
        Ok(found.iter().map(spread).collect())
    }

    /// With the whole `q` to start from, and the solver's own.
    fn inverse(&self, name: &str, near: Option<&[f64]>) -> Result<(Inverse, Vec<f64>, Vec<f64>)> {
        let (links, link) = (&self.model.links, self.model.find_link(name).map_err(bad)?);
        near.map(|own| check_pose_of_joints("near", own, self.nq())).transpose()?;
        let (mut whole, mut joints) = (near.map_or_else(|| self.neutral(), <[f64]>::to_vec), Vec::new());
        for own in chain_to_root(links, link).filter(|&own| links[own].joint.kind.has_one_axis()) {
            let source = links[own].joint.mimic.map_or(own, |own| own.source);
            joints.extend((!joints.contains(&source)).then_some(source));
        }
        if joints.is_empty() {
            return Err(bad(Diagnostic::error(format!("no hinge or slide moves link `{name}`"))));
        }
        for (index, (own, start)) in
            links.iter().zip(robsim_model::coordinate_starts(links)).enumerate().filter(|own| own.1.0.joint.is_axis())
        {
            let Some([lower, upper]) = own.joint.limits.position else { continue };
            // Zero is often a singularity, or no pose of the arm at all.
            let is_guess = near.is_none() && joints.contains(&index) && upper - lower < 100.0;
            whole[start.0] =
                if is_guess { lower + 0.55 * (upper - lower) } else { whole[start.0].max(lower).min(upper) };
        }
        let inverse = Inverse::new(links, &whole, &joints, link);
        let from = inverse.effector.linkage.select(links, &whole);
        Ok((inverse, whole, from))
    }
}
