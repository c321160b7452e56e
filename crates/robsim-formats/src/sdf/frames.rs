//! The named frames of one model or world: where each stands, and which link it moves with.

use std::collections::HashMap;

use robsim_base::{Diagnostic, Faults, Pose, suggest};

use crate::draft::Named;
use crate::element::Element;

/// The frame of the model itself.
pub(super) const MODEL: &str = "__model__";

pub(super) enum Attachment {
    /// `None` is the world.
    Link(Option<String>),
    Frame(Named),
}

/// What a pose is given in.
pub(super) enum Base {
    /// The frame of the model or world itself.
    Outermost,
    Named(Named),
    /// By its place among those declared, since the name of a nested model need not be its alone.
    Declared(usize),
}

pub(super) struct Declared {
    pub name: Named,
    pub pose: Pose,
    pub relative_to: Base,
    pub attachment: Attachment,
}

#[derive(Clone)]
pub(super) struct Frame {
    pub name: Named,
    /// In the frame of the model or world.
    pub pose: Pose,
    /// `None` is the world.
    pub link: Option<String>,
}

pub(super) struct Frames {
    pub all: Vec<Frame>,
    by_name: HashMap<String, usize>,
}

impl Frames {
    /// Of two frames with one name the first counts, since before 1.7 a joint could have its link's name.
    pub fn resolve(declared: &[Declared], faults: &Faults) -> Option<Self> {
        let by_name = declared.iter().enumerate().rev().map(|(index, own)| (own.name.text.clone(), index)).collect();
        let all = declared.iter().map(|own| Frame { name: own.name.clone(), pose: own.pose, link: None }).collect();
        let mut frames = Self { all, by_name };
        let (bases, carriers) = faults.unless_any(|| {
            let carrier = |own: &Declared| match &own.attachment {
                Attachment::Frame(name) => frames.index(name, faults),
                Attachment::Link(_) => None,
            };
            let base = |own: &Declared| match &own.relative_to {
                Base::Outermost => None,
                Base::Named(name) => frames.index(name, faults),
                Base::Declared(index) => Some(*index),
            };
            let bases: Vec<_> = declared.iter().map(base).collect();
            Some((bases, declared.iter().map(carrier).collect::<Vec<_>>()))
        })?;
        let [by_pose, by_attachment] =
            [(&bases, "relative_to"), (&carriers, "attached_to")].map(|(next, attribute)| {
                faults.take(ends_first(next).map_err(|index| {
                    let Named { text, location } = &declared[index].name;
                    Diagnostic::error(format!("`{attribute}` leads from `{text}` in a circle back to it"))
                        .at(location)
                        .remedy("refer one frame of the circle to a frame outside it")
                }))
            });
        for index in by_pose? {
            frames.all[index].pose =
                bases[index].map_or(Pose::identity(), |base| frames.all[base].pose) * declared[index].pose;
        }
        for index in by_attachment? {
            frames.all[index].link = match &declared[index].attachment {
                Attachment::Link(link) => link.clone(),
                Attachment::Frame(_) => carriers[index].and_then(|carrier| frames.all[carrier].link.clone()),
            };
        }
        Some(frames)
    }

    pub fn get(&self, name: &str) -> Option<&Frame> {
        self.by_name.get(name).map(|&index| &self.all[index])
    }

    pub fn find(&self, name: &Named, faults: &Faults) -> Option<&Frame> {
        self.index(name, faults).map(|index| &self.all[index])
    }

    fn index(&self, name: &Named, faults: &Faults) -> Option<usize> {
        let found = self.by_name.get(&name.text).copied();
        if found.is_none() && !faults.is_full() {
            let fault = Diagnostic::error(format!("no link, joint, frame or model here is named `{}`", name.text));
            let known = self.all.iter().take(2000).map(|frame| frame.name.text.as_str());
            faults.push(fault.at(&name.location).remedy(suggest(&name.text, known)));
        }
        found
    }

    /// The pose of `element` in the frame that stands at `x_model_own`, which is also the one it usually refers to.
    pub fn local_pose(&self, element: Element, x_model_own: &Pose) -> Pose {
        let stated = element.stated_pose();
        let base = stated.relative_to.and_then(|name| self.find(&name, element.context.faults));
        base.map_or(stated.pose, |base| x_model_own.inverse() * base.pose * stated.pose)
    }
}

/// Every index after the one that it leads to, or else one that lies on a circle.
pub(super) fn ends_first(next: &[Option<usize>]) -> Result<Vec<usize>, usize> {
    let (mut order, mut reached_from) = (Vec::new(), vec![None; next.len()]);
    for start in 0..next.len() {
        let (first_new, mut at) = (order.len(), Some(start));
        while let Some(index) = at {
            match reached_from[index] {
                Some(from) if from == start => return Err(index),
                Some(_) => break,
                None => reached_from[index] = Some(start),
            }
            order.push(index);
            at = next[index];
        }
        order[first_new..].reverse();
    }
    Ok(order)
}
