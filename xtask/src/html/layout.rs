//! Lays a directed graph out in rows, so that nothing overlaps and most links point down.
//!
//! Nodes take the even rows. A link takes a cell in each row that it crosses, and the first of
//! these holds its label.

const GAP: f32 = 16.0;
const SWEEPS: usize = 6;

pub struct Layout {
    /// The centre of each node.
    pub nodes: Vec<Point>,
    /// For each link, the cells between its ends: at least one.
    pub routes: Vec<Vec<Point>>,
    pub width: f32,
}

/// Joins two different nodes.
pub struct Link {
    pub from: usize,
    pub to: usize,
    pub label_width: f32,
}

#[derive(Clone, Copy)]
pub struct Point {
    pub x: f32,
    pub row: usize,
}

struct Cell {
    centre: Point,
    width: f32,
    /// The cells that it is joined to in the row above, and in the row below.
    neighbours: [Vec<usize>; 2],
}

impl Layout {
    pub fn new(widths: &[f32], links: &[Link]) -> Self {
        let cell = |row, width| Cell {
            centre: Point { x: 0.0, row },
            width,
            neighbours: Default::default(),
        };
        let ranks = ranks(widths.len(), links);
        let mut cells: Vec<_> =
            ranks.iter().zip(widths).map(|(rank, width)| cell(2 * rank, *width)).collect();
        let mut routes = Vec::new();
        for link in links {
            let (from, to) = (2 * ranks[link.from], 2 * ranks[link.to]);
            let first = cells.len();
            for step in 1..from.abs_diff(to) {
                let row = if from < to { from + step } else { from - step };
                cells.push(cell(row, if step == 1 { link.label_width } else { 0.0 }));
            }
            let mut chain: Vec<_> =
                [link.from].into_iter().chain(first..cells.len()).chain([link.to]).collect();
            if from > to {
                chain.reverse();
            }
            for pair in chain.windows(2) {
                cells[pair[1]].neighbours[0].push(pair[0]);
                cells[pair[0]].neighbours[1].push(pair[1]);
            }
            routes.push(first..cells.len());
        }
        arrange(&mut cells);

        let left = cells.iter().map(|it| it.centre.x - it.width / 2.0).fold(f32::MAX, f32::min);
        let centres = |cells: &[Cell]| {
            cells.iter().map(|it| Point { x: it.centre.x - left, ..it.centre }).collect()
        };
        Self {
            nodes: centres(&cells[..widths.len()]),
            routes: routes.into_iter().map(|route| centres(&cells[route])).collect(),
            width: cells.iter().map(|it| it.centre.x + it.width / 2.0 - left).fold(0.0, f32::max),
        }
    }
}

/// A rank for each node. The ends of a link differ in rank, and only a cycle makes one point up.
fn ranks(count: usize, links: &[Link]) -> Vec<usize> {
    let mut waiting = vec![0_usize; count];
    links.iter().for_each(|link| waiting[link.to] += 1);
    let mut turns = vec![usize::MAX; count];
    let mut order = Vec::new();
    // Where a cycle leaves no node ready, the earliest goes next.
    while let Some(next) =
        (0..count).filter(|it| turns[*it] == usize::MAX).min_by_key(|it| waiting[*it] > 0)
    {
        turns[next] = order.len();
        order.push(next);
        links.iter().filter(|link| link.from == next).for_each(|link| waiting[link.to] -= 1);
    }
    let mut later = vec![Vec::new(); count];
    for &Link { from, to, .. } in links {
        let (first, second) = if turns[from] < turns[to] { (from, to) } else { (to, from) };
        later[first].push(second);
    }
    let mut ranks = vec![0; count];
    for &node in &order {
        for &next in &later[node] {
            ranks[next] = ranks[next].max(ranks[node] + 1);
        }
    }
    // Each node sinks to just above its first use, which keeps links short.
    for &node in order.iter().rev() {
        ranks[node] = later[node].iter().map(|next| ranks[*next] - 1).min().unwrap_or(ranks[node]);
    }
    ranks
}

/// Sweeps down and up, and moves each cell towards its neighbours in the row before.
fn arrange(cells: &mut [Cell]) {
    let count = cells.iter().map(|cell| cell.centre.row + 1).max().unwrap_or(0);
    let mut rows = vec![Vec::new(); count];
    cells.iter().enumerate().for_each(|(index, cell)| rows[cell.centre.row].push(index));
    for sweep in 0..SWEEPS {
        for row in &mut rows {
            let wish = |index: usize| match &cells[index].neighbours[sweep % 2][..] {
                [] => cells[index].centre.x,
                near => near.iter().map(|it| cells[*it].centre.x).sum::<f32>() / near.len() as f32,
            };
            let mut wishes: Vec<_> = row.iter().map(|&index| (index, wish(index))).collect();
            wishes.sort_by(|a, b| a.1.total_cmp(&b.1));
            *row = wishes.iter().map(|(index, _)| *index).collect();
            spread(cells, &wishes);
        }
        rows.reverse();
    }
}

/// Puts cells as near to their wishes as they can be without overlap, by pooling those that collide.
fn spread(cells: &mut [Cell], wishes: &[(usize, f32)]) {
    // The mean shift from the packed position that a pool wishes for, and its number of cells.
    let mut pools: Vec<(f32, usize)> = Vec::new();
    let mut packed = 0.0;
    for &(index, wish) in wishes {
        let cell = &mut cells[index];
        cell.centre.x = packed + cell.width / 2.0;
        packed += cell.width + GAP;
        let (mut shift, mut size) = (wish - cell.centre.x, 1);
        while let Some((other, more)) = pools.pop_if(|(other, _)| *other > shift) {
            shift = (shift * size as f32 + other * more as f32) / (size + more) as f32;
            size += more;
        }
        pools.push((shift, size));
    }
    let shifts = pools.into_iter().flat_map(|(shift, size)| std::iter::repeat_n(shift, size));
    wishes.iter().zip(shifts).for_each(|((index, _), shift)| cells[*index].centre.x += shift);
}
