//! How far along a path a motion is at each time.

use crate::Setpoint;

/// Cubic pieces, from rest at 0 to rest at 1.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TimeLaw {
    /// Of each: when it starts, how, and its jerk.
    pub(super) pieces: Vec<(f64, Setpoint, f64)>,
    pub duration: f64,
}

pub(super) fn after(Setpoint { position, velocity, acceleration }: Setpoint, jerk: f64, time: f64) -> Setpoint {
    Setpoint {
        position: position + time * (velocity + time * (acceleration / 2.0 + time * jerk / 6.0)),
        velocity: velocity + time * (acceleration + time * jerk / 2.0),
        acceleration: acceleration + time * jerk,
    }
}

impl TimeLaw {
    /// With these squares of its rate at `marks`, and a steady acceleration between them.
    pub(super) fn through(marks: &[f64], squares: &[f64]) -> Self {
        let mut law = Self::default();
        for ([from, to], [first, second]) in marks.array_windows().zip(squares.array_windows()) {
            let acceleration = (second - first) / (2.0 * (to - from));
            law.pieces.push((law.duration, Setpoint { position: *from, velocity: first.sqrt(), acceleration }, 0.0));
            law.duration += 2.0 * (to - from) / (first.sqrt() + second.sqrt());
        }
        law
    }

    pub fn at(&self, time: f64) -> Setpoint {
        match self.pieces.partition_point(|own| own.0 <= time).checked_sub(1).map(|last| self.pieces[last]) {
            _ if time >= self.duration => Setpoint::at_rest(1.0),
            Some((start, first, jerk)) => after(first, jerk, time - start),
            None => Setpoint::default(),
        }
    }

    /// Each piece with its length.
    pub(super) fn spans(&self) -> impl Iterator<Item = (f64, Setpoint, f64)> {
        let ends = self.pieces.iter().skip(1).map(|own| own.0).chain([self.duration]);
        self.pieces.iter().zip(ends).map(|(own, end)| (end - own.0, own.1, own.2))
    }

    pub(super) fn stretched(mut self, factor: f64) -> Self {
        for (start, Setpoint { velocity, acceleration, .. }, jerk) in &mut self.pieces {
            (*start, *velocity) = (*start * factor, *velocity / factor);
            (*acceleration, *jerk) = (*acceleration / factor.powi(2), *jerk / factor.powi(3));
        }
        Self { duration: self.duration * factor, ..self }
    }

    /// The mean over the last `window`, of a law with no jerk. Each jump in its acceleration becomes a ramp that long.
    pub(super) fn averaged(&self, window: f64) -> Self {
        let starts = || self.pieces.iter().map(|own| own.0).chain([self.duration]);
        let mut times: Vec<f64> = starts().chain(starts().map(|own| own + window)).collect();
        times.sort_by(f64::total_cmp);
        times.dedup_by(|a, b| *a - *b < 1e-12 * window);
        let (mut law, mut position) = (Self { pieces: Vec::new(), duration: self.duration + window }, 0.0);
        for &[from, to] in times.array_windows() {
            let [now, before] = [0.0, window].map(|back| self.at(0.5 * (from + to) - back));
            let middle = Setpoint {
                position: 0.0,
                velocity: (now.position - before.position) / window,
                acceleration: (now.velocity - before.velocity) / window,
            };
            let jerk = (now.acceleration - before.acceleration) / window;
            let first = Setpoint { position, ..after(middle, jerk, 0.5 * (from - to)) };
            law.pieces.push((from, first, jerk));
            position = after(first, jerk, to - from).position;
        }
        law
    }
}
