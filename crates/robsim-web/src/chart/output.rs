//! A drawing as SVG or PNG. plotters takes whole coordinates only, so both are painted at a multiple of their size.

use std::fmt::Display;
use std::sync::Once;

use plotters::coord::Shift;
use plotters::prelude::{
    BitMapBackend, Circle, Color as _, DrawingArea, DrawingBackend, FontStyle, FontTransform, IntoDrawingArea,
    IntoFont, PathElement, RGBColor, Rectangle, SVGBackend, WHITE,
};
use plotters::style::FontDesc;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use robsim_base::Diagnostic;

use super::drawing::{Mark, Spot, one_line};
use super::{Align, Color, Drawing};

const SVG_SCALE: f64 = 8.0;
/// A PNG has this many pixels across one of the drawing's, and each is the mean of a square of samples.
const PNG_DENSITY: usize = 2;
const PNG_SAMPLES: usize = 2;

/// An SVG names these, and a PNG is set in the first, which is compiled in.
const FAMILY: &str = "DejaVu Sans,Verdana,sans-serif";

fn font(size: f64) -> FontDesc<'static> {
    /// plotters measures a font by its line, and CSS by its em.
    const LINE_PER_EM: f64 = 1.24;
    static REGISTER: Once = Once::new();
    // Were the font refused, painting would say that it is missing.
    REGISTER.call_once(|| _ = plotters::style::register_font(FAMILY, FontStyle::Normal, dejavu::sans::regular()));
    (FAMILY, size * LINE_PER_EM).into_font()
}

pub fn text_width(text: &str, size: f64) -> f64 {
    font(size).box_size(text).map_or(0.0, |(width, _)| f64::from(width))
}

impl Drawing {
    /// `label` is what a screen reader says.
    pub fn svg(&self, label: &str) -> Result<String, Diagnostic> {
        let mut painted = String::new();
        let size = ((self.width * SVG_SCALE) as u32, (self.height * SVG_SCALE) as u32);
        self.paint(SVGBackend::with_string(&mut painted, size).into_drawing_area(), SVG_SCALE, false)?;
        // The opening tag is replaced, to give the true size.
        let body = painted.split_once('>').map_or("", |(_, body)| body).replace(" opacity=\"1\"", "");
        let label = one_line(label).replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;");
        Ok(format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{}\" height=\"{}\" viewBox=\"0 0 {} {}\" \
             stroke-linejoin=\"round\" role=\"img\" aria-label=\"{label}\">{body}",
            self.width, self.height, size.0, size.1
        ))
    }

    pub fn png(&self) -> Result<Vec<u8>, Diagnostic> {
        let [width, height] = [self.width, self.height].map(|length| length as usize * PNG_DENSITY);
        let mut samples = vec![0; 3 * width * height * PNG_SAMPLES.pow(2)];
        let size = ((width * PNG_SAMPLES) as u32, (height * PNG_SAMPLES) as u32);
        let scale = (PNG_DENSITY * PNG_SAMPLES) as f64;
        self.paint(BitMapBackend::with_buffer(&mut samples, size).into_drawing_area(), scale, true)?;

        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, width as u32, height as u32);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header().map_err(failure)?;
        writer.write_image_data(&averaged(&samples, width)).map_err(failure)?;
        writer.finish().map_err(failure)?;
        Ok(file)
    }

    fn paint<B: DrawingBackend>(
        &self,
        page: DrawingArea<B, Shift>,
        scale: f64,
        is_bitmap: bool,
    ) -> Result<(), Diagnostic> {
        let place = |(x, y): Spot| ((x * scale).round() as i32, (y * scale).round() as i32);
        page.fill(&WHITE).map_err(failure)?;
        for mark in &self.marks {
            match mark {
                Mark::Fill(area, color) => {
                    let corners = [(area.left, area.top), (area.right, area.bottom)].map(place);
                    page.draw(&Rectangle::new(corners, rgb(*color).filled()))
                }
                Mark::Dot(at, color, radius) => {
                    page.draw(&Circle::new(place(*at), (radius * scale) as u32, rgb(*color).filled()))
                }
                Mark::Line(spots, color, width) => {
                    let style = rgb(*color).stroke_width((width * scale).round() as u32);
                    let corners = corners(spots.iter().copied().map(place));
                    // plotters' bitmap joins throw spikes at sharp turns, so there each piece stands alone.
                    let piece = if is_bitmap { 2 } else { corners.len().max(2) };
                    corners.windows(piece).try_for_each(|piece| page.draw(&PathElement::new(piece, style)))
                }
                Mark::Text { text, at, align, size, color } => {
                    // plotters centres bitmap text this much too high.
                    let drop = if is_bitmap { 0.24 * size } else { 0.0 };
                    let (across, turn, at) = match align {
                        Align::Left => (HPos::Left, FontTransform::None, (at.0, at.1 + drop)),
                        Align::Center => (HPos::Center, FontTransform::None, (at.0, at.1 + drop)),
                        Align::Right => (HPos::Right, FontTransform::None, (at.0, at.1 + drop)),
                        Align::Upwards => (HPos::Center, FontTransform::Rotate270, (at.0 + drop, at.1)),
                    };
                    let style = font(size * scale).transform(turn).color(&rgb(*color));
                    page.draw_text(text, &style.pos(Pos::new(across, VPos::Center)), place(at))
                }
            }
            .map_err(failure)?;
        }
        page.present().map_err(failure)
    }
}

fn rgb(color: Color) -> RGBColor {
    let [_, red, green, blue] = color.0.to_be_bytes();
    RGBColor(red, green, blue)
}

fn failure(error: impl Display) -> Diagnostic {
    Diagnostic::error(format!("cannot draw the plot: {error}"))
}

/// Leaves out repeats and the inside of level stretches.
fn corners(points: impl Iterator<Item = (i32, i32)>) -> Vec<(i32, i32)> {
    let mut kept: Vec<(i32, i32)> = Vec::new();
    for point in points {
        match kept.as_mut_slice() {
            [.., last] if *last == point => {}
            [.., before, last]
                if before.1 == last.1 && last.1 == point.1 && (before.0 < last.0) == (last.0 < point.0) =>
            {
                *last = point
            }
            _ => kept.push(point),
        }
    }
    kept
}

/// RGB pixels, `width` to a row, from their samples.
fn averaged(samples: &[u8], width: usize) -> Vec<u8> {
    let sample_row = 3 * width * PNG_SAMPLES;
    let mut pixels = Vec::with_capacity(samples.len() / PNG_SAMPLES.pow(2));
    for rows in samples.chunks_exact(sample_row * PNG_SAMPLES) {
        pixels.extend((0..3 * width).map(|byte| {
            let first = byte / 3 * 3 * PNG_SAMPLES + byte % 3;
            let square = (0..PNG_SAMPLES.pow(2)).map(|n| first + n / PNG_SAMPLES * sample_row + n % PNG_SAMPLES * 3);
            (square.map(|index| usize::from(rows[index])).sum::<usize>() / PNG_SAMPLES.pow(2)) as u8
        }));
    }
    pixels
}
