//! A scenario in real time, flown from a browser.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use robsim_analysis::summary::Analysis;
use robsim_base::{Diagnostic, Source, limits};
use robsim_live::journal::{Header, Replay};
use robsim_live::{Address, Cockpit, Guests, Landing, Logbook, Outside, Server, Verdict, Watcher};
use robsim_scenario::links::FederationRecord;
use robsim_scenario::{Adjustments, Manifest, Simulation, Usarsim};

use crate::course::simulate;
use crate::error::bad;
use crate::files::Folder;
use crate::ledger::Ledger;
use crate::{Error, ErrorKind, LoadOptions, Message, Result, Run, RunOptions, Scenario};

type Inner = Arc<robsim_scenario::Scenario>;

#[derive(Clone, Debug)]
pub struct LiveOptions {
    address: Address,
    out: Option<PathBuf>,
    usarsim: Option<(String, u16)>,
    image_port: Option<u16>,
    outside: Option<String>,
    lock_step: Option<usize>,
}

impl Default for LiveOptions {
    fn default() -> Self {
        let address = Address { host: "127.0.0.1".into(), port: Self::USUAL_PORT, token: None };
        Self { address, out: None, usarsim: None, image_port: None, outside: None, lock_step: None }
    }
}

impl LiveOptions {
    pub const USUAL_PORT: u16 = 8642;

    /// Listens on loopback, and writes to `robsim-out/NAME-live`.
    pub fn new() -> Self {
        Self::default()
    }

    /// A name or an address of this computer. Any but loopback needs a token, which is made if none is given.
    pub fn host(mut self, host: impl Into<String>) -> Self {
        self.address.host = host.into();
        self
    }

    /// Zero takes any that is free.
    pub fn port(mut self, port: u16) -> Self {
        self.address.port = port;
        self
    }

    pub fn token(mut self, token: impl Into<String>) -> Self {
        self.address.token = Some(token.into());
        self
    }

    pub fn out(self, folder: impl Into<PathBuf>) -> Self {
        Self { out: Some(folder.into()), ..self }
    }

    /// Serves USARSim's clients there. That protocol has no token, so whoever reaches `host` can use it.
    pub fn usarsim(self, host: impl Into<String>, port: u16) -> Self {
        Self { usarsim: Some((host.into(), port)), ..self }
    }

    /// Of USARSim's image server. The default is 2003 above that of its commands, as 5003 is above 3000.
    pub fn usarsim_images(self, port: u16) -> Self {
        Self { image_port: Some(port), ..self }
    }

    /// The scenario's vehicles are robots on the USARSim server at `HOST:PORT`.
    pub fn connect(self, address: impl Into<String>) -> Self {
        Self { outside: Some(address.into()), ..self }
    }

    /// Time passes only as USARSim's clients ask for steps, once so many `robots` are there.
    pub fn lock_step(self, robots: usize) -> Self {
        Self { lock_step: Some(robots), ..self }
    }

    fn part(&self) -> Result<Usarsim> {
        match (&self.usarsim, &self.outside) {
            (Some(_), Some(_)) => Err("a run serves USARSim's clients or connects to a server, and not both".into()),
            _ if self.lock_step.is_some_and(|own| !(1..=limits::GUESTS).contains(&own)) => {
                Err(format!("lock-step is for 1 to {} robots", limits::GUESTS))
            }
            (Some(_), None) => Ok(Usarsim::Server),
            (None, Some(_)) => Ok(Usarsim::Client),
            (None, None) if self.lock_step.is_some() => Err("lock-step needs `--usarsim` or `--connect`".into()),
            (None, None) => Ok(Usarsim::None),
        }
        .map_err(|cause: String| bad(Diagnostic::error(cause)))
    }
}

/// Gives the nodes that `node` names a command, in the live run whose cockpit is where `options` say. `keys` are those
/// of a `command` step, as in `go_to = [3, 4]`. It gives the run's answer.
pub fn send(options: &LiveOptions, node: &str, keys: &str) -> Result<String> {
    robsim_live::send(&options.address, node, keys).map_err(bad)
}

/// A server that has its port and its folder, and has yet to run.
pub struct Live {
    scenario: Inner,
    warnings: Vec<Message>,
    header: Header,
    server: Server,
    guests: Option<Guests>,
    outside: Option<Outside>,
    folder: Folder,
    _watcher: Watcher,
}

