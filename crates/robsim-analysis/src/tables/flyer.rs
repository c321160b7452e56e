//! The tables of a free flyer's attitude, and of the audit.

use robsim_base::units::Kind;

use super::contents::{quantity, share, text};
use super::{Cell, Table};
use crate::summary::{Attitude, Audit, Balance};

pub(super) fn tables(name: &str, attitude: &Attitude) -> [Table; 3] {
    let (momentum, torque) = (attitude.momentum_to_store, attitude.torque_to_hold);
    let stored = [quantity(momentum.peak, Kind::AngularMomentum), quantity(momentum.time, Kind::Time)].into_iter();
    let needs = stored.chain(attitude.momentum_by_axis.map(|own| quantity(own, Kind::AngularMomentum)));
    let needs = needs.chain([quantity(torque.peak, Kind::Torque), quantity(torque.time, Kind::Time)]);
    let wheels = attitude.wheels.iter().map(|(name, own)| {
        let sides =
            [(own.momentum, own.momentum_limit, Kind::AngularMomentum), (own.torque, own.torque_limit, Kind::Torque)];
        let cells = sides.into_iter().flat_map(|(own, limit, kind)| {
            [quantity(own.peak, kind), quantity(own.time, Kind::Time), Cell::Percent(share(Some(own.peak), limit))]
        });
        (
            [text(name)]
                .into_iter()
                .chain(cells)
                .chain([quantity(own.final_momentum, Kind::AngularMomentum)])
                .collect(),
            own.saturates && attitude.thrusters.is_empty(),
        )
    });
    let thrusters = attitude.thrusters.iter().filter(|_| attitude.thrusters.values().any(|own| own.pulses > 0)).map(
        |(name, own)| {
            (
                vec![
                    text(name),
                    text(&own.pulses.to_string()),
                    quantity(own.impulse, Kind::Momentum),
                    quantity(own.propellant, Kind::Mass),
                ],
                false,
            )
        },
    );
    [
        Table::new(
            format!("What it takes to hold the attitude of {name}"),
            "The momentum that wheels must store, in all and along the base's axes, and how fast it changes.",
            &["Peak momentum", "At", "Along x", "Along y", "Along z", "Peak torque", "At"],
            vec![(needs.collect(), false)],
        ),
        Table::new(
            format!("The wheels of {name}"),
            if attitude.thrusters.is_empty() {
                ""
            } else {
                "In a run, thrusters give what a wheel at its limit cannot."
            },
            &["Wheel", "Peak momentum", "At", "Limit used", "Peak torque", "At", "Limit used", "Final momentum"],
            wheels.collect(),
        ),
        Table::new(
            format!("The thrusters of {name}"),
            "",
            &["Thruster", "Pulses", "Impulse", "Propellant"],
            thrusters.collect(),
        ),
    ]
}

pub(super) fn audit(audit: &Audit) -> Table {
    let balances = [
        ("Energy", Some(audit.energy), Kind::Energy),
        ("Linear momentum", audit.linear_momentum, Kind::Momentum),
        ("Angular momentum", audit.angular_momentum, Kind::AngularMomentum),
    ];
    let rows = balances.into_iter().filter_map(|(what, balance, kind)| {
        let own @ Balance { change, error, scale } = balance?;
        let figures =
            [Some(change), own.relative_error().map(|_| scale), Some(error)].map(|value| quantity(value, kind));
        Some((
            [text(what)].into_iter().chain(figures).chain([quantity(own.relative_error(), Kind::Number)]).collect(),
            false,
        ))
    });
    let [supplied, outside, lost] =
        [audit.supplied_energy, audit.outside_work, audit.lost_energy].map(|own| Kind::Energy.show(own));
    let note = format!(
        "Drives have put in {supplied} and outside forces {outside}, and {lost} has become heat. An error is the most that was ever unaccounted for."
    );
    Table::new("Audit".into(), &note, &["Of", "Change", "In play", "Error", "Relative error"], rows.collect())
}
