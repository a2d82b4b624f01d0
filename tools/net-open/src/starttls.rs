//! The few words that each protocol says in the clear before TLS starts.

use std::io::{Read, Write};

use mpp_net::clip;
use mpp_sdk::{Error, Result};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::socket::failure;

const MAX_BYTES: u64 = 16 << 10;
/// A length of 8, and the code 80877103.
const POSTGRES_SSL_REQUEST: [u8; 8] = [0, 0, 0, 8, 0x04, 0xd2, 0x16, 0x2f];

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Protocol {
    Smtp,
    Imap,
    Pop3,
    Ftp,
    Postgres,
}

/// Returns once the peer has agreed to start TLS. It never reads past that agreement.
pub(crate) fn negotiate(stream: &mut (impl Read + Write), protocol: Protocol) -> Result<()> {
    let mut talk = Talk { stream, room: MAX_BYTES };
    match protocol {
        Protocol::Smtp => {
            talk.numbered("", "220")?;
            talk.numbered("EHLO localhost\r\n", "250")?;
            talk.numbered("STARTTLS\r\n", "220")
        }
        Protocol::Ftp => {
            talk.numbered("", "220")?;
            talk.numbered("AUTH TLS\r\n", "234")
        }
        Protocol::Imap => {
            talk.expect("", "* OK", |_| true)?;
            talk.expect("tls STARTTLS\r\n", "tls OK", |line| line.starts_with("tls "))
        }
        Protocol::Pop3 => {
            talk.expect("", "+OK", |_| true)?;
            talk.expect("STLS\r\n", "+OK", |_| true)
        }
        Protocol::Postgres => {
            talk.say(&POSTGRES_SSL_REQUEST)?;
            match talk.byte()? {
                b'S' => Ok(()),
                other => Err(refused(&char::from(other).to_string())),
            }
        }
    }
}

struct Talk<'a, S> {
    stream: &'a mut S,
    room: u64,
}

impl<S: Read + Write> Talk<'_, S> {
    /// In SMTP and FTP, a reply ends with the line that has no hyphen after its code.
    fn numbered(&mut self, command: &str, code: &str) -> Result<()> {
        self.expect(command, code, |line| match line.as_bytes() {
            [b'0'..=b'9', b'0'..=b'9', b'0'..=b'9', next, ..] => next.is_ascii_whitespace(),
            _ => false,
        })
    }

    fn expect(&mut self, command: &str, start: &str, is_last: fn(&str) -> bool) -> Result<()> {
        self.say(command.as_bytes())?;
        loop {
            let line = self.line()?;
            if is_last(&line) {
                let agrees = line.get(..start.len()).is_some_and(|s| s.eq_ignore_ascii_case(start));
                return if agrees { Ok(()) } else { Err(refused(line.trim())) };
            }
        }
    }

    fn say(&mut self, bytes: &[u8]) -> Result<()> {
        self.stream.write_all(bytes).and_then(|()| self.stream.flush()).map_err(failure)
    }

    fn line(&mut self) -> Result<String> {
        let mut line = Vec::new();
        while line.last() != Some(&b'\n') {
            line.push(self.byte()?);
        }
        Ok(String::from_utf8_lossy(&line).into_owned())
    }

    /// Unbuffered, so that the host sees anything that follows the agreement and refuses it.
    fn byte(&mut self) -> Result<u8> {
        let endless = || Error::new("starttls_refused", "the peer's greeting is over 16 KB");
        self.room = self.room.checked_sub(1).ok_or_else(endless)?;
        let mut byte = [0];
        self.stream.read_exact(&mut byte).map_err(failure)?;
        Ok(byte[0])
    }
}

fn refused(answer: &str) -> Error {
    let message = format!("the peer did not agree to start TLS, and said {:?}", clip(answer, 200));
    Error::new("starttls_refused", message)
}
