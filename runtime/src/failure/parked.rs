//! Keeps the failures of an async call's callees while it is suspended, perhaps to move threads.

use super::log::Hop;
use super::paths::Scope;
use super::state::{State, with_state};
use crate::frame::notebook::Notebook;
use crate::site::Function;

const MAX_PATHS: usize = 4;
const MAX_HOPS: usize = 16;

#[derive(Default)]
pub struct Parked {
    /// Oldest first. Each is its hops with their bytes, from where it began.
    paths: Vec<Vec<(Hop, Vec<u8>)>>,
    notebook: Option<Notebook>,
}

/// Takes what a call that is about to be suspended must keep. Its callees ran at `depth`.
#[cold]
pub fn park(function: Option<&'static Function>, since: u64, depth: u32) -> Option<Box<Parked>> {
    with_state(|state| {
        let mut parked = state.take_back(depth).unwrap_or_default();
        let (log, older) = (&state.log, parked.paths.len());
        let scope = Scope { function, since, end: log.end, depth };
        let open = log.children(scope).filter(|(position, _)| !log.was_reported(*position));
        for (position, _) in open.take(MAX_PATHS) {
            let mut path: Vec<_> =
                log.path(position).map(|(_, hop)| (*hop, log.payload(hop).to_vec())).collect();
            path.reverse();
            if path.len() > MAX_HOPS {
                let left_out: u32 = path
                    .drain(MAX_HOPS / 2..path.len() - MAX_HOPS / 2)
                    .map(|(hop, _)| hop.folded + 1)
                    .sum();
                path[MAX_HOPS / 2].0.folded += left_out;
            }
            parked.paths.insert(older, path);
        }
        parked.paths.drain(..parked.paths.len().saturating_sub(MAX_PATHS));
        parked.notebook = Notebook::take(depth as usize - 1);
        (!parked.paths.is_empty() || parked.notebook.is_some()).then(|| Box::new(parked))
    })?
}

/// Hands them to the thread that polls the call, in case it fails or reports there.
#[cold]
pub fn lend(mut parked: Parked, depth: u32) {
    with_state(|state| {
        parked.notebook.take().into_iter().for_each(|notes| notes.put_back(depth as usize - 1));
        state.lent.push((depth, parked));
    });
}

/// The call has ended well.
#[cold]
pub fn discard(depth: u32) {
    with_state(|state| state.take_back(depth));
}

impl State {
    fn take_back(&mut self, depth: u32) -> Option<Parked> {
        self.lent.pop_if(|(lent_at, _)| *lent_at == depth).map(|(_, parked)| parked)
    }

    /// Logs again what the call whose callees run at `depth` brought along.
    pub fn replay(&mut self, depth: u32, has_slot: bool) {
        let parked = has_slot.then(|| self.take_back(depth)).flatten().unwrap_or_default();
        for path in parked.paths {
            let (since, last) = (self.log.end, path.len() - 1);
            for (index, (mut hop, payload)) in path.into_iter().enumerate() {
                (hop.since, hop.is_linked, hop.is_stale) = (since, index > 0, true);
                hop.depth = if index == last { depth } else { u32::MAX };
                self.log.append(hop, &payload);
            }
        }
    }
}
