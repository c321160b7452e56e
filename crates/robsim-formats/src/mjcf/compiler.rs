//! `<compiler>`: the settings that change what the rest of a model means.

use robsim_base::Diagnostic;

use super::defaults::Styled;
use super::outline::Outline;

pub(super) struct Compiler {
    /// Radians in the file's unit of angle.
    pub angle: f64,
    /// Each axis, and whether it turns with the frame.
    pub euler_axes: [(usize, bool); 3],
    /// `None` where only bodies without an `<inertial>` take their mass from geoms.
    pub inertia_from_geoms: Option<bool>,
    pub inertia_groups: [f64; 2],
    pub total_mass: Option<f64>,
    pub least_mass: f64,
    pub least_inertia: f64,
    pub balance_inertia: bool,
    pub autolimits: bool,
    pub exact_meshes: bool,
    pub fit_to_bounds: bool,
    pub mesh_folder: String,
    pub strip_path: bool,
}

impl Compiler {
    pub fn new(outline: &Outline) -> Self {
        // Later sections override earlier ones. The root has none of these attributes, and stands in for no section.
        let mut layers: Vec<_> = [outline.root].into_iter().chain(outline.sections("compiler")).collect();
        layers.reverse();
        let settings = Styled { layers };
        if settings.choice("coordinate", &["local", "global"]) == Some("global") {
            let fault = Diagnostic::error("global coordinates are not supported, here or by MuJoCo since 2.3.4");
            settings
                .element()
                .note(fault.remedy("load and save the model with an older MuJoCo, which makes them local"));
        }
        let in_radians = settings.choice("angle", &["degree", "radian"]) == Some("radian");
        let from_geoms = settings.choice("inertiafromgeom", &["true", "false", "auto"]);
        let folder =
            settings.layers.iter().find_map(|own| own.attribute("meshdir").or_else(|| own.attribute("assetdir")));
        Self {
            angle: if in_radians { 1.0 } else { 1f64.to_radians() },
            euler_axes: euler_axes(&settings).unwrap_or([(0, true), (1, true), (2, true)]),
            inertia_from_geoms: from_geoms.filter(|word| *word != "auto").map(|word| word == "true"),
            inertia_groups: settings.numbers("inertiagrouprange").unwrap_or([0.0, 5.0]),
            total_mass: settings.number("settotalmass").filter(|mass| *mass > 0.0),
            least_mass: settings.size("boundmass").unwrap_or(0.0),
            least_inertia: settings.size("boundinertia").unwrap_or(0.0),
            balance_inertia: settings.flag("balanceinertia").unwrap_or(false),
            autolimits: settings.flag("autolimits").unwrap_or(true),
            exact_meshes: settings.flag("exactmeshinertia").unwrap_or(false),
            fit_to_bounds: settings.flag("fitaabb").unwrap_or(false),
            mesh_folder: folder.map(|folder| folder.text).unwrap_or_default(),
            strip_path: settings.flag("strippath").unwrap_or(false),
        }
    }
}

fn euler_axes(settings: &Styled) -> Option<[(usize, bool); 3]> {
    let stated = settings.text("eulerseq")?;
    let axis = |letter: char| Some(("xyz".find(letter.to_ascii_lowercase())?, letter.is_lowercase()));
    let axes: Option<Vec<_>> = stated.text.chars().map(axis).collect();
    axes.and_then(|axes| axes.try_into().ok()).or_else(|| {
        let fault = Diagnostic::error(format!("`eulerseq` cannot be `{}`", stated.text)).at(&stated.location);
        settings.element().context.faults.refuse(fault.remedy("give three of the letters x, y, z, X, Y and Z"))
    })
}
