//! NumPy arrays in and out.

use numpy::{
    IntoPyArray, PyArrayDescrMethods, PyArrayDyn, PyArrayMethods, PyReadonlyArrayDyn, PyUntypedArray,
    PyUntypedArrayMethods,
};
use pyo3::prelude::*;

use crate::errors::InputError;

pub type Array<'py> = Bound<'py, PyArrayDyn<f64>>;

/// `value` as doubles in C order, with no copy if it is that already.
pub fn numbers<'py>(name: &str, value: &Bound<'py, PyAny>) -> PyResult<PyReadonlyArrayDyn<'py, f64>> {
    if let Ok(array) = value.cast::<PyArrayDyn<f64>>()
        && array.is_c_contiguous()
        && array.is_aligned()
    {
        return Ok(array.try_readonly()?);
    }
    let refusal =
        |why: &dyn std::fmt::Display| InputError::new_err(format!("`{name}` must be an array of real numbers: {why}"));
    let array =
        value.py().import("numpy")?.call_method1("asarray", (value,)).map_err(|why| refusal(&why.value(value.py())))?;
    let dtype = array.cast::<PyUntypedArray>()?.dtype();
    if !b"fiub".contains(&dtype.kind()) {
        return Err(refusal(&format_args!("it holds {dtype}")));
    }
    Ok(array.call_method1("astype", ("float64", "C"))?.cast_into::<PyArrayDyn<f64>>()?.try_readonly()?)
}

/// The arguments of one call: each is one state, or a batch with one state a row.
pub struct States<'py, const N: usize> {
    arrays: Vec<PyReadonlyArrayDyn<'py, f64>>,
    /// `None` unless some argument is a batch.
    pub rows: Option<usize>,
}

impl<'py, const N: usize> States<'py, N> {
    /// Each argument comes with its name and the length of one state.
    pub fn new(arguments: [(&str, &Bound<'py, PyAny>, usize); N]) -> PyResult<Self> {
        let (mut arrays, mut batch) = (Vec::with_capacity(N), None);
        for (name, value, width) in arguments {
            let array = numbers(name, value)?;
            match *array.shape() {
                [length] if length == width => {}
                [rows, length] if length == width => {
                    let (first, first_rows) = *batch.get_or_insert((name, rows));
                    if rows != first_rows {
                        return Err(InputError::new_err(format!(
                            "`{first}` has {first_rows} rows, but `{name}` has {rows}"
                        )));
                    }
                }
                _ => {
                    let shape = array.getattr("shape")?;
                    let cause = format!(
                        "`{name}` has shape {shape}, but this robot needs ({width},), or (n, {width}) for a batch"
                    );
                    return Err(InputError::new_err(cause));
                }
            }
            arrays.push(array);
        }
        Ok(Self { arrays, rows: batch.map(|(_, rows)| rows) })
    }

    pub fn slices(&self) -> [&[f64]; N] {
        std::array::from_fn(|index| self.arrays[index].as_slice().unwrap_or_default())
    }
}

/// `values` with the shape `each` for one state, behind the number of `rows` if there is one.
pub fn shaped<'py>(py: Python<'py>, mut values: Vec<f64>, rows: Option<usize>, each: &[usize]) -> PyResult<Array<'py>> {
    let shape: Vec<usize> = rows.into_iter().chain(each.iter().copied()).collect();
    // A robot with no joints has one state, however many empty rows it is given.
    if values.len() != shape.iter().product::<usize>() {
        values = values.repeat(rows.unwrap_or(1));
    }
    let array =
        numpy::ndarray::ArrayD::from_shape_vec(shape, values).map_err(|why| InputError::new_err(why.to_string()))?;
    Ok(array.into_pyarray(py))
}

/// From each row of `width` numbers, the `length` that follow the first `start`.
pub fn columns(values: &[f64], width: usize, start: usize, length: usize) -> Vec<f64> {
    let mut taken = Vec::with_capacity(values.len() / width.max(1) * length);
    values.chunks(width.max(1)).for_each(|row| taken.extend_from_slice(&row[start..start + length]));
    taken
}
