//! A study's plots: how each response is spread, what it depends on, and its course over time.

use robsim_analysis::study::{Answers, Band, Response, Scale, Scatter};
use robsim_base::Diagnostic;
use robsim_base::units::Kind;

use super::figure::{Figure, Section, Still};
use crate::chart::{Color, Stroke, Unit};

const HEIGHT: f64 = 210.0;
const MOST_SECTIONS: usize = 24;

pub fn sections(answers: &Answers) -> Result<Vec<Section>, Diagnostic> {
    let section = |own: &Response| {
        let band =
            answers.bands.iter().find(|band| own.name.strip_prefix("margin of ").unwrap_or(&own.name) == band.name);
        let figures = band.map(over_time).into_iter().chain([spread(own)]).chain(causes(own));
        Ok(Section { title: own.name.clone(), note: String::new(), figures: figures.collect::<Result<_, _>>()? })
    };
    let cases = (!answers.scatters.is_empty()).then(|| {
        let figures = answers.scatters.iter().take(MOST_SECTIONS).map(scatter).collect::<Result<_, _>>()?;
        Ok(Section { title: "The cases".into(), note: String::new(), figures })
    });
    cases.into_iter().chain(answers.responses.iter().take(MOST_SECTIONS).map(section)).collect()
}

fn unit(scale: &Scale) -> Unit {
    match scale {
        Scale::Of(kind) => (*kind).into(),
        Scale::Own(symbol) => Unit::plain(ustr::ustr(symbol).as_str()),
    }
}

fn scatter(own: &Scatter) -> Result<Figure, Diagnostic> {
    let dots = |passed: bool| own.dots.iter().filter(|own| own.2 == passed).map(|own| vec![(own.0, own.1)]).collect();
    let best = Some(own.line.clone()).filter(|own| own.len() > 1).into_iter().collect();
    Still {
        title: &own.title,
        remark: String::new(),
        up: (unit(&own.up), None),
        across: (&own.across.0, unit(&own.across.1), range(own.dots.iter().map(|own| own.0))),
        groups: vec![
            ("best so far", Stroke::thin(Color::INK), best),
            ("failed", Stroke::thin(Color::LIMIT), dots(false)),
            ("passed", Stroke::for_curve(0), dots(true)),
        ],
        marked: None,
    }
    .draw(HEIGHT)
}

/// With a little room at both ends.
fn range(values: impl Iterator<Item = f64>) -> [f64; 2] {
    let [lower, upper] = values.fold([f64::INFINITY, f64::NEG_INFINITY], |all, own| [all[0].min(own), all[1].max(own)]);
    let room = (0.03 * (upper - lower)).max(1e-9 * upper.abs()).max(1e-12);
    [lower - room, upper + room]
}

fn over_time(band: &Band) -> Result<Figure, Diagnostic> {
    let lines = |levels: &[usize]| {
        levels
            .iter()
            .map(|&level| band.time.iter().zip(&band.levels).map(|own| (*own.0, own.1[level])).collect())
            .collect()
    };
    let groups = vec![
        ("median", Stroke::for_curve(0), lines(&[2])),
        ("5 % and 95 %", Stroke::thin(Color::CURVES[1]), lines(&[1, 3])),
        ("lowest and highest", Stroke::thin(Color::AXIS), lines(&[0, 4])),
    ];
    let across = ("Time", Kind::Time.into(), [0.0, band.time.last().copied().unwrap_or(1.0)]);
    Still {
        title: "Its signal over time",
        remark: String::new(),
        up: (band.kind.into(), None),
        across,
        groups,
        marked: None,
    }
    .draw(HEIGHT)
}

fn spread(own: &Response) -> Result<Figure, Diagnostic> {
    const POINTS: usize = 200;
    let (last, points) = (own.sorted.len() - 1, POINTS.min(own.sorted.len()));
    let line =
        (0..=points).map(|point| (own.sorted[point * last / points], 100.0 * point as f64 / points as f64)).collect();
    // A bound that is far off would squeeze the curve.
    let room = 3.0 * (own.highest - own.lowest);
    let bounds =
        own.bounds.into_iter().flatten().filter(|bound| (own.lowest - room..=own.highest + room).contains(bound));
    Still {
        title: "Share of cases below",
        remark: String::new(),
        up: (Unit::plain("%"), Some([0.0, 100.0])),
        across: ("Value", own.kind.into(), range(own.sorted.iter().copied().chain(bounds.clone()))),
        groups: vec![
            ("", Stroke::for_curve(0), vec![line]),
            ("bound", Stroke::LIMIT, bounds.map(|own| vec![(own, 0.0), (own, 100.0)]).collect()),
        ],
        marked: None,
    }
    .draw(HEIGHT)
}

fn causes(response: &Response) -> impl Iterator<Item = Result<Figure, Diagnostic>> {
    const MOST: usize = 4;
    response.causes.iter().filter(|own| !own.points.is_empty()).take(MOST).map(|own| {
        let plot = scatter(&Scatter {
            title: format!("By {}", own.name),
            across: (own.name.clone(), Scale::Own(own.unit.clone())),
            up: Scale::Of(response.kind),
            dots: own.points.clone(),
            line: Vec::new(),
        });
        Ok(Figure { remark: format!("{:.0} % of the variance", 100.0 * own.alone.share), ..plot? })
    })
}
