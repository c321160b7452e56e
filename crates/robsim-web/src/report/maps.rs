//! Vehicles from above: their paths on the floor plan, the team's own chart, and each path in its corridor.

use robsim_base::Diagnostic;
use robsim_mobility::Spot;
use robsim_mobility::hierarchy::{Command, Course, Level};
use robsim_model::Bounds;
use robsim_scenario::manifest::{Findings, FleetInfo};
use robsim_sim::SignalTable;

use super::figure::{Entry, FONT_SIZE, Figure, Section, WIDTH};
use crate::chart::{Area, Color, Drawing, Panel, Stroke, Unit};

const MOST_VEHICLES: usize = 100;
const MOST_CORRIDORS: usize = 12;
const MOST_COURSES: usize = 50;

struct Track<'a> {
    name: &'a str,
    /// In the row: its position, its quaternion, and its primitive level's command.
    places: (usize, usize, Option<usize>),
    /// A guest has one for each time that it has come.
    lines: Vec<Vec<Spot>>,
    spacing: f64,
    courses: Vec<Course>,
    last_command: f64,
}

pub struct Maps<'a> {
    fleet: &'a FleetInfo,
    tracks: Vec<Track<'a>>,
}

impl Track<'_> {
    fn observe(&mut self, row: &[f64]) {
        const MOST_POINTS: usize = 2000;
        let (position, quaternion, command) = self.places;
        let (at, Some(line)) = (Spot::from_slice(&row[position..]), self.lines.last_mut()) else { return };
        if row[quaternion..][..4] == [0.0; 4] {
            return self.lines.extend((!self.lines[self.lines.len() - 1].is_empty()).then(Vec::new));
        }
        line.extend(line.last().is_none_or(|own| own.distance(at) > self.spacing).then_some(at));
        if line.len() > MOST_POINTS {
            (*line, self.spacing) = (line.iter().copied().step_by(2).collect(), 2.0 * self.spacing);
        }
        if let Some(numbers) = command.and_then(|own| row.get(own..own + Level::Primitive.width()))
            && std::mem::replace(&mut self.last_command, numbers[0]) != numbers[0]
            && let (true, Command::Course(course)) =
                (numbers[0] < 0.0 && self.courses.len() < MOST_COURSES, Command::decode(Level::Primitive, numbers))
        {
            self.courses.push(course);
        }
    }

    /// Points along each arc, with its tolerance.
    fn arcs(&self) -> impl Iterator<Item = (Vec<Spot>, f64)> {
        let legs = self.courses.iter().flat_map(Course::placed);
        legs.map(|(start, leg)| {
            let count = (leg.turn.abs() / 0.05).clamp(1.0, 400.0).ceil();
            ((0..=count as u32).map(|own| leg.along(start, f64::from(own) / count).at).collect(), leg.tolerance)
        })
    }
}

/// A plot with one scale for both axes.
struct Sheet {
    drawing: Drawing,
    area: Area,
    edges: [[f64; 2]; 2],
    metres: f64,
    legend: Vec<Entry>,
}

impl Sheet {
    const HEIGHT: f64 = 350.0;

    fn around(points: impl Iterator<Item = Spot>, room: f64) -> Self {
        let Bounds { lower, upper } = Bounds::of_points(points.map(|own| own.at_height(0.0))).unwrap_or_default();
        let area = Area { left: 56.0, top: 15.0, right: WIDTH - 14.0, bottom: Self::HEIGHT - 33.0 };
        let sides = [([lower.x, upper.x], area.right - area.left), ([lower.y, upper.y], area.bottom - area.top)];
        let metres = sides.iter().map(|([from, to], pixels)| (to - from + 2.0 * room) / pixels).fold(0.0, f64::max);
        let edges = sides.map(|([from, to], pixels)| [-0.5, 0.5].map(|way| 0.5 * (from + to) + way * pixels * metres));
        let mut sheet = Self { drawing: Drawing::new(WIDTH, Self::HEIGHT), area, edges, metres, legend: Vec::new() };
        let (up, across) = ((Unit::plain("y (m)"), Some(edges[1])), (Unit::plain("m"), edges[0]));
        let panel = Panel {
            up,
            across,
            curves: Vec::new(),
            bounds: &[],
            bands: &[],
            steps: &[],
            marked: None,
            font_size: FONT_SIZE,
        };
        panel.draw(&mut sheet.drawing, area);
        panel.draw_title(&mut sheet.drawing, area, "x");
        sheet
    }

    fn place(&self, at: Spot) -> (f64, f64) {
        (
            self.area.left + (at.x - self.edges[0][0]) / self.metres,
            self.area.bottom - (at.y - self.edges[1][0]) / self.metres,
        )
    }

    fn name(&mut self, label: &str, stroke: Stroke) {
        self.legend.extend((!label.is_empty()).then(|| Entry::new(label, stroke, None)));
    }

    fn fill(&mut self, label: &str, rectangles: &[[Spot; 2]], color: Color) {
        for [(left, bottom), (right, top)] in
            rectangles.iter().map(|own| own.map(|own| self.place(own))).collect::<Vec<_>>()
        {
            // They overlap a little, or seams would show.
            self.drawing.fill(Area { left, right: right + 0.3, top, bottom: bottom + 0.3 }, color);
        }
        self.name(if rectangles.is_empty() { "" } else { label }, Stroke::thin(color));
    }

