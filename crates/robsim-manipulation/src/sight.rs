//! Where every body truly is, from the signals.

use std::sync::Arc;

use robsim_base::Pose;
use robsim_motion::{Place, Situation, Workcell, link_poses_into};
use robsim_sim::{Signal, pose_in};

#[derive(Clone, Debug)]
pub struct Sight {
    pub cell: Arc<Workcell>,
    pub q: Signal,
    /// Of each object: its position and quaternion if it can move, and where it starts.
    pub objects: Arc<[(Option<[Signal; 2]>, Pose)]>,
}

impl Sight {
    pub fn signals(&self) -> Vec<Signal> {
        self.objects.iter().filter_map(|own| own.0).flatten().chain([self.q]).collect()
    }

    fn object_poses(&self, row: &[f64]) -> impl Iterator<Item = Pose> {
        self.objects.iter().map(|&(signals, start)| signals.map_or(start, |own| pose_in(row, own)))
    }

    pub fn body_poses(&self, row: &[f64], all: &mut Vec<Pose>) {
        all.clear();
        all.extend([Pose::identity()].into_iter().chain(self.object_poses(row)));
        link_poses_into(&self.cell.links, &row[self.q.range()], all);
    }

    /// `held` is a body that counts as part of a link.
    pub fn situation(&self, row: &[f64], held: Option<(usize, usize)>) -> Situation {
        let places = self.object_poses(row).map(|pose| Place { holder: None, pose }).collect();
        let mut situation = Situation { q: row[self.q.range()].to_vec(), places };
        if let Some((body, link)) = held.filter(|own| own.0 <= self.objects.len()) {
            let pose =
                self.cell.pose_of(self.cell.body_of_link(link), &situation).inverse() * situation.places[body - 1].pose;
            situation.places[body - 1] = Place { holder: Some(link), pose };
        }
        situation
    }
}
