//! A tool's envelope: slices through it, and the data of its 3D view.

use std::collections::BTreeMap;

use robsim_analysis::reach::Map;
use robsim_base::Diagnostic;
use robsim_base::display::brief;
use robsim_base::units::Kind;
use robsim_scenario::Manifest;
use robsim_scenario::manifest::Node;
use serde::Serialize;

use super::figure::{FONT_SIZE, Figure, Section, WIDTH};
use crate::chart::{Align, Area, Color, Drawing, Panel, Unit};

const AXES: [&str; 3] = ["x", "y", "z"];

/// The colours of one measure.
#[derive(Serialize)]
struct Scale {
    title: &'static str,
    unit: &'static str,
    /// Where the last colour ends. It stands for all above too.
    top: f64,
    /// Of each point.
    levels: Vec<u8>,
}

impl Scale {
    fn all(map: &Map) -> Vec<Self> {
        let scale = |(measure, &(_, title, kind)): (usize, &(_, _, Kind))| {
            let mut values: Vec<f64> =
                map.values.iter().map(|own| own[measure]).filter(|own| own.is_finite()).collect();
            values.sort_by(f64::total_cmp);
            // A payload grows without bound near the joints' axes.
            let most = values
                .get(values.len() * if kind == Kind::Mass { 90 } else { 99 } / 100)
                .map_or(1.0, |own| own.max(1e-3));
            let power = 10f64.powf(most.log10().floor());
            let top = power
                * [1.2, 1.6, 2.0, 2.4, 3.2, 4.0, 4.8, 6.0, 8.0]
                    .into_iter()
                    .find(|own| own * power >= most)
                    .unwrap_or(10.0);
            let level = |own: &[f64; 3]| {
                ((own[measure] / top * Color::SCALE.len() as f64) as u8).min(Color::SCALE.len() as u8 - 1)
            };
            Self {
                title,
                unit: if kind == Kind::Mass { kind.unit() } else { "" },
                top,
                levels: map.values.iter().map(level).collect(),
            }
        };
        map.measures().iter().enumerate().map(scale).collect()
    }

    fn draw(&self, drawing: &mut Drawing, Area { left, top, right, bottom }: Area) {
        let y = |level: usize| bottom - (bottom - top) * level as f64 / Color::SCALE.len() as f64;
        for (level, color) in Color::SCALE.into_iter().enumerate() {
            drawing.fill(Area { left, right, top: y(level + 1), bottom: y(level) }, color);
        }
        for level in (0..=Color::SCALE.len()).step_by(2) {
            let label = brief(self.top * level as f64 / Color::SCALE.len() as f64);
            drawing.text(&label, (right + 3.0, y(level)), Align::Left, FONT_SIZE - 1.0, Color::LABEL);
        }
        drawing.text(self.unit, (left, bottom + FONT_SIZE), Align::Left, FONT_SIZE - 1.0, Color::LABEL);
    }
}

/// `client/src/report/envelope.ts` reads this.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ClientData<'a> {
    scene: &'a [Node],
    has_gravity: bool,
    signals: &'a BTreeMap<String, Vec<f64>>,
    cell: f64,
    has_volume: bool,
    center: [f64; 3],
    /// In tenths of a cell from the centre.
    points: Vec<i32>,
    scales: Vec<Scale>,
    colors: [String; 8],
    targets: &'a [([f64; 3], bool)],
}

impl<'a> ClientData<'a> {
    pub fn new(map: &'a Map, manifest: &'a Manifest) -> Self {
        let Map { cell, has_volume, center, signals, targets, .. } = map;
        let tenths =
            |point: &[f64; 3]| [0, 1, 2].map(|axis| (10.0 * (point[axis] - center[axis]) / cell).round() as i32);
        Self {
            scene: &manifest.scene,
            has_gravity: manifest.gravity != [0.0; 3],
            signals,
            cell: *cell,
            has_volume: *has_volume,
            center: *center,
            points: map.points.iter().flat_map(tenths).collect(),
            scales: Scale::all(map),
            colors: Color::SCALE.map(Color::css),
            targets,
        }
    }
}

fn place(map: &Map, point: &[f64; 3]) -> [i32; 3] {
    [0, 1, 2].map(|axis| ((point[axis] - map.center[axis]) / map.cell).round() as i32)
}

