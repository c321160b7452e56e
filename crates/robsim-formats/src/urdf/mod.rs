//! URDF. Only the links and joints directly under `<robot>` make the robot; other tools' blocks are passed over.

mod joint;
mod link;
mod strays;

use std::cell::RefCell;

use robsim_base::{Diagnostic, Faults, Source};
use robsim_model::Robot;

use crate::draft::Draft;
use crate::element::{Context, Element};
use crate::{Lookup, MeshCache, xml};

pub(crate) fn read(source: &Source, lookup: &Lookup, faults: &Faults) -> Option<Robot> {
    let tidied = faults.take(xml::tidy(source))?;
    let document = faults.take(xml::parse(source, &tidied))?;
    let context = Context { source, faults, decimal_comma: RefCell::new(None) };
    let robot = Element { node: document.root_element(), context: &context };
    if robot.tag() != "robot" {
        let fault = Diagnostic::error(format!("a URDF file starts with <robot>, but this one with <{}>", robot.tag()));
        robot.note(fault.remedy("MJCF starts with <mujoco>, and SDFormat 1.4 or later with <sdf>"));
        return None;
    }
    faults.unless_any(|| {
        robot.check_spelling(&["link", "joint"]);
        strays::warn(robot);
        let mut draft = Draft::new(robot.node.attribute("name").unwrap_or("robot"), &robot.location());
        let mut shapes = link::Shapes::new(robot, MeshCache::new(lookup, faults));
        let links: Vec<_> = robot.children("link").map(|element| link::read(element, &mut shapes)).collect();
        let joints: Vec<_> = robot.children("joint").map(joint::read).collect();
        shapes.meshes.finish();
        if let Some(location) = context.decimal_comma.take() {
            let fault =
                Diagnostic::warning("numbers in this file have decimal commas, which are read as decimal points");
            faults.push(
                fault.at(&location).remedy("other programs will misread them: export with an English number format"),
            );
        }
        draft.links = links.into_iter().collect::<Option<_>>()?;
        for (joint, is_planar) in joints.into_iter().collect::<Option<Vec<_>>>()? {
            if is_planar { joint::add_planar(&mut draft, joint) } else { draft.joints.push(joint) }
        }
        joint::report_zero_limits(&mut draft.joints, faults);
        draft.finish(faults)
    })
}
