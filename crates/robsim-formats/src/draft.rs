//! Links and joints as a file lists them, and the checks that make them a tree.

use std::collections::HashMap;

use robsim_base::display::names;
use robsim_base::{Diagnostic, Faults, Location, Pose, limits, suggest};
use robsim_model::{Closure, Flexible, Geometry, Joint, Link, MassProperties, Mimic, Robot};

use crate::plausibility;

/// A name, and where the file gives it.
#[derive(Clone, Debug)]
pub(crate) struct Named {
    pub text: String,
    pub location: Location,
}

impl Named {
    pub fn new(text: impl Into<String>, location: &Location) -> Self {
        Self { text: text.into(), location: location.clone() }
    }
}

pub(crate) struct DraftLink {
    pub name: Named,
    pub mass: MassProperties,
    pub check_inertia: bool,
    pub visuals: Vec<Geometry>,
    pub collisions: Vec<Geometry>,
    pub flexible: Option<Flexible>,
}

impl DraftLink {
    pub fn new(name: Named) -> Self {
        Self {
            name,
            mass: MassProperties::default(),
            check_inertia: true,
            visuals: Vec::new(),
            collisions: Vec::new(),
            flexible: None,
        }
    }
}

pub(crate) struct DraftMimic {
    pub source: Named,
    pub multiplier: f64,
    pub offset: f64,
}

pub(crate) struct DraftJoint {
    pub joint: Joint,
    pub location: Location,
    pub parent: Named,
    pub child: Named,
    pub mimic: Option<DraftMimic>,
}

pub(crate) struct DraftClosure {
    pub closure: Closure,
    pub links: [Named; 2],
}

pub(crate) struct Draft {
    pub name: Named,
    pub links: Vec<DraftLink>,
    pub joints: Vec<DraftJoint>,
    pub tool: Option<Named>,
    /// Pairs of links that may touch.
    pub exclusions: Vec<[Named; 2]>,
    pub closures: Vec<DraftClosure>,
}

/// For each link of a draft, the joint that carries it and that joint's parent link.
type Carriers = Vec<Option<(usize, usize)>>;

impl Draft {
    pub fn new(name: &str, location: &Location) -> Self {
        Self {
            name: Named::new(name, location),
            links: Vec::new(),
            joints: Vec::new(),
            tool: None,
            exclusions: Vec::new(),
            closures: Vec::new(),
        }
    }

    pub fn finish(self, faults: &Faults) -> Option<Robot> {
        if self.links.is_empty() || self.links.len() > limits::LINKS {
            let cause = format!("a robot has from 1 to {} links, but this one has {}", limits::LINKS, self.links.len());
            return faults.refuse(Diagnostic::error(cause).at(&self.name.location));
        }
        let carriers = faults.unless_any(|| Some(self.connect(faults)))?;
        let order = self.depth_first(&carriers, faults)?;
        let mut new_index = vec![0; order.len()];
        order.iter().enumerate().for_each(|(new, &old)| new_index[old] = new);
        let joints: Vec<Option<&DraftJoint>> =
            order.iter().map(|&old| carriers[old].map(|(joint, _)| &self.joints[joint])).collect();
        let link = |(&old, joint): (&usize, &Option<&DraftJoint>)| {
            let draft = &self.links[old];
            let frame =
                Link::frame(&draft.name.text, carriers[old].map(|(_, parent)| new_index[parent]), Pose::identity());
            let joint = joint.map_or(frame.joint.clone(), |draft| draft.joint.clone());
            Link {
                joint,
                mass: draft.mass,
                visuals: draft.visuals.clone(),
                collisions: draft.collisions.clone(),
                flexible: draft.flexible.clone(),
                ..frame
            }
        };
        let mut robot = Robot {
            name: self.name.text.clone(),
            links: order.iter().zip(&joints).map(link).collect(),
            tool: None,
            exclusions: Vec::new(),
            closures: Vec::new(),
        };
        resolve_mimics(&mut robot.links, &joints, faults);
        let coordinates = robot.links.iter().filter(|link| link.joint.is_coordinate()).count();
        if let Some(mimic) = self
            .joints
            .iter()
            .find_map(|joint| joint.mimic.as_ref())
            .filter(|_| coordinates > limits::JOINTS_WITH_MIMICS)
        {
            let cause =
                format!("a robot with a mimic joint is limited to {} other moving joints", limits::JOINTS_WITH_MIMICS);
            faults.push(Diagnostic::error(cause).at(&mimic.source.location));
        }
        if let Some(tool) = &self.tool {
            robot.tool = faults.take(robot.find_link(&tool.text).map_err(|fault| fault.at(&tool.location)));
        }
        exclude(&mut robot, &self.exclusions, faults);
        for DraftClosure { closure, links } in &self.closures {
            let find = |own: &Named| faults.take(robot.find_link(&own.text).map_err(|fault| fault.at(&own.location)));
            let links = find(&links[0]).zip(find(&links[1]));
            robot.closures.extend(links.map(|links| Closure { links: links.into(), ..closure.clone() }));
        }
        plausibility::check(&robot, &order.iter().map(|&old| &self.links[old]).collect::<Vec<_>>(), faults);
        Some(robot)
    }

