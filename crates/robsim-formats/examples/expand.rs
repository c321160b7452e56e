//! Prints what a xacro file expands to: `expand FILE [NAME:=VALUE]... [PACKAGE_FOLDER]...`

use std::path::Path;
use std::process::ExitCode;

use robsim_base::{Faults, Source};
use robsim_formats::{Lookup, Settings, xacro};

fn main() -> ExitCode {
    let mut words = std::env::args().skip(1);
    let (file, mut settings) = (words.next().unwrap_or_default(), Settings::default());
    for word in words {
        match word.split_once(":=") {
            Some((name, value)) => settings.arguments.push((name.into(), value.into())),
            None => settings.packages.push(word),
        }
    }
    let (path, faults) = (Path::new(&file), Faults::default());
    let lookup = Lookup::new(path.parent().unwrap_or(path), &settings);
    let expanded = faults.take(Source::read(path)).and_then(|source| xacro::expand(&source, &lookup, &faults));
    faults.list().iter().for_each(|fault| eprintln!("{fault}"));
    expanded.map_or(ExitCode::from(2), |source| {
        println!("{}", source.text());
        ExitCode::SUCCESS
    })
}
