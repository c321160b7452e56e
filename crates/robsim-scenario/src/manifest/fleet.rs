//! Vehicles, and the ground that they are scored on.

use robsim_mobility::{Grid, Spot, Steering};
use serde::{Deserialize, Serialize};

use crate::World;

/// Its lower and its upper corner.
type Rectangle = [Spot; 2];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FleetInfo {
    pub vehicles: Vec<VehicleInfo>,
    pub victims: Vec<Spot>,
    pub ground: Option<Ground>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct VehicleInfo {
    pub name: String,
    pub steering: String,
    /// Of the circle that it sweeps.
    pub radius: f64,
    pub has_head: bool,
    /// The highest level that it has.
    pub autonomy: Option<String>,
}

/// The true floor plan.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ground {
    pub grid: Grid,
    /// All that is not open floor.
    pub closed: Vec<Rectangle>,
}

/// Where a search has got to. A recording ends with it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Findings {
    /// Floor that could be reached, and has not been in view.
    pub missed: Vec<Rectangle>,
    /// Of the team's own chart.
    pub obstacles: Vec<Rectangle>,
    pub open: Vec<Rectangle>,
    pub victims: Vec<Spot>,
}

impl Findings {
    /// The name of its attachment.
    pub const FILE: &str = "findings.json";
}

impl FleetInfo {
    pub(crate) fn new(world: &World) -> Option<Self> {
        let fleet = world.fleet.as_ref()?;
        let vehicles = world.vehicles().map(|(_, member, own)| VehicleInfo {
            name: member.arm.name.clone(),
            steering: Steering::NAMES[own.vehicle.chassis.steering as usize].0.into(),
            radius: own.vehicle.chassis.radius(),
            has_head: !own.vehicle.head.joints.is_empty(),
            autonomy: own.vehicle.autonomy.as_ref().map(|own| own.level.name().into()),
        });
        Some(Self {
            vehicles: vehicles.collect(),
            victims: fleet.victims.iter().map(|own| Spot::below(own.position)).collect(),
            ground: fleet
                .floor
                .as_ref()
                .map(|own| Ground { grid: own.grid, closed: own.grid.rectangles(|cell| !own.is_open[cell]) }),
        })
    }
}
