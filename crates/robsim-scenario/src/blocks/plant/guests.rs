//! A plant that robots come to and leave.

use std::ops::Range;
use std::sync::Arc;

use robsim_base::{Pose, Vec3};
use robsim_dynamics::{Drives, Tree};
use robsim_model::coordinate_starts;
use robsim_physics::{Coupling, Plant};

use super::audit::Audit;
use super::{PlantBlock, build, with_scratch};
use crate::contact::scene;
use crate::{Member, Scenario, World};

/// Of a robot: its entries of `q` and of `v`, its axes, and its colliders.
fn shares(world: &World, plant: &Plant, starts: &[(usize, usize)], robot: &Member) -> [Range<usize>; 4] {
    let Range { start, end } = robot.arm.links;
    let [from, to] = [start, end].map(|link| plant.axes.partition_point(|own| own.link < link));
    let colliders = world.collider_range(&(world.body_of_link(start)..world.body_of_link(end)));
    [starts[start].0..starts[end].0, starts[start].1..starts[end].1, from..to, colliders]
}

fn write_pose(pose: &Pose, q: &mut [f64]) {
    pose.write_to(q);
}

impl PlantBlock<f64> {
    /// Takes up the same scenario with other guests. All who stay go on as they were.
    pub fn rehouse(&mut self, scenario: &Arc<Scenario>) {
        let (old, world, plant) = (&self.scenario.world, &scenario.world, build(scenario, &self.places, self.limits));
        let starts = [old, world].map(|own| coordinate_starts(&own.links));
        let (mut q, mut kept) = (Tree::new(&world.links, Vec3::zero(), Drives::Ignored).neutral(), Vec::new());
        for robot in &world.robots {
            let to = shares(world, &plant, &starts[1], robot);
            match (old.robots.iter().find(|own| own.arm.name == robot.arm.name), &robot.wheeled) {
                (Some(own), _) => kept.push((shares(old, &self.plant, &starts[0], own), to)),
                (None, own) => own.iter().for_each(|own| write_pose(&own.start, &mut q[to[0].start..])),
            }
        }
        let mut v = vec![0.0; plant.tree.nv()];
        for (from, to) in &kept {
            q[to[0].clone()].copy_from_slice(&self.state.q[from[0].clone()]);
            v[to[1].clone()].copy_from_slice(&self.state.v[from[1].clone()]);
        }
        let mut state = plant.state(q, v, self.state.loads[..self.own_loads].to_vec());
        kept.iter().for_each(|(from, to)| {
            state.commands[to[2].clone()].copy_from_slice(&self.state.commands[from[2].clone()])
        });
        // Guests have no motors of their own.
        state.drives = std::mem::take(&mut self.state.drives);
        (self.spare_q, self.spare_v) = (state.q.clone(), [(); 3].map(|()| vec![0.0; state.v.len()]));
        (self.audit, self.state) = (Audit::new(&state), state);
        (self.plant, self.ws, self.wrenches) = with_scratch(plant);
        if let Some(around) = &mut self.around {
            let of_links = old.collider_range(&(old.body_of_link(0)..old.body_count()));
            let moved = |collider: usize| {
                kept.iter()
                    .find(|own| own.0[3].contains(&collider))
                    .map(|(from, to)| collider - from[3].start + to[3].start)
            };
            around.state.renumber(|own| if of_links.contains(&own) { moved(own) } else { Some(own) });
            around.scene = Arc::new(scene(world, &around.holds));
            around.coupling = Coupling::new(&self.plant, &self.state, &around.scene);
        }
        self.scenario = scenario.clone();
    }

    /// Puts a free base down at rest.
    pub fn place(&mut self, link: usize, pose: &Pose) {
        let (q, v) = coordinate_starts(&self.scenario.world.links)[link];
        write_pose(pose, &mut self.state.q[q..]);
        self.state.v[v..v + 6].fill(0.0);
        self.plant.adopt(&mut self.state);
    }
}
