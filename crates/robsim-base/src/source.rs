//! Text files as people save them, and places within them.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::{Diagnostic, limits};

thread_local! {
    /// `Some` within [`Source::files_read_by`].
    static FILES_READ: RefCell<Option<Vec<PathBuf>>> = const { RefCell::new(None) };
    /// `Some` within [`Archive::consulted_by`].
    static ARCHIVE: RefCell<Option<Archive>> = const { RefCell::new(None) };
}

/// Text files as they were when first read, for work that reads them again and again while a user may edit them.
#[derive(Clone, Default)]
pub struct Archive(Arc<Mutex<HashMap<PathBuf, Source>>>);

impl Archive {
    /// What `work` gives when each [`Source::read`] on this thread asks here first.
    pub fn consulted_by<T>(&self, work: impl FnOnce() -> T) -> T {
        let outer = ARCHIVE.replace(Some(self.clone()));
        (work(), ARCHIVE.set(outer)).0
    }

    fn read(&self, path: &Path) -> Result<Source, Diagnostic> {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = lock().get(path).cloned();
        let own = match known {
            Some(own) => own,
            None => Source::read_anew(path).map(|own| lock().entry(path.into()).or_insert(own).clone())?,
        };
        // Threads that shared one would queue to count its many locations.
        Ok(Source::new(own.name(), own.text()))
    }
}

/// A named text, cheap to clone.
#[derive(Clone)]
pub struct Source(Arc<Text>);

impl std::fmt::Debug for Source {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_tuple("Source").field(&self.name()).finish()
    }
}

struct Text {
    name: String,
    text: String,
    line_starts: OnceLock<Vec<usize>>,
    /// In order. Only a text that was generated has any.
    origins: Vec<Origin>,
}

/// Where the generated text from `start` up to the next origin was written.
struct Origin {
    start: usize,
    location: Location,
    /// It is a copy, byte for byte, so places within it carry over.
    is_copy: bool,
}

/// Makes a text out of others, such that places in it lead back to them.
#[derive(Default)]
pub struct SourceBuilder {
    text: String,
    origins: Vec<Origin>,
}

impl SourceBuilder {
    /// What is pushed from now on was made from the text at `location`.
    pub fn stand_for(&mut self, location: &Location) {
        self.origins.push(Origin { start: self.text.len(), location: location.clone(), is_copy: false });
    }

    pub fn push(&mut self, text: &str) {
        self.text.push_str(text);
    }

    pub fn copy(&mut self, source: &Source, bytes: Range<usize>) {
        let location = Location { source: source.clone(), bytes: bytes.clone() };
        self.origins.push(Origin { start: self.text.len(), location, is_copy: true });
        self.push(&source.text()[bytes]);
    }

    /// How long the text is so far.
    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    pub fn finish(self, name: impl Into<String>) -> Source {
        let Self { text, origins } = self;
        Source(Arc::new(Text { name: name.into(), text, line_starts: OnceLock::new(), origins }))
    }
}

