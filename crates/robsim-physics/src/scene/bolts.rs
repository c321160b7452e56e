//! Bolts, and the wrenches that turn them. A bolt has no inertia: it is friction between a wrench and what it is in.

use std::f64::consts::TAU;

use robsim_base::{Pose, Vec3};

use super::stepping::{Cause, Columns, Pairing, six};
use super::{Scene, SceneWorkspace};
use crate::solver::Row;

/// Its thread is right-handed, so a positive turn about z, which points out of its head, loosens it.
#[derive(Clone, Debug)]
pub struct Bolt {
    /// What its thread is in, and its head's pose there.
    pub body: usize,
    pub x_body_head: Pose,
    pub diameter: f64,
    pub pitch: f64,
    /// At the start.
    pub preload: f64,
    /// The torque that first frees it.
    pub breakaway: f64,
    pub running_torque: f64,
    pub friction: f64,
    /// Of the bolt and what it clamps, along it.
    pub stiffness: f64,
    /// How far it backs out before it holds nothing.
    pub engagement: f64,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct BoltState {
    pub angle: f64,
    /// That of the wrench on it.
    pub torque: f64,
    pub is_out: bool,
    has_moved: bool,
}

/// A wrench that is on a bolt.
#[derive(Clone, Copy, Debug)]
pub struct Driver {
    pub body: usize,
    /// Of its spindle, and the torque at which that stalls.
    pub rate: f64,
    pub limit: f64,
}

impl Bolt {
    pub fn tension(&self, angle: f64) -> f64 {
        (self.preload - self.stiffness * self.pitch * angle / TAU).max(0.0)
    }

    /// The torques that tighten and that loosen it under `tension`, for a 60° thread and a standard head.
    pub fn torques(&self, tension: f64) -> [f64; 2] {
        let (flank, head) = ((self.diameter - 0.6495 * self.pitch) / 3f64.sqrt(), 0.65 * self.diameter);
        [1.0, -1.0].map(|way| {
            self.running_torque + tension * (self.friction * (flank + head) + way * self.pitch / TAU).max(0.0)
        })
    }

    /// Of the wrench and the shank: they wind up by a degree under the greatest torque.
    fn torsion(&self) -> f64 {
        self.torques(self.preload)[0].max(self.breakaway).max(1e7 * self.diameter.powi(3)).to_degrees()
    }

    fn bounds(&self, state: &BoltState) -> [f64; 2] {
        let [tighten, loosen] = self.torques(self.tension(state.angle));
        match state {
            BoltState { is_out: true, .. } => [0.0; 2],
            BoltState { has_moved: true, .. } => [tighten, loosen],
            _ => [tighten.max(self.breakaway), self.breakaway],
        }
    }
}

impl SceneWorkspace {
    pub(super) fn add_wrenches(&mut self, scene: &Scene, h: f64, links: Columns) {
        for (index, bolt) in scene.bolts.iter().enumerate() {
            let Some(Driver { body, rate, limit }) = self.next.drivers[index] else { continue };
            let (state, head) = (self.next.bolts[index], self.kinematics[bolt.body].pose * bolt.x_body_head);
            let ([tighten, loosen], slope) = (bolt.bounds(&state), bolt.torsion() * h);
            let (direction, push) = (six(Vec3::zero(), head.rotation.column(2)), -state.torque - slope * rate);
            self.problem.rows.push(Row { direction, push, slope, least: -loosen.min(limit), most: tighten.min(limit) });
            let pairing = Pairing { bodies: [bolt.body, body], origin: head.position, cause: Cause::Bolt(index) };
            self.close_couple(scene, pairing, [Vec3::zero(); 2], links);
        }
    }

    pub(super) fn turn_bolts(&mut self, scene: &Scene, h: f64) {
        let idle = self.next.bolts.iter_mut().zip(&self.next.drivers).filter(|(_, driver)| driver.is_none());
        idle.for_each(|(state, _)| state.torque = 0.0);
        for (pairing, couple) in self.pairings.iter().zip(&self.problem.couples).filter(|_| !scene.bolts.is_empty()) {
            let Cause::Bolt(index) = pairing.cause else { continue };
            let (bolt, state, row) =
                (&scene.bolts[index], &mut self.next.bolts[index], self.problem.rows[couple.rows.start]);
            let unbounded = -Row::spring(row.direction, row.push, row.slope).at(&couple.velocity).0;
            let (torque, [tighten, loosen]) = (-row.at(&couple.velocity).0, bolt.bounds(state));
            let slip = (unbounded - torque) / bolt.torsion();
            // Else it is the wrench that stalls.
            if (slip > 0.0 && torque >= loosen) || (slip < 0.0 && torque <= -tighten) {
                (state.angle, state.has_moved) = (state.angle + slip, true);
                state.is_out |= state.angle * bolt.pitch >= TAU * bolt.engagement;
            }
            state.torque = torque;
            self.outcome.wrench_work += self.next.drivers[index].map_or(0.0, |own| torque * own.rate * h);
        }
    }
}
