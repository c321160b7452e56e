//! XML as robot files have it. Their usual parser, TinyXML, is lenient, so many are not quite XML.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use robsim_base::{Diagnostic, Source, SourceBuilder, limits};
use roxmltree::Document;

use crate::quotes::unquoted;

/// Each tag, comment, declaration and CDATA section, or else where one starts and the ending that it lacks.
fn markup(text: &str) -> impl Iterator<Item = Result<Range<usize>, (usize, &'static str)>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + text[at..].find('<')?;
        let rest = &text[start..];
        let through = |close: &'static str| rest.find(close).map(|end| end + close.len()).ok_or((start, close));
        let length = match rest.as_bytes().get(1) {
            Some(b'!') if rest.starts_with("<![CDATA[") => through("]]>"),
            Some(b'!') if rest.starts_with("<!--") => through("-->"),
            Some(b'?') => through(">"),
            // A document type counts up to its `[`, so that its declarations come one by one.
            Some(b'!') => length_through(rest, &['[', '>']).ok_or((start, ">")),
            _ => Ok(length_through(rest, &['>']).unwrap_or(rest.len())),
        };
        at = length.map_or(text.len(), |length| start + length);
        Some(length.map(|_| start..at))
    })
}

/// The length of `text` up to and with the first of `ends` that is not within quotes.
fn length_through(text: &str, ends: &[char]) -> Option<usize> {
    unquoted(text, |own| ends.contains(&own)).next().map(|end| end + 1)
}

/// The opening and closing tags.
pub(crate) fn tags(text: &str) -> impl Iterator<Item = &str> {
    markup(text).flatten().map(|range| &text[range]).filter(|tag| !tag.starts_with("<!") && !tag.starts_with("<?"))
}

