//! The `.mpp` format.

use std::io::{Cursor, Write};

use mpp_core::{Code, Digest, Effect, Error, Tool, Unsigned, Verified};
use proptest::prelude::*;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::{as_people_save, key, manifest, package, seeded, tool};

const SIGNATURE_LEN: usize = 128;
const TOOLS: &[u8] =
    br#"[{"name":"act","description":"","effect":"additive","input_schema":true}]"#;

fn tools() -> [Tool; 1] {
    [tool("act", Effect::Additive)]
}

fn sample() -> Vec<u8> {
    package("", &tools()).bytes().into()
}

#[track_caller]
fn refusal(bytes: Vec<u8>) -> Error {
    Verified::new(bytes).err().expect("it verified")
}

/// Signs whatever it is given, as a dishonest publisher would.
fn sign_again(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.truncate(bytes.len() - SIGNATURE_LEN);
    bytes.extend(hex::encode(key(1).sign("mpp-package-v1", &Digest::of(&bytes))).as_bytes());
    bytes
}

/// Any archive, under the sample's signature block.
fn archive(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in entries {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(content).unwrap();
    }
    let sample = zip::ZipArchive::new(Cursor::new(sample())).unwrap();
    zip.set_comment(str::from_utf8(sample.comment()).unwrap()).unwrap();
    sign_again(zip.finish().unwrap().into_inner())
}

/// Makes the directory claim another unpacked size for the component.
fn declare_component_size(mut bytes: Vec<u8>, size: u32) -> Vec<u8> {
    let name = bytes.windows(14).rposition(|name| name == b"component.wasm").unwrap();
    bytes[name - 22..][..4].copy_from_slice(&size.to_le_bytes());
    sign_again(bytes)
}

#[test]
fn it_gives_back_what_was_packed() {
    let package = Verified::new(sample()).unwrap();
    let info = package.info();
    assert_eq!((info.to_string(), &info.tools[..]), ("demo@1.0.0".into(), &tools()[..]));
    assert_eq!(info.digest, Digest::of(&sample()[..sample().len() - SIGNATURE_LEN]));
    assert_eq!(package.component().unwrap(), b"component");
    assert_eq!(info.require_signer(key(1).public()), Ok(()));
    assert_eq!(info.require_signer(key(2).public()).unwrap_err().code, Code::UNTRUSTED);
}

/// What a release wrote must open in every later one, so this file's bytes never change.
#[test]
fn the_manuals_test_vector_opens() {
    let manual = include_str!("../../../../docs/format.md");
    let vector = manual.split("```hex").nth(1).unwrap().split("```").next().unwrap();
    let package = Verified::new(hex::decode(vector.replace('\n', "")).unwrap()).unwrap();
    let info = package.info();
    assert_eq!((info.key, package.component().unwrap()), (key(1).public(), b"component".into()));
    let key_file = key(1).to_file(None).unwrap();
    for fact in [&info.digest.to_string(), &info.key.to_string(), key_file.lines().last().unwrap()]
    {
        assert!(manual.contains(fact), "the manual lacks {fact}");
    }
}

#[test]
fn the_same_contents_and_key_give_the_same_bytes() {
    for saved in &as_people_save(&manifest(""))[1..] {
        let package = Unsigned::new(saved, b"component", &tools()).unwrap().sign(&key(1)).unwrap();
        assert_eq!(package.bytes(), sample());
    }
}

#[test]
fn any_byte_changed_added_or_cut_is_a_bad_signature() {
    let good = sample();
    for at in 0..good.len() {
        let edits: [fn(&mut Vec<u8>, usize); 5] = [
            |bytes, at| bytes[at] ^= 1,
            |bytes, at| bytes[at] ^= 0x20,
            |bytes, at| bytes.insert(at + 1, b'0'),
            |bytes, at| _ = bytes.remove(at),
            |bytes, at| bytes.truncate(at),
        ];
        for edit in edits {
            let mut bytes = good.clone();
            edit(&mut bytes, at);
            assert_eq!(refusal(bytes).code, Code::BAD_SIGNATURE, "at {at}");
        }
    }
}

#[test]
fn an_unsigned_package_is_refused_until_it_is_signed() {
    let unsigned = Unsigned::new(manifest("").as_bytes(), b"component", &tools()).unwrap();
    let error = refusal(unsigned.bytes().into());
    assert_eq!((error.code, &*error.message), (Code::BAD_SIGNATURE, "the package is not signed"));
    let signed = Unsigned::open(unsigned.bytes().into()).unwrap().sign(&key(1)).unwrap();
    assert_eq!(signed.bytes(), sample());
}

