//! A federate with no scenario, and an RTI.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use robsim_base::display::count;
use robsim_base::{Diagnostic, Source, limits, suggest};
use robsim_hla::fom::{Content, Encoding, Fom, PRIVILEGE};
use robsim_hla::{Claim, Failure, Model, Node, Server, Terms};

use crate::error::bad;
use crate::run::cancelled;
use crate::{Error, ErrorKind, Result};

/// The embedded RTI. It serves for as long as it lives.
pub struct Rti(Server);

impl Rti {
    pub const USUAL_PORT: u16 = robsim_hla::USUAL_PORT;

    /// Port zero takes any that is free. The protocol has no token, so whoever reaches `host` can join.
    pub fn open(host: &str, port: u16) -> Result<Self> {
        let fault = |why| {
            bad(Diagnostic::error(format!("cannot listen at {host}:{port}: {why}")).remedy("choose another port"))
        };
        Server::open((host.trim_matches(['[', ']']), port)).map(Self).map_err(fault)
    }

    pub fn address(&self) -> SocketAddr {
        self.0.address()
    }
}

/// The value of an attribute. Numbers are SI, where the FOM gives a unit that robsim knows.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Attribute {
    Numbers(Vec<f64>),
    Text(String),
    /// Of any other type. They are sent as they are.
    Bytes(Vec<u8>),
}

/// What a federate says of its model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FederateModel {
    pub fidelity: String,
    pub validity: String,
    pub step: f64,
    pub was_valid: bool,
}

#[derive(Clone)]
pub struct FederateOptions {
    terms: Terms,
    modules: Vec<PathBuf>,
    patience: f64,
    goes_on: Arc<dyn Fn() -> bool + Send + Sync>,
}

impl FederateOptions {
    /// In the federation `robsim` at the usual port of loopback, with a lookahead of 20 ms.
    pub fn new(name: impl Into<String>) -> Self {
        let terms = Terms {
            address: Rti::USUAL_PORT.to_string(),
            federation: Some("robsim".into()),
            name: name.into(),
            modules: Vec::new(),
            fom: Arc::default(),
            lookahead: Some(0.02),
            others: Vec::new(),
            points: Terms::POINTS.map(Into::into).into(),
            patience: Duration::ZERO,
            model: Model::default(),
        };
        Self { terms, modules: Vec::new(), patience: 60.0, goes_on: Arc::new(|| true) }
    }

    /// `HOST:PORT`, or either. If nobody answers at one of loopback, the federate starts an RTI there.
    pub fn rti(mut self, address: impl Into<String>) -> Self {
        self.terms.address = address.into();
        self
    }

    pub fn federation(mut self, name: impl Into<String>) -> Self {
        self.terms.federation = Some(name.into());
        self
    }

    /// `None` makes it an observer, which holds nobody up.
    pub fn lookahead(mut self, seconds: Option<f64>) -> Self {
        self.terms.lookahead = seconds;
        self
    }

    pub fn wait_for(mut self, federate: impl Into<String>) -> Self {
        self.terms.others.push(federate.into());
        self
    }

    /// The synchronisation points at the start.
    pub fn synchronize(mut self, labels: Vec<String>) -> Self {
        self.terms.points = labels;
        self
    }

    /// A FOM module, beside robsim's own.
    pub fn fom(mut self, file: impl Into<PathBuf>) -> Self {
        self.modules.push(file.into());
        self
    }

    pub fn model(mut self, fidelity: impl Into<String>, validity: impl Into<String>) -> Self {
        (self.terms.model.fidelity, self.terms.model.validity) = (fidelity.into(), validity.into());
        self
    }

    /// How long it waits for anything but a grant of time.
    pub fn patience(self, seconds: f64) -> Self {
        Self { patience: seconds, ..self }
    }

    /// `goes_on` is asked often during a wait, and cancels that by returning false.
    pub fn continue_while(self, goes_on: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self { goes_on: Arc::new(goes_on), ..self }
    }
}

pub struct Federate {
    inner: robsim_hla::Federate,
    goes_on: Arc<dyn Fn() -> bool + Send + Sync>,
    has_started: bool,
    has_left: bool,
    /// Its last advance.
    stride: f64,
}

fn failed(failure: Failure) -> Error {
    match failure {
        Failure::Cancelled => cancelled(),
        Failure::Lost(..) => Error::new(ErrorKind::BrokeDown, failure.to_string()),
        _ => Error::new(ErrorKind::Input, failure.to_string()),
    }
}

fn refuse<T>(cause: impl Into<String>) -> Result<T> {
    Err(Error::new(ErrorKind::Input, cause))
}