impl Source {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        SourceBuilder { text: text.into(), origins: Vec::new() }.finish(name)
    }

    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        ARCHIVE.with_borrow(Clone::clone).map_or_else(|| Self::read_anew(path), |own| own.read(path))
    }

    fn read_anew(path: &Path) -> Result<Self, Diagnostic> {
        Ok(Self::decode(path.display().to_string(), &Self::read_bytes(path, limits::FILE_BYTES)?))
    }

    /// What `work` gives, and each file that it has tried to read on this thread.
    pub fn files_read_by<T>(work: impl FnOnce() -> T) -> (T, Vec<PathBuf>) {
        FILES_READ.set(Some(Vec::new()));
        (work(), FILES_READ.take().unwrap_or_default())
    }

    /// Does `work` on a new thread with a stack of this size. What it reads counts as read on this one.
    pub fn with_stack<T: Send>(bytes: usize, work: impl FnOnce() -> T + Send) -> std::io::Result<T> {
        let archive = ARCHIVE.with_borrow(Clone::clone);
        let (result, files) = std::thread::scope(|threads| {
            let thread = std::thread::Builder::new().stack_size(bytes).spawn_scoped(threads, || {
                ARCHIVE.set(archive);
                Self::files_read_by(work)
            })?;
            std::io::Result::Ok(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })?;
        FILES_READ.with_borrow_mut(|own| own.iter_mut().for_each(|all| all.extend_from_slice(&files)));
        Ok(result)
    }

    /// The contents of an ordinary file of at most `limit` bytes.
    pub fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>, Diagnostic> {
        FILES_READ.with_borrow_mut(|own| own.iter_mut().for_each(|all| all.push(path.into())));
        let failure = |why: &dyn fmt::Display| Diagnostic::error(format!("cannot read `{}`: {why}", path.display()));
        let from_io = |error: std::io::Error| match error.kind() {
            std::io::ErrorKind::NotFound => failure(&"there is no such file"),
            _ => failure(&error),
        };
        let about = std::fs::metadata(path).map_err(from_io)?;
        if !about.is_file() {
            return Err(failure(&if about.is_dir() { "it is a folder" } else { "it is not an ordinary file" }));
        }
        if about.len() > limit {
            return Err(failure(&format_args!("it is larger than the limit of {} MiB", limit >> 20)));
        }
        let mut bytes = Vec::with_capacity(about.len() as usize);
        std::fs::File::open(path).and_then(|file| file.take(limit).read_to_end(&mut bytes)).map_err(from_io)?;
        Ok(bytes)
    }

    /// Takes UTF-8 or UTF-16, with or without a byte-order mark, or UTF-32 with one, and else what an XML file declares,
    /// or Windows-1252. Line ends become `\n`.
    pub fn decode(name: impl Into<String>, bytes: &[u8]) -> Self {
        let guess = match bytes {
            _ if Encoding::for_bom(bytes).is_some() => UTF_8,
            [1..=255, 0, ..] => UTF_16LE,
            [0, 1..=255, ..] => UTF_16BE,
            _ if std::str::from_utf8(bytes).is_ok() => UTF_8,
            _ => declared_encoding(bytes).unwrap_or(WINDOWS_1252),
        };
        let text = utf32(bytes).map_or_else(|| guess.decode(bytes).0, Into::into);
        // Some programs write the mark twice, or end a file as DOS did.
        let text: std::borrow::Cow<str> = text.trim_start_matches('\u{feff}').trim_end_matches(['\0', '\u{1a}']).into();
        let text = if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text };
        Self::new(name, text)
    }

    pub fn name(&self) -> &str {
        &self.0.name
    }

    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// In a generated text, this gives the place that the bytes were made from.
    pub fn locate(&self, bytes: Range<usize>) -> Location {
        let origins = &self.0.origins;
        if let Some(origin) = origins[..origins.partition_point(|origin| origin.start <= bytes.start)].last() {
            let Location { source, bytes: own } = &origin.location;
            let carried = |at: usize| own.start.saturating_add(at.saturating_sub(origin.start)).min(own.end);
            return source.locate(if origin.is_copy { carried(bytes.start)..carried(bytes.end) } else { own.clone() });
        }
        let start = self.text().floor_char_boundary(bytes.start);
        Location { source: self.clone(), bytes: start..self.text().floor_char_boundary(bytes.end).max(start) }
    }

    /// The whole of line `number`, counted from 1.
    pub fn locate_line(&self, number: usize) -> Location {
        let start_of = |index: usize| self.line_starts().get(index).copied();
        let end = start_of(number.max(1)).map_or(self.text().len(), |next| next - 1);
        self.locate(start_of(number.saturating_sub(1)).unwrap_or(end)..end)
    }

    fn line_starts(&self) -> &[usize] {
        let after_breaks = self.text().match_indices('\n').map(|(index, _)| index + 1);
        self.0.line_starts.get_or_init(|| std::iter::once(0).chain(after_breaks).collect())
    }
}

