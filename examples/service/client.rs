//! Just enough of an HTTP client to put load on the shop.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpStream};
use std::time::{Duration, Instant};

const CONNECTIONS: u64 = 32;
/// Servers take turns of so many requests, so that a busy machine slows them alike.
const TURN: u64 = 1_600;

pub struct Connection {
    stream: BufReader<TcpStream>,
    line: String,
}

impl Connection {
    pub fn open(address: SocketAddr) -> io::Result<Self> {
        let stream = TcpStream::connect(address)?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(Duration::from_secs(60)))?;
        Ok(Self { stream: BufReader::new(stream), line: String::new() })
    }

    /// `request` is a method and a path.
    pub fn send(&mut self, request: &str) -> io::Result<()> {
        let head = format!("{request} HTTP/1.1\r\nhost: shop\r\n\r\n");
        self.stream.get_mut().write_all(head.as_bytes())
    }

    /// The status and the body of the next response.
    pub fn receive(&mut self) -> io::Result<(u16, String)> {
        let status = self.next_line()?.split(' ').nth(1).and_then(|code| code.parse().ok());
        let status = status.ok_or_else(|| io::Error::other("the answer is not HTTP"))?;
        let mut length = 0;
        while !self.next_line()?.is_empty() {
            if let Some(value) = self.line.strip_prefix("content-length:") {
                length = value.trim().parse().map_err(io::Error::other)?;
            }
        }
        Ok((status, io::read_to_string(io::Read::take(&mut self.stream, length))?))
    }

    fn next_line(&mut self) -> io::Result<&str> {
        self.line.clear();
        self.stream.read_line(&mut self.line)?;
        Ok(self.line.trim_end())
    }
}

/// What one server did under load.
#[derive(Default)]
pub struct Tally {
    pub failed: u64,
    /// The requests a second in each turn.
    pub rates: Vec<f64>,
}

/// Sends each server so many requests, of which one in a hundred fails.
pub fn load(servers: &[SocketAddr], requests: u64) -> io::Result<Vec<Tally>> {
    let connect = |server| (0..CONNECTIONS).map(|_| Connection::open(server)).collect();
    let mut pools: Vec<Vec<_>> = servers.iter().copied().map(connect).collect::<io::Result<_>>()?;
    let mut tallies: Vec<_> = servers.iter().map(|_| Tally::default()).collect();
    for first in (0..requests).step_by(TURN as usize) {
        let numbers: Vec<_> = (first..requests.min(first + TURN)).collect();
        for (pool, tally) in pools.iter_mut().zip(&mut tallies) {
            let start = Instant::now();
            for wave in numbers.chunks(pool.len()) {
                for (connection, number) in pool.iter_mut().zip(wave) {
                    connection.send(request(*number))?;
                }
                for connection in &mut pool[..wave.len()] {
                    tally.failed += u64::from(connection.receive()?.0 != 200);
                }
            }
            tally.rates.push(numbers.len() as f64 / start.elapsed().as_secs_f64());
        }
    }
    Ok(tallies)
}

fn request(number: u64) -> &'static str {
    match number % 200 {
        99 => "GET /quote/A-17/1O",
        199 => "GET /quote/Z-99/5",
        other => ["GET /quote/A-17/12", "GET /quote/B-02/250"][other as usize % 2],
    }
}
