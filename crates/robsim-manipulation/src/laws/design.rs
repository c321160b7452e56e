//! Gains that follow from an arm's model in its starting pose.

use robsim_control::{Matrix, System, lqr};
use robsim_dynamics::{Derivatives, State, Workspace, inverse_dynamics, jacobian, mass_matrix, update_poses};

use super::ArmModel;

#[derive(Clone, Debug)]
pub struct Regulator {
    /// The coordinates whose positions, and then whose velocities, are the states.
    pub moving: Vec<usize>,
    pub system: System,
    /// Of the states, and of the efforts.
    pub weights: [Matrix; 2],
    pub gain: Matrix,
}

/// `weights` gives a coordinate's: of its position, its velocity and its effort. `None` if no gain can hold the pose.
pub fn regulator(model: &ArmModel, period: f64, weights: impl Fn(usize) -> [f64; 3]) -> Option<Regulator> {
    let (n, q, moving) = (model.joints.len(), model.start(), model.moving());
    let driven: Vec<usize> = (0..n).filter(|&own| model.joints[own].is_driven).collect();
    let (rest, mut given, mut slopes) = (vec![0.0; n], vec![0.0; n], vec![0.0; 3 * n * n]);
    inverse_dynamics(&model.tree, &mut Workspace::new(&model.tree), State::new(&q, &rest), &rest, &mut given);
    let prescribed: Vec<bool> = (0..n).map(|own| !moving.contains(&own)).collect();
    given.iter_mut().zip(&prescribed).filter(|(_, is_held)| **is_held).for_each(|(own, _)| *own = 0.0);
    Derivatives::new(&model.tree).find([&q, &rest, &given], &prescribed, &mut slopes);
    let (m, slope) = (moving.len(), |by: usize, row: usize, column: usize| slopes[(by * n + moving[row]) * n + column]);
    let a = Matrix::from_fn(2 * m, 2 * m, |row, column| match row.checked_sub(m) {
        Some(row) => slope(column / m, row, moving[column % m]),
        None => f64::from(column == row + m),
    });
    let b = Matrix::from_fn(2 * m, driven.len(), |row, column| {
        row.checked_sub(m).map_or(0.0, |row| slope(2, row, driven[column]))
    });
    let continuous = Some(System { a, b, c: Matrix::zeros(0, 2 * m), d: Matrix::zeros(0, driven.len()) });
    let system = continuous.filter(System::is_finite)?.sampled(period);
    let states =
        Matrix::from_fn(2 * m, 2 * m, |row, column| f64::from(row == column) * weights(moving[row % m])[row / m]);
    let efforts =
        Matrix::from_fn(driven.len(), driven.len(), |row, column| f64::from(row == column) * weights(driven[row])[2]);
    let gain = lqr(&system.a, &system.b, &states, &efforts)?;
    Some(Regulator { moving, system, weights: [states, efforts], gain })
}

/// The tool's acceleration under a unit of force or torque, along each axis of the world.
fn mobility(model: &ArmModel) -> Matrix {
    let (n, q, mut ws) = (model.joints.len(), model.start(), Workspace::new(&model.tree));
    let (mut masses, mut columns, moving) = (vec![0.0; n * n], vec![0.0; 6 * n], model.moving());
    mass_matrix(&model.tree, &mut ws, &q, &mut masses);
    update_poses(&model.tree, &mut ws, &q);
    jacobian(&model.tree, &ws, model.tool, &mut columns);
    let masses = Matrix::from_row_slice(n, n, &masses).select_rows(&moving).select_columns(&moving);
    let columns = Matrix::from_row_slice(6, n, &columns).select_columns(&moving);
    masses.lu().solve(&columns.transpose()).map_or(Matrix::zeros(6, 6), |own| columns * own)
}

/// What damps each `stiffness` critically, against the mass that the tool shows along that axis.
pub fn critical_viscosity(model: &ArmModel, stiffness: [f64; 6], in_tool_axes: bool) -> [f64; 6] {
    let mut ws = Workspace::new(&model.tree);
    update_poses(&model.tree, &mut ws, &model.start());
    let (mobility, rotation) = (mobility(model), robsim_dynamics::link_pose(&model.tree, &ws, model.tool).rotation);
    std::array::from_fn(|axis| {
        let along = if in_tool_axes { rotation.column(axis % 3) } else { robsim_base::Vec3::unit(axis % 3) }.to_array();
        let (along, half) =
            (Matrix::from_column_slice(3, 1, &along), mobility.view((axis / 3 * 3, axis / 3 * 3), (3, 3)));
        // Along an axis in which the arm hardly moves now, it may yet in another pose.
        let own = (along.transpose() * half * along)[0].max(0.02 * half.trace());
        if own > 0.0 { 2.0 * (stiffness[axis] / own).sqrt() } else { 0.0 }
    })
}

/// Rates at which an error in the payload's mass, moment and inertia dies away about a third as fast as `bandwidth`
/// does, under accelerations like gravity's.
pub fn adaptation_rates(model: &ArmModel, bandwidth: f64) -> [f64; 3] {
    const ACCELERATIONS: [f64; 3] = [10.0, 10.0, 30.0];
    let mobility = mobility(model);
    let [linear, angular] = [0, 3].map(|first| mobility.view((first, first), (3, 3)).trace());
    let rate =
        |mobility: f64, felt: f64| if mobility > 0.0 { 0.5 * (bandwidth / felt).powi(2) / mobility } else { 0.0 };
    [rate(linear, ACCELERATIONS[0]), rate(angular, ACCELERATIONS[1]), rate(angular, ACCELERATIONS[2])]
}
