//! A drive, with its parts' figures written out so that it needs no catalogue.

use robsim_model::{
    Applied, Controller, Drive, Friction, Law, Part, PerDirection, Pid, ProcessNoise, SelfTuning, Side, SpeedLoop,
    Stage,
};

use super::{Keys, figures, inline, number, quoted, table};

pub(super) fn keys(drive: &Drive) -> Keys {
    let Drive { amplifier, brake, motor, .. } = drive;
    let mode = amplifier.sets_current.then(|| ("mode", quoted("current")));
    let amplifier = mode.into_iter().chain(stated([("bandwidth", amplifier.bandwidth)])).chain(figures(amplifier));
    let applied = brake.torque.map(|_| ("applied", name_of(&Applied::NAMES, brake.applied)));
    let noise =
        ProcessNoise::PLACES.into_iter().zip(drive.noise.0).map(|(key, size)| (key, (size > 0.0).then_some(size)));
    let all = [
        (!drive.actuated).then(|| ("actuator", quoted("none"))),
        drive.controller.and_then(|own| table("controller", controller(own))),
        drive.stage.as_ref().and_then(|own| table("stage", stage(own))),
        table("amplifier", amplifier.collect()),
        table("motor", part(motor).into_iter().chain(friction(motor.friction)).collect()),
        table("brake", applied.into_iter().chain(figures(brake)).collect()),
        table("gear", part(&drive.gear)),
        table("bearing", part(&drive.bearing)),
        friction(drive.friction),
        table("noise", stated(noise)),
        drive.mass_included.then(|| ("mass_included", "true".into())),
    ];
    all.into_iter().flatten().collect()
}

fn stated(values: impl IntoIterator<Item = (&'static str, Option<f64>)>) -> Keys {
    values.into_iter().filter_map(|(key, value)| Some((key, number(value?)))).collect()
}

fn name_of<T: PartialEq>(names: &[(&str, T)], value: T) -> String {
    quoted(names.iter().find(|(_, own)| *own == value).map_or("", |(name, _)| name))
}

fn part(part: &impl Part) -> Keys {
    let label = [("name", &part.label().name), ("source", &part.label().source)];
    label
        .into_iter()
        .filter(|(_, text)| !text.is_empty())
        .map(|(key, text)| (key, quoted(text)))
        .chain(figures(part))
        .collect()
}

pub(super) fn controller(Controller { law, rate, delay, limit, feedback, tolerance }: Controller) -> Keys {
    let mut keys = vec![("law", quoted(law.name()))];
    match law {
        Law::OpenLoop { output } => keys.push(("output", number(output))),
        Law::Pid(Pid { kp, ki, kd, filter, feedforward, speed }) => {
            keys.extend(stated([("kp", Some(kp)), ("ki", Some(ki)), ("kd", Some(kd)), ("filter", filter)]));
            let ahead =
                ["velocity", "acceleration"].into_iter().zip(feedforward.map(|own| (own != 0.0).then_some(own)));
            keys.extend(table("feedforward", stated(ahead)));
            keys.extend(speed.and_then(|SpeedLoop { kp, ki, limit, rate }| {
                table("speed", stated([("kp", Some(kp)), ("ki", Some(ki)), ("limit", limit), ("rate", rate)]))
            }));
        }
        Law::SelfTuning(SelfTuning { order, forgetting, weight, reference }) => {
            keys.extend([("order", order.to_string()), ("forgetting", number(forgetting)), ("weight", number(weight))]);
            keys.extend(
                reference.and_then(|own| {
                    table("reference", stated(["bandwidth", "damping"].into_iter().zip(own.map(Some))))
                }),
            );
        }
        Law::External => {}
    }
    keys.extend(stated([("rate", rate), ("delay", delay), ("limit", limit), ("tolerance", tolerance)]));
    keys.extend(feedback.map(|side| ("feedback", name_of(&Side::NAMES, side))));
    keys
}

fn stage(Stage { a, b, c, d }: &Stage) -> Keys {
    let list = |items: Vec<String>| format!("[{}]", items.join(", "));
    let row = |row: &Vec<f64>| list(row.iter().copied().map(number).collect());
    vec![("a", list(a.iter().map(row).collect())), ("b", row(b)), ("c", row(c)), ("d", number(*d))]
}

fn friction(Friction { viscous, coulomb }: Friction) -> Option<(&'static str, String)> {
    let parts =
        [("viscous", viscous), ("coulomb", coulomb)].into_iter().filter(|(_, size)| *size != PerDirection::default());
    let write = |(key, PerDirection { positive, negative })| match positive == negative {
        true => (key, number(positive)),
        false => (key, inline(&vec![("positive", number(positive)), ("negative", number(negative))])),
    };
    table("friction", parts.map(write).collect())
}