    fn connect(&self, faults: &Faults) -> Carriers {
        let links =
            index_names("link", self.links.iter().map(|link| (link.name.text.as_str(), &link.name.location)), faults);
        index_names("joint", self.joints.iter().map(|draft| (draft.joint.name.as_str(), &draft.location)), faults);
        let mut carriers: Carriers = vec![None; self.links.len()];
        for (index, draft) in self.joints.iter().enumerate().take_while(|_| !faults.is_full()) {
            let name = &draft.joint.name;
            let [parent, child] = [("parent", &draft.parent), ("child", &draft.child)].map(|(role, link)| {
                links.get(link.text.as_str()).copied().or_else(|| {
                    let cause = format!("joint `{name}` has {role} `{}`, but no link has that name", link.text);
                    let remedy = suggest(&link.text, self.links.iter().map(|link| link.name.text.as_str()));
                    faults.refuse(Diagnostic::error(cause).at(&link.location).remedy(remedy))
                })
            });
            let (Some(parent), Some(child)) = (parent, child) else { continue };
            if let Some((other, _)) = carriers[child].replace((index, parent)) {
                let cause = format!(
                    "link `{}` is the child of both `{}` and `{name}`",
                    draft.child.text, self.joints[other].joint.name
                );
                faults.push(
                    Diagnostic::error(cause)
                        .at(&draft.child.location)
                        .remedy("a robot is a tree: each link has one parent"),
                );
            }
        }
        carriers
    }

    /// The links in the order of the model: depth first, siblings by their joints' names.
    fn depth_first(&self, carriers: &Carriers, faults: &Faults) -> Option<Vec<usize>> {
        let listed = |links: &[usize]| names(links.iter().take(8).map(|&link| &self.links[link].name.text));
        let mut stack: Vec<usize> = (0..carriers.len()).filter(|&link| carriers[link].is_none()).collect();
        if let [_, second, ..] = stack[..] {
            let fault =
                Diagnostic::error(format!("a robot has one root link, but no joint carries {}", listed(&stack)));
            return faults.refuse(
                fault.at(&self.links[second].name.location).remedy("join them with a joint, or remove the spare links"),
            );
        }
        let mut children = vec![Vec::new(); carriers.len()];
        for (child, carrier) in carriers.iter().enumerate() {
            if let Some((joint, parent)) = *carrier {
                children[parent].push((self.joints[joint].joint.name.as_str(), child));
            }
        }
        let (mut order, mut reached) = (Vec::new(), vec![false; carriers.len()]);
        while let Some(link) = stack.pop() {
            order.push(link);
            reached[link] = true;
            children[link].sort_unstable();
            stack.extend(children[link].iter().rev().map(|&(_, child)| child));
        }
        let stranded: Vec<usize> = (0..carriers.len()).filter(|&link| !reached[link]).collect();
        let Some(&first) = stranded.first() else { return Some(order) };
        let fault = Diagnostic::error(format!("the joints of {} form a loop that leads to no root", listed(&stranded)));
        faults.refuse(
            fault.at(&self.links[first].name.location).remedy("a robot is a tree: check each joint's parent and child"),
        )
    }
}

