//! Takes a picture, a few rows at a time if need be.

use std::ops::Range;
use std::sync::Arc;

use robsim_base::{Pose, Rng, Vec3};
use robsim_collision::Solid;

use crate::Lens;

#[derive(Clone, Debug)]
pub struct Part {
    pub body: usize,
    pub x_body_solid: Pose,
    pub solid: Solid,
    pub color: Vec3,
}

/// A ball that shines by itself, and lights nothing else.
#[derive(Clone, Copy, Debug)]
pub struct Lamp {
    pub body: usize,
    pub center: Vec3,
    pub radius: f64,
    pub color: Vec3,
}

/// A matt surface that faces the light shows its colour times `ambient` plus `intensity`. There are no shadows.
#[derive(Clone, Copy, Debug)]
pub struct Lighting {
    /// The way to the light, of unit length.
    pub towards: Vec3,
    pub intensity: f64,
    pub ambient: f64,
    /// In fog, the distance at which 2 % of a thing's contrast is left. It is endless in clear air.
    pub visibility: f64,
}

impl Lighting {
    /// The share of light that comes so far through the fog, by Koschmieder's law.
    pub fn transmittance(&self, distance: f64) -> f64 {
        if self.visibility.is_finite() { 0.02f64.powf(distance / self.visibility) } else { 1.0 }
    }

    /// The share of the light that shows a thing at this distance.
    pub fn showing(&self, distance: f64, has_headlight: bool) -> f64 {
        let lamp = if has_headlight { Self::headlight(distance) } else { 0.0 };
        (self.ambient + self.intensity + lamp) * self.transmittance(distance)
    }

    /// What a headlight adds at this distance.
    pub fn headlight(distance: f64) -> f64 {
        0.8 / (1.0 + distance * distance / 9.0)
    }
}