    fn dots(&mut self, label: &str, spots: &[Spot], color: Color, radius: f64) {
        spots.iter().for_each(|&own| self.drawing.dot(self.place(own), color, radius));
        self.name(if spots.is_empty() { "" } else { label }, Stroke::thin(color));
    }

    fn line(&mut self, spots: &[Spot], stroke: Stroke) {
        self.drawing.line(spots.iter().map(|&own| self.place(own)).collect(), stroke);
    }

    fn finish(self, title: String) -> Result<Figure, Diagnostic> {
        Ok(Figure { svg: self.drawing.svg(&title)?, title, legend: self.legend, ..Figure::default() })
    }
}

impl<'a> Maps<'a> {
    pub fn new(fleet: &'a FleetInfo, signals: &SignalTable) -> Self {
        let track = |name: &'a String| {
            let place = |part: &str| {
                signals
                    .iter()
                    .find(|own| own.path.strip_prefix(name).and_then(|own| own.strip_prefix('/')) == Some(part))
                    .map(|own| own.start)
            };
            let places = (place("base/position")?, place("base/quaternion")?, place("primitive/command/number"));
            Some(Track { name, places, lines: vec![Vec::new()], spacing: 0.02, courses: Vec::new(), last_command: 0.0 })
        };
        Self { fleet, tracks: fleet.vehicles.iter().take(MOST_VEHICLES).filter_map(|own| track(&own.name)).collect() }
    }

    pub fn observe(&mut self, row: &[f64]) {
        self.tracks.iter_mut().for_each(|own| own.observe(row));
    }

    fn paths(&self, findings: &Findings) -> Result<Figure, Diagnostic> {
        let (ground, driven) =
            (self.fleet.ground.as_ref(), self.tracks.iter().flat_map(|own| own.lines.iter().flatten()));
        let mut sheet =
            Sheet::around(driven.copied().chain(ground.into_iter().flat_map(|own| own.grid.corners())), 0.3);
        sheet.fill("never in view", &findings.missed, Color::BREACH);
        sheet.fill("", ground.map_or(&[], |own| &own.closed), Color::AXIS);
        for (index, track) in self.tracks.iter().enumerate() {
            track.lines.iter().for_each(|own| sheet.line(own, Stroke::for_curve(index)));
            sheet.dots("", track.lines[0].get(..1).unwrap_or_default(), Stroke::for_curve(index).color, 3.0);
            sheet
                .name(if self.tracks.len() <= Color::CURVES.len() { track.name } else { "" }, Stroke::for_curve(index));
        }
        sheet.dots("victim", &self.fleet.victims, Color::LIMIT, 4.0);
        sheet.finish("True paths, each from its dot".into())
    }

    fn chart(&self, findings: &Findings) -> Option<Result<Figure, Diagnostic>> {
        let mut sheet = Sheet::around(
            self.fleet.ground.as_ref().filter(|_| !findings.open.is_empty())?.grid.corners().into_iter(),
            0.3,
        );
        sheet.fill("open", &findings.open, Color::WINDOW);
        sheet.fill("obstacle", &findings.obstacles, Color::INK);
        sheet.dots("victim", &self.fleet.victims, Color::LIMIT, 5.5);
        sheet.dots("reported", &findings.victims, Color::SCALE[1], 3.0);
        Some(sheet.finish("The team's own chart".into()))
    }

    fn corridor(&self, index: usize) -> Result<Figure, Diagnostic> {
        let (track, middle) =
            (&self.tracks[index], Stroke { dashes: Stroke::PATTERNS[1], ..Stroke::thin(Color::LABEL) });
        let widest = track.arcs().map(|own| own.1).fold(0.0, f64::max);
        let mut sheet = Sheet::around(track.arcs().flat_map(|own| own.0).chain(track.lines.concat()), 0.1 + widest);
        for (points, tolerance) in track.arcs() {
            let radius = tolerance / sheet.metres;
            sheet.line(&points, Stroke { width: 2.0 * radius, ..Stroke::thin(Color::WINDOW) });
            sheet.dots("", &[points[0], points[points.len() - 1]], Color::WINDOW, radius);
        }
        track.arcs().for_each(|own| sheet.line(&own.0, middle));
        track.lines.iter().for_each(|own| sheet.line(own, Stroke::for_curve(index)));
        [("true path", Stroke::for_curve(index)), ("arcs", middle), ("tolerance", Stroke::thin(Color::WINDOW))]
            .into_iter()
            .for_each(|own| sheet.name(own.0, own.1));
        sheet.finish(format!("{} in its corridor", track.name))
    }

    /// A recording that was cut short has no `findings`.
    pub fn section(&self, findings: &Findings) -> Result<Option<Section>, Diagnostic> {
        let followers = (0..self.tracks.len()).filter(|&own| !self.tracks[own].courses.is_empty()).take(MOST_CORRIDORS);
        let figures = [self.paths(findings)]
            .into_iter()
            .chain(self.chart(findings))
            .chain(followers.map(|own| self.corridor(own)));
        let section =
            Section { title: "From above".into(), note: String::new(), figures: figures.collect::<Result<_, _>>()? };
        Ok(Some(section).filter(|_| !self.tracks.is_empty()))
    }
}
