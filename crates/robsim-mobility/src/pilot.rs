//! Steers a vehicle that it knows only by a pose and by the circles around it: to goals, or behind a leader.

use std::f64::consts::PI;
use std::sync::Arc;

use robsim_sim::{Block, Ports, Signal, Stop, Time};

use crate::{Spot, periodic, wrapped};

/// The things around a vehicle, the one with the least gap first.
#[derive(Clone, Copy, Debug)]
pub struct Sightings {
    pub count: Signal,
    /// Between centres, on the ground.
    pub distances: Signal,
    /// Anticlockwise from its heading.
    pub bearings: Signal,
    pub radii: Signal,
    /// The least between its own circle and another.
    pub gap: Signal,
}

#[derive(Clone, Debug)]
pub enum Destination {
    /// With how near it must come to each.
    Goals(Vec<Spot>, f64),
    Leader {
        position: Signal,
        is_there: Signal,
        distance: f64,
    },
}

#[derive(Clone, Debug)]
pub struct Piloting {
    pub vehicle: String,
    pub destination: Destination,
    pub speed: f64,
    pub turn_rate: f64,
    /// That it keeps between its circle and the others.
    pub margin: f64,
    pub is_there: Signal,
    pub position: Signal,
    /// Roll, pitch and yaw.
    pub orientation: Signal,
    pub radius: Signal,
    pub around: Sightings,
    /// The speed and the rate of turning.
    pub commands: [Signal; 2],
    /// How many goals it has reached, and how far the next one or the leader is.
    pub progress: [Signal; 2],
}

#[derive(Clone)]
pub struct Pilot {
    name: String,
    period: Time,
    terms: Arc<Piloting>,
    reached: usize,
}

impl Pilot {
    /// In which it means to close a gap in distance, and in heading.
    const LAGS: [f64; 2] = [1.0, 0.6];

    pub fn new(terms: &Arc<Piloting>, step: Time) -> Self {
        Self { name: format!("the pilot of `{}`", terms.vehicle), period: step, terms: terms.clone(), reached: 0 }
    }

    /// Where to head for, how far short of that to stop, and whether to go on from there.
    fn target(&mut self, place: Spot, row: &[f64]) -> Option<(Spot, f64, bool)> {
        match self.terms.destination {
            Destination::Goals(ref all, tolerance) => {
                self.reached += usize::from(all.get(self.reached).is_some_and(|own| own.distance(place) <= tolerance));
                all.get(self.reached).map(|&own| (own, 0.0, self.reached + 1 < all.len()))
            }
            Destination::Leader { position, is_there, distance } => {
                (row[is_there.start] > 0.0).then(|| (Spot::from_slice(&row[position.range()]), distance, false))
            }
        }
    }

    /// How far it can go straight along `bearing`, keeping `margin`.
    fn room(&self, bearing: f64, margin: f64, row: &[f64]) -> f64 {
        let (around, own) = (&self.terms.around, row[self.terms.radius.start] + margin);
        let entry = |index: usize| {
            let [distance, towards, radius] =
                [around.distances, around.bearings, around.radii].map(|own| row[own.start + index]);
            let centre = Spot::towards(towards - bearing) * distance;
            let half_chord = ((own + radius).powi(2) - centre.y * centre.y).sqrt();
            // From within the margin, it may still move away.
            (centre.x > 0.0 && half_chord > 0.0).then(|| (centre.x - half_chord).max(0.0))
        };
        (0..(row[around.count.start] as usize).min(around.distances.width))
            .filter_map(entry)
            .fold(f64::INFINITY, f64::min)
    }

    /// It takes the free heading that is nearest to the target's, and leans to its own so as not to dither.
    fn steer(&self, (bearing, way): (f64, f64), goes_on: bool, row: &[f64]) -> [f64; 2] {
        const HEADINGS: i32 = 90;
        let Piloting { speed, turn_rate, margin, .. } = *self.terms;
        let needed = way.min(4.0 * speed * Self::LAGS[0]);
        let headings = (-HEADINGS..HEADINGS).map(|own| wrapped(bearing + PI * f64::from(own) / f64::from(HEADINGS)));
        let cost = |own: &f64| wrapped(own - bearing).abs() + 0.6 * own.abs();
        let free = headings.filter(|&own| self.room(own, margin, row) >= needed);
        let Some(heading) = free.min_by(|a, b| cost(a).total_cmp(&cost(b))) else { return [0.0; 2] };
        let ahead = self.room(0.0, 0.5 * margin, row).min(if goes_on { f64::INFINITY } else { way });
        [
            speed.min(ahead / Self::LAGS[0]) * heading.cos().max(0.0),
            (heading / Self::LAGS[1]).clamp(-turn_rate, turn_rate),
        ]
    }
}

impl Block for Pilot {
    periodic!();

    fn ports(&self) -> Ports {
        let (own, around) = (&self.terms, &self.terms.around);
        let mut inputs = vec![own.is_there, own.position, own.orientation, own.radius];
        inputs.extend([around.count, around.distances, around.bearings, around.radii]);
        if let Destination::Leader { position, is_there, .. } = own.destination {
            inputs.extend([position, is_there]);
        }
        Ports { inputs, outputs: [own.commands, own.progress].concat(), ..Ports::default() }
    }

    fn update(&mut self, _: Time, row: &mut [f64]) -> Result<(), Stop> {
        /// Nearer than this it stands still.
        const NEAR: f64 = 0.02;
        let (place, heading) =
            (Spot::from_slice(&row[self.terms.position.range()]), row[self.terms.orientation.start + 2]);
        let target = (row[self.terms.is_there.start] > 0.0).then(|| self.target(place, row)).flatten();
        let commands = target.map(|(own, short, goes_on)| (own - place, own.distance(place) - short, goes_on));
        let commands = commands.filter(|own| own.1 > NEAR).map_or([0.0; 2], |(offset, way, goes_on)| {
            self.steer((wrapped(offset.bearing() - heading), way), goes_on, row)
        });
        let progress = [self.reached as f64, target.map_or(0.0, |own| own.0.distance(place))];
        let signals = self.terms.commands.iter().chain(&self.terms.progress);
        signals.zip(commands.into_iter().chain(progress)).for_each(|(own, value)| row[own.start] = value);
        Ok(())
    }
}
