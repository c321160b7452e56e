//! The elements of a model with each `<include>` replaced by what it names, and their spelling checked.

use std::collections::{HashMap, HashSet};

use robsim_base::{Diagnostic, limits, suggest};

use crate::Lookup;
use crate::element::{Element, Files};

const SECTIONS: &str = "compiler option size statistic visual default extension asset worldbody deformable contact \
    tendon equality actuator sensor custom keyframe";
const ORIENTATIONS: [&str; 5] = ["quat", "axisangle", "xyaxes", "zaxis", "euler"];

/// The attributes that MuJoCo knows, orientations apart, on the elements where a slip would change the physics.
fn known_attributes(tag: &str) -> Option<&'static str> {
    Some(match tag {
        "compiler" => {
            "alignfree angle assetdir autolimits balanceinertia boundinertia boundmass conflict coordinate \
            discardvisual eulerseq fitaabb fusestatic inertiafromgeom inertiagrouprange meshdir passthrough \
            savecanonical savecompiled saveinertial settotalmass strippath texturedir usethread convexhull \
            exactmeshinertia"
        }
        "body" => "name childclass pos fuse gravcomp mocap simple sleep user",
        "frame" => "name childclass pos",
        "inertial" => "pos mass diaginertia fullinertia",
        "joint" => {
            "name class type pos axis ref range limited armature damping frictionloss stiffness springref \
            springdamper springyield actuatorfrclimited actuatorfrcrange actuatorgravcomp group margin \
            solimpfriction solimplimit solreffriction solreflimit user joint coef joint1 joint2 polycoef active \
            solimp solref"
        }
        "geom" => {
            "name class type pos size fromto mass density shellinertia mesh fitscale hfield group material rgba \
            castshadow adhesion conaffinity condim contype fluidcoef fluidshape friction gap margin priority solimp \
            solmix solref surfacevel user geom sidesite"
        }
        _ => return None,
    })
}

pub(super) struct Outline<'a> {
    pub root: Element<'a>,
    /// The root of the file that each `<include>` names.
    included: HashMap<Place, Element<'a>>,
}

/// Tells elements apart across files.
type Place = (*const (), usize);

fn place(element: Element) -> Place {
    (std::ptr::from_ref(element.context).cast(), element.node.range().start)
}

impl<'a> Outline<'a> {
    pub fn new(root: Element<'a>, mut files: Files<'a>, lookup: &Lookup) -> Self {
        let (mut included, mut pending) = (HashMap::new(), vec![(root, 0)]);
        let mut seen = HashSet::from([place(root)]);
        while let Some((file, depth)) = pending.pop() {
            for node in file.node.descendants().filter(|node| node.is_element()) {
                let element = Element { node, ..file };
                if files.is_spent() {
                    break;
                }
                check_attributes(element);
                if element.tag() != "include" || !element.may_nest(depth + 1) {
                    continue;
                }
                let Some(other) = open(element, &mut files, lookup) else { continue };
                if seen.insert(place(other)) {
                    included.insert(place(element), other);
                    pending.push((other, depth + 1));
                } else {
                    let cause = format!("`{}` is already part of this model", other.context.source.name());
                    element
                        .note(Diagnostic::error(cause).remedy("MJCF includes each file once, and never in a circle"));
                }
            }
        }
        let outline = Self { root, included };
        for section in outline.elements(root) {
            if !SECTIONS.split(' ').any(|known| known == section.tag()) {
                unknown(section, SECTIONS);
            }
        }
        outline
    }

    pub fn elements(&self, parent: Element<'a>) -> Vec<Element<'a>> {
        let expand = |child: Element<'a>| match child.tag() {
            "include" => self.included.get(&place(child)).map_or(Vec::new(), |&file| self.elements(file)),
            _ => vec![child],
        };
        parent.elements().flat_map(expand).collect()
    }

    /// A section may come any number of times.
    pub fn sections(&self, tag: &'static str) -> impl Iterator<Item = Element<'a>> + use<'a> {
        self.elements(self.root).into_iter().filter(move |section| section.tag() == tag)
    }

    pub fn entries(&self, section: &'static str) -> impl Iterator<Item = Element<'a>> {
        self.sections(section).flat_map(|section| self.elements(section))
    }
}

/// MuJoCo looks beside the main file first, and then beside the one that includes.
fn open<'a>(include: Element<'a>, files: &mut Files<'a>, lookup: &Lookup) -> Option<Element<'a>> {
    let name = include.require("file")?;
    let found = lookup
        .file(&lookup.folder, &name.text)
        .or_else(|fault| lookup.file(&include.folder(), &name.text).map_err(|_| fault.at(&name.location)));
    let found = include.context.faults.take(found)?;
    found.warning.into_iter().for_each(|warning| include.note(warning));
    files.open(&found.path, &name.location)
}

/// Warns of an element that is none of the words in `known`.
pub(super) fn unknown(element: Element, known: &str) {
    let fault = Diagnostic::warning(format!("<{}> means nothing here, and is not used", element.tag()));
    element.note(fault.remedy(suggest(element.tag(), known.split(' '))));
}

fn check_attributes(element: Element) {
    let known = known_attributes(element.tag());
    // A default is read again for each element of its class, and a name is copied for each child.
    let is_repeated = known.is_some() || element.node.parent().is_some_and(|parent| parent.has_tag_name("default"));
    for attribute in element.node.attributes().filter(|attribute| attribute.namespace().is_none()) {
        let (name, location) = (attribute.name(), element.context.source.locate(attribute.range_qname()));
        if (is_repeated || name == "name") && name != "user" && attribute.value().len() > limits::MODEL_VALUE_BYTES {
            let cause = format!("`{name}` is longer than the limit of {} bytes", limits::MODEL_VALUE_BYTES);
            element.context.faults.push(Diagnostic::error(cause).at(&location));
        }
        let Some(known) = known.map(|known| known.split(' ').chain(ORIENTATIONS)) else { continue };
        if !known.clone().any(|known| known == name) {
            let cause = format!("`{name}` means nothing in <{}>, and is not used", element.tag());
            let fault = Diagnostic::warning(cause).at(&location);
            let meant = robsim_base::slip_for(name, &known.collect::<Vec<_>>());
            element.context.faults.push(match meant {
                Some(meant) => fault.remedy(format!("did you mean `{meant}`?")),
                None => fault.remedy("check its spelling, or remove it"),
            });
        }
    }
}
