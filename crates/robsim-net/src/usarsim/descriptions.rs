//! `GEO` and `CONF`.

use robsim_base::{Pose, Quat, Vec3};
use robsim_mobility::sensors::Sense;
use robsim_mobility::{Head, Mount, Steering, Vehicle};

use super::axes::{flipped, flipped_pose};
use super::items::{Item, is_named, meant, type_of};
use super::line::{Fixed, Writer, flag};
use super::{Line, Session};

/// Of a joint that states none.
const ANY_TORQUE: f64 = 1000.0;
pub(super) const FIELDS_OF_VIEW: [f64; 2] = [0.1, 2.5];

/// 1 if USARSim counts a joint of the head as we do. One that turns about the vertical goes to the right there.
pub(super) fn sense_of(head: &Head, index: usize) -> f64 {
    let joint = &head.joints[index];
    if !joint.is_slide && (head.pose(&joint.mount, &|_| 0.0).rotation * joint.axis).z > 0.5 { -1.0 } else { 1.0 }
}

/// A link's frame at zero, in USARSim's axes of the base. Its joint moves about or along its z axis.
fn frame_of(head: &Head, index: Option<usize>) -> Pose {
    let Some(index) = index else { return Pose::identity() };
    let own = head.pose(&head.joints[index].mount, &|_| 0.0);
    let axis = flipped(own.rotation * head.joints[index].axis) * sense_of(head, index);
    let turn = Vec3::unit(2).cross(axis).normalized().unwrap_or(Vec3::unit(0)) * axis.z.clamp(-1.0, 1.0).acos();
    Pose { position: flipped(own.position), rotation: Quat::from_rotation_vector(turn).to_matrix() }
}

fn placed(head: &Head, mount: &Mount) -> Pose {
    frame_of(head, mount.joint).inverse() * flipped_pose(&head.pose(mount, &|_| 0.0))
}

/// Of a mission package, if that is what `line` asks for: the name of its type, and whether that is the UDK's.
fn package(line: &Line, head: &Head) -> Option<(&'static str, bool)> {
    [("MisPkg", false), ("Actuator", true)]
        .into_iter()
        .find(|own| line.is("Type", own.0) && !head.joints.is_empty() && is_named(line, &head.name))
}

fn is_of_robot(line: &Line) -> bool {
    line.is("Type", "Robot") || line.is("Type", "GroundVehicle")
}

pub(super) fn geometry(vehicle: &Vehicle, line: &Line, out: &mut String) {
    let (chassis, head, items) = (&vehicle.chassis, &vehicle.head, meant(vehicle, line));
    if is_of_robot(line) {
        let mut own = Writer::new(out, "GEO");
        own.text("Type", "GroundVehicle")
            .text("Name", &vehicle.class)
            .vector("Dimensions", vehicle.dimensions)
            .vector("COG", flipped(vehicle.center));
        own.number("WheelRadius", chassis.wheel_radius())
            .number("WheelSeparation", chassis.spacing().y)
            .number("WheelBase", chassis.spacing().x);
    } else if let Some((kind, is_udk)) = package(line, head) {
        let mut own = Writer::new(out, "GEO");
        own.text("Type", kind).text("Name", &head.name);
        if is_udk {
            own.vector("Location", Vec3::zero()).vector("Orientation", Vec3::zero()).text("Mount", "HARD");
        }
        for (index, parent) in head.joints.iter().map(|own| own.mount.joint).enumerate() {
            let pose = frame_of(head, parent).inverse() * frame_of(head, Some(index));
            let number = parent.map_or(if is_udk { 0 } else { -1 }, |own| own as i64 + 1);
            own.text("Link", index + 1).text(if is_udk { "Parent" } else { "ParentLink" }, number);
            own.vector("Location", pose.position).vector("Orientation", pose.rotation.rpy());
        }
        _ = is_udk.then(|| own.vector("Tip", Vec3::zero()));
    } else if let Some(first) = items.first() {
        let mut own = Writer::new(out, "GEO");
        own.text("Type", type_of(first.device));
        for Item { name, mount, .. } in &items {
            let (pose, on) = (
                placed(head, mount),
                mount.joint.map_or("HARD".into(), |own| format!("{}_Link{}", head.name, own + 1)),
            );
            let [location, orientation] = [pose.position, pose.rotation.rpy()].map(Vec3::to_array);
            own.text(
                "Name",
                format_args!(
                    "{name} Location {} Orientation {} Mount {on}",
                    Fixed(&location, 4),
                    Fixed(&orientation, 4)
                ),
            );
        }
    }
}

