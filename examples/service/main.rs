//! An axum server whose handlers report their failures.
//!
//! ```text
//! cargo run --example service                             # a few requests, then it exits
//! cargo run --example service -- serve 127.0.0.1:8080
//! cargo run --example service -- load 1000000 127.0.0.1:8080 [ANOTHER_SERVER]...
//! ```

mod client;
mod shop;
#[cfg(test)]
mod tests;

use std::error::Error;
use std::io;
use std::net::SocketAddr;
use std::process::ExitCode;

use tokio::net::TcpListener;
use tokio::runtime::Runtime;

const USAGE: &str = "usage: service [serve ADDRESS | load REQUESTS ADDRESS...]";
const ANY_PORT: &str = "127.0.0.1:0";

fn main() -> ExitCode {
    // Without attributes there is nothing to report, and that build is the one to compare with.
    if cfg!(not(diagnose_off)) {
        diagnose::install();
    }
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let outcome = match &arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] => tour(),
        ["serve", address] => serve(address),
        ["load", requests, servers @ ..] if !servers.is_empty() => load(requests, servers),
        _ => Err("these arguments are unknown".into()),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("service: {error}\n{USAGE}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

/// The shop is open until the runtime is dropped.
fn open(address: &str) -> io::Result<(Runtime, SocketAddr)> {
    let runtime = Runtime::new()?;
    let listener = runtime.block_on(TcpListener::bind(address))?;
    let address = listener.local_addr()?;
    runtime.spawn(axum::serve(listener, shop::routes()).into_future());
    Ok((runtime, address))
}

fn tour() -> Result<(), Box<dyn Error>> {
    let (runtime, address) = open(ANY_PORT)?;
    let mut connection = client::Connection::open(address)?;
    for request in ["GET /quote/A-17/12", "GET /quote/A-17/1O", "POST /restock/310"] {
        connection.send(request)?;
        let (status, body) = connection.receive()?;
        println!("{request}: {status} {body}");
    }
    // Only the listener's task is left once the robot's has ended.
    drop(connection);
    while runtime.metrics().num_alive_tasks() > 1 {
        std::thread::yield_now();
    }
    Ok(())
}

fn serve(address: &str) -> Result<(), Box<dyn Error>> {
    let (runtime, address) = open(address)?;
    println!("try http://{address}/quote/A-17/12 and http://{address}/quote/A-17/1O");
    runtime.block_on(std::future::pending())
}

fn load(requests: &str, servers: &[&str]) -> Result<(), Box<dyn Error>> {
    let requests: std::num::NonZeroU64 = requests.parse()?;
    let servers = servers.iter().map(|server| server.parse()).collect::<Result<Vec<_>, _>>()?;
    let tallies = client::load(&servers, requests.get())?;
    for (server, tally) in servers.iter().zip(&tallies) {
        let ratios = tally.rates.iter().zip(&tallies[0].rates).map(|(own, first)| own / first);
        println!(
            "{server}: {} of {requests} failed; median {:.0} a second, {:.1}% of the first server",
            tally.failed,
            median(tally.rates.clone()),
            100.0 * median(ratios.collect())
        );
    }
    Ok(())
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
