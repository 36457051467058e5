//! Makes findings from the annotated copy speak of the user's own files.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use diagnose::Location;
use diagnose::origin::OriginMap;

use super::plan;
use super::runtime::CRATE;
use super::shadow::Shadow;
use crate::report::Run;

pub fn restore(run: &mut Run, shadow: &Shadow) {
    let mut files = Files { shadow, repository: &run.repository, known: HashMap::new() };
    for finding in run.findings.iter_mut().map(|finding| &mut finding.diagnostic) {
        let file = files.get(&finding.location.file);
        finding.source.iter_mut().for_each(|source| file.clean(&mut source.text));
        let nodes = finding.graph.iter_mut().flat_map(|graph| &mut graph.nodes);
        nodes.for_each(|node| file.clean(&mut node.label));
        finding.for_each_location(|location| files.restore(location));
    }
    run.guards.iter_mut().for_each(|guard| files.restore(&mut guard.location));
}

/// Takes our attributes out of the compiler's warnings, and out of the columns of panic messages.
pub fn output(shadow: &Shadow) -> impl Fn(&str) -> Option<String> + use<> {
    let (mut attributes, mut maps) = (BTreeSet::new(), HashMap::new());
    for (path, source) in &shadow.plan.sources {
        let insertions = shadow.plan.insertions(path, &shadow.mirror);
        if insertions.iter().any(|it| !source.text[it.offset..].starts_with(['\r', '\n'])) {
            maps.insert(path.clone(), plan::map("", &source.text, &insertions));
        }
        attributes.extend(insertions.into_iter().filter_map(|it| it.function.map(|_| it.text)));
    }
    let root = shadow.workspace.root.clone();
    move |line| {
        if line.contains(CRATE) {
            return Some(attributes.iter().fold(line.to_owned(), |line, it| line.replace(it, "")));
        }
        let (start, place) = line.split_once(" panicked at ")?;
        let [end, column, number, file] =
            place.rsplitn(4, ':').collect::<Vec<_>>().try_into().ok()?;
        let origin = maps
            .get(&root.join(file).canonicalize().ok()?)?
            .lookup(number.parse().ok()?, column.parse().ok()?)?;
        Some(format!("{start} panicked at {file}:{number}:{}:{end}", origin.column))
    }
}

struct Files<'a> {
    shadow: &'a Shadow,
    repository: &'a Path,
    known: HashMap<String, File>,
}

#[derive(Default)]
struct File {
    name: String,
    /// From the copy to the original.
    map: OriginMap,
    inserted: BTreeSet<String>,
}

impl Files<'_> {
    fn restore(&mut self, location: &mut Location) {
        self.get(&location.file).restore(location);
        if let Some(generated) = &mut location.generated {
            self.restore(generated);
        }
    }

    fn get(&mut self, name: &str) -> &File {
        let Self { shadow, repository, known } = self;
        known.entry(name.to_owned()).or_insert_with(|| {
            let mut file = File { name: name.to_owned(), ..File::default() };
            let original = shadow.original(repository, name).filter(|it| shadow.mirror.holds(it));
            let Some(path) = original.filter(|path| path.is_file()) else { return file };
            if Path::new(name).is_absolute() || !path.ends_with(name) {
                let shown = path.strip_prefix(repository).unwrap_or(&path);
                file.name = shown.display().to_string().replace(std::path::MAIN_SEPARATOR, "/");
            }
            if let Some(source) = shadow.plan.sources.get(&path) {
                let insertions = shadow.plan.insertions(&path, &shadow.mirror);
                file.map = plan::map(name, &source.text, &insertions);
                file.inserted = insertions.into_iter().map(|insertion| insertion.text).collect();
            }
            file
        })
    }
}

impl File {
    fn restore(&self, location: &mut Location) {
        let start =
            |(line, column)| (line, self.map.lookup(line, column).map_or(column, |it| it.column));
        // What follows a stretch may be an attribute of ours, so its last character decides.
        let end =
            |(line, column): (u32, u32)| (line, start((line, column.saturating_sub(1))).1 + 1);
        location.file.clone_from(&self.name);
        location.column = location.column.map(|column| start((location.line, column)).1);
        location.end = location.end.map(end);
        if let Some(seal) = &mut location.seal {
            (seal.start, seal.end) = (start(seal.start), end(seal.end));
        }
        location.snippet.iter_mut().for_each(|snippet| self.clean(&mut snippet.text));
    }

    /// Reading the lines again would bring back the secrets that were masked in them.
    fn clean(&self, text: &mut String) {
        self.inserted.iter().for_each(|inserted| *text = text.replace(inserted, ""));
    }
}
