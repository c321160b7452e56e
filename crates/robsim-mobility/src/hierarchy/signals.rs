//! The signals of the nodes. `docs/autonomy.md` lists them for users.

use robsim_base::Vec3;
use robsim_base::units::Kind;
use robsim_sim::{Shape, Signal, SignalTable};

use super::{Autonomy, Level, MEMBER, MOST_VICTIMS, State, Team};
use crate::sensors::Sense;
use crate::{Spot, Stance, Vehicle};

const NUMBER: Shape = Shape::Scalar(Kind::Number);
const TIME: Shape = Shape::Scalar(Kind::Time);
const VICTIMS: Shape = Shape::Bulk(Kind::Length, 3 * MOST_VICTIMS);

#[derive(Clone, Debug)]
pub struct NodeSignals {
    pub level: Level,
    /// What it obeys.
    pub command: Signal,
    /// The number of a command, and how that stands.
    pub status: Signal,
    /// Commands from the task and from outside, and the answer to the task. They are private.
    pub mailboxes: [Signal; 2],
    pub answer: Signal,
}

#[derive(Clone, Debug)]
pub struct PrimitiveSignals {
    pub node: NodeSignals,
    pub pose: Signal,
    pub cloud: Option<CloudSignals>,
}

/// The last scan, in the world.
#[derive(Clone, Copy, Debug)]
pub struct CloudSignals {
    pub time: Signal,
    /// The vehicle's pose then, and where the scanner was.
    pub pose: Signal,
    pub viewpoint: Signal,
    /// For each beam: x, y, z, and 1 if it has met something.
    pub points: Signal,
}

#[derive(Clone, Debug)]
pub struct MobilitySignals {
    pub node: NodeSignals,
    pub orders: Signal,
    pub pose: Signal,
    /// From what the primitive level reckons to the world.
    pub correction: Signal,
    pub map_time: Signal,
    pub map_origin: Signal,
    /// Elevation, range, hits, and the probability of an obstacle.
    pub layers: [Signal; 4],
}

/// What a vehicle level tells the others.
#[derive(Clone, Debug)]
pub struct Findings {
    pub target: Signal,
    pub victims_found: Signal,
    pub victims: Signal,
    pub chart: Signal,
}

/// As they have come by radio.
#[derive(Clone, Debug)]
pub struct Reports {
    pub time: Signal,
    pub status: Signal,
    pub pose: Signal,
    pub findings: Findings,
}

/// What has come to a vehicle by radio.
#[derive(Clone, Debug)]
pub struct News {
    pub orders: Signal,
    pub share: Signal,
    pub chart: Signal,
    pub risk: Signal,
    /// The other vehicles.
    pub others: Signal,
}

#[derive(Clone, Debug)]
pub struct PlannerSignals {
    pub node: NodeSignals,
    pub orders: Signal,
    pub findings: Findings,
    /// Of its route: the time that it takes, and the risk along it.
    pub outlook: [Signal; 2],
    pub is_linked: Signal,
    pub reports: Reports,
    pub team: News,
}

#[derive(Clone, Debug)]
pub struct HierarchySignals {
    pub primitive: PrimitiveSignals,
    pub mobility: Option<MobilitySignals>,
    pub vehicle: Option<PlannerSignals>,
    /// Deviation, tolerance, the error of its position, and how long it has been stuck.
    pub scores: [Signal; 4],
}

#[derive(Clone, Debug)]
pub struct TeamSignals {
    pub section: NodeSignals,
    /// For each vehicle: its orders, and its share.
    pub orders: Vec<[Signal; 2]>,
    /// For each: 0 if it is lost, 1 if it searches, and 2 if it has nothing to do.
    pub members: Signal,
    /// Of the store.
    pub chart: Signal,
    pub risk: Signal,
    pub vehicles: Signal,
    pub victims_found: Signal,
    pub victims: Signal,
}

/// Adds signals whose paths start alike.
struct Stem<'a>(&'a mut SignalTable, String);

impl Stem<'_> {
    fn add(&mut self, part: &str, shape: Shape) -> Signal {
        self.0.add(format!("{}/{part}", self.1), shape)
    }

    /// What only repeats another signal.
    fn unrecorded(&mut self, part: &str, shape: Shape) -> Signal {
        self.add(part, Shape::Bulk(Kind::Number, shape.width()))
    }

    fn orders(&mut self, part: &str, level: Level) -> Signal {
        let start = self.0.next();
        Signal {
            start,
            width: level
                .fields()
                .into_iter()
                .map(|(name, shape)| self.unrecorded(&format!("{part}/{name}"), shape).width)
                .sum(),
        }
    }

    fn node(&mut self, level: Level) -> NodeSignals {
        let start = self.0.next();
        let width =
            level.fields().into_iter().map(|(name, shape)| self.add(&format!("command/{name}"), shape).width).sum();
        let (command, status) = (Signal { start, width }, self.add("status", State::SHAPE));
        NodeSignals {
            level,
            command,
            status,
            mailboxes: [(); 2].map(|()| self.0.reserve(width)),
            answer: self.0.reserve(2),
        }
    }

    fn findings(&mut self, add: fn(&mut Self, &str, Shape) -> Signal, team: &Team) -> Findings {
        let (target, victims_found) = (add(self, "target", Spot::SHAPE), add(self, "victims_found", NUMBER));
        Findings {
            target,
            victims_found,
            victims: self.add("victims", VICTIMS),
            chart: self.add("chart", team.layer()),
        }
    }
}

impl Team {
    fn layer(&self) -> Shape {
        Shape::Bulk(Kind::Number, self.grid.count())
    }
}

