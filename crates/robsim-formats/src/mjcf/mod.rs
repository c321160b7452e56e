//! MJCF, the format of MuJoCo, read as MuJoCo's compiler reads it.

mod actuator;
mod assets;
mod body;
mod compiler;
mod constraint;
mod defaults;
mod geom;
mod joint;
mod mass;
mod msh;
mod orientation;
mod outline;
mod tree;

use robsim_base::{Faults, Source};
use robsim_model::Robot;

use self::assets::Assets;
use self::compiler::Compiler;
use self::defaults::{Classes, Styled};
use self::outline::Outline;
use crate::Lookup;
use crate::element::{Element, Unused, with_files};

/// Flags that leave the physics alone, or have a warning of their own.
const PASSIVE_FLAGS: [&str; 5] = ["gravity", "energy", "fwdinv", "warmstart", "sensor"];

/// What holds for the whole of a model.
struct Model<'a> {
    outline: Outline<'a>,
    compiler: Compiler,
    classes: Classes<'a>,
    unused: Unused,
}

pub(crate) fn read(source: &Source, lookup: &Lookup, faults: &Faults) -> Option<Robot> {
    with_files(source, faults, |root, files| {
        let outline = faults.unless_any(|| Some(Outline::new(root, files, lookup)))?;
        let (compiler, classes) = (Compiler::new(&outline), Classes::new(&outline));
        let model = Model { outline, compiler, classes, unused: Unused::default() };
        let mut assets = Assets::new(&model, lookup, faults);
        let tree = body::read_all(&model, &mut assets);
        assets.finish();
        let mut draft = tree?.into_draft(root);
        actuator::apply(&model, &mut draft);
        constraint::apply(&model, &mut draft);
        note_surroundings(&model);
        model.unused.report(faults);
        draft.finish(faults)
    })
}

/// Gravity and the medium belong to a scenario, and not to a robot.
fn note_surroundings(model: &Model) {
    for element in model.outline.sections("option") {
        let option = Styled::bare(element);
        let is_off = |flag: Element| flag.node.attribute("gravity") == Some("disable");
        if option.numbers("gravity").is_some_and(|gravity| gravity != [0.0, 0.0, -9.81])
            || element.children("flag").any(is_off)
        {
            model.unused.add("gravity settings", element);
        }
        if option.is_nonzero("density") || option.is_nonzero("viscosity") {
            model.unused.add("fluid forces", element);
        }
        let has_switch = |flag: Element| flag.node.attributes().any(|own| !PASSIVE_FLAGS.contains(&own.name()));
        if element.children("flag").any(has_switch) || option.text("actuatorgroupdisable").is_some() {
            model.unused.add("flags that turn parts of the physics on or off", element);
        }
    }
    for (section, kind) in [("tendon", "tendons"), ("extension", "plugins")] {
        model.outline.entries(section).for_each(|entry| model.unused.add(kind, entry));
    }
    for flex in model.outline.entries("deformable").filter(|entry| entry.tag() != "skin") {
        model.unused.add("flexes", flex);
    }
}
