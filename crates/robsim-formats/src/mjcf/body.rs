//! `<worldbody>` and `<body>`, with all that they hold.

use robsim_base::{Diagnostic, Pose, Vec3, limits};
use robsim_model::{Joint, JointKind, MassProperties};

use super::assets::Assets;
use super::defaults::{MAIN, Styled};
use super::tree::{Node, Role, Tree, WORLD};
use super::{Model, geom, joint, mass, orientation, outline};
use crate::draft::{DraftLink, Named};
use crate::element::Element;

const CONTENTS: &str = "body frame inertial joint freejoint geom site camera light";

/// An element of a body, with what the `<frame>`s around it give it.
#[derive(Clone, Copy)]
struct Part<'a> {
    element: Element<'a>,
    x_body_frame: Pose,
    class: usize,
}

pub(super) fn read_all<'a>(model: &Model<'a>, assets: &mut Assets) -> Option<Tree> {
    let (root, mut tree) = (model.outline.root, Tree::new(model.outline.root));
    let parts = parts_of(model.outline.entries("worldbody").collect(), MAIN, model);
    for part in parts.iter().filter(|part| ["joint", "freejoint", "inertial"].contains(&part.element.tag())) {
        let fault = Diagnostic::error(format!("the world cannot have a <{}>", part.element.tag()));
        part.element.note(fault.remedy("put it in a <body>"));
    }
    read_geoms(&parts, false, &mut tree.nodes[WORLD].link, model, assets);
    let mut pending = Vec::new();
    read_attachments(&parts, WORLD, &mut tree, &mut pending, model);
    while let Some((part, parent)) = pending.pop().filter(|_| tree.nodes.len() <= limits::LINKS) {
        let class = model.classes.named_by(part.element, "childclass", part.class);
        let parts = parts_of(model.outline.elements(part.element), class, model);
        let node = read_body(part, &parts, parent, &mut tree, model, assets);
        read_attachments(&parts, node, &mut tree, &mut pending, model);
    }
    if tree.nodes.len() > limits::LINKS {
        root.note(Diagnostic::error(format!("this model has more than the limit of {} links", limits::LINKS)));
        return None;
    }
    let total: f64 = tree.nodes.iter().map(|node| node.link.mass.mass).sum();
    if let Some(wanted) = model.compiler.total_mass.filter(|_| total > 0.0) {
        tree.nodes.iter_mut().for_each(|node| node.link.mass = mass::scaled(&node.link.mass, wanted / total));
    }
    Some(tree)
}

/// `elements` in order, with each `<frame>` replaced by what it holds.
fn parts_of<'a>(elements: Vec<Element<'a>>, class: usize, model: &Model<'a>) -> Vec<Part<'a>> {
    let place = |elements: Vec<Element<'a>>, x_body_frame, class| {
        elements.into_iter().rev().map(move |element| Part { element, x_body_frame, class })
    };
    let (mut parts, mut pending) = (Vec::new(), place(elements, Pose::identity(), class).collect::<Vec<_>>());
    while let Some(part @ Part { element, .. }) = pending.pop() {
        if element.tag() == "frame" {
            let pose = part.x_body_frame * orientation::pose(&Styled::bare(element), &model.compiler);
            let class = model.classes.named_by(element, "childclass", part.class);
            pending.extend(place(model.outline.elements(element), pose, class));
        } else {
            parts.push(part);
        }
    }
    parts
}

fn tagged<'a, 'b>(parts: &'b [Part<'a>], tag: &'b str) -> impl Iterator<Item = &'b Part<'a>> {
    parts.iter().filter(move |part| part.element.tag() == tag)
}

