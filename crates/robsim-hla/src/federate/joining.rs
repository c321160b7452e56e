//! From an address to a federate that has its handles, its subscriptions and its time.

use std::collections::BTreeMap;
use std::net::{SocketAddr, TcpStream, ToSocketAddrs};
use std::time::{Duration, Instant};

use robsim_base::display::names;

use super::{Class, Federate, Terms, endure};
use crate::Server;
use crate::connection::{Connection, Failure, Patience};
use crate::fom::MODULE;
use crate::protocol::{Call, Callback, FLOAT_TIME, File, Handle, Joined, Module, Set};

const RETRY: Duration = Duration::from_millis(50);

/// With the RTI, if it has had to start one.
fn reach(terms: &Terms, patience: Patience) -> Result<(TcpStream, Option<Server>), Failure> {
    let unknown = |why| Failure::Refused(format!("`{}` is no address of an RTI: {why}", terms.address));
    let places: Vec<SocketAddr> = terms.address.to_socket_addrs().map_err(unknown)?.collect();
    let (start, mut host) = (Instant::now(), None);
    loop {
        if let Some(stream) = places.iter().find_map(|own| TcpStream::connect_timeout(own, Duration::from_secs(2)).ok())
        {
            return Ok((stream, host));
        }
        let here = places.iter().filter(|own| own.ip().is_loopback() && terms.lookahead.is_some()).min();
        host = host.or_else(|| Server::open(here?).ok());
        endure((start, terms.patience), &format!("an RTI at {}", terms.address), patience)?;
        if host.is_none() {
            std::thread::sleep(RETRY);
        }
    }
}

fn only_federation(link: &mut Connection, patience: Patience) -> Result<Option<String>, Failure> {
    link.call(&Call::ListFederations {}, patience)?;
    loop {
        match link.callbacks.pop_front() {
            Some(Callback::Federations { all }) if all.0.len() > 1 => {
                let all = names(all.0.iter().map(|own| &own.federation));
                return Err(Failure::Refused(format!(
                    "the RTI has the federations {all}, so `federation.name` must say which"
                )));
            }
            Some(Callback::Federations { mut all }) => return Ok(all.0.pop().map(|own| own.federation)),
            _ if link.listen()? || patience(None) => {}
            _ => return Err(Failure::Cancelled),
        }
    }
}

/// It gives the federation's name. The last to leave one may destroy it between our creating it and our joining.
fn enter(link: &mut Connection, terms: &Terms, patience: Patience) -> Result<String, Failure> {
    let own = terms.modules.iter().map(|own| (own.name(), own.text()));
    let module = |(name, text): (&str, &str)| Module {
        file: File { name: name.into(), content: text.into() },
        ..Module::default()
    };
    let (modules, start): (Set<Module>, _) = ([MODULE].into_iter().chain(own).map(module).collect(), Instant::now());
    loop {
        let named =
            if terms.federation.is_some() { terms.federation.clone() } else { only_federation(link, patience)? };
        if let Some(federation) = named {
            let create = Call::CreateWithModulesAndTime {
                federation: federation.clone(),
                modules: modules.clone(),
                time_type: FLOAT_TIME.into(),
            };
            match terms.lookahead.map(|_| link.call(&create, patience)) {
                Some(Err(failure)) if !failure.is("FederationExecutionAlreadyExists") => return Err(failure),
                _ => {}
            }
            let (name, kind, modules) = (terms.name.clone(), "robsim".to_owned(), modules.clone());
            let join = match terms.lookahead {
                Some(_) => Call::JoinWithNameAndModules { name, kind, federation: federation.clone(), modules },
                None => Call::JoinWithModules { kind, federation: federation.clone(), modules },
            };
            match link.ask::<Joined>(&join, patience) {
                Ok(own) if own.time_type == FLOAT_TIME || terms.lookahead.is_none() => return Ok(federation),
                Ok(own) => {
                    return Err(Failure::Refused(format!(
                        "`{federation}` keeps {}, and robsim needs {FLOAT_TIME}",
                        own.time_type
                    )));
                }
                Err(failure) if failure.is("FederateNameAlreadyInUse") => {
                    return Err(Failure::Refused(format!("`{federation}` has a federate `{}` already", terms.name)));
                }
                Err(failure) if failure.is("FederationExecutionDoesNotExist") => {}
                Err(failure) => return Err(failure),
            }
        }
        endure((start, terms.patience), "a federation to be created", patience)?;
        std::thread::sleep(RETRY);
    }
}

impl Federate {
    /// It subscribes to all that its modules have. [`Federate::start`] comes once it has made its claims.
    pub fn join(terms: Terms, patience: Patience) -> Result<Self, Failure> {
        let (stream, host) = reach(&terms, patience)?;
        let mut link = Connection::open(stream, patience).map_err(|own| match own {
            Failure::Lost(address, why) => Failure::Refused(format!("what answers at {address} is no RTI: {why}")),
            other => other,
        })?;
        let federation = Some(enter(&mut link, &terms, patience)?);
        let (classes, objects, names, claims, notices, models, events) = Default::default();
        let mut own = Self {
            terms: Terms { federation, ..terms },
            link,
            classes,
            objects,
            names,
            claims,
            notices,
            time: 0.0,
            requested: None,
            has_started: false,
            takes_unowned: false,
            is_joined: true,
            models,
            events,
            host,
        };
        own.subscribe(patience)?;
        if let Some(lookahead) = own.terms.lookahead {
            own.link.post(&Call::EnableAsynchronousDelivery {});
            own.link.post(&Call::EnableRegulation { lookahead: Handle::of_time(lookahead) });
            own.wait_for_notice("time regulation", patience, |own| matches!(own, Callback::RegulationEnabled { .. }))?;
            own.link.post(&Call::EnableConstrained {});
            own.wait_for_notice("the others to catch up", patience, |own| {
                matches!(own, Callback::ConstrainedEnabled { .. })
            })?;
            own.publish_model(patience)?;
        }
        Ok(own)
    }

    fn subscribe(&mut self, patience: Patience) -> Result<(), Failure> {
        let fom = self.terms.fom.clone();
        for (index, class) in fom.classes.iter().enumerate().skip(1) {
            let name = format!("{}.{}", fom.classes[0].name, class.name);
            let (handle, mut attributes): (Handle, _) =
                (self.link.ask(&Call::GetClass { name }, patience)?, BTreeMap::new());
            for attribute in fom.attributes_of(index) {
                let call = Call::GetAttribute { class: handle.clone(), name: fom.attributes[attribute].name.clone() };
                attributes.insert(attribute, self.link.ask::<Handle>(&call, patience)?);
            }
            self.classes.insert(index, Class { handle, attributes, published: Default::default() });
        }
        // From the lowest up, so that each object is found as its own class.
        for Class { handle, attributes, .. } in self.classes.values().rev() {
            self.link.post(&Call::Subscribe {
                class: handle.clone(),
                attributes: attributes.values().skip(1).cloned().collect(),
            });
        }
        Ok(())
    }
}
