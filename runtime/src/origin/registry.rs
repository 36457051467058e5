//! The maps of this program, by generated file.

use std::collections::HashMap;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, PoisonError, RwLock};

use super::columns::Unit;
use super::linked::Linked;
use super::{Error, OriginMap, json};
use crate::location::Location;

/// Ends the walk through maps that lead in a circle.
const MAX_GENERATIONS: usize = 16;

pub(super) type Loaded = Result<Arc<OriginMap>, Error>;

/// Spares programs without maps the lock.
static ANY_REGISTERED: AtomicBool = AtomicBool::new(false);
/// Those given at run time, and the linked ones that were needed so far.
static KNOWN: LazyLock<RwLock<HashMap<String, Loaded>>> = LazyLock::new(RwLock::default);

/// Makes reports follow `map` from now on, in place of any other map of that file.
///
/// `file` is the generated file as `file!()` names it there.
pub fn register(file: impl AsRef<Path>, map: OriginMap) {
    let key = key(&file.as_ref().to_string_lossy());
    KNOWN.write().unwrap_or_else(PoisonError::into_inner).insert(key, Ok(Arc::new(map)));
    ANY_REGISTERED.store(true, Relaxed);
}

/// The origin of `location` by the registered maps, or the reason that its map is refused.
pub fn resolve(location: &Location) -> Result<Option<Location>, Error> {
    let mut location = location.clone();
    rewrite(&mut location)?;
    Ok(location.generated.is_some().then_some(location))
}

/// Moves `location` to its origin, if it has one, and gives the origin's function name.
pub fn rewrite(location: &mut Location) -> Result<Option<String>, Error> {
    let mut function = None;
    if location.generated.is_some() {
        return Ok(None);
    }
    for _ in 0..MAX_GENERATIONS {
        let Some(map) = map_of(&location.file).transpose()? else { break };
        let Some((mut origin, name)) = map.locate_named(location) else { break };
        // The place that was compiled matters more than those in between.
        origin.generated = location.generated.take().or(origin.generated);
        function = name.map(str::to_owned).or(function);
        *location = origin;
    }
    Ok(function)
}

/// The column of a panic in code points, which only a file's map can tell without its text.
pub fn panic_column(panic: &std::panic::Location<'_>) -> Option<u32> {
    let map = map_of(panic.file())?.ok()?;
    Some(map.columns.convert(panic.line(), panic.column(), Unit::Display, Unit::CodePoint))
}

/// The linked maps are listed afresh, since a look-up before `main` may come before some of them.
fn map_of(file: &str) -> Option<Loaded> {
    let name = file.rsplit(std::path::is_separator).next()?;
    let linked = inventory::iter::<Linked>.into_iter();
    let mut namesakes = linked.filter(|linked| linked.file.ends_with(name));
    if !ANY_REGISTERED.load(Relaxed) && namesakes.clone().next().is_none() {
        return None;
    }
    let wanted = key(file);
    let known = KNOWN.read().unwrap_or_else(PoisonError::into_inner).get(&wanted).cloned();
    known.or_else(|| {
        let linked = namesakes.find(|linked| key(linked.file) == wanted)?;
        let loaded = (linked.load)(linked);
        let mut known = KNOWN.write().unwrap_or_else(PoisonError::into_inner);
        Some(known.entry(wanted).or_insert(loaded).clone())
    })
}

#[inline]
pub(super) fn load(linked: &Linked) -> Loaded {
    let map = json::parse(linked.json, linked.layout)?;
    let mut map = map.if_current(linked.hash, linked.map_is_older)?;
    for source in map.sources.iter_mut().filter(|source| Path::new(&source.path).is_relative()) {
        source.path =
            components(&Path::new(linked.package).join(&source.path).to_string_lossy()).join("/");
    }
    Ok(Arc::new(map))
}

/// The same for every spelling of a path. Below `OUT_DIR` it starts at the build's hash, so that
/// `--remap-path-prefix` changes nothing.
fn key(file: &str) -> String {
    let components = components(file);
    let is_hashed = |name: &str| {
        let hash = name.rsplit('-').next().unwrap_or(name);
        hash.len() == 16 && hash.bytes().all(|digit| digit.is_ascii_hexdigit())
    };
    let out_dir = components.windows(2).rposition(|pair| is_hashed(pair[0]) && pair[1] == "out");
    components[out_dir.unwrap_or(0)..].join("/")
}

/// Resolves `.` and `..` without a look at the disk, where the files may no longer be.
fn components(path: &str) -> Vec<&str> {
    let mut kept = Vec::new();
    for (index, component) in path.split(std::path::is_separator).enumerate() {
        match component {
            "." => {}
            "" if index > 0 => {}
            ".." if kept.last().is_some_and(|last| !matches!(*last, "" | "..")) => drop(kept.pop()),
            _ => kept.push(component),
        }
    }
    kept
}
