//! Reads pages through the owner's FlareSolverr or TRAWL. When it cannot, it says so and fetches nothing.

mod batch;
mod breaker;
mod diagnosis;
mod endpoint;
mod fallback;
mod page;
mod reading;
mod scraper;
mod status;
#[cfg(test)]
mod tests;

mpp_sdk::export! {
    /// Reads an https:// page through the owner's FlareSolverr or TRAWL browser, as text, title and
    /// links. If data.route is "fallback", nothing was read: data.reason says why, so use another tool.
    "page": Additive => page::run,
    /// Reads 2 to 10 pages as page does, four at a time. Results keep their order, and each fails alone.
    "batch": Additive => batch::run,
    /// Says whether an endpoint is set, and gives its circuit breaker's state, counters and last incidents.
    "status": ReadOnly => status::run,
}
