use crate::sys;

/// The SHA-256 of `bytes` in hexadecimal. The host works it out, far faster than a component can.
///
/// ```
/// assert!(mpp_sdk::sha256(b"abc").starts_with("ba7816bf8f01cfea"));
/// ```
pub fn sha256(bytes: &[u8]) -> String {
    sys::sha256(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}
