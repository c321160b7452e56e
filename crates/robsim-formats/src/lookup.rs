//! Finds the files that a robot file names, with no ROS installed. It opens nothing but local files.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use robsim_base::{Diagnostic, Location, Source};

/// What the user says about a robot file beyond its name.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Each `NAME=FOLDER`, or a folder that is a package or holds some.
    pub packages: Vec<String>,
    /// Values of xacro's `$(arg NAME)`.
    pub arguments: Vec<(String, String)>,
    /// Files of parts, each with where it is named.
    pub catalogues: Vec<(PathBuf, Option<Location>)>,
}

pub struct Lookup<'a> {
    /// That of the robot file.
    pub folder: PathBuf,
    pub settings: &'a Settings,
    packages: RefCell<HashMap<String, Option<PathBuf>>>,
}

/// A file that exists.
pub struct Found {
    pub path: PathBuf,
    /// Says so, if it is not quite the file that was named.
    pub warning: Option<Diagnostic>,
}

impl<'a> Lookup<'a> {
    pub fn new(folder: &Path, settings: &'a Settings) -> Self {
        Self { folder: folder.to_owned(), settings, packages: RefCell::default() }
    }

    /// The folder of a ROS package: from the settings, then around the robot file, then by the ROS variables.
    pub fn package(&self, name: &str) -> Result<PathBuf, Diagnostic> {
        let found = self.packages.borrow_mut().entry(name.to_owned()).or_insert_with(|| self.search(name)).clone();
        found.ok_or_else(|| {
            Diagnostic::error(format!("the package `{name}` cannot be found"))
                .remedy(format!("say where it is: --package {name}=FOLDER"))
        })
    }

    fn search(&self, name: &str) -> Option<PathBuf> {
        /// How many folders above the robot file may be its workspace, and how deep packages lie in one.
        const ABOVE: usize = 6;
        const BELOW: usize = 3;
        let stated = self.settings.packages.iter().find_map(|entry| {
            match entry.split_once('=').filter(|_| !Path::new(entry).is_dir()) {
                Some((own, folder)) => (own == name).then(|| folder.into()),
                None => within(Path::new(entry), name, BELOW),
            }
        });
        let start = self.folder.join(".").canonicalize().unwrap_or_else(|_| self.folder.clone());
        let nearby = |depth| {
            start
                .ancestors()
                .take(if depth == 0 { usize::MAX } else { ABOVE })
                .filter(|folder| folder.parent().is_some())
                .find_map(|folder| within(folder, name, depth))
        };
        let from_ros = || {
            let variables = [
                "ROS_PACKAGE_PATH",
                "AMENT_PREFIX_PATH",
                "COLCON_PREFIX_PATH",
                "GZ_SIM_RESOURCE_PATH",
                "GAZEBO_MODEL_PATH",
            ];
            let roots: Vec<PathBuf> = variables
                .iter()
                .filter_map(std::env::var_os)
                .flat_map(|list| std::env::split_paths(&list).collect::<Vec<_>>())
                .collect();
            roots
                .iter()
                .filter(|root| root.is_dir())
                .find_map(|root| within(&root.join("share"), name, 1).or_else(|| within(root, name, BELOW)))
        };
        // Other repositories of a catkin or colcon workspace come last, since a sourced install should win over them.
        let in_workspace =
            || start.ancestors().find(|folder| folder.ends_with("src")).and_then(|source| within(source, name, BELOW));
        stated
            .or_else(|| nearby(0))
            .or_else(|| nearby(1))
            .or_else(from_ros)
            .or_else(in_workspace)
            .and_then(|folder| std::path::absolute(folder).ok())
    }

