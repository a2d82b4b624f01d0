//! A manifest that is accepted means the same once it is stored.

#![no_main]

use mpp_core::{Manifest, Tool, Unsigned};

const TOOLS: &[u8] = br#"[{"name":"a","description":"","effect":"additive","input_schema":true}]"#;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(manifest) = Manifest::parse(bytes) {
        let packed = Unsigned::new(bytes, b"", &Tool::parse_list(TOOLS).unwrap()).unwrap();
        assert_eq!(*packed.manifest(), manifest);
        assert_eq!(
            serde_json::from_value::<Manifest>(serde_json::json!(manifest)).unwrap(),
            manifest
        );
    }
});
