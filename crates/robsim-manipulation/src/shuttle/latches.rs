//! Latches that take their time: those of the arm's cradle, and those of a payload's trunnions.

#[derive(Clone, Copy, Debug)]
pub(super) struct Latches {
    /// From 0, which is released, to 1.
    pub travel: f64,
    /// From when they have closed until they are fully open.
    pub holds: bool,
    /// Whether they were told to close when their load was ready. It is none while they are told to open.
    is_armed: Option<bool>,
}

impl Latches {
    pub fn new(holds: bool) -> Self {
        Self { travel: holds.into(), holds, is_armed: None }
    }

    /// They close only on what `is_ready`. `part` is the share of their whole travel that one step makes.
    pub fn advance(&mut self, is_told_to_close: bool, is_ready: bool, part: f64) {
        self.is_armed = is_told_to_close.then(|| self.is_armed.unwrap_or(is_ready));
        let change = self.is_armed.map_or(-part, |is_armed| part * f64::from((is_armed && is_ready) || self.holds));
        self.travel = (self.travel + change).clamp(0.0, 1.0);
        self.holds = self.travel == 1.0 || (self.holds && self.travel > 0.0);
    }
}
