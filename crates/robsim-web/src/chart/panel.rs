//! One pair of axes, with curves of one kind of quantity. All its numbers are SI until they are written as labels.

use super::axis::{Axis, Unit};
use super::{Align, Area, Color, Drawing, Stroke, text_width};
use crate::sampling::Point;

pub struct Curve {
    pub points: Vec<Point>,
    pub stroke: Stroke,
}

/// A value not to be passed, from one time to another.
#[derive(Clone, Copy, Debug)]
pub struct Bound {
    pub(super) value: f64,
    during: [f64; 2],
    /// It is left off the scale if showing it would leave the curves less than this share of the height.
    pub(super) least_curve_share: f64,
}

impl Bound {
    pub fn limit(value: f64) -> Self {
        Self { value, during: [f64::NEG_INFINITY, f64::INFINITY], least_curve_share: 0.3 }
    }

    /// A check's plot is there to show its margin, so its curve gives up more room.
    pub fn of_check(value: f64, during: [f64; 2]) -> Self {
        Self { value, during, least_curve_share: 0.05 }
    }
}

/// A shaded stretch of time.
#[derive(Clone, Copy, Debug)]
pub struct Band {
    pub during: [f64; 2],
    pub color: Color,
}

pub struct Panel<'a> {
    /// What runs upwards, with its range unless the curves decide that.
    pub up: (Unit, Option<[f64; 2]>),
    /// What runs from left to right, and its range.
    pub across: (Unit, [f64; 2]),
    pub curves: Vec<Curve>,
    pub bounds: &'a [Bound],
    pub bands: &'a [Band],
    /// When each of the task's steps starts and ends. They are numbered above the panel.
    pub steps: &'a [[f64; 2]],
    /// A point to single out.
    pub marked: Option<Point>,
    pub font_size: f64,
}

/// Turns times and values into pixels.
struct Scales {
    area: Area,
    time: Axis,
    values: Axis,
}

impl Scales {
    fn x(&self, time: f64) -> f64 {
        self.area.left + self.time.share(time) * (self.area.right - self.area.left)
    }

    fn y(&self, value: f64) -> f64 {
        self.area.bottom - self.values.share(value) * (self.area.bottom - self.area.top)
    }

    /// The strip for a stretch of time, widened to `least_width` so that a moment shows too.
    fn strip(&self, [from, until]: [f64; 2], least_width: f64) -> Option<Area> {
        let (left, right) = (self.x(from), self.x(until));
        let extra = (least_width - (right - left)).max(0.0) / 2.0;
        let is_in_view = from <= self.time.high && until >= self.time.low;
        is_in_view.then_some(Area { left: left - extra, right: right + extra, ..self.area })
    }
}

