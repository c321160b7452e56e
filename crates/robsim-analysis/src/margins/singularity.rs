//! Poses that lead from an arm's start to its nearest singularity.

use robsim_base::Vec3;
use robsim_control::Matrix;
use robsim_dynamics::{Drives, Tree, Workspace, jacobian, link_pose, update_poses};
use robsim_model::chain_to_root;
use robsim_scenario::Member;
use robsim_scenario::manifest::Travel;

use super::Bench;
use super::cases::{Axis, Case, axes};

pub(super) struct Approach {
    pub robot: String,
    /// The least singular value of the tool's Jacobian over its greatest.
    pub dexterity: f64,
    pub case: Case,
}

const DEXTERITIES: [f64; 4] = [0.1, 0.03, 0.01, 0.001];

struct Gauge<'a> {
    tree: &'a Tree,
    tool: usize,
    /// Those that move the tool.
    axes: Vec<Axis<'a>>,
    /// The length that counts as much as a radian.
    length: f64,
}

impl<'a> Gauge<'a> {
    fn new(bench: &'a Bench, tree: &'a Tree, robot: &Member, q: &[f64]) -> Self {
        let (links, tool, mut ws) = (&bench.scenario.world.links, robot.arm.tool, Workspace::new(tree));
        let chain: Vec<usize> = chain_to_root(links, tool).collect();
        let mut axes = axes(&bench.scenario);
        axes.retain(|axis| chain.contains(&axis.link) && robot.arm.links.contains(&axis.link));
        update_poses(tree, &mut ws, q);
        let origins: Vec<Vec3> =
            axes.iter().map(|axis| axis.link).chain([tool]).map(|link| link_pose(tree, &ws, link).position).collect();
        let length: f64 = origins.windows(2).map(|pair| (pair[1] - pair[0]).norm()).sum();
        Self { tree, tool, axes, length: if length > 1e-6 { length } else { 1.0 } }
    }

    /// Over the greatest, and in falling order. With fewer than six joints, only the tool's position counts.
    fn singular_values(&self, q: &[f64]) -> Vec<f64> {
        let (nv, mut ws) = (self.tree.nv(), Workspace::new(self.tree));
        let mut all = vec![0.0; 6 * nv];
        update_poses(self.tree, &mut ws, q);
        jacobian(self.tree, &ws, self.tool, &mut all);
        let entry = |row: usize, column: usize| {
            let axis = &self.axes[column];
            all[row * nv + axis.v] / if row < 3 && axis.info.travel == Travel::Revolute { self.length } else { 1.0 }
        };
        let values = Matrix::from_fn(if self.axes.len() < 6 { 3 } else { 6 }, self.axes.len(), entry).singular_values();
        values.iter().map(|own| own / values[0].max(1e-12)).collect()
    }

    /// How many ways the tool can move in a pose that is in no way special.
    fn rank(&self, from: &[f64]) -> usize {
        let mut q = from.to_vec();
        self.axes.iter().zip(2..).for_each(|(axis, own)| q[axis.q] += 0.3 * f64::from(own).sqrt());
        self.singular_values(&q).into_iter().filter(|&own| own > 1e-7).count()
    }

    /// Newton's method, within the joints' ranges.
    fn reach(&self, q: &mut [f64], rank: usize, wanted: f64) -> bool {
        const STEP: f64 = 1e-6;
        const LONGEST: f64 = 0.1;
        for _ in 0..100 {
            let own = self.singular_values(q)[rank - 1];
            if (own / wanted - 1.0).abs() < 1e-4 {
                return true;
            }
            let slope = |axis: &Axis| {
                let mut moved = q.to_vec();
                moved[axis.q] += STEP;
                let slope = (self.singular_values(&moved)[rank - 1] - own) / STEP;
                let end = axis.info.position_limits.map(|ends| ends[usize::from(slope * (wanted - own) > 0.0)]);
                if end == Some(q[axis.q]) { 0.0 } else { slope }
            };
            let slopes: Vec<f64> = self.axes.iter().map(slope).collect();
            let size = slopes.iter().map(|own| own * own).sum::<f64>().sqrt().max(1e-12);
            for (axis, slope) in self.axes.iter().zip(slopes) {
                let [lower, upper] = axis.info.position_limits.unwrap_or([f64::NEG_INFINITY, f64::INFINITY]);
                q[axis.q] =
                    (q[axis.q] + ((wanted - own) / size).clamp(-LONGEST, LONGEST) * slope / size).max(lower).min(upper);
            }
        }
        false
    }
}

pub(super) fn approaches(bench: &Bench, from: &Case) -> Vec<Approach> {
    let (world, mut all) = (&bench.scenario.world, Vec::new());
    let tree = Tree::new(&world.links, Vec3::zero(), Drives::Ignored);
    for robot in &world.robots {
        let (gauge, mut case) = (Gauge::new(bench, &tree, robot, &from.start.q), from.clone());
        let has_loop = gauge.axes.iter().any(|axis| axis.info.is_servo());
        let Some(rank) = has_loop.then(|| gauge.rank(&from.start.q)).filter(|&rank| rank > 1) else { continue };
        for dexterity in DEXTERITIES {
            let mut trial = case.clone();
            if gauge.reach(&mut trial.start.q, rank, dexterity) {
                case = Case {
                    name: format!("`{}` at a dexterity of {dexterity}", robot.arm.name),
                    is_of_task: false,
                    ..trial
                };
                all.push(Approach { robot: robot.arm.name.clone(), dexterity, case: case.clone() });
            }
        }
    }
    all
}
