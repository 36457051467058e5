//! Sets each of our figures beside those of its peers.

use std::fmt::Write;

/// The subject whose figure is taken off the others of its work.
pub const BASELINE: &str = "bare";
const OURS: &str = "diagnose";

pub struct Measure {
    pub work: String,
    pub subject: String,
    pub value: f64,
    pub unit: Unit,
}

#[derive(Clone, Copy)]
pub enum Unit {
    Nanoseconds,
    Bytes,
    Crates,
}

impl Measure {
    pub fn new(work: &str, subject: &str, value: f64, unit: Unit) -> Self {
        Self { work: work.to_owned(), subject: subject.to_owned(), value, unit }
    }
}

/// A Markdown table with a row for each peer of each work.
pub fn ratios(measures: &[Measure]) -> String {
    let mut table = "| Work | diagnose | Peer | Peer ÷ diagnose |\n|---|---|---|---|\n".to_owned();
    for ours in measures.iter().filter(|each| each.subject == OURS) {
        let others = measures.iter().filter(|each| each.work == ours.work && each.subject != OURS);
        let (baseline, peers): (Vec<_>, Vec<_>) = others.partition(|each| each.subject == BASELINE);
        let net = |measure: &Measure| measure.value - baseline.first().map_or(0.0, |it| it.value);
        let show = |measure: &Measure| {
            let sign = if baseline.is_empty() || net(measure) < 0.0 { "" } else { "+" };
            format!("{sign}{}", measure.unit.show(net(measure)))
        };
        let start = format!("| {} | {} |", ours.work, show(ours));
        if peers.is_empty() {
            _ = writeln!(table, "{start} | |");
        }
        for peer in peers {
            let ratio = net(peer) / net(ours);
            let ratio = if ratio > 0.0 { format!("{ratio:.2}") } else { "in the noise".into() };
            _ = writeln!(table, "{start} {}: {} | {ratio} |", peer.subject, show(peer));
        }
    }
    table
}

impl Unit {
    fn show(self, value: f64) -> String {
        match self {
            Self::Nanoseconds => {
                let scales = [(1e9, "s"), (1e6, "ms"), (1e3, "µs")];
                let fitting = scales.into_iter().find(|(scale, _)| value >= *scale);
                let (scale, name) = fitting.unwrap_or((1.0, "ns"));
                format!("{:.*} {name}", if value < 10.0 * scale { 2 } else { 0 }, value / scale)
            }
            Self::Bytes => format!("{:.0} KB", value / 1e3),
            Self::Crates => format!("{value} crates"),
        }
    }
}
