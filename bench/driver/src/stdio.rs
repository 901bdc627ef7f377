//! A server on pipes, or on sockets as Node gives them.

use std::fs::File;
use std::io::{self, BufRead as _, BufReader, Write as _};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::Command;
use std::time::Instant;

use crate::messages::{Messages, check};
use crate::{Link, Result, Server};

struct Stdio {
    to_server: File,
    from_server: BufReader<File>,
    messages: Messages,
    last_id: u64,
}

pub fn connect(
    mut command: Command,
    on_sockets: bool,
    messages: Messages,
) -> Result<(Server, Box<dyn Link>)> {
    let channel = || -> io::Result<(OwnedFd, OwnedFd)> {
        if on_sockets {
            UnixStream::pair().map(|(reading, writing)| (reading.into(), writing.into()))
        } else {
            io::pipe().map(|(reading, writing)| (reading.into(), writing.into()))
        }
    };
    let ((input, to_server), (from_server, output)) = (channel()?, channel()?);
    let server = Server(command.stdin(input).stdout(output).spawn()?);
    // It holds the server's ends, and a server that dies must read as the end of the input.
    drop(command);
    let mut link = Stdio {
        to_server: to_server.into(),
        from_server: BufReader::with_capacity(1 << 16, from_server.into()),
        messages,
        last_id: 0,
    };
    if link.messages.has_handshake() {
        let [initialize, initialized] = link.messages.handshake();
        link.to_server.write_all(initialize.as_bytes())?;
        link.from_server.read_line(&mut String::new())?;
        link.to_server.write_all(initialized.as_bytes())?;
    }
    Ok((server, Box::new(link)))
}

impl Stdio {
    /// One write for each call, as a host makes them.
    fn send(&mut self) -> io::Result<()> {
        self.last_id += 1;
        self.to_server
            .write_all(self.messages.call(self.last_id).as_bytes())
    }
}

impl Link for Stdio {
    fn call_until(&mut self, in_flight: usize, end: Instant) -> Result<usize> {
        (0..in_flight).try_for_each(|_| self.send())?;
        let (mut sent, mut answered, mut reply) = (in_flight, 0, String::new());
        while answered < sent {
            reply.clear();
            self.from_server.read_line(&mut reply)?;
            check(&reply)?;
            answered += 1;
            if Instant::now() < end {
                self.send()?;
                sent += 1;
            }
        }
        Ok(answered)
    }
}