impl Panel<'_> {
    fn value_axis(&self) -> Axis {
        let values = self.curves.iter().flat_map(|curve| &curve.points).chain(&self.marked).map(|point| point.1);
        self.up.1.map_or_else(|| Axis::for_values(values, self.bounds), |[low, high]| Axis { low, high })
    }

    fn value_ticks(&self) -> Vec<(f64, String)> {
        self.value_axis().ticks(self.up.0, 8)
    }

    /// The values at the left and right edges, and at the bottom and the top.
    pub fn edges(&self) -> [[f64; 2]; 2] {
        [Axis::for_time(self.across.1), self.value_axis()].map(|axis| [axis.low, axis.high])
    }

    pub fn shows_a_bound(&self) -> bool {
        let axis = self.value_axis();
        self.bounds.iter().any(|bound| axis.contains(bound.value))
    }

    /// The room that the unit and the labels take to the left of the area.
    pub fn left_margin(&self) -> f64 {
        let widths = self.value_ticks().into_iter().map(|(_, label)| text_width(&label, self.font_size));
        widths.fold(2.6 * self.font_size, f64::max) + 2.0 * self.font_size
    }

    /// `area` is for the curves; labels go around it.
    pub fn draw(&self, drawing: &mut Drawing, area: Area) {
        let scales = Scales { area, time: Axis::for_time(self.across.1), values: self.value_axis() };
        self.draw_steps(drawing, &scales);
        for band in self.bands {
            scales.strip(band.during, 3.0).into_iter().for_each(|strip| drawing.fill(strip, band.color));
        }
        self.draw_axes(drawing, &scales);
        for bound in self.bounds.iter().filter(|bound| scales.values.contains(bound.value)) {
            if let Some(Area { left, right, .. }) = scales.strip(bound.during, 16.0) {
                let y = scales.y(bound.value);
                drawing.line(vec![(left, y), (right, y)], Stroke::LIMIT);
            }
        }
        let place = |&(time, value): &Point| (scales.x(time), scales.y(value));
        // The first curve matters most, so it goes on top.
        for curve in self.curves.iter().rev() {
            match curve.points.as_slice() {
                [only] => drawing.dot(place(only), curve.stroke.color, 2.5),
                points => drawing.line(points.iter().map(place).collect(), curve.stroke),
            }
        }
        if let Some(point) = self.marked.filter(|point| scales.time.contains(point.0)) {
            drawing.dot(place(&point), Color::INK, 2.75);
        }
    }

    /// Names the lower axis, under the labels of its ticks.
    pub fn draw_title(&self, drawing: &mut Drawing, area: Area, name: &str) {
        let at = ((area.left + area.right) / 2.0, area.bottom + 2.3 * self.font_size);
        drawing.text(
            &if self.across.0.symbol.is_empty() { name.into() } else { format!("{name} ({})", self.across.0.symbol) },
            at,
            Align::Center,
            self.font_size,
            Color::LABEL,
        );
    }

    fn draw_steps(&self, drawing: &mut Drawing, scales: &Scales) {
        let size = self.font_size - 1.5;
        for (index, &during) in self.steps.iter().enumerate() {
            let Some(strip) = scales.strip(during, 0.0) else { continue };
            if index % 2 == 1 {
                drawing.fill(strip, Color::STEP);
            }
            let number = (index + 1).to_string();
            if text_width(&number, size) + 2.0 <= strip.right - strip.left {
                let at = ((strip.left + strip.right) / 2.0, strip.top - 0.7 * size);
                drawing.text(&number, at, Align::Center, size, Color::LABEL);
            }
        }
    }

    fn draw_axes(&self, drawing: &mut Drawing, scales: &Scales) {
        const PIXELS_PER_TIME_TICK: f64 = 36.0;
        let (Area { left, top, right, bottom }, size) = (scales.area, self.font_size);
        for (value, label) in self.value_ticks() {
            let (y, color) = (scales.y(value), if value == 0.0 { Color::AXIS } else { Color::GRID });
            drawing.line(vec![(left, y), (right, y)], Stroke { width: 0.75, ..Stroke::thin(color) });
            drawing.text(&label, (left - 0.5 * size, y), Align::Right, size, Color::LABEL);
        }
        let ticks =
            |spacing: f64| scales.time.ticks(self.across.0, ((right - left) / spacing).clamp(3.0, 16.0) as usize);
        let widest = ticks(PIXELS_PER_TIME_TICK).iter().map(|(_, label)| text_width(label, size)).fold(0.0, f64::max);
        for (time, label) in ticks(PIXELS_PER_TIME_TICK.max(widest + size)) {
            let x = scales.x(time);
            if self.across.0.is_logarithmic || (time == 0.0 && scales.time.low < 0.0) {
                let color = if self.across.0.is_logarithmic { Color::GRID } else { Color::AXIS };
                drawing.line(vec![(x, top), (x, bottom)], Stroke { width: 0.75, ..Stroke::thin(color) });
            }
            drawing.line(vec![(x, bottom), (x, bottom + 3.0)], Stroke::thin(Color::AXIS));
            drawing.text(&label, (x, bottom + size), Align::Center, size, Color::LABEL);
        }
        drawing.line(vec![(left, top), (left, bottom), (right, bottom)], Stroke::thin(Color::AXIS));
        let unit = Some(self.up.0.symbol).filter(|unit| !unit.is_empty()).unwrap_or("no unit");
        let at = (left - self.left_margin() + 0.7 * size, (top + bottom) / 2.0);
        drawing.text(unit, at, Align::Upwards, size, Color::INK);
    }
}
