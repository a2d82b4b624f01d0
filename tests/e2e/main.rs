//! The `mpp` binary and the library, end to end, with real guests and servers on loopback.

#![allow(clippy::unwrap_used, reason = "a failure in a helper is a failed test")]

mod audit;
mod builtins;
mod cache;
mod code_mode;
mod connect;
mod corpus;
mod doctor;
mod embedding;
mod exec;
mod files;
mod first_run;
mod folders;
mod gate;
mod ghost_browser;
mod hosted;
mod install;
mod jobs;
mod kv;
mod manual;
mod net_guarded;
mod net_open;
mod net_scrape;
mod page_js;
mod publishing;
mod rogue;
mod secrets;
mod serve;
mod serve_approval;
mod serve_http;
mod serve_jobs;
mod serve_oauth;
mod serve_peers;
mod servers;
mod storage;
