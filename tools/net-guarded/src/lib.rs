//! Reads public URLs and checks links. It sends only GET and HEAD, and never a credential.

mod check_links;
mod request;
#[cfg(test)]
mod tests;

mpp_sdk::export! {
    /// Gets a public HTTP or HTTPS URL as it is, with a verdict on its body: ok, empty, challenge,
    /// login_wall, app_shell or binary. A 4xx or 5xx is a result. If meta.next_offset is set, call
    /// again with it as offset for the rest.
    "request": ReadOnly => request::run,
    /// Says whether each link answers, and where it ends up. Give urls, or text to find them in.
    /// It says nothing about what a page contains.
    "check-links": ReadOnly => check_links::run,
}
