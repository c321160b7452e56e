//! The robots and scenarios that come with robsim.

#[derive(Clone, Copy, Debug)]
pub struct Bundled {
    pub name: &'static str,
    pub text: &'static str,
}

macro_rules! bundle {
    ($($name:literal),*) => { &[$(Bundled { name: $name, text: include_str!(concat!("../bundled/", $name, ".toml")) }),*] };
}

pub const ROBOTS: &[Bundled] = bundle!(
    "puma560",
    "arm6",
    "rotor",
    "satellite",
    "truss-node",
    "srms",
    "ssrms",
    "orbiter",
    "station",
    "p2at",
    "p2dx",
    "buggy",
    "omni",
    "t1"
);
pub const SCENARIOS: &[Bundled] = bundle!(
    "pick-and-place",
    "peg-in-hole",
    "access-panel",
    "size-drives",
    "free-flyer",
    "servo",
    "noisy-sensor",
    "unknown-payload",
    "delay-alignment",
    "dual-arm-truss",
    "docking",
    "ross-servicing",
    "autonomous-servicing",
    "fault-diagnosis",
    "tolerance-study",
    "delay-study",
    "shuttle-arm",
    "shuttle-two-arms",
    "shuttle-arm-dynamic",
    "station-arm",
    "arc-following",
    "search-and-rescue",
    "yellow-arena",
    "orange-arena",
    "red-arena",
    "hla-obstacles",
    "hla-convoy",
    "hla-observer"
);
/// In the order in which they are best taken.
pub const LESSONS: &[Bundled] = bundle!(
    "lesson-uncradle",
    "lesson-single",
    "lesson-orb-unl",
    "lesson-end-eff",
    "lesson-reach-limit",
    "lesson-grapple",
    "lesson-unberth",
    "lesson-orb-ld",
    "lesson-pl",
    "lesson-berth",
    "lesson-catch",
    "lesson-station"
);

/// A Python program for each level of the hierarchy, with a simple node to start from.
pub const NODES: &[Bundled] = &[
    Bundled { name: "primitive", text: include_str!("../bundled/nodes/primitive.py") },
    Bundled { name: "mobility", text: include_str!("../bundled/nodes/mobility.py") },
    Bundled { name: "vehicle", text: include_str!("../bundled/nodes/vehicle.py") },
    Bundled { name: "section", text: include_str!("../bundled/nodes/section.py") },
];

/// The FOM module that every federate of robsim's brings.
pub const FOM: Bundled = Bundled { name: robsim_hla::fom::MODULE.0, text: robsim_hla::fom::MODULE.1 };

impl Bundled {
    pub fn title(&self) -> &'static str {
        self.text.lines().find_map(|line| line.strip_prefix("title = ")).unwrap_or_default().trim_matches('"')
    }
}

pub fn all() -> impl Iterator<Item = &'static Bundled> {
    SCENARIOS.iter().chain(LESSONS).chain(ROBOTS)
}

pub fn find(name: &str) -> Option<&'static Bundled> {
    all().find(|bundled| bundled.name.eq_ignore_ascii_case(name))
}