impl Session {
    /// `corner` is where its tile is in the frame.
    pub(super) fn configuration(&self, vehicle: &Vehicle, line: &Line, corner: [usize; 2], out: &mut String) {
        let (chassis, head, items) = (&vehicle.chassis, &vehicle.head, meant(vehicle, line));
        if is_of_robot(line) {
            let (steering, [front, rear]) = match chassis.steering {
                Steering::Skid | Steering::Differential => ("SkidSteered", [0.0; 2]),
                Steering::Ackermann => ("AckermanSteered", chassis.axle_limits()),
                Steering::Omni => ("OmniDrive", chassis.steering_limits()),
            };
            let mut own = Writer::new(out, "CONF");
            own.text("Type", "GroundVehicle")
                .text("Name", &vehicle.class)
                .text("SteeringType", steering)
                .number("Mass", vehicle.mass);
            own.number("MaxSpeed", chassis.top_spin).number("MaxTorque", chassis.top_torque.unwrap_or(ANY_TORQUE));
            own.number("MaxFrontSteer", front).number("MaxRearSteer", rear);
        } else if let Some((kind, is_udk)) = package(line, head) {
            let mut own = Writer::new(out, "CONF");
            own.text("Type", kind).text("Name", &head.name);
            for (index, joint) in head.joints.iter().enumerate() {
                let [a, b] = joint.range.map(|own| own * sense_of(head, index));
                let ends = if is_udk { ["MinValue", "MaxValue"] } else { ["MinRange", "MaxRange"] };
                own.text("Link", index + 1).text("JointType", if joint.is_slide { "Prismatic" } else { "Revolute" });
                own.brief("MaxSpeed", joint.speed)
                    .brief("MaxTorque", joint.effort.unwrap_or(ANY_TORQUE))
                    .brief(ends[0], a.min(b))
                    .brief(ends[1], a.max(b));
            }
        } else if let Some(first) = items.first() {
            let mut own = Writer::new(out, "CONF");
            own.text("Type", type_of(first.device));
            items.iter().for_each(|item| self.describe(item, corner, own.text("Name", &item.name)));
        }
    }

    fn describe(&self, &Item { device, index, .. }: &Item, corner: [usize; 2], own: &mut Writer) {
        let ranges =
            |own: &mut Writer, [least, most]: [f64; 2]| _ = own.number("MaxRange", most).number("MinRange", least);
        match device.sense {
            Sense::Scanner { ref fan, angles, range } => {
                ranges(own, range);
                super::readings::spread(own, (fan, angles), "Fov");
                own.text("Paning", flag(true)).text("Tilting", flag(fan.directions.len() > fan.columns));
            }
            Sense::Sonar { ref cone, range, .. } => {
                ranges(own, range);
                own.number("BeamAngle", cone.1);
            }
            Sense::Infrared { range, .. } => ranges(own, range),
            Sense::Touch { diameter, .. } => _ = own.number("Diameter", diameter),
            Sense::Odometry => _ = own.number("ScanInterval", device.period.seconds()).number("EncoderResolution", 0.0),
            Sense::Encoders(tick) => _ = own.text("Resolution", Fixed(&[tick], 6)),
            Sense::Ins | Sense::Gps | Sense::Truth => _ = own.number("ScanInterval", device.period.seconds()),
            Sense::Rfid { range } => _ = own.number("MaxRange", range),
            Sense::Victims { range, angles } => {
                _ = own.number("MaxRange", range).number("HorizontalFOV", angles[0]).number("VerticalFOV", angles[1])
            }
            Sense::Camera { size, angle } => {
                own.number("CameraDefFov", angle)
                    .number("CameraMinFov", FIELDS_OF_VIEW[0])
                    .number("CameraMaxFov", FIELDS_OF_VIEW[1]);
                own.number("CameraFov", self.field_of_view(index).unwrap_or(angle));
                let keys = ["TextureOffsetX", "TextureOffsetY", "TextureResolutionX", "TextureResolutionY"];
                keys.into_iter().zip([corner, size].concat()).for_each(|(key, value)| _ = own.text(key, value));
            }
        }
    }
}
