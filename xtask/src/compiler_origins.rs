//! Shows the compiler's errors and warnings in generated files at their origins.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use diagnose::origin::{Error, OriginMap};
use diagnose::terminal::escape;
use diagnose::{Location, Sources};

use crate::workspace::Workspace;

/// Ends the walk through maps that lead in a circle.
const MAX_GENERATIONS: usize = 16;

/// The maps that lie beside the files which the compiler names.
#[derive(Default)]
pub struct CompilerOrigins {
    root: PathBuf,
    /// Each package's name and folder.
    packages: Vec<(String, PathBuf)>,
    maps: HashMap<PathBuf, Option<Result<OriginMap, Error>>>,
}

impl CompilerOrigins {
    pub fn new(workspace: &Workspace) -> Self {
        let packages = workspace.metadata.packages.iter();
        let packages =
            packages.map(|it| (it.name.to_string(), it.manifest_path.with_file_name("").into()));
        Self { root: workspace.root.clone(), packages: packages.collect(), ..Self::default() }
    }

    /// What to print before a line of the compiler's such as `  --> FILE:LINE:COLUMN`.
    pub fn before(&mut self, line: &str) -> Option<String> {
        let (gutter, place) =
            line.split_once("--> ").filter(|it| it.0.bytes().all(|it| it == b' '))?;
        let (rest, column) = place.trim_end().rsplit_once(':')?;
        let (file, line) = rest.rsplit_once(':')?;
        let generated = Location::new(file, line.parse().ok()?).at_column(column.parse().ok()?);
        Some(match self.follow(generated).transpose()? {
            Ok(origin) => self.excerpt(&origin, gutter.len()),
            Err(error) => format!("{gutter} = note: {}\n", escape(&error.to_string())),
        })
    }

    fn follow(&mut self, mut location: Location) -> Result<Option<Location>, Error> {
        let package = self.package_of(&self.root.join(&location.file));
        for _ in 0..MAX_GENERATIONS {
            let map = self.maps.entry(self.root.join(&location.file)).or_insert_with_key(|file| {
                fs::metadata(file.with_added_extension("map"))
                    .ok()?
                    .is_file()
                    .then(|| OriginMap::load(file))
            });
            let Some(map) = map else { break };
            let Some(origin) = map.as_ref().map_err(Error::clone)?.locate(&location) else { break };
            let file = package.join(&origin.file);
            location = origin;
            location.file = file.strip_prefix(&self.root).unwrap_or(&file).display().to_string();
        }
        Ok(location.generated.is_some().then_some(location))
    }

    /// The folder that the origins of `file` start from. `OUT_DIR` is `PACKAGE-HASH/out`.
    fn package_of(&self, file: &Path) -> PathBuf {
        let out_dirs = file.ancestors().filter(|folder| folder.ends_with("out"));
        let mut names =
            out_dirs.filter_map(|it| it.parent()?.file_name()?.to_str()?.rsplit_once('-'));
        let by_name = names.find_map(|(name, _)| self.packages.iter().find(|it| it.0 == name));
        let around =
            self.packages.iter().filter(|it| file.starts_with(&it.1)).max_by_key(|it| &it.1);
        by_name.or(around).map_or(&self.root, |it| &it.1).clone()
    }

    fn excerpt(&self, origin: &Location, gutter: usize) -> String {
        let number = origin.line.to_string();
        let width = gutter.max(number.len());
        let mut text = format!("{:width$}--> {}\n", "", escape(&origin.to_string()));
        let read = || Sources::within([self.root.clone()]).snippet(origin);
        if let Some(snippet) = origin.snippet.clone().or_else(read) {
            let show = |text: &str| escape(&text.replace('\t', "    ")).to_string();
            let before = origin.column.unwrap_or(1) as usize - 1;
            let indent = unicode_width::UnicodeWidthStr::width(&*show(&String::from_iter(
                snippet.text.chars().take(before),
            )));
            text += &format!("{0:width$} |\n{number:>width$} | {1}\n", "", show(&snippet.text));
            text += &format!("{0:width$} | {1}^\n", "", " ".repeat(indent));
        }
        text + "note: in the code that was generated from it\n"
    }
}
