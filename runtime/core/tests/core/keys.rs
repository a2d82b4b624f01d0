//! Keys, their files and their signatures.

use mpp_core::{Digest, KeyFile, PublicKey, Result, SecretKey, text};
use proptest::prelude::*;

use crate::{as_people_save, key, seeded};

fn open(file: &str, passphrase: &str) -> Result<PublicKey> {
    Ok(file.parse::<KeyFile>()?.unlock(|| Ok(passphrase.to_owned().into()))?.public())
}

#[test]
fn a_signature_holds_for_its_key_domain_and_digest_alone() {
    let (digest, public) = (Digest::of("a"), key(1).public());
    let signature = key(1).sign("one", &digest);
    assert!(public.verifies("one", &digest, &signature));
    assert!(!public.verifies("two", &digest, &signature));
    assert!(!public.verifies("one", &Digest::of("b"), &signature));
    assert!(!key(2).public().verifies("one", &digest, &signature));
}

#[test]
fn generated_keys_differ() {
    assert_ne!(SecretKey::generate().unwrap().public(), SecretKey::generate().unwrap().public());
}

#[test]
fn a_key_file_reads_the_same_however_it_was_saved() {
    let file = format!("\n  {}", *key(1).to_file(None).unwrap());
    for bytes in as_people_save(&file).into_iter().chain([file.to_lowercase().into()]) {
        assert_eq!(open(&text::decode(&bytes).unwrap(), ""), Ok(key(1).public()));
    }
}

#[test]
fn a_locked_key_opens_with_its_passphrase_alone() {
    let file = key(1).to_file(Some("right")).unwrap();
    assert_eq!(open(&file, "right"), Ok(key(1).public()));
    assert_eq!(open(&file, "wrong").unwrap_err().message, "the passphrase is wrong");
}

#[test]
fn one_kind_of_key_is_never_taken_for_the_other_or_quoted() {
    let file = key(1).to_file(None).unwrap();
    let error = file.parse::<PublicKey>().unwrap_err();
    assert!(!error.message.to_lowercase().contains("secret-key"), "{error}");
    assert!(open(&key(1).public().to_string(), "").is_err());
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_public_key_reads_back_and_any_mistyping_is_caught(
        seed: [u8; 32],
        at: prop::sample::Index,
        typed in "[a-z0-9]?",
    ) {
        let public = SecretKey::from_seed(&seed).public();
        let (right, mut wrong) = (public.to_string(), public.to_string());
        prop_assert_eq!(right.parse(), Ok(public));
        let at = at.index(right.len());
        wrong.replace_range(at..=at, &typed);
        prop_assert_eq!(wrong.parse::<PublicKey>().is_ok(), wrong == right);
    }
}

#[test]
fn only_the_example_key_is_refused_as_public() {
    let example = include_str!("../../../../keys.example/example.pub").parse().unwrap();
    assert_eq!(mpp_core::refuse_example_key(example).unwrap_err().code, mpp_core::Code::UNTRUSTED);
    mpp_core::refuse_example_key(SecretKey::generate().unwrap().public()).unwrap();
}
