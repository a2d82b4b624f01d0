//! The `mpp` binary and the library, end to end, with real guests and servers on loopback.

#![allow(clippy::unwrap_used, reason = "a failure in a helper is a failed test")]

mod audit;
mod builtins;
mod cache;
mod corpus;
mod files;
mod connect;
mod doctor;
mod embedding;
mod first_run;
mod folders;
mod gate;
mod ghost_browser;
mod hosted;
mod install;
mod publishing;
mod rogue;
mod serve;
mod serve_approval;
mod serve_http;
mod serve_oauth;
mod serve_peers;
mod servers;
mod page_js;
