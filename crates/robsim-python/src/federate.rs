//! `robsim.Federate`.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyString, PyTuple};
use robsim::{Attribute, FederateOptions};

use crate::arrays::{numbers, shaped};
use crate::block::Paths;
use crate::errors::{is_not_interrupted, raise};

/// A member of an HLA federation. `federate[name]` is a dict of an object's attributes.
#[pyclass(module = "robsim", mapping, frozen)]
pub struct Federate(Mutex<robsim::Federate>);

#[derive(FromPyObject)]
enum Files {
    One(PathBuf),
    Several(Vec<PathBuf>),
}

fn attributes(values: Option<&Bound<PyDict>>) -> PyResult<Vec<(String, Attribute)>> {
    let attribute = |(name, value): (Bound<PyAny>, Bound<PyAny>)| {
        let name: String = name.extract()?;
        let own = match (value.cast::<PyString>(), value.cast::<PyBytes>()) {
            (Ok(text), _) => Attribute::Text(text.extract()?),
            (_, Ok(bytes)) => Attribute::Bytes(bytes.as_bytes().into()),
            _ => Attribute::Numbers(numbers(&name, &value)?.as_slice()?.into()),
        };
        Ok((name, own))
    };
    values.into_iter().flatten().map(attribute).collect()
}

impl Federate {
    fn with<R: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut robsim::Federate) -> robsim::Result<R> + Send,
    ) -> PyResult<R> {
        py.detach(|| work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))).map_err(raise)
    }
}

#[pymethods]
impl Federate {
    /// It joins. A `lookahead` of None makes it an observer.
    #[new]
    #[pyo3(signature = (name, *, rti=None, federation="robsim", lookahead=0.02, wait_for=None, synchronize=None, fom=None, fidelity="", validity="", patience=60.0))]
    #[allow(clippy::too_many_arguments)]
    fn new(
        py: Python<'_>,
        name: &str,
        rti: Option<&Bound<PyAny>>,
        federation: &str,
        lookahead: Option<f64>,
        wait_for: Option<Paths>,
        synchronize: Option<Paths>,
        fom: Option<Files>,
        fidelity: &str,
        validity: &str,
        patience: f64,
    ) -> PyResult<Self> {
        let options = FederateOptions::new(name)
            .federation(federation)
            .lookahead(lookahead)
            .model(fidelity, validity)
            .patience(patience);
        let options = rti
            .iter()
            .map(ToString::to_string)
            .fold(options.continue_while(is_not_interrupted()), FederateOptions::rti);
        let options = Paths::all(wait_for).into_iter().fold(options, FederateOptions::wait_for);
        let options =
            synchronize.into_iter().map(|own| Paths::all(Some(own))).fold(options, FederateOptions::synchronize);
        let files = fom.into_iter().flat_map(|own| match own {
            Files::One(own) => vec![own],
            Files::Several(all) => all,
        });
        let options = files.fold(options, FederateOptions::fom);
        py.detach(|| robsim::Federate::join(options)).map(|own| Self(own.into())).map_err(raise)
    }

    /// Registers an object of its own. The attributes that it gives are its outputs.
    #[pyo3(signature = (name, object_class, /, **values))]
    fn create(&self, py: Python<'_>, name: &str, object_class: &str, values: Option<&Bound<PyDict>>) -> PyResult<()> {
        let values = attributes(values)?;
        self.with(py, |own| {
            own.create(name, object_class, &values.iter().map(|own| (&*own.0, own.1.clone())).collect::<Vec<_>>())
        })
    }

    /// Takes attributes of any object. With `through`, it has them only while nobody else wants them.
    #[pyo3(signature = (name, object_class, attributes, *, through=false))]
    fn acquire(
        &self,
        py: Python<'_>,
        name: &str,
        object_class: &str,
        attributes: Paths,
        through: bool,
    ) -> PyResult<()> {
        let all = Paths::all(Some(attributes));
        self.with(py, |own| {
            own.acquire(name, object_class, &all.iter().map(String::as_str).collect::<Vec<_>>(), through)
        })
    }

