//! The cases that are done, a line of JSON each, in the folder `cases`. A shard has a file of its own.
//!
//! A file is only added to. A line that a kill has cut short is passed over, and its case is run again.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{BufRead, BufReader, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use robsim_analysis::study::Record;
use robsim_base::{Diagnostic, limits};
use serde::{Deserialize, Serialize};

use crate::error::bad;
use crate::files::make_folder;
use crate::{Error, Result};

pub(super) const FOLDER: &str = "cases";
/// A place is a file's number above these bits, and the offset of a line in them. No case starts a file, so 0 is none.
const OFFSET_BITS: u32 = 40;

/// The first line.
#[derive(Serialize, Deserialize)]
struct Header {
    format: u32,
    fingerprint: String,
}

#[derive(Default)]
struct Contents {
    paths: Vec<PathBuf>,
    /// By case.
    places: Vec<u64>,
    /// The files that were read last, by number, each with where it stands. Shards can be too many to keep all open.
    readers: Vec<(usize, BufReader<File>, u64)>,
    /// With its number and its length.
    own: Option<(File, usize, u64)>,
}

#[derive(Default)]
pub(super) struct Journal {
    path: PathBuf,
    contents: Mutex<Contents>,
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let all = fs::read_dir(folder.join(FOLDER)).into_iter().flatten().flatten().map(|own| own.path());
    let mut all: Vec<PathBuf> = all.filter(|own| own.extension().is_some_and(|own| own == "jsonl")).collect();
    all.sort();
    all
}

impl Contents {
    fn note(&mut self, case: usize, file: usize, offset: u64) {
        self.places.resize(self.places.len().max(case + 1), 0);
        self.places[case] = (file as u64) << OFFSET_BITS | offset;
    }

    fn scan(&mut self, path: PathBuf, (fingerprint, remedy): (&str, &str)) -> Result<()> {
        let unreadable =
            |why: &dyn std::fmt::Display| bad(Diagnostic::error(format!("cannot read `{}`: {why}", path.display())));
        let mut reader = BufReader::new(File::open(&path).map_err(|why| unreadable(&why))?);
        let (mut line, mut offset, mut has_header) = (Vec::new(), 0, false);
        while reader.read_until(b'\n', &mut line).map_err(|why| unreadable(&why))? > 0 {
            if !has_header && let Ok(header) = serde_json::from_slice::<Header>(&line) {
                has_header = true;
                if header.format != 1 {
                    return Err(unreadable(&format_args!(
                        "it has format {}, which a later release wrote",
                        header.format
                    )));
                } else if header.fingerprint != fingerprint {
                    let fault = Diagnostic::error(format!(
                        "the scenario or its settings have changed since `{}` was written",
                        path.display()
                    ));
                    return Err(bad(fault.remedy(remedy)));
                }
            } else if let Some(record) = serde_json::from_slice::<Record>(&line)
                .ok()
                .filter(|own| has_header && own.case.number < limits::STUDY_CASES)
            {
                self.note(record.case.number, self.paths.len(), offset);
            }
            offset += line.len() as u64;
            line.clear();
        }
        self.paths.push(path);
        Ok(())
    }
}

impl Journal {
    /// Only to read. The fingerprint comes with the remedy for another one.
    pub fn look(folder: &Path, fingerprint: (&str, &str)) -> Result<Self> {
        let journal = Self { path: folder.join(FOLDER), ..Self::default() };
        files_in(folder).into_iter().try_for_each(|own| journal.lock().scan(own, fingerprint))?;
        Ok(journal)
    }

