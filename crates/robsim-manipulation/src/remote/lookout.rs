//! Tells how soon an arm will touch something or come to a limit, if its joints keep their rates.

use robsim_model::chain_to_root;
use robsim_motion::{Effector, Keep, Space};
use robsim_sim::{Block, Ports, Schedule, Signal, Stop, Time};

use super::{Orders, RemoteArm};
use crate::Sight;

#[derive(Clone, Copy, Debug)]
pub struct WarningSignals {
    /// Each the seconds until then, and the number of the body or of the joint. With none in sight they are the horizon and −1.
    pub collision: [Signal; 2],
    pub limit: [Signal; 2],
    pub singularity_margin: Signal,
}

#[derive(Clone)]
pub struct Lookout {
    pub name: String,
    pub arm: RemoteArm,
    /// Among the world's links.
    pub tool: usize,
    pub sight: Sight,
    pub signals: WarningSignals,
    pub horizon: f64,
    pub period: Time,
}

impl Block for Lookout {
    fn name(&self) -> &str {
        &self.name
    }

    fn ports(&self) -> Ports {
        let WarningSignals { collision, limit, singularity_margin } = self.signals;
        let rates = self.arm.joints.iter().map(|own| own.command.velocity);
        let inputs = self.sight.signals().into_iter().chain(rates).chain([self.arm.orders]).collect();
        Ports {
            inputs,
            outputs: collision.into_iter().chain(limit).chain([singularity_margin]).collect(),
            ..Ports::default()
        }
    }

    fn schedule(&self) -> Schedule {
        Schedule::Periodic(self.period)
    }

    fn update(&mut self, _: Time, row: &mut [f64]) -> Result<(), Stop> {
        const LOOKS: u32 = 24;
        /// Two things that are nearer than this touch already.
        const TOUCHING: f64 = 2e-4;
        let (cell, orders) = (&self.sight.cell, Orders::read(&row[self.arm.orders.range()]));
        let situation =
            self.sight.situation(row, orders.subject.map(|_| (orders.held, self.tool)).filter(|own| own.0 > 0));
        let joints = self.arm.model.joint_links();
        let linkage = robsim_motion::Linkage::new(&cell.links, &situation.q, &joints);
        let (q, rates): (_, Vec<f64>) = (
            linkage.select(&cell.links, &situation.q),
            self.arm.joints.iter().map(|own| row[own.command.velocity.start]).collect(),
        );
        let time_left = |joint: usize| {
            let ([lower, upper], near) = (linkage.ranges[joint], 0.01 * linkage.units[joint]);
            let room = if rates[joint] > 0.0 { upper - q[joint] } else { q[joint] - lower };
            if (upper - q[joint]).min(q[joint] - lower) < near { 0.0 } else { room / rates[joint].abs() }
        };
        // A finger that rests at its stop is in nobody's way.
        let carries_tool = |link: usize| chain_to_root(&cell.links, self.tool).any(|own| own == link);
        let flown = (0..q.len())
            .filter(|&own| self.arm.model.joints[own].is_driven && (rates[own] != 0.0 || carries_tool(joints[own])));
        let limit = flown
            .map(|own| (time_left(own), own))
            .filter(|own| own.0 < self.horizon)
            .min_by(|a, b| a.0.total_cmp(&b.0));
        let collision = rates.iter().any(|own| own.abs() > 1e-4).then(|| {
            let space = Space::new(cell, &situation, &joints, Keep::default(), &[]);
            let mut probe = space.probe();
            let touching = probe.gaps(&q, TOUCHING);
            (1..=LOOKS).map(|own| self.horizon * (f64::from(own) / f64::from(LOOKS)).powf(1.5)).find_map(|time| {
                let ahead = q
                    .iter()
                    .zip(&rates)
                    .zip(&linkage.ranges)
                    .map(|((q, rate), [lower, upper])| (q + time * rate).max(*lower).min(*upper));
                let mut overlaps = probe.gaps(&ahead.collect::<Vec<_>>(), 0.0).into_iter().map(|own| own.1);
                overlaps.find(|own| touching.iter().all(|other| other.1 != *own)).map(|own| (time, own[1]))
            })
        });
        for ([time, which], found) in [(self.signals.collision, collision.flatten()), (self.signals.limit, limit)] {
            (row[time.start], row[which.start]) = found.map_or((self.horizon, -1.0), |own| (own.0, own.1 as f64));
        }
        row[self.signals.singularity_margin.start] = Effector::new(linkage, self.tool).dexterity(&q).margin;
        Ok(())
    }

    fn duplicate(&self) -> Box<dyn Block> {
        Box::new(self.clone())
    }
}
