//! SRDF, of which only the pairs of links that may touch are of use here.

use robsim_base::{Diagnostic, Faults, Source};
use robsim_model::Robot;

use crate::draft::{Named, exclude};
use crate::{Lookup, xacro, xml};

/// Adds the `<disable_collisions>` of `source` to the robot's exclusions.
pub fn read(source: &Source, lookup: &Lookup, robot: &mut Robot, faults: &Faults) -> Option<()> {
    let source = &xacro::expand(source, lookup, faults)?;
    let tidied = faults.take(xml::tidy(source))?;
    let document = faults.take(xml::parse(source, &tidied))?;
    let place = |node: roxmltree::Node| source.locate(node.range());
    let root = document.root_element();
    if !root.has_tag_name("robot") || root.children().any(|node| node.has_tag_name("link")) {
        return faults.refuse(Diagnostic::error("this is not an SRDF file").at(&place(root)));
    }
    let mut pairs = Vec::new();
    for node in root.children() {
        match node.tag_name().name() {
            "disable_collisions" => match [node.attribute("link1"), node.attribute("link2")] {
                [Some(first), Some(second)] => pairs.push([first, second].map(|name| Named::new(name, &place(node)))),
                _ => faults.push(Diagnostic::error("<disable_collisions> needs `link1` and `link2`").at(&place(node))),
            },
            tag @ ("disable_default_collisions" | "enable_collisions") => {
                faults.push(
                    Diagnostic::warning(format!("<{tag}> is not used"))
                        .at(&place(node))
                        .remedy("list the pairs with <disable_collisions>"),
                );
            }
            _ => {}
        }
    }
    exclude(robot, &pairs, faults);
    Some(())
}
