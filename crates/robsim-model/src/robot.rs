//! A tree of links.

use robsim_base::{Diagnostic, Pose, position_of, suggest};

use crate::{Closure, Flexible, Geometry, Joint, JointKind, MassProperties};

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
    pub flexible: Option<Flexible>,
}

impl Link {
    pub fn mass_with_drive(&self) -> f64 {
        self.mass.mass + self.joint.drive.added_mass()
    }

    /// A bare frame, fixed to `parent`.
    pub fn frame(name: impl Into<String>, parent: Option<usize>, x_parent_link: Pose) -> Self {
        Self {
            name: name.into(),
            parent,
            joint: Joint::new("", JointKind::Fixed, x_parent_link),
            mass: MassProperties::default(),
            visuals: Vec::new(),
            collisions: Vec::new(),
            flexible: None,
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
    pub closures: Vec<Closure>,
}

impl Robot {
    /// With the parts of its drives.
    pub fn mass(&self) -> f64 {
        self.links.iter().map(Link::mass_with_drive).sum()
    }

    /// Every joint but the mounting and the internal ones, with the link that it carries.
    pub fn joints(&self) -> impl Iterator<Item = (usize, &Joint)> + Clone {
        self.links.iter().map(|link| &link.joint).enumerate().skip(1).filter(|(_, joint)| joint.internal.is_none())
    }

    pub fn find_link(&self, name: &str) -> Result<usize, Diagnostic> {
        position_of(name, self.links.iter().map(|link| link.name.as_str())).ok_or_else(|| {
            Diagnostic::error(format!("robot `{}` has no link `{name}`", self.name))
                .remedy(suggest(name, self.links.iter().map(|link| link.name.as_str())))
        })
    }

    /// The link carried by the joint `name`.
    pub fn find_joint(&self, name: &str) -> Option<usize> {
        position_of(name, self.links[1..].iter().map(|link| link.joint.name.as_str())).map(|index| index + 1)
    }

    /// The link carried by the revolute or prismatic joint `name`.
    pub fn find_axis(&self, name: &str) -> Result<usize, Diagnostic> {
        let axes = || self.joints().filter(|(_, joint)| joint.is_axis()).map(|(_, joint)| joint.name.as_str());
        let Some((link, joint)) = self.find_joint(name).map(|link| (link, &self.links[link].joint)) else {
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

    /// The stated tool, or else a link with a customary name.
    pub fn known_tool(&self) -> Option<usize> {
        const CUSTOMARY: [&str; 9] =
            ["tcp", "tool", "tool0", "flange", "ee_link", "eef", "end_effector", "end_effector_link", "grasptarget"];
        let is_called = |link: &Link, word: &str| {
            link.name
                .to_lowercase()
                .strip_suffix(word)
                .is_some_and(|rest| rest.is_empty() || rest.ends_with(['_', '-']))
        };
        self.tool.or_else(|| CUSTOMARY.iter().find_map(|word| self.links.iter().position(|link| is_called(link, word))))
    }

    /// The known tool, or else the end of the longest chain short of any fingers.
    pub fn tool_or_guess(&self) -> usize {
        const FINGERS: [&str; 5] = ["finger", "gripper", "jaw", "thumb", "knuckle"];
        let is_finger = |link: &Link| {
            let names = format!("{} {}", link.name, link.joint.name).to_lowercase();
            link.joint.mimic.is_some()
                || (link.joint.is_coordinate() && FINGERS.iter().any(|word| names.contains(word)))
        };
        self.known_tool().unwrap_or_else(|| {
            // How many joints and links lead to each link, unless a finger does.
            let mut depths: Vec<Option<(usize, usize)>> = Vec::new();
            for link in &self.links {
                let above = link.parent.map_or(Some((0, 0)), |parent| depths[parent].filter(|_| !is_finger(link)));
                let deeper = |(joints, links)| (joints + usize::from(link.joint.is_coordinate()), links + 1);
                depths.push(if link.joint.internal.is_some() { above } else { above.map(deeper) });
            }
            (0..depths.len()).rev().max_by_key(|&link| depths[link]).unwrap_or(0)
        })
    }
}

/// Each link's mass, with the parts of the drives of the joints that it carries, each as a point at its joint.
pub fn masses_with_drives(links: &[Link]) -> Vec<MassProperties> {
    let mut masses: Vec<MassProperties> = links.iter().map(|link| link.mass).collect();
    for Link { joint, parent, .. } in links {
        let (mass, center) = (joint.drive.added_mass(), joint.x_parent_joint.position);
        if let Some(parent) = parent.filter(|_| mass > 0.0) {
            masses[parent] = masses[parent].joined(&MassProperties { mass, center, ..MassProperties::default() });
        }
    }
    masses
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

/// `link`, its parent, and so on to the root.
pub fn chain_to_root(links: &[Link], link: usize) -> impl Iterator<Item = usize> + Clone {
    std::iter::successors(Some(link), |&own| links[own].parent)
}
