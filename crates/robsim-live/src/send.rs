//! A command to a live run from another program.

use std::net::TcpStream;
use std::time::{Duration, Instant};

use robsim_base::Diagnostic;
use serde_json::{Value, json};
use tungstenite::Message;

use crate::Address;

/// It gives what the run has answered.
pub fn send(Address { host, port, token }: &Address, node: &str, text: &str) -> Result<String, Diagnostic> {
    const PATIENCE: Duration = Duration::from_secs(30);
    let failure = |why: &dyn std::fmt::Display| {
        Diagnostic::error(format!("cannot reach a cockpit at {host}:{port}: {why}"))
            .remedy("start `robsim live` first, and give its --port and any --token")
    };
    let name = host.trim().trim_matches(['[', ']']);
    let stream = TcpStream::connect((name, *port))
        .and_then(|own| own.set_read_timeout(Some(PATIENCE)).map(|()| own))
        .map_err(|why| failure(&why))?;
    let (authority, query) = (
        if name.contains(':') { format!("[{name}]") } else { name.into() },
        token.as_ref().map(|own| format!("?token={own}")),
    );
    let mut socket =
        tungstenite::client(format!("ws://{authority}:{port}/socket{}", query.unwrap_or_default()), stream)
            .map_err(|why| failure(&why))?
            .0;
    socket
        .send(Message::text(json!({"type": "command", "node": node, "text": text}).to_string()))
        .map_err(|why| failure(&why))?;
    let start = Instant::now();
    while start.elapsed() < PATIENCE {
        let message = socket.read().map_err(|why| failure(&why))?;
        let news: Value = message.to_text().ok().and_then(|own| serde_json::from_str(own).ok()).unwrap_or_default();
        if let Some(text) = news["text"].as_str().filter(|_| news["type"] == "answer") {
            _ = socket.close(None);
            return if news["isError"] == true { Err(Diagnostic::error(text)) } else { Ok(text.into()) };
        }
    }
    Err(failure(&"it does not answer"))
}
