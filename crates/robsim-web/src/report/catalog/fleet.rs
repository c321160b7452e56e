//! The plots of a search, and of what vehicles did.

use super::{CURVES_PER_PLOT, Catalog};

impl Catalog<'_> {
    pub(super) fn add_fleet(&mut self) {
        let shares =
            [("floor covered", "covered"), ("victims found", "victims_share"), ("map accuracy", "map_accuracy")];
        let plans = self.overlaid("Shares", shares.map(|(label, part)| (label.into(), format!("score/{part}"))));
        self.add_group("The search".into(), "", plans);
        let all: Vec<_> = self.summary.vehicles.iter().collect();
        let chosen = self.choose(&all, CURVES_PER_PLOT, "vehicles", |own| own.1.collisions as f64);
        let has_arcs = chosen.iter().any(|own| own.1.arcs.is_some());
        let parts = [
            ("Deviation from the arcs", "score/deviation", has_arcs),
            ("Speed", "base/velocity/linear", true),
            ("Rate of turning", "base/velocity/wz", true),
            ("Error of the believed position", "score/position_error", true),
            ("Power from the battery", "battery/power", true),
        ];
        let plans = parts.into_iter().filter(|own| own.2).flat_map(|(title, part, _)| {
            self.overlaid(title, chosen.iter().map(|own| (own.0.clone(), format!("{}/{part}", own.0))))
        });
        let plans = plans.collect();
        self.add_group("Vehicles".into(), "", plans);
    }
}