/// Across `normal`: one layer of cells, or with none all of them, of which the best shows.
fn slice(map: &Map, scale: &Scale, normal: usize, layer: Option<i32>) -> Result<Figure, Diagnostic> {
    const HEIGHT: f64 = 310.0;
    let ([across, up], mut cells) = ([[1, 2], [0, 2], [0, 1]][normal], BTreeMap::new());
    let all = || {
        map.blocked.iter().map(|own| (own, None)).chain(map.points.iter().zip(scale.levels.iter().copied().map(Some)))
    };
    for (at, level) in all()
        .map(|(point, level)| (place(map, point), level))
        .filter(|own| layer.is_none_or(|layer| own.0[normal] == layer))
    {
        cells.entry((at[up], at[across])).and_modify(|own: &mut Option<u8>| *own = level.max(*own)).or_insert(level);
    }
    let ends = |axis: usize| [f64::min, f64::max].map(|pick| all().map(|own| own.0[axis]).fold(map.center[axis], pick));
    let area = Area { left: 52.0, top: 10.0, right: WIDTH - 53.0, bottom: HEIGHT - 33.0 };
    let sides = [(ends(across), area.right - area.left), (ends(up), area.bottom - area.top)];
    let metres = sides.iter().map(|([from, to], pixels)| (to - from + 3.0 * map.cell) / pixels).fold(0.0, f64::max);
    let [wide, high] =
        sides.map(|([from, to], pixels)| [-0.5, 0.5].map(|way| 0.5 * (from + to) + way * pixels * metres));
    let x = |cells: f64| area.left + (map.center[across] + cells * map.cell - wide[0]) / metres;
    let y = |cells: f64| area.bottom - (map.center[up] + cells * map.cell - high[0]) / metres;
    let (mut drawing, cells) = (Drawing::new(WIDTH, HEIGHT), cells.into_iter().collect::<Vec<_>>());
    for run in cells.chunk_by(|a, b| a.1 == b.1 && (a.0.0, a.0.1 + 1) == b.0) {
        let (((row, column), level), count) = (run[0], run.len() as f64);
        let (row, column) = (f64::from(row), f64::from(column) - 0.5);
        // They overlap a little, or seams would show.
        let strip =
            Area { left: x(column), right: x(column + count) + 0.3, top: y(row + 0.5), bottom: y(row - 0.5) + 0.4 };
        drawing.fill(strip, level.map_or(Color::BLOCKED, |own| Color::SCALE[usize::from(own)]));
    }
    let (curves, marked) = (Vec::new(), Some((map.center[across], map.center[up])));
    let up = (Unit::plain(["x (m)", "y (m)", "z (m)"][up]), Some(high));
    let panel = Panel {
        up,
        across: (Unit::plain("m"), wide),
        curves,
        bounds: &[],
        bands: &[],
        steps: &[],
        marked,
        font_size: FONT_SIZE,
    };
    panel.draw(&mut drawing, area);
    panel.draw_title(&mut drawing, area, AXES[across]);
    scale.draw(&mut drawing, Area { left: area.right + 8.0, right: area.right + 18.0, ..area });
    let title = match layer {
        Some(own) => format!("At {} = {:.3} m", AXES[normal], map.center[normal] + f64::from(own) * map.cell + 0.0),
        None => format!("Seen along {}", AXES[normal]),
    };
    Ok(Figure {
        svg: drawing.svg(&format!("{}: {title}", scale.title))?,
        title,
        inset: "0".into(),
        ..Figure::default()
    })
}

pub fn sections(map: &Map) -> Result<Vec<Section>, Diagnostic> {
    let layers = |axis: usize| {
        let mut all: Vec<i32> = map.points.iter().map(|own| place(map, own)[axis]).collect();
        all.sort_unstable();
        all
    };
    let layers = [0, 1, 2].map(layers);
    let Some(last) = map.points.len().checked_sub(1) else { return Ok(Vec::new()) };
    let upright = [1, 0].map(|axis| (axis, Some(if layers[axis].contains(&0) { 0 } else { layers[axis][last / 2] })));
    let mut cuts: Vec<_> =
        upright.into_iter().chain([1, 3, 5, 7].map(|own| (2, Some(layers[2][own * last / 8])))).collect();
    cuts.dedup();
    let cuts = if map.has_volume { cuts } else { vec![(1, None), (0, None), (2, None)] };
    let notes = [
        "How alike the tool's ways of moving are: 1 is the same in all, and 0 is a singularity.",
        "The tool's least speed for a unit speed of the joints, in lengths of the arm.",
        "The greatest mass that the tool can hold still.",
    ];
    let grey = if map.blocked.is_empty() { "" } else { " Grey is within reach, but every pose there collides." };
    let section = |(scale, note): (Scale, &str)| {
        let figures =
            cuts.iter().map(|&(normal, layer)| slice(map, &scale, normal, layer)).collect::<Result<_, _>>()?;
        Ok(Section { title: scale.title.into(), note: format!("{note} The dot is the base.{grey}"), figures })
    };
    Scale::all(map).into_iter().zip(notes).map(section).collect()
}
