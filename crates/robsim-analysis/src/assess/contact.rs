//! Watches contacts, closures and bolts.

use robsim_base::Diagnostic;
use robsim_base::display::{count, seconds};
use robsim_base::units::Kind;
use robsim_scenario::manifest::ContactInfo;
use robsim_sim::{Channel, SignalTable};

use crate::summary::{BodySummary, BoltSummary, ClosureSummary, ContactSummary, PairSummary};

/// Of one body.
const MOST_TOUCHED: usize = 20;
/// Of depth times stiffness, and of the depth alone. Beyond both, the parts are no longer rigid bodies that touch.
const CRUSHING: [f64; 2] = [2e4, 2e-3];
/// Of a body's thickness. From about its middle on, contact pushes out on the far side.
const THROUGH: f64 = 0.45;
/// A closure that opens further does not hold.
const OPEN: f64 = 1e-4;

struct Body {
    number: usize,
    /// The other body, force, torque and depth.
    channels: [Channel; 4],
    found: Option<BodySummary>,
    touched: Vec<usize>,
    /// What it touched when it was deepest.
    deepest_in: usize,
}

pub(super) struct ContactWatch<'a> {
    info: &'a ContactInfo,
    bodies: Vec<Body>,
    pairs: Vec<([Channel; 3], PairSummary)>,
    closures: Vec<([Channel; 3], ClosureSummary)>,
    bolts: Vec<([Channel; 3], BoltSummary)>,
    /// With its count, and the time of the first.
    unsolved: Option<(Channel, f64, f64)>,
}

fn channels<const N: usize>(signals: &SignalTable, stem: &str, parts: [&str; N]) -> Result<[Channel; N], Diagnostic> {
    let all = parts.iter().map(|part| signals.channel(&format!("{stem}/{part}"))).collect::<Result<Vec<_>, _>>()?;
    Ok(std::array::from_fn(|index| all[index].clone()))
}

fn watches<S: Copy>(
    signals: &SignalTable,
    names: &[String],
    parts: [&str; 3],
    first: S,
) -> Result<Vec<([Channel; 3], S)>, Diagnostic> {
    names.iter().map(|name| Ok((channels(signals, name, parts)?, first))).collect()
}

impl<'a> ContactWatch<'a> {
    pub fn new(info: &'a ContactInfo, signals: &SignalTable) -> Result<Self, Diagnostic> {
        let body = |(number, stem): &(usize, String)| {
            let channels =
                channels(signals, stem, ["contact_with", "contact/force", "contact/torque", "contact_depth"])?;
            Ok(Body { number: *number, channels, found: None, touched: Vec::new(), deepest_in: 0 })
        };
        let apart = PairSummary { least_distance: f64::MAX, ..PairSummary::default() };
        Ok(Self {
            info,
            bodies: info.bodies.iter().map(body).collect::<Result<_, Diagnostic>>()?,
            pairs: watches(signals, &info.pairs, ["distance", "force/norm", "normal_force"], apart)?,
            closures: watches(
                signals,
                &info.closures,
                ["reaction/force", "reaction/torque", "gap"],
                Default::default(),
            )?,
            bolts: watches(signals, &info.bolts, ["torque", "angle", "preload"], Default::default())?,
            unsolved: signals.channel("world/unsolved_steps").ok().map(|own| (own, 0.0, 0.0)),
        })
    }

    pub fn observe(&mut self, time: f64, row: &[f64]) {
        for body in self.bodies.iter_mut().filter(|own| own.channels[0].value(row) >= 0.0) {
            let [other, force, torque, depth] = body.channels.each_ref().map(|own| own.value(row));
            let own = body.found.get_or_insert_with(|| BodySummary { first_time: time, ..BodySummary::default() });
            own.force.observe(time, force);
            own.torque.observe(time, torque);
            if own.depth.observe(time, depth) {
                body.deepest_in = other as usize;
            }
            if !body.touched.contains(&(other as usize)) && body.touched.len() < MOST_TOUCHED {
                body.touched.push(other as usize);
            }
        }
        for ([distance, force, normal], own) in &mut self.pairs {
            if distance.value(row) < own.least_distance {
                (own.least_distance, own.least_distance_time) = (distance.value(row), time);
            }
            own.force.observe(time, force.value(row));
            own.normal_force.observe(time, normal.value(row));
        }
        for (channels, own) in &mut self.closures {
            let peaks = [&mut own.force, &mut own.torque, &mut own.gap].into_iter();
            peaks.zip(&*channels).for_each(|(peak, channel)| _ = peak.observe(time, channel.value(row)));
        }
        for ([torque, angle, preload], own) in &mut self.bolts {
            own.torque.observe(time, torque.value(row));
            (own.final_angle, own.final_preload) = (angle.value(row), preload.value(row));
        }
        if let Some((channel, count, first)) = &mut self.unsolved {
            (*first, *count) = (if *count == 0.0 { time } else { *first }, channel.value(row));
        }
    }

