//! `<actuator>`: which joints are driven, and how hard they can be.

use std::collections::HashMap;

use robsim_base::{Diagnostic, suggest};
use robsim_model::PerDirection;

use super::defaults::{MAIN, Styled};
use super::{Model, joint};
use crate::draft::{Draft, Named};
use crate::element::Element;

pub(super) const KINDS: [&str; 12] = [
    "general",
    "motor",
    "position",
    "velocity",
    "intvelocity",
    "orientation",
    "pid",
    "damper",
    "cylinder",
    "muscle",
    "adhesion",
    "dcmotor",
];
const UNBOUNDED: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

/// The joints of a draft by name.
pub(super) struct Joints(HashMap<String, usize>);

impl Joints {
    pub fn new(draft: &Draft) -> Self {
        Self(draft.joints.iter().enumerate().map(|(index, own)| (own.joint.name.clone(), index)).collect())
    }

    pub fn find(&self, name: &Named, draft: &Draft, element: Element) -> Option<usize> {
        let faults = element.context.faults;
        let found = self.0.get(&name.text).copied();
        if found.is_none() && !faults.is_full() {
            let moving = draft.joints.iter().map(|own| &own.joint).filter(|joint| joint.is_coordinate());
            let fault = Diagnostic::error(format!("no joint is named `{}`", name.text)).at(&name.location);
            faults.push(fault.remedy(suggest(&name.text, moving.map(|joint| joint.name.as_str()))));
        }
        found
    }
}

pub(super) fn apply(model: &Model, draft: &mut Draft) {
    let joints = Joints::new(draft);
    let mut ranges: Vec<Option<[f64; 2]>> = vec![None; draft.joints.len()];
    let mut are_all_on_joints = true;
    for element in model.outline.entries("actuator") {
        let actuator = model.classes.style(element, "actuator", MAIN);
        let target = actuator.text("joint").or_else(|| actuator.text("jointinparent"));
        let target = target.and_then(|name| joints.find(&name, draft, element));
        let Some(index) = target.filter(|&index| draft.joints[index].joint.kind.has_one_axis()) else {
            model.unused.add("actuators on anything but a hinge or a slide", element);
            are_all_on_joints = false;
            continue;
        };
        let [gear, ..] = actuator.leading("gear", [1.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
        let ([lower, upper], [least, most]) =
            (times(force_range(&actuator, model), gear), ranges[index].unwrap_or([0.0; 2]));
        ranges[index] = Some([least + lower, most + upper]);
        let drive = &mut draft.joints[index].joint.drive;
        let rotor = drive.rotor_inertia() + actuator.size("armature").unwrap_or(0.0) * gear * gear;
        drive.motor.rotor_inertia = (rotor > 0.0).then_some(rotor);
        let viscous = drive.friction.viscous.positive + joint::damping(&actuator, model) * gear * gear;
        drive.friction.viscous = PerDirection::both(viscous);
    }
    // A model with no actuators has left them to its user, and one with tendons may drive any joint through them.
    let is_complete = are_all_on_joints && ranges.iter().any(Option::is_some);
    let section = model.outline.sections("actuator").next().unwrap_or(model.outline.root);
    for (own, range) in draft.joints.iter_mut().zip(ranges).filter(|(own, _)| own.joint.kind.has_one_axis()) {
        own.joint.drive.actuated = range.is_some() || !is_complete;
        let effort = range.and_then(|range| both_ways(range, section, model));
        own.joint.limits.effort = effort.into_iter().chain(own.joint.limits.effort).reduce(f64::min);
    }
}

/// The effort that `range` allows in both directions, if that is a limit.
pub(super) fn both_ways([lower, upper]: [f64; 2], element: Element, model: &Model) -> Option<f64> {
    if -lower != upper {
        model.unused.add("the wider sides of lopsided effort ranges", element);
    }
    Some(upper.min(-lower)).filter(|effort| effort.is_finite() && *effort > 0.0)
}

fn times(range: [f64; 2], factor: f64) -> [f64; 2] {
    let [a, b] = range.map(|end| if factor == 0.0 { 0.0 } else { end * factor });
    [a.min(b), a.max(b)]
}

fn force_range(actuator: &Styled, model: &Model) -> [f64; 2] {
    let range = |name, switch| actuator.range(name, switch, model.compiler.autolimits).unwrap_or(UNBOUNDED);
    let [least, most] = range("forcerange", "forcelimited");
    let Some(gain) = plain_gain(actuator) else {
        model.unused.add("the gains and dynamics of actuators", actuator.element());
        return [least, most];
    };
    times(range("ctrlrange", "ctrllimited"), gain).map(|end| end.clamp(least, most))
}

/// The force for each unit of control, if it depends on nothing else.
fn plain_gain(actuator: &Styled) -> Option<f64> {
    // A shorthand such as <motor> sets the gain, the bias and the dynamics anew, whatever the defaults had.
    let general = actuator.layers.iter().take_while(|layer| layer.tag() == "general").count();
    let (layers, rest) = actuator.layers.split_at(general);
    let stated = |name| layers.iter().find_map(|layer| layer.attribute(name));
    let is_usual = |(name, usual)| stated(name).is_none_or(|value| value.text == usual);
    let is_plain = rest.first().is_none_or(|shorthand| shorthand.tag() == "motor")
        && [("gaintype", "fixed"), ("biastype", "none"), ("dyntype", "none")].into_iter().all(is_usual);
    is_plain.then(|| {
        stated("gainprm").and_then(|gains| actuator.element().list(&gains, 1..=10)).map_or(1.0, |gains| gains[0])
    })
}
