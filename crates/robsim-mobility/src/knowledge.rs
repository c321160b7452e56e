//! Points, lines and polygons with attributes, in and out as GeoJSON (RFC 7946).

use robsim_base::{Diagnostic, limits};
use serde_json::{Map, Value, json};

use crate::{Globe, Spot};

#[derive(Clone, Debug)]
pub enum Figure {
    Point(Spot),
    Line(Vec<Spot>),
    /// Its outline and then its holes. Each ends where it starts.
    Polygon(Vec<Vec<Spot>>),
}

#[derive(Clone, Debug)]
pub struct Feature {
    pub figures: Vec<Figure>,
    pub properties: Map<String, Value>,
}

/// The risk of a place that must not be entered.
pub const FORBIDDEN: f64 = 1e6;

impl Figure {
    pub fn rectangle([lower, upper]: [Spot; 2]) -> Self {
        Self::Polygon(vec![vec![lower, Spot::new(upper.x, lower.y), upper, Spot::new(lower.x, upper.y), lower]])
    }

    pub fn lines(&self) -> Vec<&[Spot]> {
        match self {
            Self::Point(own) => vec![std::slice::from_ref(own)],
            Self::Line(own) => vec![own],
            Self::Polygon(own) => own.iter().map(Vec::as_slice).collect(),
        }
    }

    /// Whether `at` is inside it, or within `reach` of it.
    pub(crate) fn covers(&self, at: Spot, reach: f64) -> bool {
        let lines = self.lines();
        let edges = || lines.iter().flat_map(|own| own.iter().zip(own.iter().skip(1).chain(own.last())));
        let is_crossed = |(a, b): &(&Spot, &Spot)| {
            (a.y > at.y) != (b.y > at.y) && at.x < a.x + (at.y - a.y) / (b.y - a.y) * (b.x - a.x)
        };
        (matches!(self, Self::Polygon(_)) && edges().filter(is_crossed).count() % 2 == 1)
            || edges().any(|(a, b)| at.nearest_between(*a, *b).distance(at) <= reach)
    }
}

impl Feature {
    pub fn new(figures: Vec<Figure>, properties: Value) -> Self {
        Self { figures, properties: if let Value::Object(own) = properties { own } else { Map::new() } }
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.properties.get(key)?.as_str()
    }

    pub fn points(&self) -> impl Iterator<Item = Spot> {
        self.figures.iter().flat_map(Figure::lines).flatten().copied()
    }

    /// The corners of the box around it.
    pub fn bounds(&self) -> [Spot; 2] {
        let bounds = robsim_model::Bounds::of_points(self.points().map(|own| own.at_height(0.0))).unwrap_or_default();
        [bounds.lower, bounds.upper].map(Spot::below)
    }

    /// With how far around it that holds.
    pub(crate) fn risk(&self) -> Option<(f64, f64)> {
        let kind = self.text("kind").unwrap_or_default().to_lowercase().replace(['_', '-', ' '], "");
        let (number, is_wall) = (|key| self.properties.get(key).and_then(Value::as_f64), kind == "wall");
        let risk = if is_wall || kind == "keepout" { FORBIDDEN } else { number("risk")? };
        let is_area = self.figures.iter().all(|own| matches!(own, Figure::Polygon(_)));
        Some((risk.min(FORBIDDEN), number("radius").unwrap_or(if is_wall || is_area { 0.0 } else { 0.5 })))
    }
}

fn list(value: &Value) -> Result<&[Value], String> {
    value.as_array().map(Vec::as_slice).ok_or_else(|| format!("`{:.40}` must be a list", value.to_string()))
}

fn position(value: &Value, globe: Option<Globe>) -> Result<Spot, String> {
    let numbers: Option<Vec<f64>> = list(value)?.iter().map(|own| own.as_f64().filter(|own| own.abs() < 1e9)).collect();
    match (numbers.as_deref(), globe) {
        (Some(&[x, y, ..]), None) => Ok(Spot::new(x, y)),
        (Some(&[x, y, ..]), Some(globe)) if x.abs() <= 180.0 && y.abs() <= 90.0 => {
            Ok(globe.spot([x, y].map(f64::to_radians)))
        }
        (_, None) => Err("a position is x and y, in metres".into()),
        _ => Err("with an `arena.origin`, a position is longitude and latitude, in degrees".into()),
    }
}

