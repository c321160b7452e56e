//! What a node can be told and what it answers, and how that lies in the row.

use robsim_base::units::Kind;
use robsim_sim::{Shape, Signal, Time};

use crate::{Spot, Stance, every};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Primitive,
    Mobility,
    Vehicle,
    Section,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Idle,
    Executing,
    Done,
    Failed,
    /// It has left its tolerance and goes on, so it will end as failed.
    Straying,
}

/// An arc of constant curvature. With no length it turns on the spot, and with a negative one it goes backwards.
#[derive(Clone, Copy, Debug)]
pub struct Leg {
    pub length: f64,
    /// To the left.
    pub turn: f64,
    pub tolerance: f64,
}

/// A speed of zero is the vehicle's usual one, here and below.
#[derive(Clone, Debug)]
pub struct Course {
    pub speed: f64,
    pub start: Stance,
    pub legs: Vec<Leg>,
}

/// Between two bearings in the world, anticlockwise from the first. With no period, the head looks ahead.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sweep {
    pub from: f64,
    pub to: f64,
    pub period: f64,
}

#[derive(Clone, Debug, Default)]
pub struct Route {
    pub speed: f64,
    /// How near it must come to the last point.
    pub tolerance: f64,
    pub sweep: Sweep,
    pub points: Vec<Spot>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    GoTo,
    Search,
    /// Its share first, which the section gives it.
    SearchShare,
}

#[derive(Clone, Copy, Debug)]
pub struct Mission {
    pub aim: Aim,
    /// The seconds that it gives to be spared one second at a risk of 1.
    pub caution: f64,
    pub goal: Spot,
    /// The time in which it is to arrive, or zero.
    pub within: f64,
    pub area: [Spot; 2],
}

#[derive(Clone, Debug)]
pub enum Command {
    Stop,
    /// From outside: its superior is in charge again.
    Resume,
    Course(Course),
    Route(Route),
    Mission(Mission),
}

const NUMBER: Shape = Shape::Scalar(Kind::Number);
const SPEED: (&str, Shape) = ("speed", Shape::Scalar(Kind::Speed));

impl Course {
    pub const MOST_LEGS: usize = 16;
    /// The place of its start among a command's numbers.
    pub(super) const START: usize = 3;

    /// Each leg, with where it starts.
    pub fn placed(&self) -> impl Iterator<Item = (Stance, Leg)> {
        self.legs.iter().scan(self.start, |at, &leg| Some((std::mem::replace(at, leg.along(*at, 1.0)), leg)))
    }

    /// How far `at` is from the nearest leg, and the tolerance of that.
    pub fn deviation(&self, at: Spot) -> Option<[f64; 2]> {
        self.placed().map(|(start, leg)| [leg.distance(start, at), leg.tolerance]).min_by(|a, b| a[0].total_cmp(&b[0]))
    }
}

impl Leg {
    /// After this share of it.
    pub fn along(&self, start: Stance, share: f64) -> Stance {
        start.after(Spot::new(share * self.length, 0.0), share * self.turn)
    }

    fn distance(&self, start: Stance, at: Spot) -> f64 {
        let end = self.along(start, 1.0).at;
        if self.turn.abs() < 1e-9 || self.length == 0.0 {
            return at.nearest_between(start.at, end).distance(at);
        }
        let center = start.carry(Spot::new(0.0, self.length / self.turn));
        let (first, own) = (start.at - center, at - center);
        let angle = (first.cross(own).atan2(first.dot(own)) * self.turn.signum()).rem_euclid(std::f64::consts::TAU);
        if angle <= self.turn.abs() {
            (own.norm() - first.norm()).abs()
        } else {
            at.distance(start.at).min(at.distance(end))
        }
    }
}

impl Route {
    pub const MOST_POINTS: usize = 32;
}

impl Level {
    pub const NAMES: [(&str, Self); 4] = [
        ("primitive", Self::Primitive),
        ("mobility", Self::Mobility),
        ("vehicle", Self::Vehicle),
        ("section", Self::Section),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }

    /// Between two updates of its node.
    pub(crate) fn period(self, step: Time) -> Time {
        let seconds = match self {
            Self::Primitive => 0.02,
            Self::Mobility | Self::Vehicle => 0.1,
            Self::Section => 0.5,
        };
        every(seconds, step)
    }

    /// Of a command to it.
    pub fn width(self) -> usize {
        self.fields().into_iter().map(|own| own.1.width()).sum()
    }

    /// The signals of a command to it, which lie end to end.
    pub(super) fn fields(self) -> Vec<(&'static str, Shape)> {
        let sweep = Shape::Named(&[("from", Kind::Angle), ("to", Kind::Angle), ("period", Kind::Time)]);
        let own = match self {
            Self::Primitive => vec![
                SPEED,
                ("start", Stance::SHAPE),
                ("count", NUMBER),
                ("arcs", Shape::List(Kind::Number, 3 * Course::MOST_LEGS)),
            ],
            Self::Mobility => vec![
                SPEED,
                ("tolerance", Shape::Scalar(Kind::Length)),
                ("sweep", sweep),
                ("count", NUMBER),
                ("route", Shape::Bulk(Kind::Length, 2 * Route::MOST_POINTS)),
            ],
            Self::Vehicle | Self::Section => {
                vec![
                    ("caution", NUMBER),
                    ("goal", Spot::SHAPE),
                    ("within", Shape::Scalar(Kind::Time)),
                    ("area", Shape::List(Kind::Length, 4)),
                ]
            }
        };
        [vec![("number", NUMBER), ("kind", NUMBER)], own].concat()
    }
}