impl Federate {
    /// It creates the federation if there is none.
    pub fn join(FederateOptions { terms, modules, patience, goes_on }: FederateOptions) -> Result<Self> {
        if !terms.lookahead.into_iter().chain([patience]).all(|own| own > 0.0 && own <= limits::DURATION) {
            return refuse("`lookahead` and `patience` are times above zero");
        }
        let modules =
            modules.iter().map(|own| Source::read(own)).collect::<std::result::Result<Vec<_>, _>>().map_err(bad)?;
        let fom = Arc::new(modules.iter().try_fold(Fom::usual(), Fom::with).map_err(bad)?);
        let (address, patience) =
            (robsim_hla::address(&terms.address).map_err(bad)?, Duration::from_secs_f64(patience));
        let inner = robsim_hla::Federate::join(Terms { address, modules, fom, patience, ..terms }, &|_| goes_on())
            .map_err(failed)?;
        Ok(Self { inner, goes_on, has_started: false, has_left: false, stride: 0.0 })
    }

    fn call<R>(
        &mut self,
        work: impl FnOnce(&mut robsim_hla::Federate, robsim_hla::Patience) -> std::result::Result<R, Failure>,
    ) -> Result<R> {
        if self.has_left {
            refuse("this federate has left")
        } else {
            work(&mut self.inner, &|_| (self.goes_on)()).map_err(failed)
        }
    }

    fn fom(&self) -> &Fom {
        &self.inner.terms().fom
    }

    fn encode(&self, class: usize, name: &str, value: &Attribute) -> Result<(usize, Vec<u8>)> {
        let attribute = self.fom().find_attribute(class, name).map_err(bad)?;
        let content = match value.clone() {
            Attribute::Numbers(all) if all.iter().any(|own| !own.is_finite()) => {
                return refuse(format!("`{name}` must be finite"));
            }
            Attribute::Numbers(all) => Content::Numbers(all),
            Attribute::Text(own) => Content::Text(own),
            Attribute::Bytes(own) => Content::Bytes(own),
        };
        let encoding = self.fom().encoding(attribute);
        match (encoding.encode(&content), encoding) {
            (Some(bytes), _) => Ok((attribute, bytes)),
            (_, Encoding::Numbers(all)) => refuse(format!("`{name}` takes {}", count(all.len(), "number"))),
            (_, Encoding::Text(_)) => refuse(format!("`{name}` takes a text")),
            (_, Encoding::Opaque) => refuse(format!("`{name}` takes bytes")),
        }
    }

    fn make(&mut self, object: &str, claim: Claim) -> Result<()> {
        let has_started = self.has_started;
        self.call(|own, patience| {
            own.claim(object, claim, patience).and_then(|()| if has_started { own.settle(patience) } else { Ok(()) })
        })
    }

    /// Registers an object of its own. The attributes that it gives are its outputs.
    pub fn create(&mut self, object: &str, class: &str, values: &[(&str, Attribute)]) -> Result<()> {
        let class = self.fom().find_class(class).map_err(bad)?;
        let values: BTreeMap<usize, Vec<u8>> =
            values.iter().map(|own| self.encode(class, own.0, &own.1)).collect::<Result<_>>()?;
        let nodes = values.keys().chain(&[PRIVILEGE]).map(|&own| (own, Node::Output)).collect();
        self.make(object, Claim { class, nodes, creates: true, values })
    }

    /// Takes attributes of any object. With `yields`, it has them only while nobody else wants them.
    pub fn acquire(&mut self, object: &str, class: &str, attributes: &[&str], yields: bool) -> Result<()> {
        let class = self.fom().find_class(class).map_err(bad)?;
        self.claim(object, class, attributes, if yields { Node::Through } else { Node::Output })
    }

    pub fn release(&mut self, object: &str, attributes: &[&str]) -> Result<()> {
        self.claim(object, self.claimed(object)?.class, attributes, Node::Input)
    }

    fn claim(&mut self, object: &str, class: usize, attributes: &[&str], node: Node) -> Result<()> {
        let nodes =
            attributes.iter().map(|own| self.fom().find_attribute(class, own).map(|own| (own, node)).map_err(bad));
        self.make(object, Claim { class, nodes: nodes.collect::<Result<_>>()?, ..Claim::default() })
    }

    fn claimed(&self, object: &str) -> Result<&Claim> {
        let (claims, fault) = (
            self.inner.claims(),
            Diagnostic::error(format!("this federate has neither created `{object}` nor acquired any of it")),
        );
        claims.get(object).ok_or_else(|| bad(fault.remedy(suggest(object, claims.keys().map(String::as_str)))))
    }