    /// What `others` have and `folder` lacks is copied in.
    pub fn open(folder: &Path, shard: Option<[usize; 2]>, others: &[PathBuf], fingerprint: &str) -> Result<Self> {
        let name = shard.map_or("all".into(), |[index, count]| format!("{index}-of-{count}"));
        let anew = "start anew with --restart, which keeps those cases aside, or give another folder";
        let (path, mut journal) = (folder.join(FOLDER).join(name + ".jsonl"), Self::look(folder, (fingerprint, anew))?);
        let others = others.iter().map(|own| match files_in(own).is_empty() {
            true => Err(bad(Diagnostic::error(format!("`{}` holds no cases of a study", own.display())))),
            false => Self::look(own, (fingerprint, "to merge them, give the settings that the shards had")),
        });
        let others = others.collect::<Result<Vec<_>>>()?;
        make_folder(&folder.join(FOLDER))?;
        let mut file =
            OpenOptions::new().append(true).create(true).open(&path).map_err(|why| Error::writing(&path, why))?;
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(Error::writing(&path, "another study is writing there"));
        }
        // A line break comes first, in case the last line was cut short.
        let header = format!("\n{}\n", serde_json::json!(Header { format: 1, fingerprint: fingerprint.into() }));
        let is_new = file.metadata().is_ok_and(|own| own.len() == 0);
        let length = file.write_all(&header.as_bytes()[usize::from(is_new)..]).and_then(|()| file.stream_position());
        let contents = journal.contents.get_mut().unwrap_or_else(PoisonError::into_inner);
        contents.own = Some((file, contents.paths.len(), length.map_err(|why| Error::writing(&path, why))?));
        contents.paths.push(path.clone());
        journal.path = path;
        for other in &others {
            let known = other.lock().places.len();
            let mut lacking = (0..known).filter(|&own| other.has(own) && !journal.has(own));
            lacking.try_for_each(|own| journal.add(&[other.read(own).map_err(bad)?]))?;
        }
        Ok(journal)
    }

    fn lock(&self) -> MutexGuard<'_, Contents> {
        self.contents.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn has(&self, case: usize) -> bool {
        self.lock().places.get(case).is_some_and(|own| *own != 0)
    }

    pub fn len(&self) -> usize {
        self.lock().places.iter().filter(|own| **own != 0).count()
    }

    pub fn add(&self, records: &[Record]) -> Result<()> {
        let lines: Vec<String> =
            records.iter().map(|own| serde_json::to_string(own).unwrap_or_default() + "\n").collect();
        let mut contents = self.lock();
        let Some((file, number, length)) = &mut contents.own else { return Ok(()) };
        let (text, number, mut offset) = (lines.concat(), *number, *length);
        file.write_all(text.as_bytes()).map_err(|why| Error::writing(&self.path, why))?;
        *length += text.len() as u64;
        for (record, line) in records.iter().zip(lines) {
            contents.note(record.case.number, number, offset);
            offset += line.len() as u64;
        }
        Ok(())
    }

    /// Lets another study write there. It can still be read.
    pub fn close(&self) {
        self.lock().own = None;
    }

    pub fn read(&self, case: usize) -> std::result::Result<Record, Diagnostic> {
        const MOST_OPEN: usize = 64;
        let Contents { paths, places, readers, .. } = &mut *self.lock();
        let place = places.get(case).filter(|own| **own != 0);
        let place = *place.ok_or_else(|| Diagnostic::error(format!("`{}` has no case {case}", self.path.display())))?;
        let (file, offset) = ((place >> OFFSET_BITS) as usize, place % (1 << OFFSET_BITS));
        let mut read = || -> std::io::Result<Record> {
            let mut own = match readers.iter().position(|own| own.0 == file) {
                Some(index) => readers.remove(index),
                None => (file, BufReader::new(File::open(&paths[file])?), 0),
            };
            let mut line = Vec::new();
            own.1.seek_relative(offset as i64 - own.2 as i64)?;
            own.2 = offset + own.1.read_until(b'\n', &mut line)? as u64;
            readers.truncate(MOST_OPEN);
            readers.insert(0, own);
            Ok(serde_json::from_slice(&line)?)
        };
        read().map_err(|why| Diagnostic::error(format!("cannot read `{}`: {why}", paths[file].display())))
    }
}
