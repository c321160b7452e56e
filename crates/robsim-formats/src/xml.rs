//! XML as robot files have it. Their usual parser, TinyXML, is lenient, so many are not quite XML.

use std::collections::HashSet;

use robsim_base::{Diagnostic, Source, limits};
use roxmltree::Document;

/// Makes `source` acceptable to a strict parser without moving any byte, so that places in it still hold.
///
/// Comments (which may hold `--`) and declarations (which may not come first) become blanks, and the colon after a
/// prefix that nothing declares becomes a dot. Nesting is measured here because the parser recurses.
pub(crate) fn tidy(source: &Source) -> Result<String, Diagnostic> {
    let text = source.text();
    let declared = text.split("xmlns:").skip(1).filter_map(|rest| rest.split(['=', ' ', '\n', '\t']).next());
    let declared: HashSet<&str> = declared.chain(["xml", "xmlns"]).collect();
    let (mut bytes, mut depth, mut at) = (text.as_bytes().to_vec(), 0usize, 0);
    while let Some(start) = text[at..].find('<').map(|offset| at + offset) {
        let rest = &text[start..];
        let fault = |cause: String| Diagnostic::error(cause).at(&source.locate(start..start + 1));
        let end_of = |close: &str| {
            rest.find(close)
                .map(|end| start + end + close.len())
                .ok_or_else(|| fault(format!("this has no closing `{close}`")))
        };
        if rest.starts_with("<![CDATA[") {
            at = end_of("]]>")?;
        } else if rest.starts_with("<!") || rest.starts_with("<?") {
            at = end_of(if rest.starts_with("<!--") { "-->" } else { ">" })?;
            if rest.starts_with("<!DOCTYPE") && text[start..at].contains('[') {
                return Err(fault("this document type declares entities, which are not read".into())
                    .remedy("write their values out"));
            }
            bytes[start..at].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
        } else {
            at = start + tidy_tag(rest, &declared, &mut bytes[start..]);
            match (rest.starts_with("</"), text[..at].ends_with("/>")) {
                (true, _) => depth = depth.saturating_sub(1),
                (false, false) => depth += 1,
                (false, true) => {}
            }
            if depth > limits::NESTING {
                return Err(fault(format!("elements nest deeper here than the limit of {}", limits::NESTING)));
            }
        }
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Mends the prefixes of the tag with which `text` starts, and returns its length.
fn tidy_tag(text: &str, declared: &HashSet<&str>, bytes: &mut [u8]) -> usize {
    let (mut quote, mut word) = (None, 0);
    for (index, byte) in text.bytes().enumerate() {
        match (quote, byte) {
            (Some(open), _) if open == byte => quote = None,
            (Some(_), _) => {}
            (None, b'"' | b'\'') => quote = Some(byte),
            (None, b'>') => return index + 1,
            (None, b':') if !declared.contains(&text[word..index]) => (bytes[index], word) = (b'.', index),
            (None, b'<' | b'/' | b' ' | b'\n' | b'\t') => word = index + 1,
            _ => {}
        }
    }
    text.len()
}

/// Parses what [`tidy`] made of `source`.
pub(crate) fn parse<'a>(source: &Source, tidied: &'a str) -> Result<Document<'a>, Diagnostic> {
    Document::parse(tidied).map_err(|error| {
        let is_cut_short =
            matches!(error, roxmltree::Error::UnclosedRootNode | roxmltree::Error::UnexpectedEndOfStream);
        let line = if is_cut_short { source.text().trim_end().lines().count() } else { error.pos().row as usize };
        Diagnostic::error(format!("this is not valid XML: {error}")).at(&source.locate_line(line))
    })
}
