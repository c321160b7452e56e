//! The operator's hand controllers and switches, and the axes that they work in.

use robsim_base::units::Kind;
use robsim_base::{Mat3, Pose, Vec3};
use robsim_sim::{Shape, Signal, pose_in};

use crate::laws::tool_space::Six;

/// Of a pair of hand controllers.
pub const RATES: Shape = Shape::Six([(Kind::Number, 'v', "linear"), (Kind::Number, 'w', "angular")]);

#[derive(Clone, Copy, Debug)]
pub struct ControlSignals {
    /// Six, each from −1 to 1.
    pub rates: Signal,
    /// One for each joint: its rate likewise, or its goal.
    pub joints: Signal,
    /// The number of one of the `ControlAxes`.
    pub axes: Signal,
    /// From the usual point that the tool or its load turns about, in the axes of that.
    pub reference: Signal,
    pub takes_over: Signal,
    /// Each rise ends a step that is left to the operator.
    pub proceed: Signal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ControlAxes {
    Base,
    Tool,
    Camera,
    Task,
    JointRates,
    JointGoals,
}

impl ControlSignals {
    pub fn all(&self) -> [Signal; 6] {
        [self.rates, self.joints, self.axes, self.reference, self.takes_over, self.proceed]
    }

    pub(super) fn chosen(&self, row: &[f64]) -> ControlAxes {
        use ControlAxes::{Base, Camera, JointGoals, JointRates, Task, Tool};
        [Base, Tool, Camera, Task, JointRates, JointGoals].get(row[self.axes.start] as usize).copied().unwrap_or(Base)
    }

    /// In the world's axes, or none while the joints are flown. `tool` and `task` are those axes.
    pub(super) fn twist(&self, row: &[f64], frames: &Frames, [tool, task]: [Mat3; 2], speeds: [f64; 2]) -> Six<f64> {
        let axes = match self.chosen(row) {
            ControlAxes::Base => frames.base(row).rotation,
            ControlAxes::Tool => tool,
            ControlAxes::Task => task,
            // Forward, left and up, as for the others.
            ControlAxes::Camera => frames.camera.map_or(tool, |own| {
                let own = pose_in(row, own).rotation;
                Mat3::from_columns(own.column(2), -own.column(0), -own.column(1))
            }),
            ControlAxes::JointRates | ControlAxes::JointGoals => return [0.0; 6],
        };
        let half = |first: usize| Vec3::from([0, 1, 2].map(|own| row[self.rates.start + first + own].clamp(-1.0, 1.0)));
        crate::laws::tool_space::joined(axes * half(0) * speeds[0], axes * half(3) * speeds[1])
    }
}

/// The positions and quaternions that an arm's controls refer to.
#[derive(Clone, Copy, Debug)]
pub struct Frames {
    pub base: [Signal; 2],
    pub base_velocity: Signal,
    pub camera: Option<[Signal; 2]>,
    /// The base's in the arm's model.
    pub x_model_base: Pose,
}

impl Frames {
    pub(crate) fn base(&self, row: &[f64]) -> Pose {
        pose_in(row, self.base)
    }

    pub(super) fn x_world_model(&self, row: &[f64]) -> Pose {
        self.base(row) * self.x_model_base.inverse()
    }
}
