//! A camera as a block. A picture is taken at one moment, and worked out through the period that follows, so no step
//! bears its whole cost. What is found in it comes out a period late, as it does from a real one.

use std::sync::Arc;

use robsim_base::{Pose, Rng};
use robsim_manipulation::Sight;
use robsim_sim::{Block, Ports, Schedule, Signal, Stop, Time};
use robsim_vision::Exposure;

use crate::Scenario;

#[derive(Clone)]
pub(crate) struct CameraBlock {
    scenario: Arc<Scenario>,
    camera: usize,
    name: String,
    sight: Sight,
    /// With where the camera was for it.
    exposure: Option<(Exposure, Pose)>,
    last: Option<Pose>,
    poses: Vec<Pose>,
}

fn write_pose([position, quaternion]: [Signal; 2], pose: &Pose, row: &mut [f64]) {
    position.write(row, &pose.position.to_array());
    quaternion.write(row, &pose.quaternion().to_array());
}

impl CameraBlock {
    pub fn new(scenario: &Arc<Scenario>, camera: usize, sight: Sight) -> Self {
        let name = format!("the camera `{}`", scenario.world.optics.cameras[camera].name);
        Self { scenario: scenario.clone(), camera, name, sight, exposure: None, last: None, poses: Vec::new() }
    }

    fn deliver(&mut self, row: &mut [f64]) -> Option<()> {
        let (optics, signals) = (&self.scenario.world.optics, &self.scenario.wiring.cameras[self.camera]);
        let (camera, (mut exposure, x_world_camera)) = (&optics.cameras[self.camera], self.exposure.take()?);
        exposure.develop(usize::MAX);
        if let Some([colors, depths]) = signals.pixels {
            row[colors.range()]
                .iter_mut()
                .zip(exposure.picture.colors.as_flattened())
                .for_each(|(own, &level)| *own = level.into());
            let finite = exposure.picture.depths.iter().map(|&own| if own.is_finite() { own.into() } else { 0.0 });
            row[depths.range()].iter_mut().zip(finite).for_each(|(own, depth)| *own = depth);
        }
        let (signals, target) = (signals.sighting?, &optics.targets[camera.finds?].target);
        let found = target.find(&camera.lens, &exposure.picture.colors, self.last);
        (row[signals.found.start], self.last) = (found.is_some().into(), found.map(|own| own.pose));
        write_pose(signals.poses[0], &found?.pose, row);
        write_pose(signals.poses[1], &(x_world_camera * found?.pose), row);
        row[signals.residual.start] = found?.residual;
        Some(())
    }
}

impl Block for CameraBlock {
    fn name(&self) -> &str {
        &self.name
    }

    fn ports(&self) -> Ports {
        let own = &self.scenario.wiring.cameras[self.camera];
        let found =
            own.sighting.iter().flat_map(|own| own.poses.into_iter().flatten().chain([own.found, own.residual]));
        let outputs = own.pose.into_iter().chain(own.pixels.into_iter().flatten()).chain(found).collect();
        Ports { inputs: self.sight.signals(), outputs, ..Ports::default() }
    }

    fn schedule(&self) -> Schedule {
        Schedule::Periodic(self.scenario.step)
    }

    fn sampling(&self) -> Option<[Time; 2]> {
        Some([self.scenario.world.optics.cameras[self.camera].period; 2])
    }

    fn update(&mut self, now: Time, row: &mut [f64]) -> Result<(), Stop> {
        let scenario = self.scenario.clone();
        let (camera, signals) = (&scenario.world.optics.cameras[self.camera], &scenario.wiring.cameras[self.camera]);
        self.sight.body_poses(row, &mut self.poses);
        let (pose, phase) = (camera.pose(|body| self.poses[body]), now.0 % camera.period.0);
        write_pose(signals.pose, &pose, row);
        if phase == 0 && (camera.finds.is_some() || camera.has_pixel_signals) {
            self.deliver(row);
            let noise = Rng::new(scenario.seed, &camera.name).branch(now.0);
            self.exposure = Some((camera.expose(&scenario.world.optics.scenery, &self.poses, 0.0, noise), pose));
        }
        let share = phase as f64 / (camera.period - scenario.step).0.max(1) as f64;
        self.exposure.iter_mut().for_each(|own| own.0.develop((camera.lens.height as f64 * share) as usize));
        Ok(())
    }

    fn duplicate(&self) -> Box<dyn Block> {
        Box::new(self.clone())
    }
}
