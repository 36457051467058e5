//! A finding's graph as a picture.

use std::collections::BTreeMap;
use std::fmt::Write;

use askama::Template;
use diagnose::{Graph, Location, Node};
use unicode_width::UnicodeWidthStr;

use super::layout::{Layout, Link, Point};
use super::{slice, text};

const MAX_NODES: usize = 100;
const MAX_EDGES: usize = 300;
const MAX_NODE_CHARACTERS: usize = 56;
const MAX_EDGE_CHARACTERS: usize = 24;

/// The advance of the style's 12-pixel monospace font, rounded up.
const COLUMN: f32 = 7.3;
const NODE_HEIGHT: i32 = 24;
/// From a row of nodes to the row of edge labels below it.
const ROW: i32 = 29;
const MARGIN: i32 = 14;

#[derive(Template)]
#[template(path = "graph.html")]
pub struct Picture {
    pub description: String,
    width: i32,
    height: i32,
    shapes: Vec<Shape>,
    arrows: Vec<Arrow>,
    /// How many nodes and edges there was no room for.
    left_out: (usize, usize),
}

struct Shape {
    /// Its whole label and place.
    title: String,
    label: String,
    /// Its line, with the file if that is not the finding's.
    place: String,
    /// Its first and last line in the finding's file.
    lines: Option<(u32, u32)>,
    failing: bool,
    x: i32,
    y: i32,
    width: i32,
}

struct Arrow {
    path: String,
    head: String,
    label: String,
    /// Its start decides whether its end runs.
    is_control: bool,
    x: i32,
    y: i32,
}

impl Picture {
    /// `None` if the graph says no more than the mark at `failure` does.
    pub fn new(graph: &Graph, failure: &Location) -> Option<Self> {
        let nodes = &graph.nodes[..graph.nodes.len().min(MAX_NODES)];
        let mut shapes: Vec<_> = nodes.iter().map(|node| Shape::new(node, failure)).collect();
        // Of several nodes on the failing line, the last is the one that the others lead to.
        let last = shapes.iter().rposition(|shape| shape.failing);
        shapes.iter_mut().enumerate().for_each(|(index, it)| it.failing = Some(index) == last);
        if shapes.len() <= usize::from(last.is_some()) {
            return None;
        }

        let edges = graph.edges.iter().filter(|edge| edge.from.max(edge.to) < nodes.len());
        let mut labels = BTreeMap::<_, Vec<&str>>::new();
        let mut drawn = 0;
        for edge in edges.take(MAX_EDGES) {
            let labels = labels.entry((edge.from, edge.to)).or_default();
            labels.extend(Some(&*edge.label).filter(|it| !it.is_empty() && !labels.contains(it)));
            drawn += 1;
        }
        let (mut links, mut texts) = (Vec::new(), Vec::new());
        for ((from, to), labels) in labels {
            let label = text::short(&labels.join(", "), MAX_EDGE_CHARACTERS);
            if from == to {
                shapes[from].label += format!(" ↻ {label}").trim_end();
            } else {
                let is_control = graph.is_slice() && label == slice::CONTROL;
                let label = if is_control { String::new() } else { label };
                links.push(Link { from, to, label_width: width(&label) });
                texts.push((label, is_control));
            }
        }

        let widths = shapes.iter().map(|it| width(&it.label) + width(&it.place) + 28.0);
        let widths: Vec<_> = widths.collect();
        let layout = Layout::new(&widths, &links);
        for ((shape, centre), width) in shapes.iter_mut().zip(&layout.nodes).zip(widths) {
            let (x, y) = pixels(*centre);
            (shape.width, shape.y) = (width as i32, y - NODE_HEIGHT / 2);
            shape.x = x - shape.width / 2;
        }
        let arrows = layout.routes.iter().zip(&links).zip(texts).map(
            |((route, link), (label, is_control))| Arrow {
                is_control,
                ..Arrow::new(route, [&shapes[link.from], &shapes[link.to]], label)
            },
        );
        Some(Self {
            description: graph.description.trim_end_matches('.').into(),
            width: layout.width as i32 + 2 * MARGIN,
            height: shapes.iter().map(|shape| shape.y).max()? + NODE_HEIGHT + 2,
            arrows: arrows.collect(),
            shapes,
            left_out: (graph.nodes.len() - nodes.len(), graph.edges.len() - drawn),
        })
    }

    fn has_control(&self) -> bool {
        self.arrows.iter().any(|arrow| arrow.is_control)
    }
}

impl Shape {
    fn new(node: &Node, failure: &Location) -> Self {
        let here = node.location.as_ref().filter(|it| it.file == failure.file);
        let place = match (here, &node.location) {
            (Some(here), _) => here.line.to_string(),
            (None, Some(Location { file, line, .. })) => {
                let name = file.rsplit(['/', '\\']).next().unwrap_or(file);
                format!("{}:{line}", text::short(name, MAX_EDGE_CHARACTERS))
            }
            (None, None) => String::new(),
        };
        let lines = here.map(|it| (it.line, it.last_line()));
        let failing = lines.is_some_and(|(first, last)| (first..=last).contains(&failure.line));
        let label = text::short(&node.label, MAX_NODE_CHARACTERS);
        let at = node.location.as_ref().map(|location| format!(" at {location}"));
        let title = node.label.clone() + &at.unwrap_or_default();
        Self { title, label, place, lines, failing, x: 0, y: 0, width: 0 }
    }

    /// The point of its top or bottom side at which an arrow from `towards` meets it.
    fn port(&self, towards: (i32, i32)) -> (i32, i32) {
        let (centre, reach) = (self.x + self.width / 2, self.width / 2 - 10);
        let x = centre + ((towards.0 - centre) * 2 / 3).clamp(-reach, reach);
        (x, if towards.1 > self.y { self.y + NODE_HEIGHT } else { self.y })
    }
}

impl Arrow {
    fn new(route: &[Point], [from, to]: [&Shape; 2], label: String) -> Self {
        let bends: Vec<_> = route.iter().copied().map(pixels).collect();
        let start = from.port(bends[0]);
        let end = to.port(bends[bends.len() - 1]);
        let down = (end.1 - start.1).signum();
        // It passes each row upright, and so keeps clear of its neighbours there.
        let passes = bends.iter().zip(route).map(|(&(x, y), point)| {
            let half = if point.row % 2 == 0 { NODE_HEIGHT / 2 } else { 0 };
            (x, y - down * half, y + down * half)
        });
        let mut path = format!("M{} {}", start.0, start.1);
        let mut last = start;
        for (x, enter, leave) in passes.chain([(end.0, end.1 - down * 6, end.1)]) {
            if x != last.0 {
                let middle = (last.1 + enter) / 2;
                let _ = write!(path, "C{} {middle} {x} {middle} {x} {enter}", last.0);
            }
            let _ = write!(path, "V{leave}");
            last = (x, leave);
        }
        let head = format!("M{} {}m-3 {2}l3 {3}l3 {2}", end.0, end.1, -down * 5, down * 5);
        Self { path, head, label, is_control: false, x: bends[0].0, y: bends[0].1 }
    }
}

fn width(text: &str) -> f32 {
    text.width() as f32 * COLUMN
}

fn pixels(Point { x, row }: Point) -> (i32, i32) {
    (x as i32 + MARGIN, row as i32 * ROW + NODE_HEIGHT / 2 + 2)
}
