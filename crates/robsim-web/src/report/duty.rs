//! A motor's duty cycle, drawn on its curve of speed and torque.

use robsim_analysis::summary::{DriveSummary, Envelope, Finding};
use robsim_base::Diagnostic;
use robsim_base::units::Kind;

use super::figure::{Figure, Still};
use crate::chart::Stroke;
use crate::sampling::{Locus, NOISE, Point};

/// A limit that is more than this many times the duty's own reach would shrink it to a spot.
const FARTHEST: f64 = 12.0;

pub struct DutyPlan<'a> {
    pub title: String,
    pub drive: &'a DriveSummary,
    /// Of the speed and of the torque, with their columns.
    pub kinds: [Kind; 2],
    pub columns: [usize; 2],
    pub rms_speed: f64,
    pub locus: Locus,
}

/// The corners of what the supply, the current and the speed limit allow, cut off at `reach`. Braking needs no voltage.
fn outline(envelope: &Envelope, reach: Point) -> Vec<Vec<Point>> {
    let line = envelope.stall_torque.zip(envelope.no_load_speed);
    let (top, end) =
        (envelope.peak_torque.filter(|&own| own <= reach.1), envelope.max_speed.filter(|&own| own <= reach.0));
    let (ceiling, right) = (top.unwrap_or(reach.1), end.unwrap_or(reach.0));
    let at = |speed: f64| line.map_or(ceiling, |(stall, free)| (stall * (1.0 - speed / free)).clamp(0.0, ceiling));
    let [knee, last] = line
        .map_or([right; 2], |(stall, free)| [free * (1.0 - ceiling / stall), free])
        .map(|own| own.clamp(0.0, right));
    let level = top.filter(|_| knee > 0.0).map(|top| vec![(0.0, top), (knee, top)]);
    let slope = (knee < last).then(|| vec![(knee, at(knee)), (last, at(last))]);
    let wall = end.map(|end| vec![(end, at(end)), (end, -ceiling)]);
    [level, slope, wall, top.map(|top| vec![(0.0, -top), (right, -top)])].into_iter().flatten().collect()
}

impl DutyPlan<'_> {
    pub fn draw(self) -> Result<Figure, Diagnostic> {
        let (drive, envelope) = (self.drive, &self.drive.envelope);
        let reach = |own: f64, limit: Option<f64>| match limit {
            Some(limit) if own <= NOISE || limit <= FARTHEST * own => own.max(limit),
            _ => 1.5 * own,
        };
        let least = |limits: [Option<f64>; 2]| limits.into_iter().flatten().reduce(f64::min);
        let speed = reach(drive.peak_motor_speed, least([envelope.max_speed, envelope.no_load_speed]));
        let needed = reach(drive.peak_motor_torque, envelope.continuous_torque).max(drive.peak_motor_torque);
        let torque = reach(needed, least([envelope.peak_torque, envelope.stall_torque])).min(4.0 * needed);
        let (duty, lasting) = (Stroke::for_curve(0), Stroke { dashes: Stroke::PATTERNS[1], ..Stroke::for_curve(2) });
        let edge = Stroke { dashes: None, ..Stroke::LIMIT };
        let rated = envelope.continuous_torque.filter(|&own| own <= torque);
        let groups = [
            ("duty", duty, self.locus.lines),
            ("most that it can give", edge, outline(envelope, (1.05 * speed, torque))),
            (
                "continuous",
                lasting,
                rated.iter().flat_map(|&own| [own, -own]).map(|own| vec![(0.0, own), (speed, own)]).collect(),
            ),
        ];
        let still = Still {
            title: &self.title,
            remark: drive.motor.as_ref().map(|label| label.name.clone()).unwrap_or_default(),
            up: (self.kinds[1].into(), None),
            across: ("Speed", self.kinds[0].into(), [0.0, 1.05 * speed]),
            groups: groups.into(),
            marked: Some((self.rms_speed, drive.rms_motor_torque)),
        };
        Ok(Figure {
            flag: drive.checks.values().any(|own| own.result == Finding::Failed).then_some("a check fails"),
            point: Some(self.columns),
            ..still.draw(250.0)?
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_outline_follows_the_current_the_supply_and_the_speed_limit_in_turn() {
        let envelope = Envelope {
            stall_torque: Some(4.0),
            no_load_speed: Some(800.0),
            peak_torque: Some(2.0),
            continuous_torque: None,
            max_speed: Some(600.0),
        };
        let corners = [(0.0, 2.0), (400.0, 2.0), (400.0, 2.0), (600.0, 1.0), (600.0, 1.0), (600.0, -2.0)];
        assert_eq!(outline(&envelope, (700.0, 3.0)).concat()[..6], corners);
        assert!(outline(&Envelope::default(), (700.0, 3.0)).is_empty());
    }
}
