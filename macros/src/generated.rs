//! Tells `origin_map!` what only the compiler's side knows about a generated file.

use std::path::{self, Path, PathBuf};
use std::{env, fs};

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Error, Expr, ExprLit, Lit, Result, Token};

use crate::table::{map_is_older, text_hash};

type Arguments = Punctuated<Expr, Token![,]>;

/// Expands to the file's name, its package's folder, its hash, its map's age, its layout and its map.
pub fn describe(input: TokenStream) -> Result<TokenStream> {
    let span = input.span();
    let path = concatenate(&Arguments::parse_terminated.parse2(input)?)?;
    // An editor's expansion has no files.
    let Some(caller) = span.local_file().and_then(|file| path::absolute(file).ok()) else {
        return Ok(quote!(("", "", 0, false, "", b"")));
    };
    let on_disk = caller.with_file_name("").join(&path);
    let text = fs::read_to_string(&on_disk)
        .map_err(|error| Error::new(span, format!("cannot read `{path}`: {error}")))?;
    let map = on_disk.with_added_extension("map");
    let (hash, is_older) = (text_hash(&text), map_is_older(&map, &on_disk));
    // Our own maps hold what the layout would tell.
    let is_ours = fs::read_to_string(&map).is_ok_and(|json| json.contains("\"x_diagnose\""));
    let layout = if is_ours { String::new() } else { layout(&text) };
    let names = [shown_name(span, &path), package_folder(span, &caller), map];
    let [file, package, map] = names.map(|path| path.to_string_lossy().into_owned());
    Ok(quote!((#file, #package, #hash, #is_older, #layout, ::core::include_bytes!(#map))))
}

/// The text with a space for each ASCII character but the tab, so that no code is embedded.
fn layout(text: &str) -> String {
    let blanked = text.replace(|it: char| it.is_ascii() && !matches!(it, '\t' | '\n'), " ");
    Vec::from_iter(blanked.lines().map(|line| line.trim_end_matches(' '))).join("\n")
}

/// The name that `file!()` gives in the generated file, without the machine's path to `OUT_DIR`.
fn shown_name(caller: Span, path: &str) -> PathBuf {
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    match out_dir.ancestors().nth(2).filter(|_| Path::new(path).starts_with(&out_dir)) {
        Some(builds) => Path::new(path).iter().skip(builds.iter().count()).collect(),
        None => Path::new(&caller.file()).with_file_name("").join(path),
    }
}

/// The package's folder as `file!()` would start with it.
fn package_folder(caller: Span, on_disk: &Path) -> PathBuf {
    let package = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
    let depth = on_disk.strip_prefix(&package).map(|inside| inside.iter().count());
    let shown = PathBuf::from(caller.file());
    depth.ok().and_then(|depth| shown.ancestors().nth(depth)).map_or(package, Path::to_owned)
}

/// Evaluates the path, because stable Rust does not expand a macro's arguments for it.
fn concatenate(parts: &Arguments) -> Result<String> {
    parts.iter().map(evaluate).collect()
}

fn evaluate(part: &Expr) -> Result<String> {
    let unexpected = || Error::new_spanned(part, "expected a string, `concat!` or `env!`");
    let call = match part {
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => return Ok(text.value()),
        Expr::Group(group) => return evaluate(&group.expr),
        Expr::Macro(call) => &call.mac,
        _ => return Err(unexpected()),
    };
    let arguments = call.parse_body_with(Arguments::parse_terminated)?;
    match (call.path.segments.last(), arguments.first()) {
        (Some(name), _) if name.ident == "concat" => concatenate(&arguments),
        (Some(name), Some(variable)) if name.ident == "env" => {
            let variable = evaluate(variable)?;
            env::var(&variable)
                .map_err(|error| Error::new_spanned(part, format!("`{variable}`: {error}")))
        }
        _ => Err(unexpected()),
    }
}
