//! Grey pictures, from PGM and PNG files.

use std::io::Cursor;
use std::path::Path;

use robsim_base::{Diagnostic, Source, limits};

pub(crate) struct Grey {
    pub width: usize,
    /// Row by row from the top. Black is 0 and white is 1, and colours count by their mean.
    pub levels: Vec<f32>,
}

pub(crate) fn is_named_as_one(name: &str) -> bool {
    [".png", ".pgm"].iter().any(|own| name.to_ascii_lowercase().ends_with(own))
}

pub(crate) fn read(path: &Path) -> Result<Grey, Diagnostic> {
    let bytes = Source::read_bytes(path, limits::MESH_BYTES)?;
    let read = match bytes.get(..2) {
        Some(b"P2" | b"P5") => pgm(&bytes),
        Some(b"\x89P") => png(&bytes),
        _ => Err("it is neither a PGM nor a PNG picture".into()),
    };
    read.map_err(|why| Diagnostic::error(format!("cannot read `{}`: {why}", path.display())))
}

fn pixels(width: usize, height: usize) -> Result<usize, String> {
    let count = width.checked_mul(height).filter(|own| (1..=limits::PIXELS).contains(own));
    count.ok_or_else(|| format!("a picture has from 1 to {} pixels", limits::PIXELS))
}

/// A sample is one byte or, where `white` needs them, two with the greater first.
fn samples(bytes: &[u8], white: usize) -> impl Iterator<Item = f32> {
    let sample = move |own: &[u8]| own.iter().fold(0.0, |sum, &byte| 256.0 * sum + f32::from(byte)) / white as f32;
    bytes.chunks_exact(if white > 255 { 2 } else { 1 }).map(sample)
}

fn pgm(bytes: &[u8]) -> Result<Grey, String> {
    let mut rest = &bytes[2..];
    let number = |rest: &mut &[u8]| {
        *rest = rest.trim_ascii_start();
        while rest.starts_with(b"#") {
            *rest = rest[rest.iter().position(|own| b"\r\n".contains(own))?..].trim_ascii_start();
        }
        let digits = rest.split_off(..rest.iter().take_while(|own| own.is_ascii_digit()).count())?;
        str::from_utf8(digits).ok()?.parse::<usize>().ok()
    };
    let [Some(width), Some(height), Some(white @ 1..=65_535)] = [(); 3].map(|()| number(&mut rest)) else {
        return Err("its header lacks a width, a height or a white from 1 to 65535".into());
    };
    let count = pixels(width, height)?;
    let levels: Vec<f32> = match bytes[1] {
        b'5' => samples(rest.get(1..).unwrap_or_default(), white).take(count).collect(),
        _ => std::iter::from_fn(|| number(&mut rest)).map(|own| own as f32 / white as f32).take(count).collect(),
    };
    if levels.len() < count {
        Err(format!("it ends after {} of its {count} pixels", levels.len()))
    } else {
        Ok(Grey { width, levels })
    }
}

fn png(bytes: &[u8]) -> Result<Grey, String> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().map_err(|why| why.to_string())?;
    pixels(reader.info().width as usize, reader.info().height as usize)?;
    let mut data = vec![0; reader.output_buffer_size().unwrap_or(0)];
    let frame = reader.next_frame(&mut data).map_err(|why| why.to_string())?;
    let (white, channels) =
        (if frame.bit_depth == png::BitDepth::Sixteen { 65_535 } else { 255 }, frame.color_type.samples());
    let (colors, size) = (if channels < 3 { 1 } else { 3 }, frame.line_size / frame.width as usize);
    let level = |pixel: &[u8]| samples(pixel, white).take(colors).sum::<f32>() / colors as f32;
    Ok(Grey {
        width: frame.width as usize,
        levels: data[..frame.buffer_size()].chunks_exact(size).map(level).collect(),
    })
}