    fn release(&self, py: Python<'_>, name: &str, attributes: Paths) -> PyResult<()> {
        let all = Paths::all(Some(attributes));
        self.with(py, |own| own.release(name, &all.iter().map(String::as_str).collect::<Vec<_>>()))
    }

    /// They are sent with the next advance.
    #[pyo3(signature = (name, /, **values))]
    fn set(&self, py: Python<'_>, name: &str, values: Option<&Bound<PyDict>>) -> PyResult<()> {
        let values = attributes(values)?;
        self.with(py, |own| values.iter().try_for_each(|(attribute, value)| own.set(name, attribute, value)))
    }

    fn delete(&self, py: Python<'_>, name: &str) -> PyResult<()> {
        self.with(py, |own| own.delete(name))
    }

    /// Says whether its model is within its range of validity now.
    fn set_valid(&self, py: Python<'_>, is_valid: bool) -> PyResult<()> {
        self.with(py, |own| {
            own.set_valid(is_valid);
            Ok(())
        })
    }

    /// Waits for the others, and for what it has acquired. The first advance does so too.
    fn start(&self, py: Python<'_>) -> PyResult<()> {
        self.with(py, robsim::Federate::start)
    }

    /// Sends what has been set, and waits until `time` is granted. An observer only takes in what has come.
    fn advance(&self, py: Python<'_>, time: f64) -> PyResult<()> {
        self.with(py, |own| own.advance(time))
    }

    #[getter]
    fn time(&self, py: Python<'_>) -> PyResult<f64> {
        self.with(py, |own| Ok(own.time()))
    }

    /// The class of each object, by its name.
    #[getter]
    fn objects(&self, py: Python<'_>) -> PyResult<std::collections::BTreeMap<String, String>> {
        self.with(py, |own| Ok(own.objects().into_iter().map(|own| (own.0.into(), own.1.into())).collect()))
    }

    /// The attributes of an object that this federate owns now.
    fn owned(&self, py: Python<'_>, name: &str) -> PyResult<Vec<String>> {
        self.with(py, |own| Ok(own.owned(name)?.into_iter().map(Into::into).collect()))
    }

    /// What each federate says of its model, by its name.
    #[getter]
    fn models<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let all = PyDict::new(py);
        for (name, own) in
            self.with(py, |own| Ok(own.models().into_iter().map(|own| (own.0.to_owned(), own.1)).collect::<Vec<_>>()))?
        {
            let model = PyDict::new(py);
            model.set_item("fidelity", own.fidelity).and(model.set_item("validity", own.validity))?;
            model.set_item("step", own.step).and(model.set_item("was_valid", own.was_valid))?;
            all.set_item(name, model)?;
        }
        Ok(all)
    }

    fn __getitem__<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyDict>> {
        let all = PyDict::new(py);
        for (attribute, value) in self.with(py, |own| {
            Ok(own.attributes(name)?.into_iter().map(|own| (own.0.to_owned(), own.1)).collect::<Vec<_>>())
        })? {
            let value = match value {
                Attribute::Numbers(own) if own.len() == 1 => own[0].into_bound_py_any(py)?,
                Attribute::Numbers(own) => shaped(py, own.clone(), None, &[own.len()])?.into_any(),
                Attribute::Text(own) => own.into_bound_py_any(py)?,
                Attribute::Bytes(own) => PyBytes::new(py, &own).into_any(),
                _ => continue,
            };
            all.set_item(attribute, value)?;
        }
        Ok(all)
    }

    fn __contains__(&self, py: Python<'_>, name: &str) -> PyResult<bool> {
        self.with(py, |own| Ok(own.objects().iter().any(|own| own.0 == name)))
    }

    /// Deletes its objects, lets go of all else, and resigns.
    fn leave(&self, py: Python<'_>) -> PyResult<()> {
        self.with(py, robsim::Federate::leave)
    }

    fn __enter__(own: Py<Self>) -> Py<Self> {
        own
    }

    #[pyo3(signature = (*_exception))]
    fn __exit__(&self, py: Python<'_>, _exception: &Bound<PyTuple>) -> PyResult<()> {
        self.leave(py)
    }
}