/// Makes `source` acceptable to a strict parser without moving any byte, so that places in it still hold.
///
/// Comments (which may hold `--`) and declarations (which may not come first) become blanks, and the colon after a
/// prefix that nothing declares becomes a dot. Nesting is measured here because the parser recurses. Entities and a
/// bare `&` need [`resolve_entities`] first.
pub fn tidy(source: &Source) -> Result<String, Diagnostic> {
    let text = source.text();
    let declared = text.split("xmlns:").skip(1).filter_map(|rest| rest.split(['=', ' ', '\n', '\t']).next());
    let declared: HashSet<&str> = declared.chain(["xml", "xmlns"]).collect();
    let (mut bytes, mut depth, mut doctype) = (text.as_bytes().to_vec(), 0usize, None);
    let blank = |bytes: &mut [u8]| bytes.iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
    let fault = |start: usize, cause: String| Diagnostic::error(cause).at(&source.locate(start..start + 1));
    for range in markup(text) {
        let range = range.map_err(|(start, close)| fault(start, format!("this has no closing `{close}`")))?;
        let (start, part) = (range.start, &text[range.clone()]);
        if part.starts_with("<![CDATA[") {
            continue;
        }
        if part.starts_with("<!") || part.starts_with("<?") {
            doctype = doctype.or(part.ends_with('[').then_some(start));
            blank(&mut bytes[range]);
            continue;
        }
        if let Some(doctype) = doctype.take() {
            blank(&mut bytes[doctype..start]);
        }
        if tidy_tag(part, &declared, &mut bytes[range]) > limits::XML_ATTRIBUTES {
            return Err(fault(start, format!("this has more attributes than the limit of {}", limits::XML_ATTRIBUTES)));
        }
        match (part.starts_with("</"), part.ends_with("/>")) {
            (true, _) => depth = depth.saturating_sub(1),
            (false, false) => depth += 1,
            (false, true) => {}
        }
        if depth > limits::NESTING {
            return Err(fault(start, format!("elements nest deeper here than the limit of {}", limits::NESTING)));
        }
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Mends the prefixes in a tag, and counts its attributes.
fn tidy_tag(tag: &str, declared: &HashSet<&str>, bytes: &mut [u8]) -> usize {
    let (mut quote, mut word, mut attributes) = (None, 0, 0);
    for (index, byte) in tag.bytes().enumerate() {
        match (quote, byte) {
            (Some(open), _) if open == byte => quote = None,
            (Some(_), _) => {}
            (None, b'"' | b'\'') => (quote, attributes) = (Some(byte), attributes + 1),
            (None, b':') if !declared.contains(&tag[word..index]) => (bytes[index], word) = (b'.', index),
            (None, b'<' | b'/' | b' ' | b'\n' | b'\t') => word = index + 1,
            _ => {}
        }
    }
    attributes
}

/// Writes out the entities that the document type declares, and escapes each `&` that starts no reference, as
/// TinyXML would keep it. Places in the result lead back to `source`.
pub(crate) fn resolve_entities(source: &Source) -> Result<Source, Diagnostic> {
    let text = source.text();
    if !text.contains('&') {
        return Ok(source.clone());
    }
    let mut resolver = Resolver { source, entities: HashMap::new(), out: SourceBuilder::default(), spent: 0, depth: 0 };
    let mut body = 0;
    for range in markup(text).flatten().take_while(|range| text[range.start + 1..].starts_with(['!', '?'])) {
        body = range.end;
        let Some(declaration) = text[range.clone()].strip_prefix("<!ENTITY").map(str::trim_start) else { continue };
        let (name, value) = declaration.split_once(char::is_whitespace).unwrap_or_default();
        let value = value.trim_start();
        let start = range.end - value.len() + 1;
        let inner = ['"', '\''].into_iter().find_map(|quote| value.strip_prefix(quote)?.find(quote));
        resolver.pay(range)?;
        resolver.entities.entry(name).or_insert(inner.map(|length| start..start + length));
    }
    resolver.out.copy(source, 0..body);
    resolver.write(body..text.len())?;
    Ok(resolver.out.finish(source.name()))
}

struct Resolver<'a> {
    source: &'a Source,
    /// Where each value stands. One that names another file has none.
    entities: HashMap<&'a str, Option<Range<usize>>>,
    out: SourceBuilder,
    spent: usize,
    depth: usize,
}

impl Resolver<'_> {
    fn pay(&mut self, range: Range<usize>) -> Result<(), Diagnostic> {
        self.spent += range.len() + 64;
        let cause = match () {
            () if self.spent > limits::ENTITY_BYTES => {
                format!("entities expand to more than the limit of {} MiB", limits::ENTITY_BYTES >> 20)
            }
            () if self.depth > limits::NESTING => format!("entities nest deeper than the limit of {}", limits::NESTING),
            () => return Ok(()),
        };
        Err(Diagnostic::error(cause).at(&self.source.locate(range)).remedy("write their values out"))
    }

    fn write(&mut self, range: Range<usize>) -> Result<(), Diagnostic> {
        let (text, mut done) = (self.source.text(), range.start);
        let parts = markup(&text[range.clone()]).flatten().map(|part| range.start + part.start..range.start + part.end);
        for verbatim in parts.filter(|part| text[part.start..].starts_with("<!")) {
            if text[verbatim.clone()].contains('&') {
                self.write_references(done..verbatim.start)?;
                self.pay(verbatim.start..verbatim.start)?;
                done = verbatim.end;
                self.out.copy(self.source, verbatim);
            }
        }
        self.write_references(done..range.end)
    }

    fn write_references(&mut self, range: Range<usize>) -> Result<(), Diagnostic> {
        let (source, mut done) = (self.source, range.start);
        for start in source.text()[range.clone()].match_indices('&').map(|(offset, _)| range.start + offset) {
            let rest = &source.text()[start + 1..range.end];
            let name = rest.split(|letter: char| !letter.is_alphanumeric() && !"#_-.:".contains(letter)).next();
            let name = name.filter(|name| rest[name.len()..].starts_with(';')).unwrap_or_default();
            if name.starts_with('#') || matches!(name, "amp" | "lt" | "gt" | "quot" | "apos") {
                continue;
            }
            self.out.copy(source, done..start);
            let reference = start..start + name.len() + 2;
            match self.entities.get(name).filter(|_| !name.is_empty()).cloned() {
                Some(Some(value)) => {
                    self.depth += 1;
                    self.spent += value.len();
                    self.pay(reference.clone())?;
                    self.write_value(value)?;
                    (self.depth, done) = (self.depth - 1, reference.end);
                }
                Some(None) => {
                    let fault =
                        Diagnostic::error(format!("the entity `{name}` lies in another file, which is not read"));
                    return Err(fault.at(&source.locate(reference)).remedy("write it out, or use <xacro:include>"));
                }
                None => {
                    self.pay(start..start + 1)?;
                    self.out.stand_for(&source.locate(start..start + 1));
                    self.out.push("&amp;");
                    done = start + 1;
                }
            }
        }
        self.out.copy(source, done..range.end);
        Ok(())
    }

    /// A value without markup may land in an attribute, which its quotes must not end.
    fn write_value(&mut self, value: Range<usize>) -> Result<(), Diagnostic> {
        let (text, mut done) = (&self.source.text()[value.clone()], value.start);
        if text.contains('<') {
            return self.write(value);
        }
        for (offset, quote) in text.match_indices(['"', '\'']) {
            self.write_references(done..value.start + offset)?;
            done = value.start + offset + 1;
            self.pay(done - 1..done)?;
            self.out.push(if quote == "'" { "&apos;" } else { "&quot;" });
        }
        self.write_references(done..value.end)
    }
}

/// Parses what [`tidy`] made of `source`.
pub fn parse<'a>(source: &Source, tidied: &'a str) -> Result<Document<'a>, Diagnostic> {
    let options = roxmltree::ParsingOptions { nodes_limit: limits::XML_NODES, ..Default::default() };
    Document::parse_with_options(tidied, options).map_err(|error| {
        if error == roxmltree::Error::NodesLimitReached {
            let cause = format!("this file has more elements and texts than the limit of {}", limits::XML_NODES);
            return Diagnostic::error(cause).at(&source.locate(0..0));
        }
        let is_cut_short =
            matches!(error, roxmltree::Error::UnclosedRootNode | roxmltree::Error::UnexpectedEndOfStream);
        let line = if is_cut_short { source.text().trim_end().lines().count() } else { error.pos().row as usize };
        // The parser counts lines in a text that may have been generated.
        let cause = error.to_string().replace(&format!(" at {}", error.pos()), "");
        Diagnostic::error(format!("this is not valid XML: {cause}")).at(&source.locate_line(line))
    })
}
