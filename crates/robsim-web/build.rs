//! Builds the TypeScript client into one script for each page, in `OUT_DIR`. They are empty if there is no client.
//!
//! `ROBSIM_WEB_CLIENT` may be `skip`, or `require` to make a failure here fail the build.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const SETTING: &str = "ROBSIM_WEB_CLIENT";
const LOCK: &str = "package-lock.json";
const SCRIPTS: [&str; 2] = ["report.js", "cockpit.js"];
const INPUTS: [&str; 5] = ["src", "package.json", LOCK, "tsconfig.json", "vite.config.js"];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-env-changed={SETTING}");
    INPUTS.iter().for_each(|input| println!("cargo::rerun-if-changed=client/{input}"));
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("OUT_DIR is not set"))?);
    let scripts = match env::var(SETTING).unwrap_or_default().as_str() {
        "skip" => Vec::new(),
        "require" => build(&out.join("client")).unwrap_or_else(|error| {
            tell("error", &format!("{SETTING} is `require`, but the web client could not be built: {error}"))
        }),
        "" => build(&out.join("client")).unwrap_or_else(|error| {
            // Installing Node often changes the path, and is then worth another try.
            println!("cargo::rerun-if-env-changed=PATH");
            let remedy = format!("install Node.js 20.19 or later, and build again with {SETTING}=require");
            tell("warning", &format!("there will be no cockpit, and no 3D replay in reports: {error}\n{remedy}"))
        }),
        other => tell("error", &format!("{SETTING} is `{other}`; it may be `skip`, `require` or unset")),
    };
    let mut scripts = scripts.into_iter();
    SCRIPTS.iter().try_for_each(|name| fs::write(out.join(name), scripts.next().unwrap_or_default()))
}

/// Has cargo show `message`, and gives no scripts.
fn tell(level: &str, message: &str) -> Vec<String> {
    message.lines().for_each(|line| println!("cargo::{level}={line}"));
    Vec::new()
}

/// Works on a copy in `folder`, since a build script must leave its sources as they are.
fn build(folder: &Path) -> io::Result<Vec<String>> {
    fs::create_dir_all(folder)?;
    if folder.join("src").exists() {
        fs::remove_dir_all(folder.join("src"))?;
    }
    INPUTS.iter().try_for_each(|input| copy(&Path::new("client").join(input), &folder.join(input)))?;

    let (lock, installed) = (fs::read(folder.join(LOCK))?, folder.join("node_modules/.installed-lock"));
    if fs::read(&installed).ok().as_ref() != Some(&lock) {
        npm(folder, &["ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline"])?;
        fs::write(installed, lock)?;
    }
    npm(folder, &["run", "build"])?;
    // Inside a page, either of these would change where the script ends.
    let safe = |script: String| script.replace("</script", r"<\/script").replace("<!--", r"\x3C!--");
    SCRIPTS.iter().map(|name| fs::read_to_string(folder.join("dist").join(name)).map(safe)).collect()
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    if !from.is_dir() {
        // Unlike `fs::copy`, this gives a file that can be written again even if its source is read-only.
        return fs::write(to, fs::read(from)?);
    }
    fs::create_dir_all(to)?;
    fs::read_dir(from)?.try_for_each(|entry| {
        let name = entry?.file_name();
        copy(&from.join(&name), &to.join(&name))
    })
}

fn npm(folder: &Path, arguments: &[&str]) -> io::Result<()> {
    let output = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" })
        .args(arguments)
        .current_dir(folder)
        .output()
        .map_err(|error| io::Error::other(format!("cannot start `npm`: {error}")))?;
    if output.status.success() {
        return Ok(());
    }
    let complaint = String::from_utf8_lossy(&output.stderr);
    Err(io::Error::other(format!("`npm {}` failed\n{}", arguments.join(" "), complaint.trim())))
}