    /// The first touch of one of the links of `robot`, if that has come just before `time`.
    pub fn blow_before(&self, robot: &str, time: f64) -> Option<String> {
        const JUST: f64 = 0.1;
        self.bodies.iter().find_map(|own| {
            let (name, first) = (self.info.names.get(own.number)?, own.found.as_ref()?.first_time);
            let is_blow =
                name.strip_prefix(robot)?.starts_with('/') && (time - JUST..=time).contains(&first) && first > 0.0;
            Some(format!("`{name}` meets `{}`", self.info.names.get(*own.touched.first()?)?)).filter(|_| is_blow)
        })
    }

    /// `None` if there is nothing to tell.
    pub fn finish(self, failures: &mut Vec<String>) -> Option<ContactSummary> {
        let (info, name) = (self.info, |body: usize| self.info.names.get(body).cloned().unwrap_or_default());
        let crushed =
            self.bodies.iter().filter_map(|own| Some((own, own.found.as_ref()?.depth))).filter(|(own, depth)| {
                let stiffness = [own.number, own.deepest_in]
                    .iter()
                    .filter_map(|&own| info.stiffnesses.get(own))
                    .fold(f64::MAX, |a, &b| a.min(b));
                let thinnest = [own.number, own.deepest_in].into_iter().filter_map(|own| info.thicknesses.get(own));
                let is_through = thinnest.into_iter().any(|&own| own > 0.0 && depth.peak > THROUGH * own);
                (depth.peak * stiffness > CRUSHING[0] || is_through) && depth.peak > CRUSHING[1]
            });
        failures.extend(crushed.max_by(|a, b| a.1.peak.total_cmp(&b.1.peak)).map(|(own, depth)| {
            format!(
                "`{}` is pressed {} into `{}` at {}, so the loads only reflect the contact's `stiffness`",
                name(own.number),
                Kind::Length.show(depth.peak),
                name(own.deepest_in),
                seconds(depth.time)
            )
        }));
        failures.extend(info.closures.iter().zip(&self.closures).filter(|(_, own)| own.1.gap.peak > OPEN).map(|(name, own)| {
            let (gap, time) = (Kind::Length.show(own.1.gap.peak), seconds(own.1.gap.time));
            format!("the closure `{name}` is pulled {gap} apart at {time}; the joints that only follow need the drive \"none\", and axes that let the loop move")
        }));
        let (unsolved, first) = self.unsolved.map_or((0.0, 0.0), |own| (own.1, own.2));
        failures.extend((unsolved > 0.0).then(|| {
            let steps = count(unsolved as usize, "step");
            format!(
                "the solver of constraints did not converge in {steps}, from {}, so the forces there are in doubt",
                seconds(first)
            )
        }));
        let body = |own: Body| {
            Some((name(own.number), BodySummary { touched: own.touched.into_iter().map(name).collect(), ..own.found? }))
        };
        let summary = ContactSummary {
            bodies: self.bodies.into_iter().filter_map(body).collect(),
            pairs: info.pairs.iter().cloned().zip(self.pairs.into_iter().map(|own| own.1)).collect(),
            closures: info.closures.iter().cloned().zip(self.closures.into_iter().map(|own| own.1)).collect(),
            bolts: info.bolts.iter().cloned().zip(self.bolts.into_iter().map(|own| own.1)).collect(),
            unsolved_steps: unsolved as u64,
        };
        let listed = summary.bodies.len() + summary.pairs.len() + summary.closures.len() + summary.bolts.len();
        (listed > 0 || unsolved > 0.0).then_some(summary)
    }
}
