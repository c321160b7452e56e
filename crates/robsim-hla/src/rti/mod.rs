//! The embedded run-time infrastructure, as a machine that takes calls and gives callbacks.

mod execution;
mod objects;
mod ownership;
mod time;

use std::collections::BTreeMap;
use std::io::{Cursor, Read};

use robsim_base::{Source, limits};

use crate::fom::Fom;
use crate::protocol::{
    Call, Callback, Empty, Exception, FLOAT_TIME, Handle, INTEGER_TIME, Joined, Listed, Module, Reply,
};
use execution::Execution;

pub type Session = u64;
/// Callbacks, each with where it goes.
pub type Mail = Vec<(Session, Callback)>;
type Outcome<T = Reply> = Result<T, Exception>;
/// Of a federate, an object, a class or an attribute.
type Id = usize;

fn handle(id: Id) -> Handle {
    Handle { data: (id as u32).to_be_bytes().into() }
}

/// What is no handle of ours gives a number that nothing has.
fn id(handle: &Handle) -> Id {
    handle.data[..].try_into().map_or(Id::MAX, |own| u32::from_be_bytes(own) as Id)
}

fn refuse<T>(name: &str, details: impl Into<String>) -> Outcome<T> {
    Err(Exception::new(name, details))
}

fn require(holds: bool, name: &str, details: &str) -> Outcome<()> {
    if holds { Ok(()) } else { refuse(name, details) }
}

#[derive(Default)]
pub struct Rti {
    executions: BTreeMap<String, Execution>,
    /// Those that are connected, each with the federation that it has joined and its number there.
    sessions: BTreeMap<Session, Option<(String, Id)>>,
}

fn with_modules(fom: Fom, modules: &[Module]) -> Outcome<Fom> {
    modules.iter().try_fold(fom, |fom, Module { file, archive, url }| {
        require(
            url.is_empty(),
            "CouldNotOpenFOM",
            "this RTI takes a module as a file or an archive, and opens no URL",
        )?;
        let source =
            if archive.is_empty() { Some(Source::decode(&file.name, &file.content)) } else { unzipped(archive) };
        let source = source.ok_or_else(|| Exception::new("CouldNotOpenFOM", "the archive is damaged, or too large"))?;
        fom.with(&source).map_err(|own| Exception::new("ErrorReadingFOM", own.cause))
    })
}

/// Its first file. Pitch's client sends all but the smallest modules so.
fn unzipped(archive: &[u8]) -> Option<Source> {
    let (mut archive, mut bytes) = (zip::ZipArchive::new(Cursor::new(archive)).ok()?, Vec::new());
    archive.by_index(0).ok()?.take(limits::HLA_FRAME_BYTES as u64 + 1).read_to_end(&mut bytes).ok()?;
    (bytes.len() <= limits::HLA_FRAME_BYTES).then(|| Source::decode("in an archive", &bytes))
}

