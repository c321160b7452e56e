//! The attributes of a `UGV`.

use robsim_base::Vec3;
use robsim_mobility::Unit;
use robsim_sim::{Signal, pose_in};

pub(super) fn figure(Unit { vehicle, signals, .. }: &Unit, attribute: &str, row: &[f64]) -> Vec<f64> {
    const WHEELS: usize = 10;
    let (pose, twist) = (pose_in(row, signals.pose), &row[signals.velocity.range()]);
    let in_own_axes = |first: usize| pose.rotation.transpose() * Vec3::from_slice(&twist[first..]);
    let value = |signal: Signal| row[signal.start];
    match attribute {
        "Position" => pose.position.to_array().into(),
        "Orientation" => pose.rotation.rpy().to_array().into(),
        "Articulation" => {
            let wheels = vehicle.chassis.wheels.iter().zip(&signals.wheels).enumerate();
            let angles = wheels.flat_map(|(index, (own, ports))| {
                [0.0, own.sense * value(ports.0.position), signals.rolling(vehicle, row, index)[1]]
            });
            angles.chain(std::iter::repeat(0.0)).take(3 * WHEELS).collect()
        }
        "Steering" => vec![in_own_axes(3).z],
        "Speed" => vec![in_own_axes(0).x],
        "BoundingRadius" => vec![vehicle.chassis.radius()],
        "Mass" => vec![vehicle.mass],
        _ => {
            let charge =
                vehicle.battery.zip(signals.battery).map_or(1.0, |(own, [charge, _])| value(charge) / own.capacity);
            vec![value(signals.is_on) * charge]
        }
    }
}