#[test]
fn signing_again_cannot_hide_damage() {
    let resigned = Unsigned::open(sample()).unwrap().sign(&key(2)).unwrap();
    assert_eq!(resigned.info().key, key(2).public());
    let mut damaged = sample();
    damaged[10] ^= 1;
    assert_eq!(Unsigned::open(damaged).err().unwrap().code, Code::BAD_SIGNATURE);
}

#[test]
fn a_key_of_small_order_signs_nothing() {
    // Under the identity point, a lax verifier takes R = identity, S = 0 for any message.
    let identity = format!("01{}", "00".repeat(31));
    let mut bytes = sample();
    let key = bytes.windows(5).rposition(|line| line == b"\nkey ").unwrap() + 5;
    bytes[key..][..64].copy_from_slice(identity.as_bytes());
    bytes.truncate(bytes.len() - SIGNATURE_LEN);
    bytes.extend(format!("{identity}{}", "00".repeat(32)).as_bytes());
    assert!(refusal(bytes).message.contains("does not match"));
}

#[test]
fn a_later_format_is_named() {
    let mut bytes = sample();
    let format = bytes.windows(12).position(|tag| tag == b"mpp-package ").unwrap() + 12;
    bytes[format..][..4].copy_from_slice(b"0002");
    assert!(refusal(sign_again(bytes)).message.contains("format \"0002\""));

    let mut damaged = sample();
    *damaged.last_mut().unwrap() = b'!';
    assert!(refusal(damaged).message.contains("not a whole package"));
}

#[test]
fn the_block_carries_the_manifests_label_for_its_key() {
    assert_eq!(package("[signing]\nkey_id = 'tides'", &tools()).info().key_id, "tides");
}

#[test]
fn two_entries_cannot_share_a_name() {
    let good = manifest("");
    let mut bytes =
        archive(&[("mpp.toml", good.as_bytes()), ("component.wasm", b"a"), ("mpp.tomX", b"")]);
    while let Some(at) = bytes.windows(8).position(|name| name == b"mpp.tomX") {
        bytes[at + 7] = b'l';
    }
    let error = refusal(sign_again(bytes));
    assert!(error.message.contains("holds more than a package does"), "{error}");
}

#[test]
fn a_signed_archive_holds_exactly_what_a_package_does() {
    let (good, other) = (manifest(""), manifest("# another"));
    let [manifest, component, tools] =
        [("mpp.toml", good.as_bytes()), ("component.wasm", b"a"), ("tools.json", TOOLS)];
    assert!(Verified::new(archive(&[manifest, component, tools])).is_ok());
    let twice = [&TOOLS[..TOOLS.len() - 1], b",", &TOOLS[1..]].concat();
    for (entries, words) in [
        (&[manifest, component][..], "three entries"),
        (&[manifest, component, tools, ("component.cwasm", b"a")], "three entries"),
        (&[manifest, ("../component.wasm", b"a"), tools], "component.wasm"),
        (&[("mpp.toml", other.as_bytes()), component, tools], "the manifest is not the one"),
        (&[manifest, component, ("tools.json", b"[]")], "1 to 128 tools"),
        (&[manifest, component, ("tools.json", &twice)], "two tools are named act"),
    ] {
        let error = refusal(archive(entries));
        assert!(error.message.contains(words), "{words}: {error}");
    }
    let after_a_script = sign_again([b"#!/bin/sh\n", &sample()[..]].concat());
    assert!(refusal(after_a_script).message.contains("malformed"));
}

#[test]
fn a_zip_bomb_is_refused_before_it_is_unpacked() {
    assert_eq!(refusal(declare_component_size(sample(), (128 << 20) + 1)).code, Code::TOO_LARGE);
    let bomb = Unsigned::new(manifest("").as_bytes(), &[0; 1 << 20], &tools()).unwrap();
    let lying = declare_component_size(bomb.sign(&key(1)).unwrap().bytes().into(), 9);
    assert!(Verified::new(lying).unwrap().component().unwrap_err().message.contains("malformed"));
    assert_eq!(refusal(vec![0; (64 << 20) + 1]).code, Code::TOO_LARGE);
}

#[test]
fn a_components_id_follows_the_component_alone() {
    let id = |rest: &str, component: &[u8], seed| {
        let unsigned = Unsigned::new(manifest(rest).as_bytes(), component, &tools()).unwrap();
        unsigned.sign(&key(seed)).unwrap().component_id().unwrap()
    };
    assert_eq!(id("", b"a", 1), id("description = 'other'", b"a", 2));
    assert_ne!(id("", b"a", 1), id("", b"b", 1));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_signed_but_damaged_archive_is_refused_or_whole(at: prop::sample::Index, byte: u8) {
        let mut bytes = sample();
        *at.get_mut(&mut bytes) = byte;
        if let Ok(component) = Verified::new(sign_again(bytes)).and_then(|package| package.component()) {
            prop_assert_eq!(component, b"component");
        }
    }
}
