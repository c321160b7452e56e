//! One plot of the report: what it is to show, and then its picture with what the page puts around it.

use robsim_base::Diagnostic;
use robsim_base::units::Kind;
use serde::Serialize;

use crate::chart::{Area, Band, Bound, Curve, Drawing, Panel, Stroke, Unit};
use crate::sampling::{NOISE, Point, Probes, Trace};

pub const FONT_SIZE: f64 = 11.0;
pub const WIDTH: f64 = 372.0;

#[derive(Default)]
pub struct Plan {
    pub title: String,
    /// Labels and columns, all of one kind.
    pub curves: Vec<(String, usize)>,
    /// The column of what the first curve should have been. It is drawn only if it differs.
    pub command: Option<usize>,
    pub bounds: Vec<Bound>,
    /// The bounds in words.
    pub remark: String,
    pub bands: Vec<Band>,
    pub marked: Option<Point>,
    /// What went wrong here, in a word or two.
    pub flag: Option<&'static str>,
}

/// What all figures of a report share.
pub struct Backdrop<'a> {
    pub probes: &'a Probes,
    /// By column.
    pub traces: &'a [Trace],
    pub time: [f64; 2],
    pub steps: &'a [[f64; 2]],
}

#[derive(Default, Serialize)]
pub struct Figure {
    pub title: String,
    pub remark: String,
    pub flag: Option<&'static str>,
    pub svg: String,
    /// Where the axes lie, as CSS, and the values at their edges.
    pub inset: String,
    pub edges: [[f64; 2]; 2],
    /// In a plot that is not against time, the columns of the point that follows the replay.
    pub point: Option<[usize; 2]>,
    pub unit: &'static str,
    pub scale: f64,
    /// A smaller SI value reads as zero.
    pub noise: f64,
    pub legend: Vec<Entry>,
}

#[derive(Serialize)]
pub struct Section {
    pub title: String,
    pub note: String,
    pub figures: Vec<Figure>,
}

#[derive(Serialize)]
pub struct Entry {
    label: String,
    color: String,
    is_dashed: bool,
    /// Of the value that is read out beside it.
    column: Option<usize>,
}

impl Entry {
    pub fn new(label: &str, stroke: Stroke, column: Option<usize>) -> Self {
        Self { label: label.into(), color: stroke.color.css(), is_dashed: stroke.dashes.is_some(), column }
    }
}

impl Figure {
    /// `across` names the lower axis.
    pub fn of(panel: &Panel, title: &str, across: &str, height: f64) -> Result<Self, Diagnostic> {
        let mut drawing = Drawing::new(WIDTH, height);
        let area = Area { left: panel.left_margin(), top: 15.0, right: WIDTH - 14.0, bottom: height - 33.0 };
        panel.draw(&mut drawing, area);
        panel.draw_title(&mut drawing, area, across);
        let margins = [area.top / height, 1.0 - area.right / WIDTH, 1.0 - area.bottom / height, area.left / WIDTH];
        let Unit { symbol: unit, scale, .. } = panel.up.0;
        Ok(Self {
            title: title.into(),
            svg: drawing.svg(&format!("{title} against {}", across.to_lowercase()))?,
            inset: margins.map(|share| format!("{:.3}%", 100.0 * share)).join(" "),
            edges: panel.edges(),
            unit,
            scale,
            noise: NOISE,
            ..Self::default()
        })
    }
}

/// A plot that is not of a recording.
pub struct Still<'a> {
    pub title: &'a str,
    pub remark: String,
    pub up: (Unit, Option<[f64; 2]>),
    pub across: (&'a str, Unit, [f64; 2]),
    /// Each with its label, if it is to have one in the legend. A line of one point is a dot.
    pub groups: Vec<(&'a str, Stroke, Vec<Vec<Point>>)>,
    pub marked: Option<Point>,
}

impl Still<'_> {
    pub fn draw(self, height: f64) -> Result<Figure, Diagnostic> {
        let named = self.groups.iter().filter(|own| !own.0.is_empty() && !own.2.is_empty());
        let legend = named.map(|&(label, stroke, _)| Entry::new(label, stroke, None)).collect();
        let curves = self
            .groups
            .into_iter()
            .flat_map(|(_, stroke, lines)| lines.into_iter().map(move |points| Curve { points, stroke }));
        let panel = Panel {
            up: self.up,
            across: (self.across.1, self.across.2),
            curves: curves.collect(),
            bounds: &[],
            bands: &[],
            steps: &[],
            marked: self.marked,
            font_size: FONT_SIZE,
        };
        Ok(Figure { remark: self.remark, legend, ..Figure::of(&panel, self.title, self.across.0, height)? })
    }
}

impl Plan {
    pub fn draw(mut self, &Backdrop { probes, traces, time, steps }: &Backdrop) -> Result<Figure, Diagnostic> {
        let Some(&(_, first)) = self.curves.first() else { return Err(Diagnostic::error("a plot has no curves")) };
        let mut strokes: Vec<Stroke> = (0..self.curves.len()).map(Stroke::for_curve).collect();
        if let Some(command) = self.command.filter(|&command| traces[first].differs_from(&traces[command])) {
            self.curves[0].0 = "actual".into();
            self.curves.push(("command".into(), command));
            strokes.push(Stroke { dashes: Stroke::PATTERNS[1], ..Stroke::for_curve(1) });
        }
        let styled = || self.curves.iter().zip(&strokes);
        let panel = Panel {
            up: (probes.kind(first).into(), None),
            across: (Kind::Time.into(), time),
            curves: styled().map(|((_, column), &stroke)| Curve { points: traces[*column].points(), stroke }).collect(),
            bounds: &self.bounds,
            bands: &self.bands,
            steps,
            marked: self.marked,
            font_size: FONT_SIZE,
        };
        let is_off_scale = !self.bounds.is_empty() && !panel.shows_a_bound();
        Ok(Figure {
            remark: if is_off_scale { format!("{}, off scale", self.remark) } else { self.remark.clone() },
            flag: self.flag,
            legend: styled().map(|((label, column), &stroke)| Entry::new(label, stroke, Some(*column))).collect(),
            ..Figure::of(&panel, &self.title, "Time", 176.0)?
        })
    }
}
