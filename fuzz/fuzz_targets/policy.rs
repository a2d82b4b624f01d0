//! A policy never panics its reader, and each host pattern reads back as it prints.

#![no_main]

use mpp_core::{HostPattern, Policy};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = Policy::parse(bytes);
    for pattern in String::from_utf8_lossy(bytes).split('"').flat_map(str::parse::<HostPattern>) {
        assert!(HostPattern::ANY.covers(&pattern));
        assert_eq!(pattern.to_string().parse(), Ok(pattern));
    }
});
