use mpp_sdk::{Error, Result};

const MEGABYTES: usize = 32;

/// How many more bytes one result may take.
///
/// Spans, nesting and a long base URL let a small page describe a huge result. Whatever repeats
/// its input pays from an allowance, so that such a page is refused before it fills the memory.
#[derive(Debug)]
pub struct Allowance(usize);

impl Default for Allowance {
    fn default() -> Self {
        Self(MEGABYTES << 20)
    }
}

impl Allowance {
    /// Takes `bytes` from the allowance, or fails with `page_too_large`.
    pub fn spend(&mut self, bytes: usize) -> Result<()> {
        self.check(bytes)?;
        self.0 -= bytes;
        Ok(())
    }

    /// Fails with `page_too_large` if `bytes` could not be spent.
    pub fn check(&self, bytes: usize) -> Result<()> {
        if bytes <= self.0 {
            Ok(())
        } else {
            Err(too_large(format!("the result would be over {MEGABYTES} MB")))
        }
    }
}

pub(crate) fn too_large(cause: impl ToString) -> Error {
    Error::new("page_too_large", cause.to_string())
}