/// Adds a link for each of the body's joints, and returns the last, which is the body itself.
fn read_body<'a>(
    Part { element, x_body_frame, .. }: Part<'a>,
    parts: &[Part<'a>],
    mut parent: usize,
    tree: &mut Tree,
    model: &Model<'a>,
    assets: &mut Assets,
) -> usize {
    let body = Styled::bare(element);
    if body.is_nonzero("gravcomp") {
        model.unused.add("forces that compensate gravity (`gravcomp`)", element);
    }
    if body.flag("mocap") == Some(true) {
        model.unused.add("the motions of mocap bodies", element);
    }
    let x_parent_body = x_body_frame * orientation::pose(&body, &model.compiler);
    let stated: Vec<&Part> = parts.iter().filter(|part| ["joint", "freejoint"].contains(&part.element.tag())).collect();
    let mut x_parent_rest = x_parent_body;
    for part in stated.iter().take(limits::LINKS) {
        let styled = match part.element.tag() {
            "joint" => model.classes.style(part.element, "joint", part.class),
            _ => Styled::bare(part.element),
        };
        let mut joint = joint::read(&styled, part.x_body_frame, model);
        if joint.kind == JointKind::Free && (parent != WORLD || stated.len() > 1) {
            let fault = Diagnostic::error("a free joint must be the only joint of a body directly under the world");
            part.element.note(fault.remedy("move the body, or use slides and a ball joint"));
        }
        joint.x_parent_joint = x_parent_rest * joint.x_parent_joint;
        x_parent_rest = Pose::identity();
        let joint_name = name_of(part.element);
        parent = tree.add(Node { joint_name, ..Node::new(Role::Between, element, parent, joint) });
    }
    if stated.is_empty() {
        parent = tree.add(Node::new(Role::Body, element, parent, Joint::new("", JointKind::Fixed, x_parent_body)));
    }
    let node = &mut tree.nodes[parent];
    (node.role, node.link.name) = (Role::Body, name_of(element));
    let inertial = tagged(parts, "inertial").next();
    if let Some(second) = tagged(parts, "inertial").nth(1) {
        second.element.note(Diagnostic::error("this body has a second <inertial>").remedy("keep one of them"));
    }
    let inertial = inertial.map(|part| mass::stated(part.element, &model.compiler).placed(&part.x_body_frame));
    let may_weigh = model.compiler.inertia_from_geoms.unwrap_or(inertial.is_none());
    let own = read_geoms(parts, may_weigh, &mut node.link, model, assets).or(inertial);
    // MuJoCo puts the `boundmass` of an empty body at `pos`, taken in the body's own frame.
    let nothing = MassProperties { center: body.vector("pos").unwrap_or(Vec3::zero()), ..MassProperties::default() };
    node.link.mass = mass::bounded(own.unwrap_or(nothing), &model.compiler);
    parent
}

/// The mass of those geoms that have any.
fn read_geoms<'a>(
    parts: &[Part<'a>],
    may_weigh: bool,
    link: &mut DraftLink,
    model: &Model<'a>,
    assets: &mut Assets,
) -> Option<MassProperties> {
    let geoms = tagged(parts, "geom").take_while(|part| !part.element.context.faults.is_full());
    let masses = geoms.filter_map(|part| {
        let geom = model.classes.style(part.element, "geom", part.class);
        geom::read(&geom, part.x_body_frame, may_weigh, link, model, assets)
    });
    masses.reduce(|sum, next| sum.joined(&next))
}

/// Adds the sites of the body `node`, and puts its child bodies on `pending`.
fn read_attachments<'a>(
    parts: &[Part<'a>],
    node: usize,
    tree: &mut Tree,
    pending: &mut Vec<(Part<'a>, usize)>,
    model: &Model<'a>,
) {
    pending.extend(parts.iter().rev().filter(|part| part.element.tag() == "body").map(|&part| (part, node)));
    for &Part { element, x_body_frame, class } in parts {
        match element.tag() {
            "site" if element.node.has_attribute("name") && tree.nodes.len() <= limits::LINKS => {
                let site = model.classes.style(element, "site", class);
                let pose = orientation::span(&site).map_or(orientation::pose(&site, &model.compiler), |span| span.0);
                let mount = Joint::new("", JointKind::Fixed, x_body_frame * pose);
                tree.add(Node {
                    link: DraftLink::new(name_of(element)),
                    ..Node::new(Role::Site, element, node, mount)
                });
            }
            "composite" if node == WORLD => model.unused.add("composites", element),
            "flexcomp" if node == WORLD => model.unused.add("flexes", element),
            "plugin" => model.unused.add("plugins", element),
            tag @ ("composite" | "flexcomp" | "attach" | "replicate") => element.note(
                Diagnostic::error(format!("<{tag}> is not supported, and the bodies that it makes would be missing"))
                    .remedy("load the model in MuJoCo and save it, which writes those bodies out"),
            ),
            tag if CONTENTS.split(' ').any(|known| known == tag) => {}
            _ => outline::unknown(element, CONTENTS),
        }
    }
}

/// Empty if the file gives none.
fn name_of(element: Element) -> Named {
    element.attribute("name").unwrap_or_else(|| Named::new("", &element.location()))
}
