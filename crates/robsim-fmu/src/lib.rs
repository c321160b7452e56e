//! The C functions of FMI 3.0 for co-simulation. `robsim convert` puts this library into each FMU.
//!
//! **Invariant:** no logic of its own, and no state outside an instance. Every pointer is trusted to be what the
//! standard says that it is.

#![allow(unsafe_code)]

mod absent;

use std::error::Error;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use robsim::internal::Cosimulation;

type Status = c_int;
const OK: Status = 0;
const ERROR: Status = 3;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

struct Logger {
    environment: *mut c_void,
    callback: Option<extern "C" fn(*mut c_void, Status, *const c_char, *const c_char)>,
}

struct Instance {
    unit: Cosimulation,
    logger: Logger,
}

impl Logger {
    /// A failure is told to the importer, and never unwinds into it.
    fn guard<T>(&self, work: impl FnOnce() -> Outcome<T>) -> Option<T> {
        let outcome = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err("robsim has failed".into()));
        if let Some((callback, error)) = self.callback.zip(outcome.as_ref().err()) {
            let text = CString::new(error.to_string().replace('\0', " ")).unwrap_or_default();
            callback(self.environment, ERROR, c"logStatusError".as_ptr(), text.as_ptr());
        }
        outcome.ok()
    }
}

fn with(instance: Option<&mut Instance>, work: impl FnOnce(&mut Cosimulation) -> Outcome) -> Status {
    instance.and_then(|own| own.logger.guard(|| work(&mut own.unit))).map_or(ERROR, |()| OK)
}

/// # Safety
/// `pointer` is null, or a C string.
unsafe fn text<'a>(pointer: *const c_char) -> Outcome<&'a str> {
    if pointer.is_null() {
        Err("the importer gives no token or no path of resources".into())
    } else {
        Ok(unsafe { CStr::from_ptr(pointer) }.to_str()?)
    }
}

#[unsafe(no_mangle)]
extern "C" fn fmi3GetVersion() -> *const c_char {
    c"3.0".as_ptr()
}

/// It logs only errors, and those always.
#[unsafe(no_mangle)]
extern "C" fn fmi3SetDebugLogging() -> Status {
    OK
}

#[unsafe(no_mangle)]
unsafe extern "C" fn fmi3InstantiateCoSimulation(
    _name: *const c_char,
    token: *const c_char,
    resources: *const c_char,
    _is_visible: bool,
    _is_logging: bool,
    _uses_events: bool,
    _may_return_early: bool,
    _intermediates: *const u32,
    _intermediate_count: usize,
    environment: *mut c_void,
    callback: Option<extern "C" fn(*mut c_void, Status, *const c_char, *const c_char)>,
    _intermediate_update: *const c_void,
) -> Option<Box<Instance>> {
    let logger = Logger { environment, callback };
    let unit =
        logger.guard(|| Ok(Cosimulation::open(Path::new(unsafe { text(resources) }?), unsafe { text(token) }?)?))?;
    Some(Box::new(Instance { unit, logger }))
}

#[unsafe(no_mangle)]
extern "C" fn fmi3FreeInstance(_instance: Option<Box<Instance>>) {}

#[unsafe(no_mangle)]
extern "C" fn fmi3EnterInitializationMode(
    instance: Option<&mut Instance>,
    _has_tolerance: bool,
    _tolerance: f64,
    start: f64,
) -> Status {
    with(instance, |own| Ok(own.begin_at(start)?))
}

#[unsafe(no_mangle)]
extern "C" fn fmi3ExitInitializationMode(instance: Option<&mut Instance>) -> Status {
    with(instance, |own| Ok(own.end_initialisation()?))
}

#[unsafe(no_mangle)]
extern "C" fn fmi3Terminate(instance: Option<&mut Instance>) -> Status {
    with(instance, |own| {
        own.terminate();
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn fmi3Reset(instance: Option<&mut Instance>) -> Status {
    with(instance, |own| Ok(own.reset()?))
}

/// The value references with their places among the values.
///
/// # Safety
/// `references` has as many as the first of `counts`.
unsafe fn variables(references: *const u32, counts: [usize; 2]) -> Outcome<impl Iterator<Item = (usize, usize)>> {
    (counts[0] == counts[1]).then_some(()).ok_or("each variable of this FMU is one number")?;
    Ok((0..counts[0]).map(move |own| (unsafe { *references.add(own) } as usize, own)))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn fmi3GetFloat64(
    instance: Option<&mut Instance>,
    references: *const u32,
    count: usize,
    values: *mut f64,
    room: usize,
) -> Status {
    with(instance, |own| {
        let mut all = unsafe { variables(references, [count, room]) }?;
        Ok(all.try_for_each(|(reference, place)| own.get(reference).map(|own| unsafe { *values.add(place) = own }))?)
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn fmi3SetFloat64(
    instance: Option<&mut Instance>,
    references: *const u32,
    count: usize,
    values: *const f64,
    given: usize,
) -> Status {
    with(instance, |own| {
        let mut all = unsafe { variables(references, [count, given]) }?;
        Ok(all.try_for_each(|(reference, place)| own.set(reference, unsafe { *values.add(place) }))?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn fmi3GetFMUState(instance: Option<&mut Instance>, state: &mut Option<Box<Cosimulation>>) -> Status {
    with(instance, |own| Ok(own.snapshot().map(|own| *state = Some(Box::new(own)))?))
}

#[unsafe(no_mangle)]
extern "C" fn fmi3SetFMUState(instance: Option<&mut Instance>, state: Option<&Cosimulation>) -> Status {
    with(instance, |own| Ok(state.ok_or("there is no state").map(|state| own.clone_from(state))?))
}

#[unsafe(no_mangle)]
extern "C" fn fmi3FreeFMUState(
    _instance: Option<&mut Instance>,
    state: Option<&mut Option<Box<Cosimulation>>>,
) -> Status {
    state.map(Option::take);
    OK
}

#[unsafe(no_mangle)]
unsafe extern "C" fn fmi3DoStep(
    instance: Option<&mut Instance>,
    time: f64,
    length: f64,
    _is_final: bool,
    has_event: *mut bool,
    terminates: *mut bool,
    returns_early: *mut bool,
    reached: *mut f64,
) -> Status {
    let status = with(instance, |own| Ok(own.advance(time + length)?));
    [has_event, terminates, returns_early]
        .into_iter()
        .filter(|own| !own.is_null())
        .for_each(|own| unsafe { *own = false });
    if !reached.is_null() {
        unsafe { *reached = if status == OK { time + length } else { time } };
    }
    status
}