/// PowerShell offers it, and `encoding_rs` does not.
fn utf32(bytes: &[u8]) -> Option<String> {
    let (words, _) = bytes.as_chunks::<4>();
    let orders: [fn([u8; 4]) -> u32; 2] = [u32::from_le_bytes, u32::from_be_bytes];
    let order = orders.into_iter().find(|order| words.first().is_some_and(|&mark| order(mark) == 0xfeff))?;
    Some(words.iter().map(|&word| char::from_u32(order(word)).unwrap_or(char::REPLACEMENT_CHARACTER)).collect())
}

fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(100)]);
    let label = start.strip_prefix("<?xml")?.split_once("encoding")?.1.split(['"', '\'']).nth(1)?;
    // The bytes have shown already that they are in no form of Unicode.
    Encoding::for_label(label.as_bytes()).filter(|encoding| encoding.is_ascii_compatible() && *encoding != UTF_8)
}

/// A stretch of a [`Source`].
#[derive(Clone)]
pub struct Location {
    source: Source,
    bytes: Range<usize>,
}

impl Location {
    pub fn file(&self) -> &str {
        self.source.name()
    }

    /// Counted from 1.
    pub fn line(&self) -> usize {
        self.source.line_starts().partition_point(|&start| start <= self.bytes.start)
    }

    /// Counted from 1, in characters.
    pub fn column(&self) -> usize {
        let line = self.source.locate_line(self.line()).bytes;
        self.source.text()[line.start..self.bytes.start].chars().count() + 1
    }

    /// `text`, which is written here within quotes, as a source whose places lead here.
    pub fn embedded(&self, text: &str) -> Source {
        let mut builder = SourceBuilder::default();
        match self.source.text()[self.bytes.clone()].find(text).map(|own| self.bytes.start + own) {
            Some(start) => builder.copy(&self.source, start..start + text.len()),
            None => {
                builder.stand_for(self);
                builder.push(text);
            }
        }
        builder.finish(self.file())
    }

    /// The text of the first line, and the bytes of it that are meant.
    pub fn excerpt(&self) -> (&str, Range<usize>) {
        let line = self.source.locate_line(self.line()).bytes;
        let marked = self.bytes.start - line.start..self.bytes.end.min(line.end) - line.start;
        (&self.source.text()[line], marked)
    }
}

impl fmt::Debug for Location {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}:{}", self.file(), self.line(), self.column())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_encoding_gives_the_same_text() {
        let saved = "a = \"30°\"\r\nb\r\n";
        let utf16 = |text: &str, order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect::<Vec<u8>>();
        let marked = format!("\u{feff}{saved}");
        for bytes in [
            saved.as_bytes().to_vec(),
            marked.as_bytes().to_vec(),
            utf16(&marked, u16::to_le_bytes),
            utf16(&marked, u16::to_be_bytes),
            utf16(saved, u16::to_le_bytes),
            marked.chars().flat_map(|letter| u32::from(letter).to_le_bytes()).collect(),
            b"a = \"30\xb0\"\rb\r".to_vec(),
        ] {
            assert_eq!(Source::decode("file", &bytes).text(), "a = \"30°\"\nb\n");
        }
    }

    #[test]
    fn places_in_a_generated_text_lead_to_where_it_was_written() {
        let (first, second) = (Source::new("first", "one\ntwo\n"), Source::new("second", "\n\n  x"));
        let mut builder = SourceBuilder::default();
        builder.stand_for(&second.locate(4..5));
        builder.push("made up ");
        builder.copy(&first, 2..8);
        let made = builder.finish("made");
        assert_eq!(made.text(), "made up e\ntwo\n");
        assert_eq!(format!("{:?}", made.locate(5..7)), "second:3:3");
        assert_eq!(made.locate(11..13).excerpt(), ("two", 1..3));
        assert_eq!(format!("{:?}", made.locate_line(2)), "first:2:1");
    }

    #[test]
    fn a_location_counts_lines_and_characters() {
        let source = Source::new("file", "one\n肘 two\n");
        assert_eq!(format!("{:?}", source.locate(8..11)), "file:2:3");
        assert_eq!(source.locate(8..99).excerpt(), ("肘 two", 4..7));
        assert_eq!(source.locate(99..99).line(), 3);
    }
}
