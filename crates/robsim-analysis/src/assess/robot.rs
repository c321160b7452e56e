//! All that is watched of one robot.

use robsim_base::units::Kind;
use robsim_base::{Diagnostic, Real};
use robsim_scenario::Manifest;
use robsim_scenario::manifest::{Mounting, RobotInfo};
use robsim_sim::{Channel, SignalTable};

use super::drives::DriveWatches;
use super::flyer::FlyerWatch;
use super::loads::{BaseLoads, JointLoads};
use crate::summary::{Analysis, Peak, RobotSummary};

pub(super) struct RobotWatch<'a> {
    info: &'a RobotInfo,
    joints: Vec<JointLoads>,
    base: BaseLoads,
    drives: DriveWatches<'a>,
    flyer: Option<FlyerWatch<'a>>,
    /// Of each flexible link, and then of the tool if springs move it.
    deflections: Vec<(Channel, Peak)>,
}

impl<'a> RobotWatch<'a> {
    pub fn new(
        manifest: &'a Manifest,
        info: &'a RobotInfo,
        signals: &SignalTable,
        analysis: Analysis,
    ) -> Result<Self, Diagnostic> {
        let (axes, deflection) =
            (manifest.reaction_axes, |of: &str| signals.channel(&format!("{}/{of}/deflection/norm", info.name)));
        let links = info
            .flexible_links
            .iter()
            .map(|link| deflection(&format!("links/{link}")))
            .collect::<Result<Vec<_>, _>>()?;
        // Sizing takes every gear for rigid.
        let tool = deflection("tool").ok().filter(|_| analysis == Analysis::Run || !links.is_empty());
        Ok(Self {
            info,
            joints: info
                .joints
                .iter()
                .map(|joint| JointLoads::new(info, joint, signals, axes))
                .collect::<Result<_, _>>()?,
            base: BaseLoads::new(info, signals, axes)?,
            drives: DriveWatches::new(manifest, info, signals, analysis)?,
            flyer: (info.mounting == Mounting::Free).then(|| FlyerWatch::new(info, signals)).transpose()?,
            deflections: links.into_iter().chain(tool).map(|channel| (channel, Peak::default())).collect(),
        })
    }

    pub fn can_fail(info: &RobotInfo) -> bool {
        info.mounting == Mounting::Free
            || info.joints.iter().any(|own| own.drive.as_ref().is_some_and(|own| own.is_rated()))
    }

    pub fn observe(&mut self, time: f64, elapsed: f64, is_handover: bool, row: &[f64]) {
        f64::accelerated(
            #[inline(always)]
            || {
                for joint in &mut self.joints {
                    joint.observe(time, elapsed, row);
                }
                self.base.observe(row);
                self.drives.observe(time, elapsed, row);
            },
        );
        self.flyer.iter_mut().for_each(|flyer| flyer.observe(time, elapsed, is_handover, row));
        self.deflections.iter_mut().for_each(|(channel, peak)| _ = peak.observe(time, channel.value(row)));
    }

    pub fn finish(self, failures: &mut Vec<String>) -> (String, RobotSummary) {
        let joints = self.joints.into_iter().zip(&self.info.joints).map(|(loads, joint)| loads.finish(joint));
        let mut summary = RobotSummary::new(self.info, joints, self.base.finish(self.info));
        self.drives.finish(&mut summary);
        summary.base.attitude = self.flyer.map(|flyer| flyer.finish(failures));
        let turn = summary.base.motion.map(|motion| motion.peak_turn).zip(self.info.turn_tolerance);
        failures.extend(turn.filter(|(turn, most)| turn > most).map(|(turn, most)| {
            let [turn, most] = [turn, most].map(|angle| Kind::Angle.show(angle));
            format!("the attitude hold of `{}` lets it turn by {turn}, and its `tolerance` is {most}", self.info.name)
        }));
        let mut peaks = self.deflections.into_iter().map(|(_, peak)| peak);
        summary.link_deflections = self.info.flexible_links.iter().cloned().zip(&mut peaks).collect();
        summary.tool_deflection = peaks.next();
        (self.info.name.clone(), summary)
    }
}
