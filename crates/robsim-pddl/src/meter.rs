//! Asks the caller whether to go on, about as often whatever the size of the task.

use crate::Failure;

pub struct Meter<'a> {
    goes_on: Option<&'a (dyn Fn() -> bool + Sync)>,
    since_asked: usize,
}

impl<'a> Meter<'a> {
    /// In turns of an inner loop: about a millisecond.
    const BETWEEN_ASKING: usize = 1 << 16;

    pub fn new(goes_on: Option<&'a (dyn Fn() -> bool + Sync)>) -> Self {
        Self { goes_on, since_asked: Self::BETWEEN_ASKING }
    }

    #[inline]
    pub fn spend(&mut self, work: usize) -> Result<(), Failure> {
        self.since_asked += work;
        if self.since_asked < Self::BETWEEN_ASKING {
            return Ok(());
        }
        self.since_asked = 0;
        if self.goes_on.is_none_or(|ask| ask()) { Ok(()) } else { Err(Failure::Cancelled) }
    }
}
