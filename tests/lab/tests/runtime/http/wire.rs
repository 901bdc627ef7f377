//! HTTP/1.1 by hand, since these tests send what a client library would refuse to.

use std::collections::BTreeMap;
use std::io::{BufRead as _, BufReader, Read as _, Write as _};
use std::net::TcpStream;

use mcp_runtime::Value;

use crate::support::PATIENCE;

pub struct Request {
    address: String,
    target: String,
    headers: BTreeMap<&'static str, String>,
    body: String,
}

impl Request {
    pub fn post(address: &str, body: impl ToString) -> Self {
        let body = body.to_string();
        let headers = BTreeMap::from([
            ("host", address.to_owned()),
            ("accept", "application/json, text/event-stream".into()),
            ("content-type", "application/json".into()),
            ("content-length", body.len().to_string()),
        ]);
        Self {
            address: address.into(),
            target: "POST /mcp".into(),
            headers,
            body,
        }
    }

    /// With the headers that 2026-07-28 derives from a message.
    pub fn modern(address: &str, message: &Value) -> Self {
        let request = Self::post(address, message)
            .header("mcp-protocol-version", "2026-07-28")
            .header("mcp-method", message["method"].as_str().expect("a method"));
        match message["params"]["name"].as_str() {
            Some(name) => request.header("mcp-name", name),
            None => request,
        }
    }

    pub fn to(mut self, method: &str, path: &str) -> Self {
        self.target = format!("{method} {path}");
        self
    }

    pub fn header(mut self, name: &'static str, value: &str) -> Self {
        self.headers.insert(name, value.into());
        self
    }

    /// Sends the body without saying how long it is.
    pub fn chunked(mut self) -> Self {
        self.headers.remove("content-length");
        self.body = format!("{:x}\r\n{}\r\n0\r\n\r\n", self.body.len(), self.body);
        self.header("transfer-encoding", "chunked")
    }

    /// Sends the request, and does not wait for the response.
    pub fn begin(self) -> TcpStream {
        let mut text = format!("{} HTTP/1.1\r\n", self.target);
        for (name, value) in &self.headers {
            text += &format!("{name}: {value}\r\n");
        }
        let mut stream = connect(&self.address);
        stream
            .write_all(format!("{text}\r\n{}", self.body).as_bytes())
            .expect("a live server");
        stream
    }

    pub fn send(self) -> Response {
        Response::read(self.begin())
    }
}

pub fn connect(address: &str) -> TcpStream {
    let stream = TcpStream::connect(address).expect("a listener");
    stream.set_read_timeout(Some(PATIENCE)).expect("a socket");
    stream
}

pub struct Response {
    pub status: u16,
    headers: BTreeMap<String, String>,
    stream: BufReader<TcpStream>,
    unread: String,
    is_complete: bool,
}

impl Response {
    pub fn read(stream: TcpStream) -> Self {
        let mut stream = BufReader::new(stream);
        let mut lines = stream
            .by_ref()
            .lines()
            .map(|line| line.expect("a response in time"));
        let first = lines.next().expect("a response");
        let status = first
            .split(' ')
            .nth(1)
            .and_then(|code| code.parse().ok())
            .expect("a status");
        let headers = lines
            .map_while(|line| {
                line.split_once(": ")
                    .map(|(name, value)| (name.to_lowercase(), value.to_owned()))
            })
            .collect();
        Self {
            status,
            headers,
            stream,
            unread: String::new(),
            is_complete: false,
        }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(String::as_str)
    }

    /// The JSON body, or the next message of a stream.
    pub fn message(&mut self) -> Value {
        if self.header("content-type") != Some("text/event-stream") {
            let body = self.rest();
            return body
                .parse()
                .unwrap_or_else(|_| panic!("{} {body}", self.status));
        }
        loop {
            while let Some(end) = self.unread.find('\n') {
                let line: String = self.unread.drain(..=end).collect();
                if let Some(Ok(message)) = line.strip_prefix("data:").map(str::parse) {
                    return message;
                }
            }
            assert!(!self.is_complete, "the stream ended");
            self.read_piece();
        }
    }

    /// Reads to the body's proper end.
    pub fn rest(&mut self) -> String {
        while !self.is_complete {
            self.read_piece();
        }
        std::mem::take(&mut self.unread)
    }

    fn read_piece(&mut self) {
        let length = if self.header("transfer-encoding").is_some() {
            let mut lines = self
                .stream
                .by_ref()
                .lines()
                .map(|line| line.expect("a chunk in time"));
            let size = lines.find(|line| !line.is_empty()).expect("a chunk");
            let length = u64::from_str_radix(&size, 16).expect("a size");
            self.is_complete = length == 0;
            length
        } else {
            self.is_complete = true;
            self.header("content-length")
                .map_or(0, |length| length.parse().expect("a length"))
        };
        self.stream
            .by_ref()
            .take(length)
            .read_to_string(&mut self.unread)
            .expect("a body in time");
    }
}