/// Adds `pairs` to the robot's exclusions. One that names no link is passed over with a warning.
pub(crate) fn exclude(robot: &mut Robot, pairs: &[[Named; 2]], faults: &Faults) {
    let links: HashMap<&str, usize> =
        robot.links.iter().enumerate().map(|(index, link)| (link.name.as_str(), index)).collect();
    let mut unknown = Vec::new();
    for pair in pairs {
        match pair.each_ref().map(|name| links.get(name.text.as_str()).copied()) {
            [Some(a), Some(b)] => robot.exclusions.push([a.min(b), a.max(b)]),
            [first, _] => unknown.push(&pair[usize::from(first.is_some())]),
        }
    }
    if let Some(first) = unknown.first() {
        let cause = format!(
            "no link is named `{}`, so {} not used",
            first.text,
            match unknown.len() {
                1 => "this collision exclusion is".to_owned(),
                count => format!("this collision exclusion and {} like it are", count - 1),
            }
        );
        faults.push(
            Diagnostic::warning(cause)
                .at(&first.location)
                .remedy(suggest(&first.text, robot.links.iter().map(|link| link.name.as_str()))),
        );
    }
    robot.exclusions.sort_unstable();
    robot.exclusions.dedup();
}

fn index_names<'a>(
    what: &str,
    items: impl Iterator<Item = (&'a str, &'a Location)>,
    faults: &Faults,
) -> HashMap<&'a str, usize> {
    let mut first = HashMap::new();
    for (index, (name, location)) in items.enumerate() {
        let (first_index, first_location) = *first.entry(name).or_insert((index, location));
        if first_index != index {
            let cause = format!("two {what}s are named `{name}`; the other is on line {}", first_location.line());
            faults.push(Diagnostic::error(cause).at(location).remedy("rename or remove one of them"));
        }
    }
    first.into_iter().map(|(name, (index, _))| (name, index)).collect()
}

/// Points each mimic joint at a joint that mimics no other. `drafts` has the joint of each link.
fn resolve_mimics(links: &mut [Link], drafts: &[Option<&DraftJoint>], faults: &Faults) {
    let axes = links.iter().enumerate().filter(|(_, link)| link.joint.kind.has_one_axis());
    let by_name: HashMap<String, usize> = axes.map(|(index, link)| (link.joint.name.clone(), index)).collect();
    let stated = |link: usize| drafts[link].filter(|draft| draft.joint.kind.has_one_axis())?.mimic.as_ref();
    let direct: Vec<Option<Mimic>> = (0..links.len())
        .map(|link| {
            let DraftMimic { source, multiplier, offset } = stated(link)?;
            let found =
                by_name.get(&source.text).map(|&source| Mimic { source, multiplier: *multiplier, offset: *offset });
            found.or_else(|| {
                let cause = format!(
                    "joint `{}` mimics `{}`, but no moving joint has that name, so it moves freely",
                    links[link].joint.name, source.text
                );
                faults.refuse(Diagnostic::warning(cause).at(&source.location).remedy("name the joint that it follows"))
            })
        })
        .collect();
    for link in 0..links.len() {
        let (Some(mut mimic), Some(draft)) = (direct[link], stated(link)) else { continue };
        for _ in 0..links.len() {
            let Some(next) = direct[mimic.source] else { break };
            mimic = Mimic {
                source: next.source,
                multiplier: mimic.multiplier * next.multiplier,
                offset: mimic.multiplier * next.offset + mimic.offset,
            };
        }
        if direct[mimic.source].is_some() {
            let cause = format!("joint `{}` mimics joints that mimic each other in a circle", links[link].joint.name);
            return faults.push(
                Diagnostic::error(cause)
                    .at(&draft.source.location)
                    .remedy("one joint of the circle must move by itself"),
            );
        }
        links[link].joint.mimic = Some(mimic);
    }
}
