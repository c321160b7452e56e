//! Stacks one panel for each kind of quantity over a shared time axis, each under its heading and legend.

use robsim_base::units::Kind;

use super::PlotRequest;
use super::selection::{Series, by_kind};
use crate::chart::{Align, Area, Color, Curve, Drawing, Panel, Stroke, text_width};

const WIDTH: f64 = 960.0;
const MARGIN: f64 = 16.0;
const RIGHT: f64 = WIDTH - 2.0 * MARGIN;
const FONT_SIZE: f64 = 12.0;
const LINE: f64 = 18.0;

pub fn draw(request: &PlotRequest, series: &[Series], time: [f64; 2]) -> Drawing {
    let groups = by_kind(series);
    let panels: Vec<Panel> = groups
        .iter()
        .map(|(kind, own)| {
            let curves = own.iter().zip(strokes(own, request.recordings.len()));
            let curves = curves.map(|(series, stroke)| Curve { points: series.trace.points(), stroke }).collect();
            Panel {
                up: ((*kind).into(), None),
                across: (Kind::Time.into(), time),
                curves,
                bounds: &[],
                bands: &[],
                steps: &[],
                marked: None,
                font_size: FONT_SIZE,
            }
        })
        .collect();
    let left = MARGIN + panels.iter().map(Panel::left_margin).fold(0.0, f64::max);
    let height = if panels.len() == 1 { 380.0 } else { 190.0 };

    let (mut drawing, mut y) = (Drawing::new(WIDTH, 0.0), MARGIN + LINE / 2.0);
    if let Some(title) = request.title {
        drawing.text(&Drawing::fitted(title, 17.0, RIGHT - left), (left, y), Align::Left, 17.0, Color::INK);
        y += 1.8 * LINE;
    }
    for (index, (panel, (_, own))) in panels.iter().zip(&groups).enumerate() {
        let (heading, labels) = names(request, own);
        drawing.text(&Drawing::fitted(&heading, 13.0, RIGHT - left), (left, y), Align::Left, 13.0, Color::INK);
        y = draw_legend(&mut drawing, labels.iter().zip(&panel.curves), left, y);
        let area = Area { left, top: y + 0.8 * LINE, right: RIGHT, bottom: y + 0.8 * LINE + height };
        panel.draw(&mut drawing, area);
        if index + 1 == panels.len() {
            panel.draw_title(&mut drawing, area, "Time");
        }
        y = area.bottom + 2.6 * LINE;
    }
    drawing.height = y.ceil();
    drawing
}

/// Starts on the line below `y`, and gives the `y` of its last line.
fn draw_legend<'a>(
    drawing: &mut Drawing,
    entries: impl Iterator<Item = (&'a String, &'a Curve)>,
    left: f64,
    mut y: f64,
) -> f64 {
    const SAMPLE: f64 = 26.0;
    let mut x = RIGHT;
    for (label, curve) in entries.filter(|(label, _)| !label.is_empty()) {
        let label = Drawing::fitted(label, FONT_SIZE, (RIGHT - left) / 2.0 - 3.0 * SAMPLE);
        let width = SAMPLE + 6.0 + text_width(&label, FONT_SIZE);
        if x + width > RIGHT {
            (x, y) = (left, y + LINE);
        }
        drawing.line(vec![(x, y), (x + SAMPLE, y)], Stroke { width: 2.0, ..curve.stroke });
        drawing.text(&label, (x + SAMPLE + 6.0, y), Align::Left, FONT_SIZE, Color::LABEL);
        x += width + 16.0;
    }
    y
}

/// Where they suffice, colour tells the signals apart and the pattern the recordings.
fn strokes(series: &[&Series], recordings: usize) -> Vec<Stroke> {
    let mut paths: Vec<&str> = Vec::new();
    let mut colors = Vec::new();
    for path in series.iter().map(|series| series.channel.path.as_str()) {
        colors.push(paths.iter().position(|seen| *seen == path).unwrap_or(paths.len()));
        paths.extend((!paths.contains(&path)).then_some(path));
    }
    if !(2..=Color::CURVES.len()).contains(&paths.len()) || recordings > Stroke::PATTERNS.len() {
        return (0..series.len()).map(Stroke::for_curve).collect();
    }
    let stroke = |(series, color): (&&Series, usize)| Stroke {
        dashes: Stroke::PATTERNS[series.recording],
        ..Stroke::for_curve(color)
    };
    series.iter().zip(colors).map(stroke).collect()
}

/// What the paths share, such as `arm/joints/*/effort`, and for each curve what is its own.
fn names(request: &PlotRequest, series: &[&Series]) -> (String, Vec<String>) {
    let paths: Vec<Vec<&str>> = series.iter().map(|series| series.channel.path.split('/').collect()).collect();
    let (first, shortest) = (&paths[0], paths.iter().map(Vec::len).min().unwrap_or(0));
    let is_one_signal = paths.iter().all(|path| path == first);
    // Each of several paths keeps one part at least.
    let spare = if is_one_signal { shortest } else { shortest - 1 };
    let head = (0..spare).take_while(|&n| paths.iter().all(|path| path[n] == first[n])).count();
    let from_end = |n: usize| paths.iter().all(|path| path[path.len() - 1 - n] == first[first.len() - 1 - n]);
    let tail = (0..spare - head).take_while(|&n| from_end(n)).count();

    let gap: &[&str] = if is_one_signal { &[] } else { &["*"] };
    let heading = [&first[..head], gap, &first[first.len() - tail..]].concat().join("/");
    let label = |(series, path): (&&Series, &Vec<&str>)| {
        let (own, recording) = (path[head..path.len() - tail].join("/"), &request.recordings[series.recording].0);
        match (request.recordings.len(), is_one_signal) {
            (1, _) => own,
            (_, true) => recording.clone(),
            (_, false) => format!("{own} ({recording})"),
        }
    };
    (if heading == "*" { String::new() } else { heading }, series.iter().zip(&paths).map(label).collect())
}