    /// The file that `address` names: a path relative to `folder`, or a `package://`, `model://` or `file://` address.
    pub fn file(&self, folder: &Path, address: &str) -> Result<Found, Diagnostic> {
        let plain = address.trim().replace('\\', "/");
        let (scheme, rest) = plain.split_once("://").unwrap_or(("file", &plain));
        let (root, rest) = match scheme.to_ascii_lowercase().as_str() {
            "file" => (
                Ok(folder.to_owned()),
                rest.strip_prefix("localhost").filter(|rest| rest.starts_with('/')).unwrap_or(rest),
            ),
            "package" | "model" => rest
                .trim_start_matches('/')
                .split_once('/')
                .map_or((self.package(rest), ""), |(name, rest)| (self.package(name), rest.trim_start_matches('/'))),
            _ => {
                return Err(Diagnostic::error(format!(
                    "`{address}` is a network address, and only local files are read"
                ))
                .remedy("download it, and name the copy"));
            }
        };
        let spellings = [rest.to_owned(), unescaped(rest)];
        if let Some(path) =
            root.iter().flat_map(|root| spellings.iter().map(move |rest| root.join(rest))).find(|path| path.exists())
        {
            return Ok(Found { path, warning: None });
        }
        let other_case = root.iter().find_map(|root| in_any_case(root, Path::new(&spellings[1])));
        // A package that was renamed, or a path on its author's machine: the end of it may still lead to the file.
        let parts: Vec<&str> = spellings[1].split('/').collect();
        let moved = || {
            (0..parts.len()).find_map(|skipped| {
                let (tail, start) = (parts[skipped..].join("/"), folder.join(".").canonicalize().ok()?);
                let is_whole_address = root.is_err() && skipped == 0;
                let is_specific = skipped + 1 < parts.len() || is_whole_address;
                let may_have_moved = root.is_err() || Path::new(rest).is_absolute() || rest.get(1..3) == Some(":/");
                start
                    .ancestors()
                    .take(3)
                    .map(|above| above.join(&tail))
                    .find(|path| may_have_moved && is_specific && path.is_file())
            })
        };
        match other_case.or_else(moved) {
            Some(path) => {
                let warning =
                    Diagnostic::warning(format!("`{address}` does not exist, so `{}` is used", path.display()));
                Ok(Found {
                    path,
                    warning: Some(warning.remedy("name that file, since other programs will not find it")),
                })
            }
            None => Err(match root {
                Ok(root) => Diagnostic::error(format!("there is no file `{}`", root.join(rest).display()))
                    .remedy("correct the path, or put the file there"),
                Err(fault) => {
                    Diagnostic { cause: format!("`{address}` is not read, because {}", fault.cause), ..fault }
                }
            }),
        }
    }
}

/// The package `name`, if it is `folder` or lies at most `depth` levels below it.
fn within(folder: &Path, name: &str, depth: usize) -> Option<PathBuf> {
    /// A folder with more entries than this is no workspace.
    const MOST_ENTRIES: usize = 2000;
    let declared = declared_name(folder);
    if declared.as_deref() == Some(name) || (folder.ends_with(name) && folder.is_dir()) {
        return Some(folder.to_owned());
    }
    if depth == 0 || declared.is_some() {
        return None;
    }
    let entries = std::fs::read_dir(folder)
        .ok()?
        .flatten()
        .take(MOST_ENTRIES)
        .filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    let mut folders: Vec<PathBuf> =
        entries.map(|entry| entry.path()).chain([folder.join(name)]).filter(|path| path.is_dir()).collect();
    folders.sort();
    folders.iter().find_map(|inner| within(inner, name, depth - 1))
}

/// The name in a folder's `package.xml`, which need not be the folder's own.
fn declared_name(folder: &Path) -> Option<String> {
    let source = Source::read(&folder.join("package.xml")).ok()?;
    let tidied = crate::xml::tidy(&source).ok()?;
    let document = crate::xml::parse(&source, &tidied).ok()?;
    Some(document.root_element().children().find(|node| node.has_tag_name("name"))?.text()?.trim().to_owned())
}

/// `relative` under `root`, with each part in whatever letter case the disk has it.
pub fn in_any_case(root: &Path, relative: &Path) -> Option<PathBuf> {
    relative.components().try_fold(root.to_owned(), |folder, part| match part {
        Component::Normal(name) if !folder.join(name).exists() => {
            let wanted = name.to_string_lossy().to_lowercase();
            let entries = std::fs::read_dir(folder.join(".")).ok()?.flatten().map(|entry| entry.file_name());
            entries.filter(|own| own.to_string_lossy().to_lowercase() == wanted).min().map(|own| folder.join(own))
        }
        _ => Some(folder.join(part)),
    })
}

/// With each `%20` and its like as the byte that it stands for.
pub(crate) fn unescaped(address: &str) -> String {
    let mut pieces = address.split('%');
    let mut bytes = Vec::from(pieces.next().unwrap_or(""));
    for piece in pieces {
        match piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) => bytes.extend([byte].into_iter().chain(piece.bytes().skip(2))),
            None => bytes.extend([b'%'].into_iter().chain(piece.bytes())),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
