//! What a law knows of a joint's position and speed.

use robsim_base::Real;
use robsim_sim::{Signal, StateName, Time, Visit};

/// A signal, and what turns it into the joint's own units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Measured {
    pub signal: Signal,
    pub scale: f64,
}

impl Measured {
    #[inline(always)]
    pub fn read<T: Real>(self, row: &[T]) -> T {
        row[self.signal.start] * T::of(self.scale)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Feedback {
    pub position: Measured,
    /// With none, the speed comes from the change in position.
    pub speed: Option<Measured>,
}

impl Feedback {
    pub fn signals(&self) -> impl Iterator<Item = Signal> + use<> {
        [Some(self.position), self.speed].into_iter().flatten().map(|own| own.signal)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Reader<T> {
    feedback: Feedback,
    period: f64,
    last: Option<T>,
}

robsim_base::blend!(Reader { last } equal { feedback, period });

impl<T: Real> Reader<T> {
    pub fn new(feedback: Feedback, period: Time) -> Self {
        Self { feedback, period: period.seconds(), last: None }
    }

    /// Position and speed. With only one position so far, the speed is taken to be `expected`.
    #[inline(always)]
    pub fn read(&mut self, row: &[T], expected: T) -> [T; 2] {
        let position = self.feedback.position.read(row);
        match (self.feedback.speed, self.last.replace(position)) {
            (Some(own), _) => [position, own.read(row)],
            (None, Some(last)) => [position, (position - last) / T::of(self.period)],
            (None, None) => [position, expected],
        }
    }

    /// `near` is an output of the law.
    pub fn visit(&mut self, near: Signal, visit: Visit<T>) {
        if self.feedback.speed.is_none() {
            visit(StateName(near.start, "last_position", None), self.last.as_mut().unwrap_or(&mut T::zero()));
        }
    }
}
