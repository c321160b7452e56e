//! The blocks of vehicles and of their hierarchy. They are for `f64` alone, and no part of a linear model.

use std::sync::Arc;

use robsim_base::Diagnostic;
use robsim_collision::Caster;
use robsim_mobility::hierarchy::Staff;
use robsim_mobility::score::{Observer, Umpire};
use robsim_mobility::sensors::Sensor;
use robsim_mobility::{Field, Glide, Mover, Patroller, Pilot, Servo, Shadow, Spot, Unit};
use robsim_sim::{Block, Signal, matches};

use super::Assembly;
use crate::Scenario;

impl Scenario {
    /// What the vehicles have around them.
    pub(crate) fn field(&self) -> Option<Arc<Field>> {
        let (world, wiring, fleet) = (&self.world, &self.wiring, self.world.fleet.as_ref()?);
        let vehicle = |Unit { vehicle, signals, .. }: &Unit| {
            Mover::new(signals.pose, vehicle.shape.clone(), Some(Arc::new(Caster::new([vehicle.hull.clone()]))))
        };
        let solid = |(body, shape): &(usize, Arc<Caster>)| {
            let Some(link) = world.link_of_body(*body) else {
                return wiring.objects[body - 1]
                    .map(|own| Mover::new([own.position, own.quaternion], shape.clone(), None));
            };
            let (own, root) = (wiring.fleet.solids.iter().find(|own| own.0 == link)?.1, world.carriers(link).last()?);
            let mut mover = Mover::new([own.position, own.quaternion], shape.clone(), Some(shape.clone()));
            mover.carrier = wiring.frames.iter().find(|own| own.0 == root).map(|own| own.1.position);
            Some(mover)
        };
        Some(Arc::new(Field {
            fixed: fleet.fixed.clone(),
            movers: fleet.solids.iter().filter_map(solid).chain(wiring.fleet.units.iter().map(vehicle)).collect(),
            lighting: world.optics.lighting,
            victims: fleet.victims.clone(),
            tags: fleet.tags.clone(),
            globe: fleet.globe,
        }))
    }
}

/// All but its hierarchy.
pub(crate) fn blocks_of_vehicle(
    scenario: &Scenario,
    unit: &Unit,
    field: &Arc<Field>,
    row: &mut [f64],
) -> Vec<Box<dyn Block>> {
    let mut all: Vec<Box<dyn Block>> = vec![Box::new(Servo::new(unit, scenario.world.gravity, scenario.step, row))];
    if scenario.world.fleet.as_ref().is_some_and(|own| own.is_outside) {
        unit.signals.devices.iter().for_each(|own| row[own.time.start] = -1.0);
        all.push(Box::new(Shadow::new(unit, scenario.step)));
    } else {
        all.push(Box::new(Glide::new(unit, field, scenario.step)));
        all.extend(
            (0..unit.vehicle.devices.len())
                .map(|own| Box::new(Sensor::new(unit, own, field, scenario.seed, row)) as Box<dyn Block>),
        );
    }
    all
}

impl Assembly<'_, f64> {
    pub fn add_links(&mut self) {
        let scenario = self.scenario;
        scenario.links.first_values.iter().for_each(|(signal, value)| self.row[signal.range()].fill(*value));
        scenario.links.pilots.iter().for_each(|own| self.add(Pilot::new(own, scenario.step)));
    }

    pub fn add_fleet(&mut self) -> Result<(), Diagnostic> {
        let (scenario, signals, step) = (self.scenario, &self.scenario.wiring.fleet, self.scenario.step);
        let (Some(fleet), Some(field)) = (&scenario.world.fleet, scenario.field()) else { return Ok(()) };
        for &(robot, guide) in &signals.guides {
            let (member, base) = (&scenario.world.robots[robot], scenario.wiring.frames[2 * robot].1);
            if let Some(patrol) = member.patrol.clone() {
                let (name, signals) = (
                    format!("the round of `{}`", member.arm.name),
                    [base.position, base.quaternion, base.velocity, guide],
                );
                self.add(Patroller { name, period: step, patrol, signals });
            }
        }
        let mut units = signals.units.clone();
        for (unit, reported) in units.iter_mut().zip(&signals.reported_heads) {
            let joints = Arc::make_mut(&mut unit.signals).head.iter_mut().zip(reported.range());
            joints.for_each(|(own, start)| own.position = Signal { start, width: 1 });
        }
        for unit in &signals.units {
            self.blocks.extend(blocks_of_vehicle(scenario, unit, &field, &mut self.row));
            Observer::new(unit, step).into_iter().for_each(|own| self.add(own));
        }
        let maker = |path: &str| scenario.nodes.iter().rfind(|own| matches(&own.0, path)).map(|own| own.1.clone());
        let team = fleet.team.as_ref().zip(signals.team.as_ref());
        let staff = Staff { step, seed: scenario.seed, field: &field, team, maker: &maker, table: scenario.signals() };
        self.blocks.extend(staff.blocks(&units).map_err(Diagnostic::error)?);
        if let Some((floor, score)) = fleet.floor.as_ref().zip(signals.score) {
            let victims = fleet.victims.iter().map(|own| Spot::below(own.position)).collect();
            self.add(Umpire::new((score, signals.team.clone()), (floor, field.lighting), victims, &units, step));
        }
        Ok(())
    }
}
