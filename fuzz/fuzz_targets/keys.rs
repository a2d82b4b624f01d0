//! A key that is accepted is the one that was written.

#![no_main]

use mpp_core::{Error, KeyFile, PublicKey};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(key) = text.parse::<PublicKey>() {
        assert!(text.to_lowercase().contains(&key.to_string()));
    }
    let unlocked = |file: KeyFile| file.unlock(|| Err(Error::invalid("it is locked")));
    if let Ok(key) = text.parse().and_then(unlocked) {
        let file = key.to_file(None).unwrap();
        assert!(text.to_uppercase().contains(file.lines().last().unwrap()));
    }
});
