//! `summary.json` of `robsim margins`. `docs/margins.md` describes it for users.

use indexmap::IndexMap;
use robsim_base::Diagnostic;
use robsim_base::display::brief;
use robsim_base::units::Kind;
use robsim_control::{Complex, Crossover, Margins};
use robsim_model::Drive;
use robsim_scenario::MarginTerms;
use robsim_scenario::manifest::Design;
use serde::Serialize;

use super::cases::{Case, axes};
use super::singularity::Approach;
use super::tuning::Tuning;
use super::{Bench, Outcome};

#[derive(Clone, Debug, Serialize)]
pub struct Stability {
    format: u32,
    pub(super) passed: bool,
    pub(super) title: String,
    analysis: &'static str,
    pub(super) failures: Vec<String>,
    pub(super) stable: bool,
    pub(super) cases: usize,
    pub(super) unstable_cases: usize,
    pub(super) checks: Vec<Requirement>,
    robots: IndexMap<String, Joints>,
    pub(super) loops: IndexMap<String, LoopSummary>,
    /// The name of the one that is nearest to instability or furthest into it, and its poles.
    pub(super) worst_case: String,
    pub(super) poles: Vec<[f64; 2]>,
    /// Each that is named anywhere.
    pub(super) named_cases: IndexMap<String, CaseSummary>,
    pub(super) singularities: Vec<Nearing>,
    pub(super) left_out: Vec<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) tuning: Option<Tuning>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    designs: Vec<Design>,
    pub(super) assumptions: Vec<String>,
    pub(super) warnings: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize)]
struct Joints {
    joints: IndexMap<String, Figures>,
}

