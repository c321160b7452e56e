//! What a browser and the server tell each other. It is private: `client/src/cockpit/messages.ts` mirrors it.
//!
//! Text is JSON. A binary message is a frame: the time now and the time of its row as `f64`, and the row as `f32`.

use std::sync::Arc;

use robsim_scenario::Scenario;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The number of a connection.
pub type Person = u64;

#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", deny_unknown_fields)]
pub enum Request {
    /// How many frames have come so far.
    Seen {
        frames: u64,
    },
    Run {
        on: bool,
    },
    Step {
        count: u32,
    },
    Speed {
        times: f64,
    },
    Reset,
    Rewind {
        time: f64,
    },
    Sit {
        robot: Option<String>,
    },
    Fly(Controls),
    TakeOver {
        on: bool,
    },
    Proceed,
    Reference {
        point: [f64; 3],
    },
    Write {
        path: String,
        values: Vec<f64>,
    },
    Do {
        steps: String,
    },
    Command {
        node: String,
        text: String,
    },
    Say {
        text: String,
    },
}

/// They must keep coming.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Controls {
    /// Those of before a rewind or a reset are dropped.
    pub epoch: u64,
    pub axes: u8,
    pub rates: [f64; 6],
    pub joints: Vec<f64>,
}

impl Request {
    /// What it counts for in a connection's allowance.
    pub fn weight(&self) -> f64 {
        match self {
            Self::Reset | Self::Rewind { .. } | Self::Do { .. } | Self::Command { .. } | Self::Say { .. } => 15.0,
            _ => 1.0,
        }
    }
}

/// What the thread that flies gets to hear.
pub enum Event {
    Came,
    Left(Person),
    Asked(Person, Request),
    /// One of USARSim's connections has something new.
    Knocked,
    /// The file has changed: what it now holds, or why it does not load.
    Edited(Result<Arc<Scenario>, String>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Phase {
    Running,
    Paused,
    Rewinding,
    Reporting,
    /// It has failed or broken down, and can only go back.
    Stopped,
}

pub fn answer(text: &str, is_error: bool) -> Value {
    serde_json::json!({"type": "answer", "text": text, "isError": is_error})
}
