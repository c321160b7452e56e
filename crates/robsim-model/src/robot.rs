//! A tree of links.

use robsim_base::{Diagnostic, Pose, suggest};

use crate::{Geometry, Joint, JointKind, MassProperties};

#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    pub name: String,
    /// An earlier link, or `None` for the world.
    pub parent: Option<usize>,
    /// What holds it to its parent. For a root this is the robot's mounting, and has no name.
    pub joint: Joint,
    pub mass: MassProperties,
    pub visuals: Vec<Geometry>,
    pub collisions: Vec<Geometry>,
}

impl Link {
    /// A bare frame, fixed to `parent`.
    pub fn frame(name: impl Into<String>, parent: Option<usize>, x_parent_link: Pose) -> Self {
        Self {
            name: name.into(),
            parent,
            joint: Joint::new("", JointKind::Fixed, x_parent_link),
            mass: MassProperties::default(),
            visuals: Vec::new(),
            collisions: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Robot {
    pub name: String,
    /// The root, then the rest depth first, with siblings in the order of their joints' names.
    pub links: Vec<Link>,
    /// The link that does the work, where the file says.
    pub tool: Option<usize>,
    /// Pairs of links, the earlier first, that are not to be checked against each other for collision.
    pub exclusions: Vec<[usize; 2]>,
}

impl Robot {
    pub fn mass(&self) -> f64 {
        self.links.iter().map(|link| link.mass.mass).sum()
    }

    /// Every joint but the mounting, with the link that it carries.
    pub fn joints(&self) -> impl Iterator<Item = (usize, &Joint)> {
        self.links.iter().map(|link| &link.joint).enumerate().skip(1)
    }

    pub fn find_link(&self, name: &str) -> Result<usize, Diagnostic> {
        self.links.iter().position(|link| link.name == name).ok_or_else(|| {
            Diagnostic::error(format!("robot `{}` has no link `{name}`", self.name))
                .remedy(suggest(name, self.links.iter().map(|link| link.name.as_str())))
        })
    }

    /// The link carried by the revolute or prismatic joint `name`.
    pub fn find_axis(&self, name: &str) -> Result<usize, Diagnostic> {
        let axes = || self.joints().filter(|(_, joint)| joint.is_axis()).map(|(_, joint)| joint.name.as_str());
        let Some((link, joint)) = self.joints().find(|(_, joint)| joint.name == name) else {
            let cause = format!("robot `{}` has no joint `{name}`", self.name);
            return Err(Diagnostic::error(cause).remedy(suggest(name, axes())));
        };
        match (joint.mimic, joint.kind) {
            (Some(mimic), _) => {
                let source = &self.links[mimic.source].joint.name;
                Err(Diagnostic::error(format!("joint `{name}` mimics `{source}`"))
                    .remedy(format!("name `{source}` instead")))
            }
            (None, JointKind::Fixed) => Err(Diagnostic::error(format!("joint `{name}` is fixed"))),
            (None, JointKind::Ball | JointKind::Free) => {
                Err(Diagnostic::error(format!("joint `{name}` has no single axis")))
            }
            _ => Ok(link),
        }
    }

    /// The stated tool. Failing that, a link with a customary name, or else the end of the longest chain.
    pub fn tool_or_guess(&self) -> usize {
        const CUSTOMARY: [&str; 7] = ["tcp", "tool", "tool0", "flange", "ee_link", "link_eef", "end_effector"];
        let named = || CUSTOMARY.iter().find_map(|name| self.links.iter().position(|link| link.name == *name));
        self.tool.or_else(named).unwrap_or_else(|| {
            let mut depths: Vec<(usize, usize)> = Vec::new();
            for link in &self.links {
                let (joints, links) = link.parent.map_or((0, 0), |parent| depths[parent]);
                depths.push((joints + usize::from(link.joint.is_coordinate()), links + 1));
            }
            (0..depths.len()).rev().max_by_key(|&link| depths[link]).unwrap_or(0)
        })
    }
}

/// Where each link's joint starts in `q` and in `v`, and last the lengths of both. A mimic joint shares its source's.
pub fn coordinate_starts(links: &[Link]) -> Vec<(usize, usize)> {
    let mut starts = vec![(0, 0)];
    for (index, link) in links.iter().enumerate() {
        let (nq, nv) = if link.joint.is_coordinate() { link.joint.kind.sizes() } else { (0, 0) };
        starts.push((starts[index].0 + nq, starts[index].1 + nv));
    }
    for (index, link) in links.iter().enumerate() {
        if let Some(mimic) = link.joint.mimic {
            starts[index] = starts[mimic.source];
        }
    }
    starts
}

/// The link whose joint has entry `coordinate` of `v`.
pub fn link_of_coordinate(links: &[Link], coordinate: usize) -> usize {
    let starts = coordinate_starts(links);
    (0..links.len()).rfind(|&link| links[link].joint.is_coordinate() && starts[link].1 <= coordinate).unwrap_or(0)
}