impl Live {
    pub fn open(file: impl AsRef<Path>, load: &LoadOptions, options: LiveOptions) -> Result<Self> {
        let (file, adjustments) =
            (file.as_ref().to_owned(), Adjustments { usarsim: options.part()?, ..load.0.clone() });
        let header = Header::new(&file.file_stem().unwrap_or_default().to_string_lossy(), &adjustments);
        let read = move || -> Result<(Inner, Scenario)> {
            let scenario = Scenario::load_live(&file, &adjustments)?;
            Ok((scenario.with_parts(&RunOptions::new())?.0, scenario))
        };
        let (first, files) = Source::files_read_by(&read);
        let (scenario, loaded) = first?;
        let server = Server::open(&options.address, robsim_web::cockpit().map_err(bad)?).map_err(bad)?;
        let usual = || Path::new("robsim-out").join(format!("{}-live", loaded.name()));
        let guests = options.usarsim.as_ref().map(|(host, port)| {
            let images = options.image_port.unwrap_or(port.checked_add(2003).filter(|_| *port > 0).unwrap_or(0));
            Guests::open(&server, &scenario, (host.trim_matches(['[', ']']), [*port, images]), options.lock_step)
        });
        let outside =
            options.outside.as_ref().map(|own| Outside::open(&server, &scenario, own, options.lock_step.is_some()));
        Ok(Self {
            guests: guests.transpose().map_err(bad)?,
            outside: outside.transpose().map_err(bad)?,
            folder: Folder::claim(&options.out.unwrap_or_else(usual))?,
            _watcher: Watcher::start(&server, files, move || read().map(|own| own.0).map_err(|own| own.to_string())),
            header,
            warnings: loaded.warnings().into(),
            scenario,
            server,
        })
    }

    /// What to open in a browser.
    pub fn url(&self) -> &str {
        self.server.url()
    }

    /// Where USARSim's clients are served: their commands, and their images.
    pub fn usarsim(&self) -> Option<[SocketAddr; 2]> {
        self.guests.as_ref().map(Guests::places)
    }

    /// Whether it has a federation or a bus, and so may wait for others.
    #[doc(hidden)]
    pub fn is_linked(&self) -> bool {
        !self.scenario.links.is_empty()
    }

    pub fn warnings(&self) -> &[Message] {
        &self.warnings
    }

    /// Serves until `stop` is set, or until a run on USARSim's protocol ends with nobody in the cockpit.
    /// Whenever a run ends or is given up, its files are written and `concluded` gets it.
    pub fn serve(self, stop: &AtomicBool, mut concluded: impl FnMut(Run)) -> Result<()> {
        let (mut cockpit, mut scenario) = (Cockpit::new(self.server), self.scenario);
        (cockpit.guests, cockpit.outside) = (self.guests, self.outside);
        loop {
            let mut records = Records {
                scenario: &scenario,
                manifest: &scenario.manifest_with_scene(),
                folder: &self.folder,
                header: &self.header,
                journal: PathBuf::new(),
                ledger: None,
                concluded: &mut concluded,
            };
            match cockpit.fly(&scenario, &mut records, stop).map_err(|own| Error::of_kind(ErrorKind::Output, own))? {
                Landing::Again(next) => scenario = next,
                Landing::Quit => return Ok(()),
            }
        }
    }
}

/// Of one run.
struct Records<'a> {
    scenario: &'a Inner,
    manifest: &'a Manifest,
    folder: &'a Folder,
    header: &'a Header,
    journal: PathBuf,
    /// `None` after a rewind, and beyond a conclusion. The results then come from the journal.
    ledger: Option<Ledger<'a>>,
    concluded: &'a mut dyn FnMut(Run),
}

impl Logbook for Records<'_> {
    fn open(&mut self) -> std::result::Result<(PathBuf, Header), Diagnostic> {
        self.journal = self.folder.make_room_for_journal().map_err(Error::into_fault)?;
        let ledger = Ledger::new((self.scenario, self.manifest), Analysis::Run, Some(self.folder), None);
        self.ledger = Some(ledger.map_err(Error::into_fault)?);
        Ok((self.journal.clone(), self.header.clone()))
    }

    fn observe(&mut self, simulation: &Simulation) -> std::result::Result<(), Diagnostic> {
        self.ledger.iter_mut().try_for_each(|own| own.observe(simulation)).map_err(Error::into_fault)
    }

    fn forget(&mut self) {
        self.ledger = None;
    }

    fn conclude(
        &mut self,
        simulation: &Simulation,
        federation: Option<FederationRecord>,
    ) -> std::result::Result<Verdict, Diagnostic> {
        let run = match self.ledger.take() {
            Some(ledger) => {
                ledger.finish(simulation, |summary| federation.into_iter().for_each(|own| summary.add_federation(own)))
            }
            None => {
                let course = (Analysis::Run, &mut Replay::open(&self.journal)?.1);
                simulate((self.scenario, None), course, &RunOptions::new(), || Ok(Some(self.folder)))
            }
        };
        let run = run.map_err(Error::into_fault)?;
        let (summary, report) = (run.summary(), run.files().first().cloned().unwrap_or_default());
        let verdict = Verdict { passed: summary.passed(), failures: summary.failures().into(), report };
        (self.concluded)(run);
        Ok(verdict)
    }
}
