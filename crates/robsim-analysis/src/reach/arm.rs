//! The arm in question, and the search for poses of its joints.

use robsim_base::display::names;
use robsim_base::{Diagnostic, Pose, Rng, Vec3};
use robsim_manipulation::task::ToolGoal;
use robsim_motion::{Inverse, Keep, Probe, Situation, Space, Target, Workcell};
use robsim_scenario::{Member, Scenario};

use super::payload::{Lifter, Scales};

pub(super) struct Subject<'a> {
    pub robot: usize,
    pub member: &'a Member,
    pub cell: Workcell,
    pub situation: &'a Situation,
    pub joints: Vec<usize>,
    pub start: Vec<f64>,
    pub space: Space,
    /// With its position free.
    pub orientation: Option<Target>,
    pub payload: Option<Scales>,
    /// The other joints of the tool.
    held: Vec<usize>,
}

/// One thread's scratch.
pub(super) struct Reacher<'a> {
    pub subject: &'a Subject<'a>,
    pub inverse: Inverse,
    probe: Box<dyn Probe + Send + 'a>,
    lifter: Option<Lifter<'a>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum Found {
    #[default]
    Nothing,
    /// Only poses that collide.
    Blocked,
    Pose(Vec<f64>),
}

impl Found {
    pub fn pose(&self) -> Option<&Vec<f64>> {
        if let Self::Pose(own) = self { Some(own) } else { None }
    }
}

impl<'a> Subject<'a> {
    pub fn new(scenario: &'a Scenario, robot: usize, cell: Workcell) -> Result<Self, Diagnostic> {
        let (member, terms, situation) = (&scenario.world.robots[robot], &scenario.reach, scenario.situation());
        let all = member.arm.tool_joints(&cell.links)?;
        if let Some(&idle) = terms.joints.iter().find(|own| !all.contains(own)) {
            let (name, remedy) =
                (&cell.links[idle].joint.name, names(all.iter().map(|&own| &cell.links[own].joint.name)));
            let fault = Diagnostic::error(format!("joint `{name}` does not move the tool `{}`", member.tool_name));
            return Err(fault.remedy(format!("those that do are {remedy}")));
        }
        let (joints, held): (Vec<usize>, _) =
            all.into_iter().partition(|own| terms.joints.is_empty() || terms.joints.contains(own));
        let space = Space::new(&cell, situation, &joints, Keep::default(), &[]);
        let orientation = terms.orientation.map(|own| {
            let Target { pose, free: [.., x, y, z] } = own.target(&cell, situation, &member.arm, joints.len());
            Target { pose, free: [true, true, true, x, y, z] }
        });
        let (start, payload) = (space.linkage.select(&cell.links, &situation.q), Scales::new(&cell, situation, member));
        Ok(Self { robot, member, cell, situation, joints, start, space, orientation, payload, held })
    }

    pub fn reacher(&self) -> Reacher<'_> {
        let inverse = Inverse::new(&self.cell.links, &self.situation.q, &self.joints, self.member.arm.tool);
        Reacher { subject: self, inverse, probe: self.space.probe(), lifter: self.payload.as_ref().map(Scales::lifter) }
    }

    /// Here a target that states no orientation may be reached in any.
    pub fn target(&self, goal: &ToolGoal) -> Target {
        let goal = ToolGoal { steers: Some(goal.rotation.is_some()), ..*goal };
        let target = goal.target(&self.cell, self.situation, &self.member.arm, self.joints.len());
        if goal.rotation.is_some() || self.orientation.is_none() { target } else { self.at(target.pose.position) }
    }

    /// With the orientation of the envelope.
    pub fn at(&self, position: Vec3) -> Target {
        self.orientation.map_or(Target::point(position), |Target { pose, free: [.., x, y, z] }| Target {
            pose: Pose { position, ..pose },
            free: [false, false, false, x, y, z],
        })
    }

    pub fn starts_in_collision(&self) -> bool {
        self.space.probe().overlap(&self.start, Space::TOUCH).is_some()
    }

    pub fn assumptions(&self) -> Vec<String> {
        let held = names(self.held.iter().map(|&own| &self.cell.links[own].joint.name));
        let own_links = self.member.arm.links.clone().map(|own| self.cell.body_of_link(own));
        let has_shapes = own_links.into_iter().any(|body| self.cell.colliders.iter().any(|own| own.body == body));
        let notes = [
            (
                self.orientation.is_none(),
                "A point counts if the tool can be there in any orientation. `reach.orientation` asks for one.".into(),
            ),
            (!self.held.is_empty(), format!("These joints stay as they start: {held}.")),
            (!has_shapes, format!("`{}` has no shapes that collide, so nothing is in its way.", self.member.arm.name)),
            (
                self.starts_in_collision(),
                "The start is in collision, so no way from there to a target was looked for.".into(),
            ),
            (
                self.payload.is_some(),
                "A payload is at the tool's origin, and is held still within the joints' effort limits.".into(),
            ),
        ];
        notes.into_iter().filter(|own| own.0).map(|own| own.1).collect()
    }
}

impl Reacher<'_> {
    pub fn is_clear(&mut self, q: &[f64]) -> bool {
        self.probe.is_clear(q, -Space::TOUCH)
    }

    pub fn scatter(&self, rng: &mut Rng) -> Vec<f64> {
        let mut q = self.subject.start.clone();
        self.subject.space.linkage.scatter(rng, &self.subject.start, &mut q);
        q
    }

    /// From each of `seeds`, and then from so many `guesses`. One that collides earns more of those.
    pub fn find<'s>(
        &mut self,
        target: &Target,
        seeds: impl IntoIterator<Item = &'s Vec<f64>>,
        guesses: usize,
        rng: &mut Rng,
    ) -> Found {
        const BLOCKED: usize = 6;
        let (mut found, mut seeds, mut guessed) = (Found::Nothing, seeds.into_iter(), 0);
        loop {
            let mut q = match seeds.next() {
                Some(seed) => seed.clone(),
                None if guessed >= guesses * if found == Found::Blocked { BLOCKED } else { 1 } => return found,
                None => {
                    guessed += 1;
                    self.scatter(rng)
                }
            };
            if self.inverse.settle(target, &mut q) {
                if self.is_clear(&q) {
                    return Found::Pose(q);
                }
                found = Found::Blocked;
            }
        }
    }

    /// Each of [`MEASURES`](super::MEASURES).
    pub fn measure(&mut self, q: &[f64]) -> [f64; 3] {
        let dexterity = self.inverse.effector.dexterity(q);
        [
            dexterity.ratio,
            dexterity.margin,
            self.lifter.as_mut().map_or(0.0, |own| own.payload(&self.subject.joints, q)),
        ]
    }
}
