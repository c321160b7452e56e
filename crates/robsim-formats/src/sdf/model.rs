//! `<model>` and `<world>`: what each holds, with the models nested in it taken in under scoped names.

use std::collections::HashMap;

use robsim_base::{Diagnostic, Pose, limits};

use super::Reader;
use super::frames::{Attachment, Base, Declared, Frames, MODEL};
use super::joint::{self, Connection};
use super::values::{StatedPose, short};
use crate::draft::{DraftLink, Named};
use crate::element::Element;

const UNUSED: [(&str, &str); 6] = [
    ("plugin", "plugins"),
    ("gripper", "grippers"),
    ("actor", "actors"),
    ("population", "populations"),
    ("state", "saved states"),
    ("wind", "winds"),
];

pub(super) struct Scope {
    pub frames: Frames,
    pub contents: Contents,
}

#[derive(Default)]
pub(super) struct Contents {
    /// Each with whether it is static.
    pub links: Vec<(DraftLink, bool)>,
    pub joints: Vec<Connection>,
    /// The names of the `<frame>`s.
    pub markers: Vec<String>,
}

/// A model within another, or within a world.
struct Nested {
    name: Named,
    is_merged: bool,
    placement: StatedPose,
    scope: Scope,
}

impl<'a> Reader<'a, '_> {
    pub(super) fn model(&mut self, model: Element<'a>, is_static: bool) -> Option<Scope> {
        let faults = model.context.faults;
        self.links += model.children("link").chain(model.children("frame")).chain([model]).count();
        if self.links > 2 * limits::LINKS || model.children("joint").count() > limits::LINKS {
            let cause = format!("this file has more than the limit of {} links, joints or models", limits::LINKS);
            model.note(Diagnostic::error(cause));
            return None;
        }
        model.check_spelling(&["link", "joint", "frame", "model", "include", "static", "pose"]);
        self.note_unused(model);
        let is_static = is_static || (self.open.is_empty() && model.flag_in("static") == Some(true));
        self.open.push(model);
        let holders = model.elements().filter(|child| ["model", "include"].contains(&child.tag()));
        let nested = faults.unless_any(|| Some(holders.filter_map(|holder| self.nested(holder, is_static)).collect()));
        self.open.pop();

        let own = if model.tag() == "world" { "world" } else { MODEL };
        let (name, attachment) = (Named::new(own, &model.location()), Attachment::Link(None));
        let mut declared = vec![Declared { name, pose: Pose::identity(), relative_to: Base::Outermost, attachment }];
        declared.extend(declare(model, own));
        check_names(model, &declared);
        let (mut contents, mut first_nested) = (Contents::default(), None);
        let nested: Vec<Nested> = nested?;
        for inner in nested {
            let has_links = !inner.scope.contents.links.is_empty();
            let name = take_in(inner, &mut declared, &mut contents, model)?;
            first_nested = first_nested.or(has_links.then_some(name));
        }
        let first = model.children("link").next().and_then(|link| link.attribute("name"));
        let canonical = model.filled("canonical_link").or(first).or(first_nested);
        declared[0].attachment = canonical.filter(|_| own == MODEL).map_or(Attachment::Link(None), Attachment::Frame);
        let frames = Frames::resolve(&declared, faults)?;

        for element in model.children("link") {
            contents.links.extend(self.link(element, &frames, is_static).map(|link| (link, is_static)));
        }
        for element in model.children("joint") {
            match is_static {
                true => self.unused.add("the joints of static models", element),
                false => contents.joints.extend(joint::read(element, &frames, &self.unused)),
            }
        }
        contents.markers.extend(model.children("frame").filter_map(|frame| Some(frame.attribute("name")?.text)));
        Some(Scope { frames, contents })
    }

    fn note_unused(&self, holder: Element) {
        for child in holder.elements() {
            let is_patch = child.tag().ends_with("params").then_some("changes to included models");
            let kind = UNUSED.iter().find(|(tag, _)| *tag == child.tag()).map(|(_, kind)| *kind).or(is_patch);
            kind.into_iter().for_each(|kind| self.unused.add(kind, child));
        }
    }

    /// `holder` is a `<model>`, or an `<include>`, whose values replace the model's own.
    fn nested(&mut self, holder: Element<'a>, is_static: bool) -> Option<Nested> {
        if self.files.is_spent() || self.links > 2 * limits::LINKS || !holder.may_nest(self.open.len()) {
            return None;
        }
        let include = (holder.tag() == "include").then_some(holder);
        include.inspect(|&include| self.note_unused(include));
        let model = include.map_or(Some(holder), |include| self.included(include))?;
        let name =
            short(include.and_then(|include| include.text_in("name")).or_else(|| model.require("name"))?, holder)?;
        let is_static = is_static || holder.flag_in("static").or_else(|| model.flag_in("static")) == Some(true);
        let scope = self.model(model, is_static)?;
        let placed = if holder.children("pose").next().is_some() { holder } else { model };
        let anchor = include.and_then(|include| include.text_in("placement_frame"));
        let placement = placement(placed, anchor.or_else(|| model.filled("placement_frame")), &scope.frames);
        Some(Nested { name, is_merged: holder.is_set("merge"), placement, scope })
    }
}

