//! The gains that were designed for a scenario, with the matrices that they come from.

use std::collections::BTreeMap;

use robsim_control::{Matrix, rows};
use robsim_manipulation::laws::EffortLaw;
use serde::{Deserialize, Serialize};

use crate::World;
use crate::control::{EstimatorKind, LawKind};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Design {
    pub robot: String,
    /// `lqr` or `kalman`.
    #[serde(rename = "type")]
    pub kind: String,
    pub joints: Vec<String>,
    #[serde(flatten)]
    pub matrices: BTreeMap<String, Vec<Vec<f64>>>,
}

pub(crate) fn designs(world: &World) -> Vec<Design> {
    let design = |robot: usize, kind: &str, links: Vec<usize>, matrices: [(&str, &Matrix); 5]| Design {
        robot: world.robots[robot].arm.name.clone(),
        kind: kind.into(),
        joints: links.into_iter().map(|link| world.links[link].joint.name.clone()).collect(),
        matrices: matrices.into_iter().map(|(name, own)| (name.into(), rows(own))).collect(),
    };
    let regulators = world.laws.iter().filter_map(|law| {
        let LawKind::Effort(own) = &law.kind else { return None };
        let EffortLaw::Lqr(own) = &**own else { return None };
        let matrices = [
            ("a", &own.system.a),
            ("b", &own.system.b),
            ("q", &own.weights[0]),
            ("r", &own.weights[1]),
            ("gain", &own.gain),
        ];
        Some(design(law.robot, "lqr", own.moving.iter().map(|&own| law.model.joints[own].link).collect(), matrices))
    });
    let filters = world.estimators.iter().filter_map(|estimator| {
        let EstimatorKind::Joint(Some(own)) = &estimator.kind else { return None };
        let [a, c, q, r] = &own.matrices;
        Some(design(
            estimator.robot,
            "kalman",
            vec![estimator.joints[0].0],
            [("a", a), ("c", c), ("q", q), ("r", r), ("gain", &own.settled.gain)],
        ))
    });
    regulators.chain(filters).collect()
}
