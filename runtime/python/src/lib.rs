//! `mpp._native`, which the typed package in `python/mpp` wraps.
//!
//! Values cross as JSON text. The host's callbacks are never called from here: a call hands out events,
//! so that they run on the caller's own thread or event loop, and never on a guest's stack.

#![forbid(unsafe_code)]

mod executor;
mod running;
mod runtime;

use pyo3::prelude::*;

pyo3::import_exception!(mpp._values, Error);

fn raise(error: mpp_runtime::Error) -> PyErr {
    Error::new_err((error.code.to_string(), error.message, error.hint))
}

#[pymodule(name = "_native")]
fn native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<runtime::Runtime>()?;
    module.add_class::<running::Running>()
}