/// Each is the worst of all cases. `None` is unbounded.
#[derive(Clone, Copy, Debug, Serialize)]
pub(super) struct Figures {
    pub gain_margin_db: Option<f64>,
    pub upper_gain_margin_db: Option<f64>,
    pub lower_gain_margin_db: Option<f64>,
    pub phase_margin_deg: Option<f64>,
    pub delay_margin: Option<f64>,
    pub bandwidth: Option<f64>,
    pub peak_sensitivity_db: f64,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct LoopSummary {
    #[serde(skip)]
    pub label: String,
    #[serde(flatten)]
    pub figures: Figures,
    /// By the key of a figure.
    pub worst_cases: IndexMap<&'static str, String>,
    /// Those in the case of its peak sensitivity.
    pub crossovers: Vec<Crossover>,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct CaseSummary {
    time: Option<f64>,
    payload: Option<f64>,
    pub stable: bool,
    /// By robot and joint.
    position: IndexMap<String, IndexMap<String, f64>>,
    #[serde(skip)]
    pub shown: Vec<(String, f64, Kind)>,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Nearing {
    pub robot: String,
    pub dexterity: f64,
    #[serde(flatten)]
    pub case: CaseSummary,
    /// The worst of all loops.
    #[serde(flatten)]
    pub figures: Figures,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Requirement {
    pub name: &'static str,
    pub signal: String,
    pub passed: bool,
    lower: f64,
    worst: Option<f64>,
}

impl Requirement {
    /// The share of what is asked for that is missing.
    pub fn shortfall(&self) -> f64 {
        (1.0 - self.worst.unwrap_or(0.0).abs() / self.lower).max(1e-6)
    }
}

/// A figure of a loop that is the worse the smaller it is.
pub(super) struct Measure {
    pub key: &'static str,
    pub noun: &'static str,
    /// As people read it, and how many of that make one of the summary's.
    pub unit: (&'static str, f64),
    pub of: fn(&Margins) -> Option<f64>,
    pub wanted: fn(&MarginTerms) -> Option<f64>,
}

pub(super) const MEASURES: [Measure; 4] = [
    Measure {
        key: "gain_margin_db",
        noun: "gain margin",
        unit: ("dB", 1.0),
        of: |own| own.gain_margin_db,
        wanted: |own| own.gain_margin,
    },
    Measure {
        key: "phase_margin_deg",
        noun: "phase margin",
        unit: ("deg", 1.0),
        of: |own| own.phase_margin_deg,
        wanted: |own| own.phase_margin.map(f64::to_degrees),
    },
    Measure {
        key: "delay_margin",
        noun: "delay margin",
        unit: ("ms", 1e3),
        of: |own| own.delay_margin,
        wanted: |own| own.delay_margin,
    },
    Measure {
        key: "bandwidth",
        noun: "bandwidth",
        unit: ("Hz", 1.0),
        of: |own| own.bandwidth,
        wanted: |own| own.bandwidth.map(|own| own / std::f64::consts::TAU),
    },
];

/// The first of the cases whose `size` is least. One that is unstable comes before all, and the fastest to grow first.
fn least(outcomes: &[Outcome], size: impl Fn(&Outcome) -> f64) -> usize {
    let rank = |own: &Outcome| match own.least_stable.filter(|_| !own.is_stable) {
        Some(pole) => (false, -pole.re),
        None => (true, size(own)),
    };
    // Rounding does not make a later case the worse.
    let is_worse = |own: (bool, f64), best: (bool, f64)| (own.0, own.1 + 1e-9 * own.1.abs()) < best;
    (0..outcomes.len())
        .fold(0, |best, own| if is_worse(rank(&outcomes[own]), rank(&outcomes[best])) { own } else { best })
}

/// The case in which each of [`MEASURES`] is worst for loop `own`, and then that of its peak sensitivity.
pub(super) fn worst_cases(outcomes: &[Outcome], own: usize) -> [usize; 5] {
    std::array::from_fn(|index| match MEASURES.get(index) {
        Some(measure) => least(outcomes, |case| (measure.of)(&case.margins[own]).map_or(f64::MAX, f64::abs)),
        None => least(outcomes, |case| -case.margins[own].peak_sensitivity_db),
    })
}

impl Figures {
    fn new<'a>(all: impl Iterator<Item = &'a Margins> + Clone, is_stable: bool) -> Self {
        let nearest = |values: &mut dyn Iterator<Item = f64>| values.min_by(|a, b| a.abs().total_cmp(&b.abs()));
        let [gain, phase, delay, bandwidth] = MEASURES.map(|measure| nearest(&mut all.clone().filter_map(measure.of)));
        let gains =
            || all.clone().flat_map(|own| &own.crossovers).filter_map(|own| own.gain_margin_db).filter(|_| is_stable);
        Self {
            gain_margin_db: gain,
            upper_gain_margin_db: nearest(&mut gains().filter(|&own| own >= 0.0)),
            lower_gain_margin_db: nearest(&mut gains().filter(|&own| own < 0.0)),
            phase_margin_deg: phase,
            delay_margin: if is_stable { delay } else { Some(0.0) },
            bandwidth: bandwidth.filter(|_| is_stable),
            peak_sensitivity_db: all.clone().map(|own| own.peak_sensitivity_db).fold(f64::MIN, f64::max),
        }
    }
}

impl CaseSummary {
    fn new(bench: &Bench, case: &Case, outcome: &Outcome) -> Self {
        let (scenario, mut position, mut shown) = (&bench.scenario, IndexMap::<_, IndexMap<_, _>>::new(), Vec::new());
        for axis in axes(scenario) {
            let (robot, joint, own) = (scenario.world.owner(axis.link), &axis.info.name, case.start.q[axis.q]);
            position.entry(robot.into()).or_default().insert(joint.clone(), own);
            shown.push((bench.joint_label(robot, joint), own, axis.info.travel.units().position));
        }
        let (time, payload) =
            (case.is_of_task.then(|| case.start.time.seconds()), scenario.margins.payloads.get(case.payload));
        Self { time, payload: payload.copied(), stable: outcome.is_stable, position, shown }
    }
}

impl Bench {
    fn joint_label(&self, robot: &str, joint: &str) -> String {
        let is_alone = self.scenario.manifest.robots.iter().filter(|own| !own.joints.is_empty()).count() == 1;
        if is_alone { joint.into() } else { format!("{robot}/{joint}") }
    }

    /// What people call loop `own`.
    pub(super) fn label(&self, own: usize) -> String {
        let own = &self.loops[own];
        own.joint.as_ref().map_or(own.path.clone(), |([robot, joint], _)| self.joint_label(robot, joint))
    }

    /// What the scenario asks of each loop, with the failures in words. A bandwidth is asked of joints' loops alone.
    pub(super) fn requirements(&self, cases: &[Case], outcomes: &[Outcome]) -> (Vec<Requirement>, Vec<String>) {
        let (mut checks, mut failures) = (Vec::new(), Vec::new());
        for (own, found) in self.loops.iter().enumerate() {
            let is_named = !self.scenario.margins.loops.is_empty();
            let idle =
                outcomes.iter().position(|case| case.reaches[own] == 0.0).filter(|_| found.joint.is_some() || is_named);
            let is_asked = MEASURES.iter().any(|measure| (measure.wanted)(&self.scenario.margins).is_some());
            // A block of the user's own that is at a limit has no slope, and so would pass for stable.
            let has_code = !self.scenario.foreign_blocks().is_empty();
            failures.extend(idle.filter(|_| is_asked || is_named || has_code).map(|case| {
                let hint =
                    if has_code { "; if a block is at a limit there, start the robot at its set point" } else { "" };
                format!("the loop of `{}` has no gain at all in {}{hint}", self.label(own), cases[case].name)
            }));
            for (measure, case) in MEASURES.iter().zip(worst_cases(outcomes, own)) {
                let applies = measure.key != "bandwidth" || found.joint.is_some() || is_named;
                let Some(lower) = (measure.wanted)(&self.scenario.margins).filter(|_| applies) else { continue };
                let (worst, is_stable) = ((measure.of)(&outcomes[case].margins[own]), outcomes[case].is_stable);
                // No bandwidth is known beyond half the rate of sampling.
                let worst = worst
                    .or(Some(outcomes[case].reaches[own]).filter(|&own| measure.key == "bandwidth" && own < lower));
                let passed = is_stable && idle.is_none() && worst.is_none_or(|own| own.abs() >= lower);
                checks.push(Requirement { name: measure.key, signal: found.path.clone(), passed, lower, worst });
                let [worst, lower] = [worst.unwrap_or(0.0).abs(), lower]
                    .map(|own| format!("{} {}", brief(own * measure.unit.1), measure.unit.0));
                failures.extend((is_stable && idle.is_none() && !passed).then(|| {
                    format!(
                        "the {} of `{}` is {worst} in {}, and {lower} is asked for",
                        measure.noun,
                        self.label(own),
                        cases[case].name
                    )
                }));
            }
        }
        (checks, failures)
    }
}

fn growth(pole: Complex) -> String {
    let doubling = Kind::Time.show(std::f64::consts::LN_2 / pole.re);
    match pole.im > 1e-6 * pole.re {
        true => format!("a vibration at {} Hz doubles in {doubling}", brief(pole.im / std::f64::consts::TAU)),
        false => format!("an error doubles in {doubling} without vibrating"),
    }
}

impl Stability {
    pub(super) fn new(
        bench: &Bench,
        (cases, outcomes): (&[Case], &[Outcome]),
        nearing: Vec<(Approach, Outcome)>,
        tuning: Option<Tuning>,
    ) -> Result<Self, Diagnostic> {
        let (manifest, unstable_cases) =
            (&bench.scenario.manifest, outcomes.iter().filter(|own| !own.is_stable).count());
        let worst =
            least(outcomes, |case| -case.margins.iter().map(|own| own.peak_sensitivity_db).fold(f64::MIN, f64::max));
        let (stable, mut named) = (unstable_cases == 0, vec![worst]);
        let (mut robots, mut loops) = (IndexMap::<String, Joints>::new(), IndexMap::new());
        for (own, found) in bench.loops.iter().enumerate() {
            let (worst_cases, judged) =
                (worst_cases(outcomes, own), if stable { outcomes } else { &outcomes[worst..=worst] });
            let figures = Figures::new(judged.iter().map(|case| &case.margins[own]), stable);
            if let Some(([robot, joint], _)) = &found.joint {
                robots.entry(robot.clone()).or_default().joints.insert(joint.clone(), figures);
            }
            let keys = MEASURES.iter().map(|measure| measure.key).chain(["peak_sensitivity_db"]);
            named.extend(worst_cases);
            let summary = LoopSummary {
                label: bench.label(own),
                figures,
                worst_cases: keys.zip(worst_cases.map(|case| cases[case].name.clone())).collect(),
                crossovers: outcomes[worst_cases[4]].margins[own].crossovers.clone(),
            };
            loops.insert(found.path.clone(), summary);
        }
        let (checks, mut failures) = bench.requirements(cases, outcomes);
        failures.splice(
            0..0,
            outcomes[worst]
                .least_stable
                .filter(|_| !stable)
                .map(|pole| format!("in {}, {}", cases[worst].name, growth(pole))),
        );
        let system = bench.lifted(&cases[worst], &[])?;
        let mut poles: Vec<Complex> =
            system.poles.iter().map(|&pole| if system.is_drift(pole) { Complex::ZERO } else { pole }).collect();
        poles.sort_by(|a, b| b.re.total_cmp(&a.re).then(b.im.total_cmp(&a.im)));
        let nearing = nearing.into_iter().map(|(Approach { robot, dexterity, case }, outcome)| Nearing {
            robot,
            dexterity,
            case: CaseSummary::new(bench, &case, &outcome),
            figures: Figures::new(outcome.margins.iter(), outcome.is_stable),
        });
        let left_out = bench.linearizers[0].left_out.clone();
        Ok(Self {
            format: 1,
            passed: failures.is_empty(),
            title: manifest.title.clone(),
            analysis: "margins",
            failures,
            stable,
            cases: cases.len(),
            unstable_cases,
            checks,
            robots,
            loops,
            worst_case: cases[worst].name.clone(),
            poles: poles.into_iter().map(|pole| [pole.re, pole.im]).collect(),
            named_cases: named
                .into_iter()
                .map(|own| (cases[own].name.clone(), CaseSummary::new(bench, &cases[own], &outcomes[own])))
                .collect(),
            singularities: nearing.collect(),
            assumptions: assumptions(bench, &left_out, tuning.as_ref()),
            left_out,
            tuning,
            designs: manifest.designs.clone(),
            warnings: manifest.warnings.clone(),
        })
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).unwrap_or_default()
    }
}

fn assumptions(bench: &Bench, left_out: &[&str], tuning: Option<&Tuning>) -> Vec<String> {
    let mut all =
        vec!["The motion is small, about rest in each pose. Each loop is broken with the others closed.".into()];
    let asked = MEASURES.iter().filter_map(|Measure { noun, unit, wanted, .. }| {
        Some(format!("a {noun} of {} {}", brief(wanted(&bench.scenario.margins)? * unit.1), unit.0))
    });
    let asked = asked.collect::<Vec<_>>().join(", ");
    all.extend((!asked.is_empty() && tuning.is_none()).then(|| format!("Asked for: {asked}.")));
    if !left_out.is_empty() {
        all.push(format!("Left out, as not linear: {}. `robsim run` has these.", left_out.join(", ")));
    }
    let joints = bench.scenario.world.links.iter().map(|own| &own.joint);
    let rings = |Drive { controller, gear, .. }: &Drive| {
        controller.is_some() && gear.stiffness.is_some() && gear.damping.is_none()
    };
    let undamped: Vec<_> = joints.filter(|own| rings(&own.drive)).map(|own| &own.name).collect();
    if !undamped.is_empty() {
        let names = robsim_base::display::names(undamped);
        all.push(format!("No `gear.damping` is given for {names}, so a real gear rings less than these do."));
    }
    let foreign = bench.scenario.foreign_blocks();
    if !foreign.is_empty() {
        all.push(format!(
            "These blocks were differenced, so their slopes are not exact: {}.",
            robsim_base::display::names(foreign)
        ));
    }
    all.extend(tuning.into_iter().flat_map(|own| own.assumptions.clone()));
    all
}
