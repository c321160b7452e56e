//! Who may come in. A page from elsewhere that the user has open can reach loopback too: by its own address, which its
//! `Origin` gives away, or by a name that it points there, which its `Host` does.

use std::net::IpAddr;

use robsim_base::Diagnostic;

use super::http::{Head, Refusal};

pub struct Admission {
    /// As the user has named it.
    host: String,
    token: Option<String>,
}

impl Admission {
    const SHORTEST_TOKEN: usize = 8;

    pub fn new(host: &str, listening: IpAddr, token: Option<&str>) -> Result<Self, Diagnostic> {
        let is_plain = |own: char| own.is_ascii_alphanumeric() || "-._~".contains(own);
        let token = match token {
            Some(own) if own.len() < Self::SHORTEST_TOKEN || !own.chars().all(is_plain) => {
                let cause = format!("a token is at least {} letters, digits and `-._~`", Self::SHORTEST_TOKEN);
                return Err(Diagnostic::error(cause).remedy("leave it out, and one is made where it is needed"));
            }
            Some(own) => Some(own.into()),
            None if listening.is_loopback() => None,
            None => {
                let mut bytes = [0; 16];
                getrandom::fill(&mut bytes).map_err(|why| Diagnostic::error(format!("cannot make a token: {why}")))?;
                Some(format!("{:032x}", u128::from_le_bytes(bytes)))
            }
        };
        Ok(Self { host: host.into(), token })
    }

    /// What the page's address ends with.
    pub fn query(&self) -> String {
        self.token.as_ref().map(|own| format!("?token={own}")).unwrap_or_default()
    }

    /// `reached` is the address that the connection came to.
    pub fn admit(&self, head: &Head, reached: Option<IpAddr>) -> Result<(), Refusal> {
        let forbid = |why: &str| Err(Refusal(403, why.into()));
        let [host] = head.values("host")[..] else { return forbid("A request names one host.") };
        // The port does not count, since a tunnel may change it.
        let is_port = |own: &(&str, &str)| own.1.bytes().all(|own| own.is_ascii_digit());
        let name = host.rsplit_once(':').filter(is_port).map_or(host, |own| own.0).trim_matches(['[', ']']);
        let is_own = |own: IpAddr| own.is_loopback() || Some(own) == reached.map(|own| own.to_canonical());
        if !(name.parse().is_ok_and(is_own)
            || ["localhost", &self.host].iter().any(|own| own.eq_ignore_ascii_case(name)))
        {
            return forbid("robsim does not go by this name. Use its address, or start it with the name as `--host`.");
        }
        let is_same =
            |own: &&str| ["http", "https"].iter().any(|scheme| own.eq_ignore_ascii_case(&format!("{scheme}://{host}")));
        if !head.values("origin").iter().all(is_same) {
            return forbid("Pages from elsewhere are not served.");
        }
        let given = head.query.split('&').find_map(|own| own.strip_prefix("token=")).unwrap_or_default();
        // It takes as long wherever the two differ.
        let differs = |own: &String| {
            own.bytes().zip(given.bytes()).fold(own.len() ^ given.len(), |sum, (a, b)| sum | usize::from(a ^ b)) != 0
        };
        if self.token.as_ref().is_some_and(differs) {
            return forbid("This needs a token. Open the whole address that `robsim live` has printed.");
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn admits(admission: &Admission, host: &str, query: &str) -> bool {
        let head = Head { path: "/".into(), query: query.into(), headers: vec![("host".into(), host.into())] };
        admission.admit(&head, "::ffff:192.0.2.7".parse().ok()).is_ok()
    }

    #[test]
    fn off_loopback_only_the_made_token_and_the_own_names_get_in() {
        let [one, other] = [(); 2].map(|()| Admission::new("bench", "192.0.2.7".parse().unwrap(), None).unwrap());
        let query = &one.query()[1..];
        assert!(["192.0.2.7:80", "BENCH:1", "bench", "[::1]:8", "[::1]"].iter().all(|host| admits(&one, host, query)));
        assert!(
            !["192.0.2.8", "bench.example", "localhost.example:1", ""].iter().any(|host| admits(&one, host, query))
        );
        assert!(!["", "token=", &query[..20], &other.query()[1..]].iter().any(|query| admits(&one, "bench", query)));
    }
}
