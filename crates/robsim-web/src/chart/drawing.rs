//! A picture as a list of marks, in pixels from the top left, before it has a file format.

use super::{Color, Stroke, text_width};

pub type Spot = (f64, f64);

#[derive(Clone, Copy, Debug)]
pub struct Area {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

#[derive(Clone, Copy, Debug)]
pub enum Align {
    Left,
    Center,
    Right,
    /// Centred, and reading upwards.
    Upwards,
}

pub enum Mark {
    Fill(Area, Color),
    /// Solid, with its width.
    Line(Vec<Spot>, Color, f64),
    /// With its radius.
    Dot(Spot, Color, f64),
    /// `at` is halfway up the letters.
    Text {
        text: String,
        at: Spot,
        align: Align,
        size: f64,
        color: Color,
    },
}

pub struct Drawing {
    pub width: f64,
    pub height: f64,
    pub(super) marks: Vec<Mark>,
}

impl Drawing {
    pub fn new(width: f64, height: f64) -> Self {
        Self { width, height, marks: Vec::new() }
    }

    pub fn fill(&mut self, area: Area, color: Color) {
        self.marks.push(Mark::Fill(area, color));
    }

    pub fn dot(&mut self, at: Spot, color: Color, radius: f64) {
        self.marks.push(Mark::Dot(at, color, radius));
    }

    pub fn line(&mut self, spots: Vec<Spot>, Stroke { color, width, dashes }: Stroke) {
        // A line this long is a dense band, in which thousands of dashes would not show.
        let longest_dashed = 20.0 * self.width;
        let length: f64 = spots.windows(2).map(|pair| distance(pair[0], pair[1])).sum();
        let pieces = match dashes {
            Some(pattern) if length < longest_dashed => dashed(&spots, pattern),
            _ => vec![spots],
        };
        self.marks.extend(pieces.into_iter().map(|piece| Mark::Line(piece, color, width)));
    }

    pub fn text(&mut self, text: &str, at: Spot, align: Align, size: f64, color: Color) {
        if !text.is_empty() {
            self.marks.push(Mark::Text { text: one_line(text), at, align, size, color });
        }
    }

    /// `text`, with its middle left out if it is wider than `width`.
    pub fn fitted(text: &str, size: f64, width: f64) -> String {
        const LONGEST: usize = 200;
        let letters: Vec<char> = text.chars().collect();
        if letters.len() <= LONGEST && text_width(text, size) <= width {
            return text.into();
        }
        let ends = |kept: usize| letters[..kept].iter().chain(&['…']).chain(&letters[letters.len() - kept..]).collect();
        let mut shorter = (0..letters.len().min(LONGEST) / 2).rev().map(ends);
        shorter.find(|text: &String| text_width(text, size) <= width).unwrap_or_default()
    }
}

/// Replaces what XML forbids, and line breaks.
pub(super) fn one_line(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), "\u{fffd}")
}

fn distance(a: Spot, b: Spot) -> f64 {
    (b.0 - a.0).hypot(b.1 - a.1)
}

fn dashed(spots: &[Spot], [dash, gap]: [f64; 2]) -> Vec<Vec<Spot>> {
    let Some(&(mut here)) = spots.first() else { return Vec::new() };
    let (mut pieces, mut piece, mut is_down, mut left) = (Vec::new(), vec![here], true, dash);
    for &next in &spots[1..] {
        while distance(here, next) > left {
            let share = left / distance(here, next);
            here = (here.0 + share * (next.0 - here.0), here.1 + share * (next.1 - here.1));
            piece.push(here);
            pieces.extend(is_down.then_some(std::mem::replace(&mut piece, vec![here])));
            (is_down, left) = (!is_down, if is_down { gap } else { dash });
        }
        left -= distance(here, next);
        here = next;
        piece.push(here);
    }
    pieces.extend(is_down.then_some(piece));
    pieces
}