impl Default for Lighting {
    fn default() -> Self {
        Self { towards: Vec3::new(0.48, -0.36, 0.8), intensity: 0.55, ambient: 0.3, visibility: f64::INFINITY }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Scenery {
    pub parts: Vec<Part>,
    pub lamps: Vec<Lamp>,
    pub lighting: Lighting,
}

/// Row by row from the top.
#[derive(Clone, Debug, Default)]
pub struct Picture {
    pub colors: Vec<[u8; 3]>,
    /// Along the camera's axis, and endless where there is nothing.
    pub depths: Vec<f32>,
}

/// What is in view, in the camera's frame, with the columns and the rows that it may cover.
#[derive(Clone)]
struct InView<T>(usize, T, [Range<usize>; 2]);

#[derive(Clone)]
pub struct Exposure {
    scenery: Arc<Scenery>,
    lens: Lens,
    towards_light: Vec3,
    /// Whether a lamp beside the camera is on.
    pub has_headlight: bool,
    parts: Vec<InView<Pose>>,
    lamps: Vec<InView<Vec3>>,
    /// Its standard deviation, in parts of white.
    noise: (f64, Rng),
    /// The colour and the depth of each pixel of one row.
    row: Vec<(Vec3, f64)>,
    pub picture: Picture,
}

/// Nothing nearer shows, such as the shape that the camera is in.
const NEAR: f64 = 1e-3;

/// Three numbers with no mean and a deviation of one. Each is the sum of four dice, which is as good as normal in a
/// byte and far quicker.
fn grain(rng: &mut Rng) -> Vec3 {
    /// Of four dice with the faces 0 to 31.
    const MEAN: f64 = 62.0;
    const VARIANCE: f64 = 341.0;
    let bits = rng.bits();
    let sum = |first: u32| (first..first + 4).map(|die| (bits >> (5 * die)) as u32 & 31).sum::<u32>();
    Vec3::from([0, 4, 8].map(|own| f64::from(sum(own)) - MEAN)) * VARIANCE.sqrt().recip()
}

/// Of the box with these half sizes.
fn cover(lens: &Lens, pose: &Pose, half: Vec3) -> Option<[Range<usize>; 2]> {
    let corner =
        |bits: usize| *pose * half.times(Vec3::from([1, 2, 4].map(|bit| if bits & bit > 0 { 1.0 } else { -1.0 })));
    let edges =
        (0..8).flat_map(|own| [1, 2, 4].map(|bit| [corner(own), corner(own ^ bit)])).filter(|own| own[0].z >= NEAR);
    let cut =
        edges.map(|[a, b]| lens.project(if b.z >= NEAR { b } else { a + (b - a) * ((a.z - NEAR) / (a.z - b.z)) }));
    let spots = cut.chain((0..8).map(corner).filter(|own| own.z >= NEAR).map(|own| lens.project(own)));
    let [least, most] = spots.fold([[f64::MAX; 2], [f64::MIN; 2]], |[least, most], own| {
        [[0, 1].map(|axis| least[axis].min(own[axis])), [0, 1].map(|axis| most[axis].max(own[axis]))]
    });
    let ranges = [(0, lens.width), (1, lens.height)]
        .map(|(axis, size)| (least[axis] as usize)..((most[axis] + 2.0) as usize).min(size));
    ranges.iter().all(|own| !own.is_empty()).then_some(ranges)
}

impl Exposure {
    /// `poses` are those of the bodies.
    pub fn new(
        scenery: &Arc<Scenery>,
        poses: &[Pose],
        (lens, x_world_camera): (Lens, &Pose),
        noise: (f64, Rng),
    ) -> Self {
        let seen = |body: usize| x_world_camera.inverse() * poses[body];
        let parts = scenery.parts.iter().enumerate().filter_map(|(index, own)| {
            let (pose, outline) = (seen(own.body) * own.x_body_solid, own.solid.outline());
            Some(InView(
                index,
                pose,
                cover(&lens, &(pose * Pose::at(outline.center)), outline.core + Vec3::from([outline.rounding; 3]))?,
            ))
        });
        let lamps = scenery.lamps.iter().enumerate().filter_map(|(index, own)| {
            let center = seen(own.body) * own.center;
            Some(InView(index, center, cover(&lens, &Pose::at(center), [own.radius; 3].into())?))
        });
        let count = lens.width * lens.height;
        Self {
            scenery: scenery.clone(),
            lens,
            towards_light: x_world_camera.rotation.transpose_mul(scenery.lighting.towards),
            has_headlight: false,
            parts: parts.collect(),
            lamps: lamps.collect(),
            noise,
            row: Vec::new(),
            picture: Picture { colors: Vec::with_capacity(count), depths: Vec::with_capacity(count) },
        }
    }

    /// Across and down.
    pub fn size(&self) -> [usize; 2] {
        [self.lens.width, self.lens.height]
    }

    /// Goes on until the picture has so many `rows`.
    pub fn develop(&mut self, rows: usize) {
        for row in self.picture.depths.len() / self.lens.width..rows.min(self.lens.height) {
            self.row.clear();
            self.row.resize(self.lens.width, (Vec3::zero(), f64::INFINITY));
            self.draw_parts(row);
            self.draw_lamps(row);
            self.add_fog(row);
            let (size, rng) = &mut self.noise;
            let pixel = |(color, _): &(Vec3, f64)| {
                (*color + grain(rng) * *size).to_array().map(|own| (255.0 * own + 0.5) as u8)
            };
            self.picture.colors.extend(self.row.iter().map(pixel));
            self.picture.depths.extend(self.row.iter().map(|own| own.1 as f32));
        }
    }

    fn draw_parts(&mut self, row: usize) {
        let Lighting { intensity, ambient, .. } = self.scenery.lighting;
        for InView(index, pose, [columns, _]) in self.parts.iter().filter(|own| own.2[1].contains(&row)) {
            let Part { solid, color, .. } = &self.scenery.parts[*index];
            for column in columns.clone() {
                let (ray, (shade, depth)) = (self.lens.ray([column as f64, row as f64]), &mut self.row[column]);
                let length = ray.norm();
                let hit = solid.ray(pose, Vec3::zero(), ray * length.recip(), (*depth * length).min(1e9));
                if let Some(hit) = hit.filter(|own| own.distance > NEAR) {
                    let facing = -hit.normal.dot(ray).signum() * hit.normal.dot(self.towards_light);
                    let lamp = if self.has_headlight { Lighting::headlight(hit.distance) } else { 0.0 };
                    let lit = ambient + intensity * facing.max(0.0) + lamp * hit.normal.dot(ray).abs() / length;
                    (*shade, *depth) = (*color * lit, hit.distance / length);
                }
            }
        }
    }

    fn add_fog(&mut self, row: usize) {
        let lighting = self.scenery.lighting;
        let veil = Vec3::from([0.8 * (lighting.ambient + lighting.intensity).min(1.0); 3]);
        for (column, (shade, depth)) in self.row.iter_mut().enumerate().filter(|_| lighting.visibility.is_finite()) {
            let distance = *depth * self.lens.ray([column as f64, row as f64]).norm();
            *shade = veil + (*shade - veil) * lighting.transmittance(distance);
        }
    }

    /// A pixel has as much of a lamp's colour as the lamp covers of it, so its middle can be found within a pixel.
    fn draw_lamps(&mut self, row: usize) {
        for InView(index, center, [columns, _]) in self.lamps.iter().filter(|own| own.2[1].contains(&row)) {
            let Lamp { radius, color, .. } = self.scenery.lamps[*index];
            let fineness = if radius * self.lens.focal > 12.0 * center.z { 3 } else { 9 };
            for column in columns.clone() {
                let depth_at = |[across, down]: [f64; 2]| {
                    let ray = self.lens.ray([column as f64 + across, row as f64 + down]);
                    let (along, square) = (ray.dot(*center), ray.dot(ray));
                    Some((along - (along * along - square * (center.dot(*center) - radius * radius)).sqrt()) / square)
                        .filter(|&own| own > NEAR)
                };
                let ((shade, depth), middle) = (self.row[column], depth_at([0.0; 2]));
                // What the lamp is set into does not hide it.
                if center.z - 1.5 * radius < depth {
                    let spots = (0..fineness * fineness).map(|own| {
                        [own % fineness, own / fineness].map(|own| (f64::from(own) + 0.5) / f64::from(fineness) - 0.5)
                    });
                    let share = spots.filter_map(depth_at).count() as f64 / f64::from(fineness * fineness);
                    self.row[column] = (shade + (color - shade) * share, middle.map_or(depth, |own| own.min(depth)));
                }
            }
        }
    }
}