impl Rti {
    /// The callbacks that it leads to go into `mail`, and are to be sent after its outcome.
    pub fn call(&mut self, session: Session, call: Call, mail: &mut Mail) -> Outcome {
        if (1..=4).contains(&call.number()) {
            require(!self.sessions.contains_key(&session), "AlreadyConnected", "")?;
            self.sessions.insert(session, None);
            return Ok(Reply::of(&Empty {}));
        }
        let seat = self.sessions.get(&session).ok_or_else(|| Exception::new("NotConnected", "connect first"))?;
        match call {
            Call::Other(number) => refuse("RTIinternalError", format!("robsim's RTI does not offer service {number}")),
            Call::Disconnect {} => {
                require(seat.is_none(), "FederateIsExecutionMember", "resign first")?;
                self.sessions.remove(&session);
                Ok(Reply::default())
            }
            Call::Create { federation, module } => self.create(federation, &[module], ""),
            Call::CreateWithTime { federation, module, time_type } => self.create(federation, &[module], &time_type),
            Call::CreateWithModules { federation, modules } => self.create(federation, &modules.0, ""),
            Call::CreateWithModulesAndTime { federation, modules, time_type } => {
                self.create(federation, &modules.0, &time_type)
            }
            Call::Destroy { federation } => {
                require(self.execution(&federation)?.members.is_empty(), "FederatesCurrentlyJoined", &federation)?;
                self.executions.remove(&federation);
                Ok(Reply::default())
            }
            Call::ListFederations {} => {
                let listed = |(name, own): (&String, &Execution)| Listed {
                    federation: name.clone(),
                    time_type: own.time_type.into(),
                };
                mail.push((session, Callback::Federations { all: self.executions.iter().map(listed).collect() }));
                Ok(Reply::default())
            }
            Call::Join { federation, .. } => self.join(session, (None, federation), &[], mail),
            Call::JoinWithModules { federation, modules, .. } => {
                self.join(session, (None, federation), &modules.0, mail)
            }
            Call::JoinWithName { name, federation, .. } => self.join(session, (Some(name), federation), &[], mail),
            Call::JoinWithNameAndModules { name, federation, modules, .. } => {
                self.join(session, (Some(name), federation), &modules.0, mail)
            }
            call => {
                let seated = seat.as_ref().and_then(|(name, member)| Some((self.executions.get_mut(name)?, *member)));
                let (execution, member) =
                    seated.ok_or_else(|| Exception::new("FederateNotExecutionMember", "join first"))?;
                let outcome = execution.serve(member, call);
                mail.append(&mut execution.mail);
                if !execution.members.contains_key(&member) {
                    self.sessions.insert(session, None);
                }
                outcome
            }
        }
    }

    /// For a session that has ended, in whatever way.
    pub fn part(&mut self, session: Session, mail: &mut Mail) {
        let Some((name, member)) = self.sessions.remove(&session).flatten() else { return };
        let Some(execution) = self.executions.get_mut(&name) else { return };
        execution.dismiss(member, execution.fom.automatic_resign);
        mail.append(&mut execution.mail);
        // Else what it has left behind would be found by the next federation of that name.
        if execution.members.is_empty() {
            self.executions.remove(&name);
        }
    }

    /// Whether any federate takes part in the keeping of time.
    pub fn is_in_use(&self) -> bool {
        self.executions.values().flat_map(|own| own.members.values()).any(|own| own.clock.is_managed())
    }

    fn execution(&mut self, name: &str) -> Outcome<&mut Execution> {
        self.executions.get_mut(name).ok_or_else(|| Exception::new("FederationExecutionDoesNotExist", name))
    }

    fn create(&mut self, name: String, modules: &[Module], time_type: &str) -> Outcome {
        require(!self.executions.contains_key(&name), "FederationExecutionAlreadyExists", &name)?;
        require(self.executions.len() < limits::FEDERATES, "RTIinternalError", "there are too many federations")?;
        let time_type = match time_type {
            "" | FLOAT_TIME => FLOAT_TIME,
            INTEGER_TIME => INTEGER_TIME,
            other => return refuse("CouldNotCreateLogicalTimeFactory", other),
        };
        self.executions.insert(name, Execution::new(with_modules(Fom::default(), modules)?, time_type));
        Ok(Reply::default())
    }

    fn join(
        &mut self,
        session: Session,
        (name, federation): (Option<String>, String),
        modules: &[Module],
        mail: &mut Mail,
    ) -> Outcome {
        require(self.sessions[&session].is_none(), "FederateAlreadyExecutionMember", "")?;
        let execution = self.execution(&federation)?;
        let fom = with_modules(execution.fom.clone(), modules)?;
        let member = execution.admit(session, name)?;
        let joined = Joined { federate: handle(member), time_type: execution.time_type.into() };
        execution.fom = fom;
        mail.append(&mut execution.mail);
        self.sessions.insert(session, Some((federation, member)));
        Ok(Reply::of(&joined))
    }
}
