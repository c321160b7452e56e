//! A run that is joined to other programs.

use std::path::Path;
use std::sync::Arc;

use robsim_analysis::summary::Analysis;
use robsim_base::{Diagnostic, position_of, suggest};
use robsim_federation::{Halt, Links, Role, Work};
use robsim_scenario::Simulation;

use crate::course::{Course, limits_of, simulate};
use crate::error::bad;
use crate::files::REPORT;
use crate::run::cancelled;
use crate::{Error, ErrorKind, LoadOptions, Result, Run, RunOptions, Scenario};

impl Error {
    pub(crate) fn halted(kind: ErrorKind, halt: Halt) -> Self {
        match halt {
            Halt::Cancelled => cancelled(),
            Halt::Failed(cause) => Self::new(kind, cause),
        }
    }
}

struct Linked<'a> {
    /// Until time zero.
    role: Option<Role>,
    links: Option<Links>,
    options: &'a RunOptions<'a>,
}

impl Course for Linked<'_> {
    fn attend(&mut self, simulation: &mut Simulation) -> Result<()> {
        if let Some(role) = self.role.take() {
            self.links = Links::open(simulation, role).map_err(bad)?;
        }
        let Some(links) = self.links.as_mut().filter(|own| own.is_due(simulation.now())) else { return Ok(()) };
        let progress = simulation.progress();
        links
            .attend(simulation, &|what| self.options.waits_on(what, progress))
            .map_err(|own| Error::halted(ErrorKind::Input, own))
    }

    fn amend(&mut self, _: &Simulation, summary: &mut robsim_analysis::Summary) {
        let record = self.links.as_mut().and_then(|own| own.finish(&|what| self.options.waits_on(what, 1.0)));
        record.into_iter().for_each(|own| summary.add_federation(own));
        summary.assumptions.extend(self.links.iter().flat_map(Links::doubts));
    }
}

impl Scenario {
    /// The file's other federates run beside it, and each writes its results to the folder of its name.
    pub(crate) fn simulate_leading(&self, analysis: Analysis, options: &RunOptions) -> Result<Run> {
        let out = options.out.clone();
        let folder_of =
            move |own: &robsim_scenario::Scenario| Some(out.as_ref()?.join(&own.links.federation.as_ref()?.terms.name));
        let reports: Vec<_> =
            self.inner.companions.iter().filter_map(|own| Some(folder_of(own)?.join(REPORT))).collect();
        let work: Work = Arc::new(move |scenario, seat| {
            let (own, goes_on) = (Self::of(scenario.clone()), |_| seat.goes_on());
            let options = folder_of(scenario).into_iter().fold(RunOptions::new().progress(&goes_on), RunOptions::out);
            let run = own
                .require_duration()
                .and_then(|()| own.simulate_as(Role::Companion(seat.clone()), analysis, &options));
            run.map(|own| own.summary().failures().into()).map_err(|own| own.into_fault().cause)
        });
        let run = self.simulate_as(Role::Leading(limits_of(analysis), Some(work)), analysis, options)?;
        let files = run.files().iter().cloned().chain(reports.into_iter().filter(|own| own.exists())).collect();
        Ok(run.with_files(files))
    }

    fn simulate_as(&self, role: Role, analysis: Analysis, options: &RunOptions) -> Result<Run> {
        let ((scenario, selection), mut course) =
            (self.with_parts(options)?, Linked { role: Some(role), links: None, options });
        let run = simulate((&scenario, selection), (analysis, &mut course), options, || options.folder())?;
        course.links.iter_mut().for_each(|own| own.linger(&|what| options.waits_on(what, 1.0)));
        Ok(run)
    }
}

/// Runs the blocks that `[zenoh.processes]` gives to the process `name`, for the run of the same file, until that ends.
pub fn serve_process(file: impl AsRef<Path>, load: &LoadOptions, name: &str, options: RunOptions) -> Result<()> {
    let scenario = Scenario::load_with(&file, load)?;
    let (terms, names) = (scenario.inner.links.bus.as_ref(), || {
        scenario.inner.links.bus.iter().flat_map(|own| &own.processes).map(|own| &*own.name)
    });
    let unknown =
        || bad(Diagnostic::error(format!("[zenoh.processes] has no `{name}`")).remedy(suggest(name, names())));
    let (terms, index) = terms.zip(position_of(name, names())).ok_or_else(unknown)?;
    let start = |is_live, limits| {
        let own = if is_live { Scenario::load_live(file.as_ref(), &load.0) } else { Ok(scenario.clone()) };
        let own = own.and_then(|own| own.with_parts(&options)).map_err(|own| own.to_string())?.0;
        Simulation::new(&own, limits).map_err(|own| own.cause)
    };
    let outcome =
        robsim_federation::serve((terms, &terms.processes[index].name), start, &|what| options.waits_on(what, 0.0));
    outcome.map_err(|own| Error::halted(ErrorKind::Input, own))?.map_err(|own| Error::halted(ErrorKind::BrokeDown, own))
}
