//! One plot of the report: what it is to show, and then its picture with what the page puts around it.

use robsim_base::Diagnostic;
use serde::Serialize;

use crate::chart::{Area, Band, Bound, Curve, Drawing, Panel, Stroke};
use crate::sampling::{NOISE, Point, Probes, Trace};

const WIDTH: f64 = 372.0;
const HEIGHT: f64 = 176.0;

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

#[derive(Serialize)]
pub struct Figure {
    title: String,
    remark: String,
    flag: Option<&'static str>,
    svg: String,
    /// Where the axes lie, as CSS, and the times at their edges.
    inset: String,
    time: [f64; 2],
    unit: &'static str,
    scale: f64,
    /// A smaller SI value reads as zero.
    noise: f64,
    legend: Vec<Entry>,
}

#[derive(Serialize)]
struct Entry {
    label: String,
    color: String,
    is_dashed: bool,
    column: usize,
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
            kind: probes.kind(first),
            time,
            curves: styled().map(|((_, column), &stroke)| Curve { points: traces[*column].points(), stroke }).collect(),
            bounds: &self.bounds,
            bands: &self.bands,
            steps,
            marked: self.marked,
            font_size: 11.0,
        };
        let mut drawing = Drawing::new(WIDTH, HEIGHT);
        let area = Area { left: panel.left_margin(), top: 15.0, right: WIDTH - 14.0, bottom: HEIGHT - 33.0 };
        panel.draw(&mut drawing, area);
        panel.draw_time_title(&mut drawing, area);

        let margins = [area.top / HEIGHT, 1.0 - area.right / WIDTH, 1.0 - area.bottom / HEIGHT, area.left / WIDTH];
        let legend = styled().map(|((label, column), stroke)| Entry {
            label: label.clone(),
            color: stroke.color.css(),
            is_dashed: stroke.dashes.is_some(),
            column: *column,
        });
        let is_off_scale = !self.bounds.is_empty() && !panel.shows_a_bound();
        let (unit, scale) = panel.kind.customary();
        Ok(Figure {
            svg: drawing.svg(&format!("{} against time", self.title))?,
            remark: if is_off_scale { format!("{}, off scale", self.remark) } else { self.remark.clone() },
            title: self.title.clone(),
            flag: self.flag,
            inset: margins.map(|share| format!("{:.3}%", 100.0 * share)).join(" "),
            time: panel.time_shown(),
            unit,
            scale,
            noise: NOISE,
            legend: legend.collect(),
        })
    }
}
