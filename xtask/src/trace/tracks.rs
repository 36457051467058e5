//! Puts calls on tracks, so that the calls of each track nest.

use std::time::Duration;

use diagnose::{History, RecordedCall};

/// A call looks for room on so many of its task's latest tracks.
const SEARCHED_TRACKS: usize = 64;

/// Where a call is drawn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// On the track of the thread with this number.
    Thread(u32),
    /// On the track of a task, by its index in [`Tracks::tasks`].
    Task(usize),
}

/// The tracks of one process.
#[derive(Default)]
pub struct Tracks {
    /// For each call.
    pub places: Vec<Place>,
    pub tasks: Vec<Track>,
    /// For each task, the indices of its tracks.
    groups: Vec<Vec<usize>>,
}

/// A task has further tracks for calls that overlap, as those under `join!` do.
pub struct Track {
    /// Counted from 0.
    pub task: usize,
    /// Its place among the tracks of its task.
    pub lane: usize,
    /// The index of the task's outermost call.
    pub root: usize,
    /// The calls that may still be running, outermost first, each with its end.
    open: Vec<(usize, Duration)>,
}

impl Tracks {
    /// A task is an async call that no other async call encloses.
    pub fn of(history: &History) -> Self {
        let mut tracks = Self::default();
        for (index, call) in history.calls.iter().enumerate() {
            let place = match call.parent.map(|parent| tracks.places[parent]) {
                Some(Place::Task(track)) => Place::Task(tracks.near(track, call)),
                _ if call.polls.is_empty() => Place::Thread(call.thread),
                _ => {
                    tracks.groups.push(Vec::new());
                    Place::Task(tracks.add(tracks.groups.len() - 1, index))
                }
            };
            if let Place::Task(track) = place {
                tracks.tasks[track].open.push((index, call.start + call.duration));
            }
            tracks.places.push(place);
        }
        tracks
    }

    /// The track of the call's parent if it has room, or else another of the same task.
    fn near(&mut self, own: usize, call: &RecordedCall) -> usize {
        let Track { task, root, .. } = self.tasks[own];
        let others = self.groups[task].iter().rev().take(SEARCHED_TRACKS).rev().copied();
        let found = [own].into_iter().chain(others).find(|track| self.tasks[*track].has_room(call));
        found.unwrap_or_else(|| self.add(task, root))
    }

    fn add(&mut self, task: usize, root: usize) -> usize {
        let (lane, track) = (self.groups[task].len(), self.tasks.len());
        self.groups[task].push(track);
        self.tasks.push(Track { task, lane, root, open: Vec::new() });
        track
    }
}

impl Track {
    fn has_room(&mut self, call: &RecordedCall) -> bool {
        let is_parent = |index: usize| call.parent == Some(index);
        while self.open.pop_if(|(index, end)| *end <= call.start && !is_parent(*index)).is_some() {}
        self.open
            .last()
            .is_none_or(|&(index, end)| is_parent(index) && call.start + call.duration <= end)
    }
}