/// The pose of a model's frame, where the pose in `placed` is that of its frame `anchor`.
pub(super) fn placement(placed: Element, anchor: Option<Named>, frames: &Frames) -> StatedPose {
    let stated = placed.stated_pose();
    let anchor = anchor.and_then(|name| frames.find(&name, placed.context.faults));
    StatedPose { pose: anchor.map_or(stated.pose, |anchor| stated.pose * anchor.pose.inverse()), ..stated }
}

/// The frames of the model's own links, `<frame>`s and joints, in that order.
fn declare(model: Element, own: &str) -> Vec<Declared> {
    let each = |element: Element| {
        let (name, StatedPose { pose, relative_to }) =
            (short(element.require("name")?, element)?, element.stated_pose());
        let carrier = match element.tag() {
            "joint" => Some(element.require_child("child")?.content()),
            _ => element.filled("attached_to"),
        };
        let carrier = carrier.unwrap_or_else(|| Named::new(own, &name.location));
        if carrier.text == "world" && element.tag() == "joint" {
            let fault = Diagnostic::error(format!("joint `{}` has the world as its child", name.text));
            element.note(fault.remedy("swap its parent and its child"));
            return None;
        }
        let relative_to = Base::Named(relative_to.unwrap_or_else(|| carrier.clone()));
        let is_link = element.tag() == "link";
        let attachment = if is_link { Attachment::Link(Some(name.text.clone())) } else { Attachment::Frame(carrier) };
        Some(Declared { name, pose, relative_to, attachment })
    };
    ["link", "frame", "joint"].into_iter().flat_map(|tag| model.children(tag)).filter_map(each).collect()
}

/// From 1.7 on, a name stands for one frame.
fn check_names(model: Element, declared: &[Declared]) {
    let mut first = HashMap::new();
    for Declared { name, .. } in declared.iter().filter(|_| model.minor_version() >= Some(7)) {
        if let Some(other) = first.insert(&name.text, &name.location) {
            let cause = format!("two frames are named `{}`; the other is on line {}", name.text, other.line());
            let fault = Diagnostic::error(cause).at(&name.location);
            model.context.faults.push(fault.remedy("give each link, joint and frame of a model its own name"));
        }
    }
}

/// Adds the frames and contents of `inner` to those of the model around it, and returns the name of its frame.
fn take_in(inner: Nested, declared: &mut Vec<Declared>, contents: &mut Contents, model: Element) -> Option<Named> {
    let Nested { name, is_merged, placement, scope } = inner;
    let prefix = if is_merged { String::new() } else { format!("{}::", name.text) };
    let scoped = |text: &str| format!("{prefix}{text}");
    let name = Named { text: if is_merged { format!("_merged__{}__model__", name.text) } else { name.text }, ..name };
    let longest = scope.frames.all.iter().max_by_key(|frame| frame.name.text.len())?;
    short(Named::new(scoped(&longest.name.text), &name.location), model)?;
    let own = declared.len();
    let attachment = |link: &Option<String>| Attachment::Link(link.as_deref().map(scoped));
    declared.push(Declared {
        name: name.clone(),
        pose: placement.pose,
        relative_to: placement.relative_to.map_or(Base::Outermost, Base::Named),
        attachment: attachment(&scope.frames.all[0].link),
    });
    declared.extend(scope.frames.all.iter().skip(usize::from(is_merged)).map(|frame| Declared {
        name: Named::new(scoped(&frame.name.text), &frame.name.location),
        pose: frame.pose,
        relative_to: Base::Declared(own),
        attachment: attachment(&frame.link),
    }));
    let Contents { mut links, mut joints, markers } = scope.contents;
    links.iter_mut().for_each(|(link, _)| link.name.text.insert_str(0, &prefix));
    joints.iter_mut().for_each(|joint| joint.put_under(&prefix));
    contents.links.extend(links);
    contents.joints.extend(joints);
    contents.markers.extend(markers.iter().map(|marker| scoped(marker)));
    Some(name)
}
