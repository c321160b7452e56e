//! As much of HTTP as the cockpit needs: one GET for each connection.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use tungstenite::handshake::derive_accept_key;

/// A status, and a sentence for a person.
#[derive(Debug)]
pub struct Refusal(pub u16, pub String);

pub struct Head {
    pub path: String,
    pub query: String,
    pub headers: Vec<(String, String)>,
}

/// The pages carry all that they need, and may talk to nobody else.
const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; \
    connect-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'";

impl Head {
    /// Other programs on this computer may have left many cookies.
    const BYTES: usize = 1 << 15;
    const TIME: Duration = Duration::from_secs(5);

    pub fn read(mut stream: &TcpStream) -> Result<Self, Refusal> {
        let (mut bytes, mut length, deadline) = (vec![0; Self::BYTES], 0, Instant::now() + Self::TIME);
        while length < bytes.len() {
            let waits = stream.set_read_timeout(Some(deadline.saturating_duration_since(Instant::now())));
            length += waits
                .and_then(|()| stream.read(&mut bytes[length..]))
                .ok()
                .filter(|&own| own > 0)
                .ok_or_else(|| Refusal(408, "The request did not come whole.".into()))?;
            let mut headers = [httparse::EMPTY_HEADER; 100];
            let mut request = httparse::Request::new(&mut headers);
            if request
                .parse(&bytes[..length])
                .map_err(|why| Refusal(400, format!("This is not HTTP: {why}.")))?
                .is_partial()
            {
                continue;
            }
            if request.method != Some("GET") {
                return Err(Refusal(405, "Only GET is served.".into()));
            }
            let target = request.path.unwrap_or_default();
            let (path, query) = target.split_once('?').unwrap_or((target, ""));
            let header = |own: &httparse::Header| {
                (own.name.to_ascii_lowercase(), String::from_utf8_lossy(own.value).trim().into())
            };
            return Ok(Self {
                path: path.into(),
                query: query.into(),
                headers: request.headers.iter().map(header).collect(),
            });
        }
        Err(Refusal(431, "The request is too long.".into()))
    }

    /// All of this name, which is in lower case.
    pub fn values(&self, name: &str) -> Vec<&str> {
        self.headers.iter().filter(|own| own.0 == name).map(|own| own.1.as_str()).collect()
    }
}

fn respond(mut stream: &TcpStream, status: u16, kind: &str, body: &[u8]) {
    let reason = tungstenite::http::StatusCode::from_u16(status).ok().and_then(|own| own.canonical_reason());
    let head = format!(
        "HTTP/1.1 {status} {}\r\nContent-Type: {kind}; charset=utf-8\r\nContent-Length: {}\r\nAllow: GET\r\n\
         Content-Security-Policy: {POLICY}\r\nX-Content-Type-Options: nosniff\r\nReferrer-Policy: no-referrer\r\n\
         Cache-Control: no-store\r\nConnection: close\r\n\r\n",
        reason.unwrap_or_default(),
        body.len()
    );
    _ = stream.write_all(&[head.as_bytes(), body].concat());
}

pub fn send_page(stream: &TcpStream, page: &[u8]) {
    respond(stream, 200, "text/html", page);
}

pub fn refuse(stream: &TcpStream, Refusal(status, why): &Refusal) {
    respond(stream, *status, "text/plain", format!("{why}\n").as_bytes());
}

/// The server's side of a WebSocket's handshake, by RFC 6455, section 4.2.
pub fn upgrade(mut stream: &TcpStream, head: &Head) -> Result<(), Refusal> {
    let is_asked = head.values("upgrade").iter().any(|own| own.eq_ignore_ascii_case("websocket"));
    let (true, ["13"], [key]) =
        (is_asked, &head.values("sec-websocket-version")[..], &head.values("sec-websocket-key")[..])
    else {
        return Err(Refusal(400, "This address is for a WebSocket of version 13.".into()));
    };
    let accept = derive_accept_key(key.as_bytes());
    let head = format!(
        "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Accept: {accept}\r\n\r\n"
    );
    _ = stream.write_all(head.as_bytes());
    Ok(())
}
