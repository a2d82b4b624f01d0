//! `mpp serve` as a client's child.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::sync::mpsc::Sender;
use std::thread;

use serde_json::Value;

use crate::{Mpp, Running};

pub(super) struct Pipes(Running);

impl Pipes {
    pub(super) fn start(mpp: &Mpp, arguments: &[&str], inbox: Sender<Value>) -> Self {
        let mut command = mpp.command(&["serve"]);
        let mut server =
            Running::start(command.args(arguments).stdin(Stdio::piped()).stderr(Stdio::null()));
        let lines = BufReader::new(server.0.stdout.take().unwrap()).lines();
        // A line that is not JSON ends the thread, and so fails the test that waits on it.
        let mut messages =
            lines.map_while(Result::ok).map(|line| serde_json::from_str(&line).expect(&line));
        thread::spawn(move || messages.try_for_each(|message| inbox.send(message)));
        Self(server)
    }

    pub(super) fn write(&mut self, line: &[u8]) {
        self.0.0.stdin.as_ref().unwrap().write_all(&[line, b"\n"].concat()).unwrap();
    }

    pub(super) fn close(&mut self) -> Option<i32> {
        self.0.0.stdin = None;
        self.0.exit_status()
    }
}
