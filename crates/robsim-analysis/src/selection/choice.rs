//! The lightest motor, gear and bearing for one joint's duty.

use std::sync::Mutex;

use robsim_base::parallel;
use robsim_model::{Bearing, Drive, Gear, Motor};
use robsim_scenario::manifest::Travel;

use super::shelves::Shelves;
use crate::drives::{BearingDuty, Demand, Effort, GearDuty, Implied, MotorDuty, Terms, Verdicts, obstacles};
use crate::summary::Finding;

pub(super) struct Chooser<'a> {
    pub demands: &'a [Demand],
    pub terms: Terms<'a>,
    pub shelves: &'a Shelves<'a>,
    pub effort_limit: Option<f64>,
    pub threads: usize,
}

fn passes(verdicts: &Verdicts) -> bool {
    verdicts.iter().all(|(_, own)| own.result != Finding::Failed)
}

fn unmade(verdicts: &Verdicts) -> usize {
    verdicts.iter().filter(|(_, own)| own.result == Finding::NotChecked).count()
}

/// The least of those that pass. With failures, it is below zero by how far they all miss together.
fn margin(verdicts: &Verdicts) -> f64 {
    let failures = verdicts.iter().filter(|(_, own)| own.result == Finding::Failed);
    let missed = failures.map(|(_, own)| own.margin.unwrap_or(-0.9).max(-0.999_999).ln_1p()).reduce(|a, b| a + b);
    missed.unwrap_or_else(|| verdicts.iter().filter_map(|(_, own)| own.margin).fold(f64::INFINITY, f64::min))
}

fn in_words(verdicts: &Verdicts) -> String {
    obstacles(verdicts.iter().map(|(what, verdict)| (what, verdict))).unwrap_or_default()
}

/// The first of those with the greatest margin.
fn nearest<P>(judged: impl Iterator<Item = (P, f64)>) -> Option<P> {
    judged.min_by(|a, b| b.1.total_cmp(&a.1)).map(|(part, _)| part)
}

