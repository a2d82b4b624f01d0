//! The signature block on any bytes, and the archive behind a good signature.

#![no_main]

use mpp_core::{Digest, SecretKey, Verified};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let signed = &bytes[..bytes.len().saturating_sub(128)];
    let signature = SecretKey::from_seed(&[1; 32]).sign("mpp-package-v1", &Digest::of(signed));
    let honest = [signed, hex::encode(signature).as_bytes()].concat();
    assert!(Verified::new(bytes.to_vec()).is_err() || bytes == honest);
    if let Ok(package) = Verified::new(honest) {
        assert!(package.component().is_err() || package.component_id().is_ok());
    }
});