impl State {
    pub const NAMES: [&str; 5] = ["idle", "executing", "done", "failed", "straying"];
    pub(super) const SHAPE: Shape = Shape::Named(&[("number", Kind::Number), ("state", Kind::Number)]);

    /// Of a node's `status`, if that is about the command of this number.
    pub(super) fn of(status: &[f64], number: f64) -> Option<Self> {
        [Self::Idle, Self::Executing, Self::Done, Self::Failed, Self::Straying]
            .get(status[1] as usize)
            .copied()
            .filter(|_| status[0] == number)
    }

    pub(super) fn is_over(self) -> bool {
        matches!(self, Self::Done | Self::Failed)
    }
}

impl Command {
    pub(super) const RESUME: f64 = -1.0;

    /// All its numbers from its kind on. Those that are missing at the end are zero.
    pub fn encode(&self) -> Vec<f64> {
        match self {
            Self::Stop => vec![0.0],
            Self::Resume => vec![Self::RESUME],
            Self::Course(Course { speed, start, legs }) => {
                let head = [1.0, *speed, start.at.x, start.at.y, start.heading, legs.len() as f64];
                head.into_iter().chain(legs.iter().flat_map(|own| [own.length, own.turn, own.tolerance])).collect()
            }
            Self::Route(Route { speed, tolerance, sweep, points }) => {
                let head = [1.0, *speed, *tolerance, sweep.from, sweep.to, sweep.period, points.len() as f64];
                head.into_iter().chain(points.iter().flat_map(|own| own.to_array())).collect()
            }
            &Self::Mission(Mission { aim, caution, goal, within, area: [lower, upper] }) => {
                vec![2.0 + aim as usize as f64, caution, goal.x, goal.y, within, lower.x, lower.y, upper.x, upper.y]
            }
        }
    }

    /// `numbers` are those of a whole command. What makes no sense is a stop, since a user's node may have written it.
    pub fn decode(level: Level, numbers: &[f64]) -> Self {
        match (level, numbers[1] as i64, &numbers[2..]) {
            (Level::Primitive, 1, &[speed, x, y, heading, count, ref legs @ ..]) => {
                let legs = legs.as_chunks().0.iter().take(count as usize);
                let legs = legs
                    .map(|&[length, turn, tolerance]| Leg {
                        length: length.clamp(-1e4, 1e4),
                        turn: turn.clamp(-100.0, 100.0),
                        tolerance: tolerance.clamp(1e-3, 10.0),
                    })
                    .collect();
                Self::Course(Course { speed, start: Stance { at: Spot::new(x, y), heading }, legs })
            }
            (Level::Mobility, 1, &[speed, tolerance, from, to, period, count, ref points @ ..]) => {
                let points = points.chunks_exact(2).take(count as usize).map(Spot::from_slice).collect();
                Self::Route(Route { speed, tolerance, sweep: Sweep { from, to, period }, points })
            }
            (Level::Vehicle | Level::Section, kind @ 2..=4, &[caution, x, y, within, ref area @ ..]) => {
                Self::Mission(Mission {
                    aim: [Aim::GoTo, Aim::Search, Aim::SearchShare][kind as usize - 2],
                    caution: caution.max(0.0),
                    goal: Spot::new(x, y),
                    within,
                    area: [Spot::from_slice(area), Spot::from_slice(&area[2..])],
                })
            }
            _ => Self::Stop,
        }
    }

    /// Writes it to `orders` under the next number.
    pub(super) fn give(&self, orders: Signal, row: &mut [f64]) {
        let numbers = std::iter::once(row[orders.start] + 1.0).chain(self.encode()).chain(std::iter::repeat(0.0));
        row[orders.range()].iter_mut().zip(numbers).for_each(|(own, number)| *own = number);
    }
}

/// Tells when the numbers of a signal have changed.
#[derive(Clone, Default)]
pub(super) struct Inbox(Vec<f64>);

impl Inbox {
    /// At first they are taken to have been zero.
    pub fn fresh<'a>(&mut self, numbers: &'a [f64]) -> Option<&'a [f64]> {
        self.0.resize(numbers.len(), 0.0);
        (self.0 != numbers).then(|| self.0.copy_from_slice(numbers)).map(|()| numbers)
    }
}

/// For people.
impl std::fmt::Display for Command {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let place = |own: Spot| format!("({:.1}, {:.1})", own.x, own.y);
        out.write_str(&match self {
            Self::Stop => "stop".into(),
            Self::Resume => "resume".into(),
            Self::Course(own) => {
                let length = own.legs.iter().fold(0.0, |sum, own| sum + own.length.abs());
                format!("follow {} of {length:.1} m", robsim_base::display::count(own.legs.len(), "arc"))
            }
            Self::Route(Route { points, sweep, .. }) => match (points.last(), sweep.period > 0.0) {
                (Some(&last), is_sweeping) => {
                    format!("drive to {}{}", place(last), if is_sweeping { ", sweeping" } else { "" })
                }
                (None, is_sweeping) => if is_sweeping { "sweep" } else { "wait" }.into(),
            },
            Self::Mission(own) => match own.aim {
                Aim::GoTo => format!("go to {}", place(own.goal)),
                Aim::Search => "search".into(),
                Aim::SearchShare => "search its share".into(),
            },
        })
    }
}