impl Chooser<'_> {
    /// `stated` with parts chosen. Where none pass it has the nearest, with what stands in their way. It also tells of
    /// a lighter pair that was passed over.
    pub fn choose(&self, stated: &Drive, axis: [f64; 3], least_mass: f64) -> (Drive, [Option<String>; 2]) {
        let mut failures = Vec::new();
        let gears = if self.terms.travel == Travel::Revolute { self.gears(&mut failures) } else { vec![&stated.gear] };
        let search = |most_unmade, limit| self.lightest(stated, &gears, (least_mass, most_unmade, limit));
        // Where the effort limit rules out every pair, the run that follows says so.
        let limit = self.effort_limit.filter(|&limit| search(usize::MAX, Some(limit)).is_some());
        // No part may win by lacking a figure.
        let fewer = |(_, unmade): &(Drive, usize)| search(unmade.checked_sub(1)?, limit);
        let mut found: Vec<Drive> = std::iter::successors(search(usize::MAX, limit), fewer).map(|own| own.0).collect();
        let lighter = found.first().filter(|_| found.len() > 1).map(|Drive { motor, gear, .. }| {
            let with = if gear.label.name.is_empty() { String::new() } else { format!(" with `{}`", gear.label.name) };
            format!("`{}`{with} is lighter and fails no check, but lacks figures", motor.label.name)
        });
        let mut drive = found.pop().unwrap_or_else(|| {
            let drive = self.nearest_miss(stated, &gears);
            let (motor, gear, why) =
                (&drive.motor.label.name, &drive.gear.label.name, in_words(&self.judge(&drive, 1)));
            let with = if gear.is_empty() { String::new() } else { format!(" with `{gear}`") };
            failures.extend(
                (!why.is_empty())
                    .then(|| format!("no motor passes: the nearest, `{motor}`{with}, is stopped by {why}")),
            );
            drive
        });
        if self.terms.travel == Travel::Revolute && stated.bearing == Bearing::default() {
            drive.bearing = self.bearing(axis, &mut failures).cloned().unwrap_or_default();
        }
        (drive, [(!failures.is_empty()).then(|| failures.join("; and ")), lighter])
    }

    fn gear_duty(&self) -> GearDuty {
        let mut duty = GearDuty::default();
        self.demands.iter().for_each(|demand| duty.observe(demand));
        duty
    }

    /// Those that pass, or else the nearest alone.
    fn gears(&self, failures: &mut Vec<String>) -> Vec<&Gear> {
        let duty = self.gear_duty();
        let (all, judge) = (|| self.shelves.gears.iter().copied(), |gear: &Gear| duty.verdicts(gear, self.terms));
        let passing: Vec<&Gear> = all().filter(|gear| passes(&judge(gear))).collect();
        if !passing.is_empty() {
            return passing;
        }
        let gear = nearest(all().map(|gear| (gear, margin(&judge(gear)))));
        failures.extend(gear.map(|gear| {
            format!("no gear passes: the nearest, `{}`, is stopped by {}", gear.label.name, in_words(&judge(gear)))
        }));
        gear.into_iter().collect()
    }

    fn bearing(&self, axis: [f64; 3], failures: &mut Vec<String>) -> Option<&Bearing> {
        let judge = |bearing: &Bearing| {
            let mut duty = BearingDuty::new(bearing, axis);
            self.demands.iter().for_each(|demand| duty.observe(demand));
            duty.verdicts(self.terms.sizing)
        };
        let all = || self.shelves.bearings.iter().copied();
        let most_stated =
            all().filter(|own| own.max_moment.is_some()).chain(all().filter(|own| own.max_moment.is_none()));
        most_stated.into_iter().find(|bearing| passes(&judge(bearing))).or_else(|| {
            let bearing = nearest(all().map(|bearing| (bearing, margin(&judge(bearing)))))?;
            failures.push(format!(
                "no bearing passes: the nearest, `{}`, is stopped by {}",
                bearing.label.name,
                in_words(&judge(bearing))
            ));
            Some(bearing)
        })
    }

    /// Of pairs that weigh the same, the one with the most in hand. Threads only share what need not be tried.
    fn lightest(
        &self,
        stated: &Drive,
        gears: &[&Gear],
        (least_mass, most_unmade, effort_limit): (f64, usize, Option<f64>),
    ) -> Option<(Drive, usize)> {
        let (found, gear_duty) = (Mutex::new(Vec::<(f64, f64, usize, (Drive, usize))>::new()), self.gear_duty());
        let bound =
            || found.lock().map_or(f64::INFINITY, |all| all.iter().map(|own| own.0).fold(f64::INFINITY, f64::min));
        parallel::for_each(
            self.threads,
            gears.iter().enumerate(),
            || (),
            |(), (index, gear)| {
                let of_gear = unmade(&gear_duty.verdicts(gear, self.terms));
                let weighed = self
                    .shelves
                    .motors
                    .iter()
                    .map(|motor| (motor, motor.mass.unwrap_or(0.0) + gear.mass.unwrap_or(0.0)));
                for (motor, mass) in
                    weighed.skip_while(|&(_, mass)| mass < least_mass).take_while(|&(_, mass)| mass <= bound())
                {
                    let drive = with_parts(stated, motor, gear);
                    // What cannot be checked on one moment seldom can on all.
                    let lacks = || of_gear + unmade(&self.judge(&drive, self.demands.len())) > most_unmade;
                    if of_gear > most_unmade || (most_unmade < usize::MAX && lacks()) || self.fails_outright(&drive) {
                        continue;
                    }
                    let verdicts = self.judge(&drive, 1);
                    let unmade = of_gear + unmade(&verdicts);
                    let serves = passes(&verdicts)
                        && unmade <= most_unmade
                        && effort_limit.is_none_or(|limit| self.keeps_within(&drive, limit));
                    if let (true, Ok(mut all)) = (serves, found.lock()) {
                        all.push((mass, margin(&verdicts), index, (drive, unmade)));
                    }
                }
            },
        );
        let all = found.into_inner().unwrap_or_default().into_iter();
        all.min_by(|a, b| a.0.total_cmp(&b.0).then(b.1.total_cmp(&a.1)).then(a.2.cmp(&b.2))).map(|own| own.3)
    }

    fn keeps_within(&self, drive: &Drive, effort_limit: f64) -> bool {
        let implied = Implied::new(drive);
        let effort = |Effort { torque, losses, .. }| torque * drive.ratio() - losses[2];
        self.demands.iter().all(|demand| effort(implied.alone(demand)).abs() <= effort_limit)
    }

    /// Most pairs fail on a few demands from all over the task, and nearly all the rest on the sum of their squares.
    fn fails_outright(&self, drive: &Drive) -> bool {
        const FIRST: usize = 32;
        let mut duty = MotorDuty::new(drive, self.terms);
        let implied = Implied::new(drive);
        for demand in self.demands.iter().step_by(self.demands.len().div_ceil(FIRST)) {
            duty.observe(demand, &implied.alone(demand));
        }
        duty.has_failed(None)
            || duty.has_failed(Some(self.demands.iter().map(|own| own.weight * implied.torque(own).powi(2)).sum()))
    }

    /// On every demand of `stride`.
    fn judge(&self, drive: &Drive, stride: usize) -> Verdicts {
        let (mut duty, mut implied) = (MotorDuty::new(drive, self.terms), Implied::new(drive));
        for demand in self.demands.iter().step_by(stride) {
            duty.observe(&Demand { weight: demand.weight * stride as f64, ..*demand }, &implied.next(demand));
        }
        duty.finish().1
    }

    fn nearest_miss(&self, stated: &Drive, gears: &[&Gear]) -> Drive {
        let stride = self.demands.len().div_ceil(200);
        let mut best: Vec<Option<(Drive, f64)>> = vec![None; gears.len()];
        parallel::for_each(
            self.threads,
            gears.iter().zip(&mut best),
            || (),
            |(), (gear, best)| {
                let drives = self.shelves.motors.iter().map(|motor| with_parts(stated, motor, gear));
                *best = nearest(
                    drives
                        .map(|drive| (margin(&self.judge(&drive, stride)), drive))
                        .map(|(margin, drive)| ((drive, margin), margin)),
                );
            },
        );
        nearest(best.into_iter().flatten()).unwrap_or_else(|| stated.clone())
    }
}

fn with_parts(stated: &Drive, motor: &Motor, gear: &Gear) -> Drive {
    Drive { motor: motor.clone(), gear: gear.clone(), ..stated.clone() }
}
