//! `SET`, and its `RES`. What it changes is mostly how a sensor's readings are told, so the simulation is left alone.

use robsim_base::{Pose, Vec3};
use robsim_mobility::Unit;
use robsim_mobility::sensors::{Sense, finds};

use super::axes::flipped;
use super::descriptions::FIELDS_OF_VIEW;
use super::items::{Item, meant, type_of};
use super::line::{Writer, numbers, plain};
use super::{Line, Moment, Session};

/// It gives the line, for more to be added.
fn result<'a>(out: &'a mut String, time: f64, [kind, name]: [&str; 2], is_done: bool) -> Writer<'a> {
    let mut own = Writer::new(out, "RES");
    own.brief("Time", time).text("Type", kind);
    _ = (!name.is_empty()).then(|| own.text("Name", name));
    own.text("Status", if is_done { "OK" } else { "Failed" });
    own
}

impl Session {
    pub(super) fn set(&mut self, unit: &Unit, line: &Line, moment: &mut Moment, out: &mut String) {
        let (items, now) = (meant(&unit.vehicle, line), moment.now.seconds());
        let [kind, name] = ["Type", "Name"].map(|key| plain(line.get(key).unwrap_or_default()));
        for item in &items {
            let done = self.set_item(unit, item, line, moment, out);
            let mut own = result(out, now, [type_of(item.device), &item.name], done.is_some());
            done.flatten().into_iter().for_each(|(id, data)| _ = own.text("ID", id).text("Mem", data));
        }
        if line.is("Type", "Joint") {
            let index = unit.vehicle.head.joints.iter().position(|own| line.is("Name", &own.name));
            let value = line.number("Params").filter(|_| line.is("Opcode", "Angle") || line.is("Opcode", "Target"));
            let done = index
                .zip(value)
                .and_then(|(index, value)| self.driving.move_joint(unit, index, (value, None), moment.row));
            result(out, now, ["Joint", &name], done.is_some());
        } else if line.is("Type", "Viewports") {
            let is_named = |alias: &str| (1..=4).any(|own| line.is(&format!("Viewport{own}"), alias));
            let camera = unit
                .vehicle
                .devices
                .iter()
                .position(|own| matches!(own.sense, Sense::Camera { .. }) && is_named(&own.alias));
            self.camera = camera.or(self.camera);
            result(out, now, ["Viewports", ""], camera.is_some() || line.get("Viewport1").is_none());
        } else if items.is_empty() && !kind.is_empty() {
            result(out, now, [&kind, &name], false);
        }
    }

    /// `None` if it has failed, and else any tag that was read.
    fn set_item(
        &mut self,
        unit: &Unit,
        &Item { device, index, .. }: &Item,
        line: &Line,
        moment: &mut Moment,
        out: &mut String,
    ) -> Option<Option<(u64, String)>> {
        let (opcode, text) = (line.get("Opcode")?.to_ascii_uppercase(), line.get("Params").unwrap_or_default());
        let (signals, row) = (unit.signals.devices[index], moment.row);
        let values = &row[signals.values.range()];
        match (&device.sense, &*opcode) {
            (Sense::Odometry, "RESET") => {
                let now = Pose::from_rpy(Vec3::new(values[0], values[1], 0.0), Vec3::unit(2) * values[2]);
                self.offsets.insert(index, now.inverse());
            }
            (Sense::Ins, "POSE") => {
                let given = numbers(text).filter(|own| own.len() == 6)?;
                let wanted = Pose::from_rpy(flipped(Vec3::from_slice(&given)), flipped(Vec3::from_slice(&given[3..])));
                let sampled = (row[signals.time.start] >= 0.0)
                    .then(|| Pose::from_rpy(Vec3::from_slice(values), Vec3::from_slice(&values[3..])));
                self.offsets.insert(index, wanted * sampled.unwrap_or(unit.start).inverse());
            }
            (Sense::Scanner { .. }, "SCAN") => self.reading(unit, index, moment, out),
            (&Sense::Camera { angle, .. }, "ZOOM" | "FOV") => {
                let wanted = line.number("Params").filter(|&own| own >= 0.0)?;
                self.fields_of_view.insert(
                    index,
                    if wanted == 0.0 { angle } else { wanted.clamp(FIELDS_OF_VIEW[0], FIELDS_OF_VIEW[1]) },
                );
            }
            (Sense::Rfid { .. }, "READ" | "WRITE") => {
                let (id, data) = text.split_once(' ').unwrap_or((text, ""));
                let id = id.parse().ok().filter(|&id: &u64| finds(values).any(|own| own.0 == id as f64))?;
                if opcode == "READ" {
                    return Some(Some((id, moment.tags.get(&id).cloned().unwrap_or_default())));
                }
                moment.tags.insert(
                    id,
                    data.split_whitespace()
                        .take(16)
                        .map(plain)
                        .collect::<Vec<_>>()
                        .join(" ")
                        .chars()
                        .take(128)
                        .collect(),
                );
            }
            _ => return None,
        }
        Some(None)
    }
}
