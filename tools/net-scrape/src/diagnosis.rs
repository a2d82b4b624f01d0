//! Whose fault a failure is. Both servers answer 500 whether they broke or the target did, so only
//! the message can tell, and one that is not known to be about the target counts against the endpoint.

use mpp_sdk::Url;

/// How FlareSolverr, and TRAWL after it has tried the target, begin.
const AFTER_TRYING: [&str; 5] = [
    "Error solving the challenge.",
    "Tier 3 failed",
    "All tiers exhausted",
    "(last tier ",
    "goto: ",
];

/// Chromium's and Firefox's names for failures to reach a site, and the two servers' for being kept out.
const CAUSES: [(&str, &[&str]); 5] = [
    ("dns", &["ERR_NAME_NOT_RESOLVED", "NS_ERROR_UNKNOWN_HOST", "ENOTFOUND"]),
    ("tls", &["ERR_CERT_", "ERR_SSL_", "SEC_ERROR_", "SSL_ERROR_", "MOZILLA_PKIX_ERROR_"]),
    (
        "connection",
        &[
            "net::ERR_CONNECTION_",
            "ERR_EMPTY_RESPONSE",
            "ERR_ADDRESS_UNREACHABLE",
            "ERR_TOO_MANY_REDIRECTS",
            "ERR_UNSAFE_PORT",
            "NS_ERROR_CONNECTION_REFUSED",
            "NS_ERROR_NET_",
            "NS_ERROR_REDIRECT_LOOP",
            "about:neterror",
            "page returned empty content",
        ],
    ),
    (
        "blocked",
        &[
            "Cloudflare has blocked",
            "last tier blocked",
            "(http-",
            "failure: http-",
            "-persistent",
            "-blocked",
            "-captcha-required",
        ],
    ),
    ("timeout", &["Timeout after", "last tier timeout", "-challenge-timeout", "goto: Timeout"]),
];

/// The kind of the target's own failure, if that is what `message` reports about `target`.
pub(crate) fn target_failure(message: &str, target: &Url) -> Option<&'static str> {
    // Without the URL, whose words are the caller's.
    let rest = message.replace(target.as_str(), "");
    let is_bound =
        rest.len() < message.len() || AFTER_TRYING.iter().any(|words| rest.contains(words));
    let is_elsewhere =
        rest.contains(" at http") || rest.contains("proxy-") || rest.contains("_PROXY_CONN");
    let cause = CAUSES.iter().find(|(_, signs)| signs.iter().any(|sign| rest.contains(sign)));
    cause.filter(|_| is_bound && !is_elsewhere).map(|(cause, _)| *cause)
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_failure_bound_to_the_target_is_the_targets() {
        let target = "https://port.example/ERR_CERT_".parse().unwrap();
        let solving = "Error: Error solving the challenge.";
        for (message, cause) in [
            (format!("{solving} Message: unknown error: net::ERR_NAME_NOT_RESOLVED"), Some("dns")),
            (format!("{solving} Timeout after 80.0 seconds."), Some("timeout")),
            (format!("{solving} Cloudflare has blocked this request."), Some("blocked")),
            (format!("net::ERR_CONNECTION_REFUSED at {target}"), Some("connection")),
            (
                "Tier 3 failed (goto: NS_ERROR_UNKNOWN_HOST). Set RESIDENTIAL_PROXY_URL".into(),
                Some("dns"),
            ),
            ("All tiers exhausted. Last failure: http-403".into(), Some("blocked")),
            (format!("{solving} Message: unknown error: net::ERR_PROXY_CONNECTION_FAILED"), None),
            (format!("{solving} Message: session not created"), None),
            ("Tier 3 failed (proxy-connection-failed).".into(), None),
            ("goto: net::ERR_NAME_NOT_RESOLVED at https://other.example/".into(), None),
            ("getaddrinfo ENOTFOUND redis".into(), None),
            (format!("the browser crashed on {target}"), None),
            (String::new(), None),
        ] {
            assert_eq!(super::target_failure(&message, &target), cause, "{message}");
        }
    }
}