fn figures(geometry: &Value, globe: Option<Globe>) -> Result<Vec<Figure>, String> {
    let line = |value: &Value, least: usize| {
        let points = list(value)?.iter().map(|own| position(own, globe)).collect::<Result<Vec<_>, _>>()?;
        let is_sound = points.len() >= least && (least < 4 || points.first() == points.last());
        is_sound
            .then_some(points)
            .ok_or_else(|| "a line has two positions or more, and a ring has four and ends where it starts".to_owned())
    };
    let (kind, coordinates) = (geometry["type"].as_str().unwrap_or_default(), &geometry["coordinates"]);
    let single = kind.strip_prefix("Multi").unwrap_or(kind);
    let figure = |own: &Value| match single {
        "Point" => position(own, globe).map(Figure::Point),
        "LineString" => line(own, 2).map(Figure::Line),
        _ => list(own)?.iter().map(|own| line(own, 4)).collect::<Result<_, _>>().map(Figure::Polygon),
    };
    match kind {
        _ if geometry.is_null() => Ok(Vec::new()),
        "GeometryCollection" => Ok(list(&geometry["geometries"])?
            .iter()
            .map(|own| figures(own, globe))
            .collect::<Result<Vec<_>, _>>()?
            .concat()),
        _ if !["Point", "LineString", "Polygon"].contains(&single) => {
            Err(format!("`{kind:.40}` is no type of geometry"))
        }
        _ if kind == single => Ok(vec![figure(coordinates)?]),
        _ => list(coordinates)?.iter().map(figure).collect(),
    }
}

/// A collection, a feature or a bare geometry. With no `globe`, positions are in metres.
pub fn read(document: &Value, globe: Option<Globe>) -> Result<Vec<Feature>, Diagnostic> {
    let feature = |own: &Value| {
        let feature = match own["type"].as_str() {
            Some("Feature") => Feature::new(figures(&own["geometry"], globe)?, own["properties"].clone()),
            _ => Feature::new(figures(own, globe)?, Value::Null),
        };
        let is_odd = |key: &&str| {
            feature
                .properties
                .get(*key)
                .is_some_and(|own| !own.is_null() && !own.as_f64().is_some_and(|own| own >= 0.0))
        };
        ["risk", "radius"]
            .into_iter()
            .find(is_odd)
            .map(|key| format!("`{key}` must be a number, zero or more"))
            .map_or(Ok(feature), Err)
    };
    let is_collection = document["type"] == "FeatureCollection";
    let all = if is_collection {
        list(&document["features"]).map_err(Diagnostic::error)?
    } else {
        std::slice::from_ref(document)
    };
    let numbered =
        |(index, own)| feature(own).map_err(|why: String| Diagnostic::error(format!("feature {}: {why}", index + 1)));
    let all: Vec<Feature> = all.iter().enumerate().map(numbered).collect::<Result<_, _>>()?;
    within_limits(&all).map(|()| all)
}

pub(crate) fn within_limits(all: &[Feature]) -> Result<(), Diagnostic> {
    let fits = all.len() <= limits::FEATURES && all.iter().flat_map(Feature::points).count() <= limits::FEATURE_POINTS;
    let cause =
        || format!("the store takes {} features, with {} positions in all", limits::FEATURES, limits::FEATURE_POINTS);
    fits.then_some(()).ok_or_else(|| Diagnostic::error(cause()))
}

pub fn write(features: &[Feature], globe: Option<Globe>) -> Value {
    // To a tenth of a millimetre.
    let position = |own: &Spot| match globe {
        Some(globe) => globe.angles(*own).map(|own| (own.to_degrees() * 1e9).round() / 1e9),
        None => own.to_array().map(|own| (own * 1e4).round() / 1e4),
    };
    let line = |own: &Vec<Spot>| json!(own.iter().map(position).collect::<Vec<_>>());
    let parts = |own: &Figure| match own {
        Figure::Point(own) => ("Point", json!(position(own))),
        Figure::Line(own) => ("LineString", line(own)),
        Figure::Polygon(own) => ("Polygon", own.iter().map(line).collect()),
    };
    let geometry = |(kind, coordinates): (&str, Value)| json!({"type": kind, "coordinates": coordinates});
    let feature = |own: &Feature| {
        let all: Vec<_> = own.figures.iter().map(parts).collect();
        let geometry = match &all[..] {
            [] => Value::Null,
            [only] => geometry(only.clone()),
            [first, ..] if all.iter().all(|own| own.0 == first.0) => {
                geometry((&format!("Multi{}", first.0), all.iter().map(|own| own.1.clone()).collect()))
            }
            _ => json!({"type": "GeometryCollection", "geometries": all.into_iter().map(geometry).collect::<Value>()}),
        };
        json!({"type": "Feature", "geometry": geometry, "properties": own.properties})
    };
    json!({"type": "FeatureCollection", "features": features.iter().map(feature).collect::<Value>()})
}
