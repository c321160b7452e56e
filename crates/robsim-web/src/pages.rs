//! Fills the templates.

use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use robsim_base::Diagnostic;
use serde::Serialize;

macro_rules! templates {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../templates/", $name)))),*] };
}

/// The ending `.html` is what turns on escaping.
const TEMPLATES: &[(&str, &str)] = templates!(
    "report.html",
    "parts.html",
    "replay.html",
    "envelope.html",
    "decisions.html",
    "decisions.css",
    "executive.css",
    "viewer.css",
    "report.css",
    "plots.css",
    "replay.css",
    "cockpit.html",
    "cockpit.css",
    "trainer.css",
    "fleet.css"
);

pub(crate) fn render(name: &str, page: &impl Serialize) -> Result<String, Diagnostic> {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    let known = TEMPLATES.iter().try_for_each(|(name, source)| environment.add_template(name, source));
    let text = known.and_then(|()| environment.get_template(name)?.render(Serde(page)));
    text.map_err(|error| Diagnostic::error(format!("cannot write `{name}`: {error}")))
}

/// The same for every scenario, which comes over the socket. In a build without Node, it says how to get it.
pub fn cockpit() -> Result<String, Diagnostic> {
    render("cockpit.html", &serde_json::json!({"client": include_str!(concat!(env!("OUT_DIR"), "/cockpit.js"))}))
}
