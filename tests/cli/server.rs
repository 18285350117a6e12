//! A stand-in on loopback, which replays what the real Hindsight and Ollama answered.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::support::{read_json, repo};

pub struct StandIn {
    pub url: String,
    heard: Arc<Mutex<Vec<Request>>>,
}

#[derive(Clone, Debug)]
pub struct Request {
    /// The method and the path.
    pub line: String,
    pub headers: String,
    pub body: Value,
}

/// A recorded answer, by its name in `servers.json`.
pub fn real(name: &str) -> Value {
    let answer = read_json(repo("tests/fixtures/servers.json"))[name].take();
    assert!(answer.is_object(), "{name}");
    answer
}

pub fn made_up(status: u16, body: impl Into<Value>) -> Value {
    json!({"status": status, "body": body.into()})
}

impl StandIn {
    /// It gives the answers in turn, and the last for ever. On null it keeps the caller waiting.
    pub fn new(answers: impl IntoIterator<Item = Value>) -> Self {
        let answers: Vec<Value> = answers.into_iter().collect();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let heard = Arc::new(Mutex::new(Vec::new()));
        let log = heard.clone();
        std::thread::spawn(move || {
            let mut waiting = Vec::new();
            for (turn, stream) in listener.incoming().flatten().enumerate() {
                log.lock().unwrap().push(hear(&stream));
                match &answers[turn.min(answers.len() - 1)] {
                    Value::Null => waiting.push(stream),
                    answer => reply(stream, answer),
                }
            }
        });
        Self { url, heard }
    }

    pub fn heard(&self) -> Vec<Request> {
        self.heard.lock().unwrap().clone()
    }

    pub fn last(&self) -> Request {
        self.heard().pop().unwrap()
    }
}

/// A proxy, HTTP or SOCKS 5, that takes every caller to this server. It logs each one's protocol.
pub fn proxy_to(server: &StandIn) -> (String, Arc<Mutex<Vec<&'static str>>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let target = server.url.replace("http://", "");
    let callers = Arc::new(Mutex::new(Vec::new()));
    let log = callers.clone();
    std::thread::spawn(move || {
        for mut caller in listener.incoming().flatten() {
            let protocol = shake_hands(&mut caller);
            log.lock().unwrap().push(protocol);
            let server = TcpStream::connect(&target).unwrap();
            std::thread::scope(|scope| {
                scope.spawn(|| std::io::copy(&mut &caller, &mut &server));
                let _ = std::io::copy(&mut &server, &mut &caller);
            });
        }
    });
    (address, callers)
}

fn shake_hands(caller: &mut TcpStream) -> &'static str {
    let mut start = [0];
    caller.peek(&mut start).unwrap();
    if start != [5] {
        hear(caller);
        caller.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
        return "http";
    }
    let ways_to_sign_in = take(caller, 2)[1];
    take(caller, ways_to_sign_in.into());
    caller.write_all(&[5, 0]).unwrap();
    let length_of_name = take(caller, 5)[4];
    take(caller, usize::from(length_of_name) + 2);
    caller.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).unwrap();
    "socks"
}

fn take(stream: &mut TcpStream, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    stream.read_exact(&mut bytes).unwrap();
    bytes
}

/// An address at which nothing listens.
pub fn dead_url() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    format!("http://{}", listener.local_addr().unwrap())
}

fn hear(stream: &TcpStream) -> Request {
    let mut reader = BufReader::new(stream);
    let lines = reader.by_ref().lines().map(Result::unwrap);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let length = head
        .iter()
        .find_map(|it| it.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body).unwrap();
    Request {
        line: head[0].replace(" HTTP/1.1", ""),
        headers: head[1..].join("\n"),
        body: serde_json::from_slice(&body).unwrap_or_default(),
    }
}

fn reply(mut stream: TcpStream, answer: &Value) {
    let body = answer["body"]
        .as_str()
        .map_or(answer["body"].to_string(), str::to_owned);
    let header = answer["header"].as_str().unwrap_or("retry-after: 0");
    let (status, length) = (&answer["status"], body.len());
    let _ = write!(
        stream,
        "HTTP/1.1 {status} X\r\n{header}\r\ncontent-length: {length}\r\nconnection: close\r\n\r\n{body}"
    );
}
