//! STL, binary and text. It has no unit, so its numbers are metres.

use std::path::Path;

use robsim_base::{Diagnostic, Source, Vec3};
use robsim_model::Mesh;

use super::builder::{Builder, check_triangles};
use super::{damaged, number};

const HEADER: usize = 84;
const RECORD: usize = 50;

fn stated_count(bytes: &[u8]) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(HEADER - 4..)?.first_chunk()?) as usize)
}

pub(super) fn has_binary_length(bytes: &[u8]) -> bool {
    stated_count(bytes).is_some_and(|count| HEADER as u64 + RECORD as u64 * count as u64 == bytes.len() as u64)
}

/// The header proves nothing, since many binary files start with `solid` as text ones do.
pub(super) fn is_binary(path: &Path, bytes: &[u8]) -> bool {
    let is_named_so = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("stl"));
    let is_utf16 = bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff");
    // The top byte of any real count is zero, which no text holds.
    has_binary_length(bytes) || (is_named_so && !is_utf16 && bytes.get(HEADER - 1) == Some(&0))
}

pub(super) fn read_binary(bytes: &[u8], warnings: &mut Vec<Diagnostic>) -> Result<Mesh, Diagnostic> {
    let (records, _) = bytes[HEADER..].as_chunks::<RECORD>();
    // A program that writes to a stream cannot go back to fill in the count.
    let count = stated_count(bytes).filter(|&count| count > 0).unwrap_or(records.len());
    check_triangles(count)?;
    if count > records.len() {
        return Err(damaged(format!("it is cut short, after {} of its {count} triangles", records.len())));
    }
    if count < records.len() {
        let cause = format!("the {} bytes after its last triangle are not used", bytes.len() - HEADER - count * RECORD);
        warnings.push(Diagnostic::warning(cause).remedy("export it again, if a part of it is missing"));
    }
    let mut builder = Builder::default();
    for record in &records[..count] {
        let (numbers, _) = record.as_chunks::<4>();
        let corner = |first: usize| Vec3::from([0, 1, 2].map(|axis| f32::from_le_bytes(numbers[first + axis]).into()));
        builder.triangle([3, 6, 9].map(corner))?;
    }
    Ok(builder.finish())
}

pub(super) fn read_text(source: &Source) -> Result<Mesh, Diagnostic> {
    let (mut builder, mut corners, mut is_ended) = (Builder::default(), Vec::new(), false);
    for (index, line) in source.text().lines().enumerate() {
        let placed = |fault: Diagnostic| fault.at(&source.locate_line(index + 1));
        let mut words = line.split_ascii_whitespace();
        while let Some(word) = words.next() {
            let is = |keyword| word.eq_ignore_ascii_case(keyword);
            if is("vertex") {
                let mut next = || number(words.next().ok_or_else(|| damaged("a vertex needs 3 numbers"))?);
                corners.push(Vec3::new(next().map_err(placed)?, next().map_err(placed)?, next().map_err(placed)?));
                is_ended = false;
            } else if is("endloop") || is("endfacet") {
                if matches!(corners.len(), 1 | 2) {
                    return Err(placed(damaged("this facet has fewer than 3 vertices")));
                }
                builder.polygon(&corners)?;
                corners.clear();
            } else if is("solid") || is("endsolid") || is("end") {
                // The rest is a name, which may hold any word.
                is_ended = !is("solid");
                break;
            }
        }
    }
    if !is_ended || !corners.is_empty() {
        return Err(damaged("it is cut short, before `endsolid`"));
    }
    Ok(builder.finish())
}
