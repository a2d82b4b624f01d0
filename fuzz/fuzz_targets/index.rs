//! An index file on any bytes, and those bytes as an index and as a shard that a registry did sign.

#![no_main]

use mpp_core::{Digest, SecretKey};
use mpp_index::{Shard, Signed};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let key = SecretKey::from_seed(&[1; 32]);
    let trusted = key.public();
    assert!(Signed::read(text.as_bytes(), trusted).is_err());

    let signature = hex::encode(key.sign("mpp-index-v1", &Digest::of(text)));
    let file = format!(
        r#"{{"format":1,"key":"{trusted}","signature":"{signature}","succession":[],"index":{text}}}"#
    );
    if let Ok(Signed { mut index, .. }) = Signed::read(file.as_bytes(), trusted) {
        let _ = (index.require_fresh(1), index.status().to_string());
        Signed::read(index.sign_next(&key, &[]).unwrap().as_bytes(), trusted).unwrap();
    }

    let Ok(shard) = Shard::read(text.as_bytes(), Digest::of(text)) else { return };
    for name in shard.names() {
        for release in shard.releases(name).unwrap_or_default() {
            let path = release.path(name);
            assert!(path.split('/').count() == 3 && !path.contains(".."), "{path}");
        }
    }
});
