//! Measurements that are played into a simulation, so that its signals can be held against others.

use std::sync::Arc;

use robsim_manipulation::CommandSignals;
use robsim_sim::{Block, Ports, Schedule, Signal, Stop, Time};

/// Each series has a value for each step.
#[derive(Clone, Debug, Default)]
pub struct Tape {
    /// By link: the position, velocity and acceleration of a joint whose actuator is ideal.
    pub motions: Vec<(usize, Vec<[f64; 3]>)>,
    pub inputs: Vec<(Signal, Vec<f64>)>,
    /// By link: the first position and velocity of a joint.
    pub starts: Vec<(usize, [f64; 2])>,
}

impl Tape {
    pub(crate) fn is_empty(&self) -> bool {
        self.motions.is_empty() && self.inputs.is_empty()
    }
}

#[derive(Clone)]
pub(crate) struct TapePlayer {
    pub tape: Arc<Tape>,
    /// For each of its motions.
    pub commands: Vec<CommandSignals>,
    pub step: Time,
}

impl Block for TapePlayer {
    fn name(&self) -> &str {
        "the data"
    }

    fn ports(&self) -> Ports {
        let outputs =
            self.commands.iter().flat_map(CommandSignals::all).chain(self.tape.inputs.iter().map(|own| own.0));
        Ports { outputs: outputs.collect(), ..Ports::default() }
    }

    fn schedule(&self) -> Schedule {
        Schedule::Periodic(self.step)
    }

    fn update(&mut self, now: Time, row: &mut [f64]) -> Result<(), Stop> {
        let (tick, h) = ((now.0 / self.step.0) as usize, self.step.seconds());
        for ((_, motion), signals) in self.tape.motions.iter().zip(&self.commands) {
            let [now @ [q, v, a], next] = [tick, tick + 1].map(|own| motion[own.min(motion.len() - 1)]);
            signals.all().into_iter().zip(now).for_each(|(own, value)| row[own.start] = value);
            signals.ahead.write(row, &[next[0] - (q + h * (v + h * a * 0.5)), next[1] - (v + h * a)]);
        }
        self.tape.inputs.iter().for_each(|(signal, values)| row[signal.start] = values[tick.min(values.len() - 1)]);
        Ok(())
    }

    fn duplicate(&self) -> Box<dyn Block> {
        Box::new(self.clone())
    }
}
