//! The plots of what an operator did, and of what the arm felt.

use robsim_scenario::manifest::RobotInfo;

use super::Catalog;

impl Catalog<'_> {
    pub(super) fn add_teleoperation(&mut self, RobotInfo { name, .. }: &RobotInfo) {
        let Some(flight) = self.summary.teleoperation.as_ref().and_then(|own| own.robots.get(name)) else { return };
        let (is_flown, is_strained) = (flight.control_time > 0.0, flight.strain.is_some_and(|own| own.peak > 0.0));
        let (moves, turns, axes) = (["forward", "left", "up"], ["roll", "pitch", "yaw"], ["x", "y", "z"]);
        let all = [
            (is_flown, "Rates asked for: moving", "controls/rates/v", moves),
            (is_flown, "Rates asked for: turning", "controls/rates/w", turns),
            (is_flown, "Way to the goal", "guidance/shift/", axes),
            (true, "Force on the tool", "tool/force/f", axes),
            (is_strained, "Strain", "tool/strain/f", axes),
        ];
        let plans = all.into_iter().filter(|own| own.0).flat_map(|(_, title, stem, labels)| {
            self.overlaid(
                title,
                labels.into_iter().zip(axes).map(|(label, axis)| (label.into(), format!("{name}/{stem}{axis}"))),
            )
        });
        let (plans, note) =
            (plans.collect(), "A rate is 1 at its stop. The way is in the base's axes, and forces in the world's.");
        self.add_group(format!("Teleoperation of {name}"), note, plans);
    }
}
