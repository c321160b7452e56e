//! The links that bodies, joints and sites become, and names for those that the file leaves unnamed.

use std::collections::HashSet;

use robsim_base::Pose;
use robsim_model::{Joint, JointKind};

use crate::draft::{Draft, DraftJoint, DraftLink, Named};
use crate::element::Element;

pub(super) const WORLD: usize = 0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Body,
    /// A massless link between two joints of one body.
    Between,
    Site,
}

pub(super) struct Node {
    pub role: Role,
    pub link: DraftLink,
    pub parent: usize,
    pub joint: Joint,
    pub joint_name: Named,
}

impl Node {
    pub fn new(role: Role, element: Element, parent: usize, joint: Joint) -> Self {
        let unnamed = Named::new("", &element.location());
        Self { role, link: DraftLink::new(unnamed.clone()), parent, joint, joint_name: unnamed }
    }
}

pub(super) struct Tree {
    /// Parents first.
    pub nodes: Vec<Node>,
}

impl Tree {
    pub fn new(root: Element) -> Self {
        let mut world = Node::new(Role::Body, root, WORLD, Joint::new("", JointKind::Fixed, Pose::identity()));
        world.link.name.text = "world".into();
        Self { nodes: vec![world] }
    }

    pub fn add(&mut self, node: Node) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    pub fn into_draft(mut self, root: Element) -> Draft {
        self.name_all();
        let mut draft = Draft::new(root.node.attribute("model").unwrap_or("robot"), &root.location());
        for Node { link, parent, joint, joint_name: Named { text: name, location }, .. } in self.nodes {
            if let Some(parent) = draft.links.get(parent) {
                let (parent, child) = (parent.name.clone(), link.name.clone());
                draft.joints.push(DraftJoint { joint: Joint { name, ..joint }, location, parent, child, mimic: None });
            }
            draft.links.push(link);
        }
        draft
    }

    /// Stated names of bodies and joints stay. Every other name gives way to them.
    fn name_all(&mut self) {
        let bodies = self.nodes.iter().filter(|node| node.role == Role::Body);
        let mut links: HashSet<String> = bodies.map(|node| node.link.name.text.clone()).collect();
        let mut joints: HashSet<String> = self.nodes.iter().map(|node| node.joint_name.text.clone()).collect();
        let mut body_number = 0;
        for (index, node) in self.nodes.iter_mut().enumerate().skip(1) {
            body_number += usize::from(node.role == Role::Body);
            let (link, joint) = (&mut node.link.name.text, &mut node.joint_name.text);
            let wanted = match node.role {
                Role::Body => link.is_empty().then(|| format!("body{body_number}")),
                Role::Between if joint.is_empty() => Some(format!("body{}_link", body_number + 1)),
                Role::Between => Some(format!("{joint}_link")),
                Role::Site if link.is_empty() || links.contains(link) => Some(format!("{link}_site")),
                Role::Site => Some(link.clone()),
            };
            if let Some(wanted) = wanted {
                *link = claim(wanted, index, &mut links);
            }
            if joint.is_empty() {
                let ending = if node.joint.kind == JointKind::Fixed { "fixed" } else { "joint" };
                *joint = claim(format!("{link}_{ending}"), index, &mut joints);
            }
        }
    }
}

fn claim(mut name: String, number: usize, taken: &mut HashSet<String>) -> String {
    while !taken.insert(name.clone()) {
        name = format!("{name}_{number}");
    }
    name
}
