//! The step that follows sampled positions. Loads come from their second derivative, so the samples are examined.

use robsim_base::Diagnostic;
use robsim_motion::{Ends, Path, Trajectory, cubic_spline};

use super::Samples;
use super::planner::Planner;

impl Planner<'_> {
    pub(super) fn follow(&mut self, samples: &Samples, ends: Ends) -> Result<Trajectory, Diagnostic> {
        /// A difference this small between a joint and its first sample is the file's rounding.
        const ROUNDING: f64 = 1e-4;
        let times: Vec<f64> = samples.times.iter().map(|time| time - samples.times[0]).collect();
        let mut columns = samples.columns.clone();
        for (&joint, column) in samples.joints.iter().zip(&mut columns) {
            let (now, first, joint) = (self.position(joint), column[0], &self.links[joint].joint);
            if (now - first).abs() > ROUNDING {
                let [now, first] = [now, first].map(|position| joint.kind.units().position.show(position));
                let fault = Diagnostic::error(format!(
                    "joint `{}` is at {now} here, but the file starts it at {first}",
                    joint.name
                ));
                return Err(
                    fault.remedy("move there first with `move_joints`; a column in degrees needs [deg] in its header")
                );
            }
            column.iter_mut().for_each(|position| *position += now - first);
        }
        let path = cubic_spline(&times, &columns, ends);
        self.warn_of_rough_samples(&times, &columns, &samples.joints, &path);
        Ok(Trajectory::timed(path))
    }

    fn warn_of_rough_samples(&mut self, times: &[f64], columns: &[Vec<f64>], joints: &[usize], path: &Path) {
        /// Fewer rows are way points, of which nothing can be said.
        const DENSE: usize = 40;
        const THINNED: usize = 4;
        /// The pull of a wrong end condition fades by a factor of 3.7 with each knot.
        const END_KNOTS: usize = 8;
        if times.len() < DENSE {
            return;
        }
        let thin = |values: &[f64]| values.iter().copied().step_by(THINNED).collect::<Vec<f64>>();
        let coarse =
            cubic_spline(&thin(times), &columns.iter().map(|column| thin(column)).collect::<Vec<_>>(), Ends::Moving);
        let inner = |column| path.peak_acceleration(column, END_KNOTS..times.len() - END_KNOTS);
        let name_where = |is_so: &dyn Fn(usize) -> bool| {
            (0..joints.len()).find(|&column| is_so(column)).map(|column| &self.links[joints[column]].joint.name)
        };
        let rough =
            name_where(&|column| inner(column) > 1.1 * coarse.peak_acceleration(column, 0..coarse.knot_count()) + 1e-3);
        let cut_off = name_where(&|column| path.peak_acceleration(column, 0..times.len()) > 3.0 * inner(column) + 1e-3);
        if let Some(name) = rough {
            let cause = format!(
                "the samples of `{name}` are rough, so noise or rounding inflates its acceleration and its loads"
            );
            self.warnings
                .push(Diagnostic::warning(cause).remedy("save more digits, smooth the data, or keep fewer rows"));
        }
        if let Some(name) = cut_off {
            let cause = format!(
                "`{name}` is not at rest at an end of the file, and starting or stopping it there takes a jolt"
            );
            self.warnings
                .push(Diagnostic::warning(cause).remedy("for a cut from a longer motion, add: ends = \"moving\""));
        }
    }
}