    /// It is sent with the next advance, if this federate owns the attribute then.
    pub fn set(&mut self, object: &str, attribute: &str, value: &Attribute) -> Result<()> {
        let claim = self.claimed(object)?;
        let (place, bytes) = self.encode(claim.class, attribute, value)?;
        if claim.nodes.get(&place).is_none_or(|own| *own == Node::Input) {
            return refuse(format!("this federate has not acquired `{attribute}` of `{object}`"));
        }
        self.inner.set(object, place, bytes);
        Ok(())
    }

    /// One that it has created.
    pub fn delete(&mut self, object: &str) -> Result<()> {
        self.call(|own, patience| own.delete(object, patience))
    }

    /// Whether its model is within its range of validity now.
    pub fn set_valid(&mut self, is_valid: bool) {
        self.inner.set_valid(is_valid);
    }

    /// Waits for the others and for what it has acquired, unless it has done so.
    pub fn start(&mut self) -> Result<()> {
        if !self.has_started {
            self.call(|own, patience| own.start(patience))?;
        }
        self.has_started = true;
        Ok(())
    }

    /// Sends what has been set, and waits until `time` is granted. An observer only takes in what has come.
    pub fn advance(&mut self, time: f64) -> Result<()> {
        self.start()?;
        if self.inner.terms().lookahead.is_none() {
            return self.call(|own, patience| own.catch_up(patience));
        }
        // An earlier wait may have been cancelled.
        self.call(|own, patience| own.await_grant(patience))?;
        if !(time >= self.time() && time.is_finite()) {
            return refuse(format!("time goes on from {} s, and not to {time} s", self.time()));
        }
        self.stride = time - self.time();
        self.call(|own, patience| own.request(time).and_then(|()| own.await_grant(patience)))
    }

    /// The last that was granted. An observer's is that of the latest update.
    pub fn time(&self) -> f64 {
        self.inner.time()
    }

    /// The name and the class of each that it knows, but for the federates' models.
    pub fn objects(&self) -> Vec<(&str, &str)> {
        let all = self.inner.objects().iter().map(|(name, own)| (&**name, &*self.fom().classes[own.class].name));
        all.filter(|own| own.1 != "Model").collect()
    }

    fn object(&self, name: &str) -> Result<&robsim_hla::Object> {
        let remedy = || suggest(name, self.objects().into_iter().map(|own| own.0));
        self.inner
            .objects()
            .get(name)
            .ok_or_else(|| bad(Diagnostic::error(format!("the federation has no object `{name}`")).remedy(remedy())))
    }

    /// Those that have a value, as last sent or received.
    pub fn attributes(&self, object: &str) -> Result<Vec<(&str, Attribute)>> {
        let all = self.object(object)?.values.iter().map(|(&own, bytes)| {
            let value = match self.fom().encoding(own).decode(bytes) {
                Content::Numbers(all) => Attribute::Numbers(all),
                Content::Text(own) => Attribute::Text(own),
                Content::Bytes(own) => Attribute::Bytes(own),
            };
            (&*self.fom().attributes[own].name, value)
        });
        Ok(all.collect())
    }

    pub fn owned(&self, object: &str) -> Result<Vec<&str>> {
        Ok(self
            .object(object)?
            .owned
            .iter()
            .filter(|own| **own != PRIVILEGE)
            .map(|&own| &*self.fom().attributes[own].name)
            .collect())
    }

    /// Of each federate that has been there.
    pub fn models(&self) -> Vec<(&str, FederateModel)> {
        let model = |Model { fidelity, validity, step, has_strayed }| FederateModel {
            fidelity,
            validity,
            step,
            was_valid: !has_strayed,
        };
        self.inner.models().iter().map(|(name, own)| (&**name, model(own.clone()))).collect()
    }

    /// Deletes its objects, lets go of all else, and resigns. An RTI that it has started serves until the others are done.
    pub fn leave(&mut self) -> Result<()> {
        if self.has_left {
            return Ok(());
        }
        let (stride, time) = (self.stride, self.time());
        let outcome = self.call(|own, patience| {
            // As a scenario does, so that those who end at the same time do not see it go.
            let keeps_time =
                stride > 0.0 && own.await_grant(patience).and_then(|()| own.request(time + stride)).is_ok();
            let outcome = if keeps_time { own.finish(stride, patience) } else { own.leave(patience) };
            own.outlast_others(patience);
            outcome.or_else(|own| if matches!(own, Failure::Lost(..)) { Ok(()) } else { Err(own) })
        });
        self.has_left = true;
        outcome
    }
}
