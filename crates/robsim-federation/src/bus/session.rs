//! A session of Zenoh's, and the keys that robsim uses in it.

use std::time::Duration;

use robsim_scenario::links::BusTerms;
use serde_json::json;
use zenoh::qos::CongestionControl;
use zenoh::{Config, Wait};

/// Between the looks that a wait takes at its [`Patience`].
pub(super) const LOOK: Duration = Duration::from_millis(20);

#[derive(Clone)]
pub(super) struct Session {
    pub inner: zenoh::Session,
    prefix: String,
}

/// Zenoh's errors end with a place in its source.
pub(super) fn cause(error: zenoh::Error) -> String {
    let text = error.to_string();
    text.split(" at /").next().unwrap_or(&text).into()
}

impl Session {
    /// As the run itself, which others connect to, or as one of those.
    pub fn open(terms: &BusTerms, is_client: bool) -> Result<Self, String> {
        let (mut config, connect) =
            (Config::default(), if is_client && terms.connect.is_empty() { &terms.listen } else { &terms.connect });
        let settings = [
            ("mode", json!(if is_client { "client" } else { "router" })),
            ("listen/endpoints", json!(if is_client { &[][..] } else { &terms.listen })),
            ("connect/endpoints", json!(connect)),
            ("scouting/multicast/enabled", json!(terms.scouts)),
            ("scouting/gossip/enabled", json!(terms.scouts)),
            ("timestamping/enabled", json!(false)),
        ];
        settings.iter().try_for_each(|(key, value)| config.insert_json5(key, &value.to_string())).map_err(cause)?;
        Ok(Self { inner: zenoh::open(config).wait().map_err(cause)?, prefix: terms.prefix.clone() })
    }

    /// What has a meaning of its own in a key is written as in a URL.
    pub fn key(&self, kind: &str, name: &str) -> String {
        let escaped =
            name.chars().map(|own| if "*$?#%@".contains(own) { format!("%{:02X}", own as u32) } else { own.into() });
        format!("{}/{kind}/{}", self.prefix, escaped.collect::<String>()).trim_end_matches('/').into()
    }

    /// With `is_last`, it goes at once, and so does all before it.
    pub fn put(&self, key: &str, payload: Vec<u8>, is_last: bool) -> Result<(), String> {
        self.inner.put(key, payload).congestion_control(CongestionControl::Block).express(is_last).wait().map_err(cause)
    }
}
