//! Answers from the current thread's [`testing::Host`](crate::testing::Host). It never touches a network.

use std::io;
use std::task::Poll;
use std::time::Duration;

use crate::http::{Headers, Request};
use crate::testing::{HOST, denied};
use crate::{Error, Result};

pub(crate) fn fault(error: Error) -> Error {
    error
}

pub(crate) fn sha256(bytes: &[u8]) -> Vec<u8> {
    <sha2::Sha256 as sha2::Digest>::digest(bytes).to_vec()
}

/// The stand-in answers at once, so there is nothing to wait for but time.
pub(crate) enum Pollable {}

pub(crate) fn wait(_: Vec<Pollable>, timeout: Option<Duration>) {
    std::thread::sleep(timeout.unwrap_or_default());
}

pub(crate) mod context {
    use super::HOST;

    pub(crate) fn output_budget() -> Option<u64> {
        HOST.with_borrow(|host| host.budget)
    }

    pub(crate) fn time_left() -> u64 {
        30_000
    }

    pub(crate) fn setting(name: &str) -> Option<String> {
        HOST.with_borrow(|host| host.settings.get(name).cloned())
    }

    pub(crate) fn progress(_: u64, _: Option<u64>, _: Option<&str>) {}
}

pub(crate) mod folders {
    use super::{Result, denied};

    pub(crate) fn names() -> Result<Vec<String>> {
        Err(denied("a folder"))
    }

    pub(crate) fn replace(path: &str, _: Option<&[u8]>, _: &[u8]) -> Result<bool> {
        Err(denied(path))
    }
}

pub(crate) mod gate {
    use super::{HOST, Result, denied};

    pub(crate) fn check(url: &str) -> Result<()> {
        HOST.with_borrow(|host| host.gate.clone()).ok_or_else(|| denied(url))?(url)
    }
}

pub(crate) mod kv {
    use super::{HOST, Result};

    pub(crate) fn get(key: &str) -> Result<Option<Vec<u8>>> {
        Ok(HOST.with_borrow(|host| host.store.get(key).cloned()))
    }

    pub(crate) fn set(key: &str, value: Option<&[u8]>) -> Result<()> {
        HOST.with_borrow_mut(|host| match value {
            Some(value) => host.store.insert(key.to_owned(), value.to_owned()),
            None => host.store.remove(key),
        });
        Ok(())
    }

    pub(crate) fn compare_and_swap(
        key: &str,
        expected: Option<&[u8]>,
        value: Option<&[u8]>,
    ) -> Result<bool> {
        if get(key)?.as_deref() == expected { set(key, value).map(|()| true) } else { Ok(false) }
    }

    pub(crate) fn keys(prefix: &str) -> Result<Vec<String>> {
        Ok(HOST.with_borrow(|host| {
            host.store.keys().filter(|key| key.starts_with(prefix)).cloned().collect()
        }))
    }
}

pub(crate) mod calls {
    use super::{Pollable, Result, denied};

    #[derive(Debug)]
    pub(crate) enum Call {}

    impl Call {
        pub(crate) fn subscribe(&self) -> Pollable {
            match *self {}
        }

        pub(crate) fn finish(&self) -> Option<String> {
            match *self {}
        }
    }

    pub(crate) fn start(package: &str, _: &str, _: &str) -> Result<Call> {
        Err(denied(package))
    }

    pub(crate) fn emit(_: &str) -> Result<()> {
        Err(denied("early output"))
    }
}

#[derive(Debug)]
pub(crate) enum Socket {}

impl Socket {
    pub(crate) fn connect(host: &str, _: u16, _: Duration) -> Result<Self> {
        Err(denied(host))
    }

    pub(crate) fn start_tls(&self, _: Duration) -> Result<()> {
        match *self {}
    }

    pub(crate) fn read(&self, _: &mut [u8], _: Duration) -> io::Result<usize> {
        match *self {}
    }

    pub(crate) fn write(&self, _: &[u8], _: Duration) -> io::Result<usize> {
        match *self {}
    }

    pub(crate) fn flush(&self, _: Duration) -> io::Result<()> {
        match *self {}
    }
}

#[derive(Debug)]
pub(crate) struct Exchange {
    head: (u16, Headers),
    body: Option<Vec<u8>>,
}

impl Exchange {
    pub(crate) fn open(request: &Request) -> Result<Self> {
        let server = HOST
            .with_borrow(|host| host.server.clone())
            .ok_or_else(|| denied(request.url.as_str()))?;
        let answer = server(request)?;
        Ok(Self { head: (answer.status, answer.headers), body: Some(answer.body) })
    }

    pub(crate) fn head(&mut self, _: &Request) -> Poll<Result<(u16, Headers)>> {
        Poll::Ready(Ok(std::mem::take(&mut self.head)))
    }

    pub(crate) fn chunk(&mut self, _: &Request) -> Poll<Result<Option<Vec<u8>>>> {
        Poll::Ready(Ok(self.body.take()))
    }

    pub(crate) fn subscribe(&self) -> Vec<Pollable> {
        Vec::new()
    }
}