impl HierarchySignals {
    pub(crate) fn new(
        table: &mut SignalTable,
        (name, vehicle, autonomy): (&str, &Vehicle, &Autonomy),
        team: Option<&Team>,
    ) -> Self {
        let mut own = Stem(table, format!("{name}/primitive"));
        let beams = autonomy.scanner.and_then(|own| {
            if let Sense::Scanner { fan, .. } = &vehicle.devices[own].sense { Some(fan.directions.len()) } else { None }
        });
        let primitive = PrimitiveSignals {
            node: own.node(Level::Primitive),
            pose: own.add("pose", Stance::SHAPE),
            cloud: beams.map(|count| CloudSignals {
                time: own.unrecorded("scan/time", TIME),
                pose: own.unrecorded("scan/pose", Stance::SHAPE),
                viewpoint: own.unrecorded("scan/viewpoint", Shape::Vector(Kind::Length)),
                points: own.add("scan/points", Shape::Bulk(Kind::Length, 4 * count)),
            }),
        };
        own.1 = format!("{name}/mobility");
        let mobility = (autonomy.level >= Level::Mobility).then(|| MobilitySignals {
            node: own.node(Level::Mobility),
            orders: own.orders("orders", Level::Primitive),
            pose: own.add("pose", Stance::SHAPE),
            correction: own.add("correction", Stance::SHAPE),
            map_time: own.unrecorded("map/time", TIME),
            map_origin: own.add("map/origin", Spot::SHAPE),
            layers: ["elevation", "range", "hits", "obstacle"]
                .map(|part| own.add(&format!("map/{part}"), Shape::Bulk(Kind::Number, autonomy.map_cells.pow(2)))),
        });
        let vehicle =
            team.filter(|_| autonomy.level >= Level::Vehicle).map(|team| PlannerSignals::new(&mut own, name, team));
        own.1 = format!("{name}/score");
        let scores = [
            ("deviation", Kind::Length),
            ("tolerance", Kind::Length),
            ("position_error", Kind::Length),
            ("stuck", Kind::Time),
        ];
        Self { primitive, mobility, vehicle, scores: scores.map(|(part, kind)| own.add(part, Shape::Scalar(kind))) }
    }

    /// From the lowest up.
    pub fn nodes(&self) -> impl Iterator<Item = &NodeSignals> {
        std::iter::once(&self.primitive.node)
            .chain(self.mobility.as_ref().map(|own| &own.node))
            .chain(self.vehicle.as_ref().map(|own| &own.node))
    }
}

impl PlannerSignals {
    fn new(own: &mut Stem, name: &str, team: &Team) -> Self {
        own.1 = format!("{name}/vehicle");
        let (node, orders, findings) =
            (own.node(Level::Vehicle), own.orders("orders", Level::Mobility), own.findings(Stem::add, team));
        let outlook = [own.add("route_time", TIME), own.add("route_risk", NUMBER)];
        own.1 = format!("{name}/reports");
        let reports = Reports {
            time: own.add("time", TIME),
            status: own.unrecorded("status", State::SHAPE),
            pose: own.unrecorded("pose", Stance::SHAPE),
            findings: own.findings(Stem::unrecorded, team),
        };
        own.1 = format!("{name}/team");
        let [share, chart, risk] = ["share", "chart", "risk"].map(|part| own.add(part, team.layer()));
        let others = own.add("others", Shape::Bulk(Kind::Number, MEMBER * team.names.len()));
        let team = News { orders: own.0.reserve(node.command.width), share, chart, risk, others };
        Self { node, orders, findings, outlook, is_linked: own.add("is_linked", NUMBER), reports, team }
    }
}

/// The places in a list of victims, of which so many are `found`.
fn listed(victims: Signal, found: Signal, row: &[f64]) -> impl Iterator<Item = Vec3> {
    row[victims.range()].chunks_exact(3).take(row[found.start] as usize).map(Vec3::from_slice)
}

impl Findings {
    pub(super) fn victims_in<'a>(&self, row: &'a [f64]) -> impl Iterator<Item = Vec3> + use<'a> {
        listed(self.victims, self.victims_found, row)
    }

    pub(super) fn all(&self) -> [Signal; 4] {
        [self.target, self.victims_found, self.victims, self.chart]
    }
}

impl Reports {
    pub(super) fn all(&self) -> impl Iterator<Item = Signal> + use<> {
        [self.time, self.status, self.pose].into_iter().chain(self.findings.all())
    }
}

impl TeamSignals {
    pub fn victims_in<'a>(&self, row: &'a [f64]) -> impl Iterator<Item = Vec3> + use<'a> {
        listed(self.victims, self.victims_found, row)
    }

    pub fn new(table: &mut SignalTable, team: &Team) -> Self {
        let mut own = Stem(table, "section".into());
        let (section, members) =
            (own.node(Level::Section), own.add("members", Shape::List(Kind::Number, team.names.len())));
        let orders = |name: &String| {
            [
                own.orders(&format!("orders/{name}"), Level::Vehicle),
                own.add(&format!("orders/{name}/share"), team.layer()),
            ]
        };
        let orders = team.names.iter().map(orders).collect();
        own.1 = "knowledge".into();
        Self {
            section,
            orders,
            members,
            chart: own.add("chart", team.layer()),
            risk: own.add("risk", team.layer()),
            vehicles: own.add("vehicles", Shape::Bulk(Kind::Number, MEMBER * team.names.len())),
            victims_found: own.add("victims_found", NUMBER),
            victims: own.add("victims", VICTIMS),
        }
    }
}
