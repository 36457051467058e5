//! The options of `#[diagnose(…)]`.

use proc_macro2::Span;
use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::parse::Parser;
use syn::{Error, Ident, LitStr, Path, Token, parenthesized, parse_quote};

use super::crate_path;
use super::stacking::{Directive, Kind};
use crate::guard::Declaration;

const LEVELS: [&str; 4] = ["none", "note", "warning", "error"];

#[derive(Default)]
pub struct Options {
    /// In order, so that an item's own choice overrides an inherited one.
    choices: Vec<Choice>,
    pub ignore: bool,
    pub report: bool,
    pub op: bool,
    pub rule: Option<Path>,
    pub level: Option<String>,
    pub suppression: Option<String>,
    pub guards: Vec<Declaration>,
    /// It is a named guard.
    pub is_named: bool,
    /// Some attribute asks for a frame, and none forbids it.
    pub has_frame: bool,
    crate_path: Option<Path>,
}

struct Choice {
    /// `None` for `skip_all`.
    name: Option<Ident>,
    show: bool,
    /// It was made for this very function, which must have such a parameter.
    is_own: bool,
}

impl Options {
    pub fn of(directives: &[Directive], on_function: bool) -> syn::Result<Self> {
        let mut options = Self::default();
        for directive in directives {
            if let Some(moment) = directive.kind.moment() {
                let guard =
                    Declaration::parse(moment, directive.arguments.clone(), directive.span)?;
                options.crate_path = guard.crate_path.clone().or(options.crate_path);
                options.guards.push(guard);
                continue;
            }
            options.is_named |= directive.kind == Kind::Guard;
            let is_own = on_function && matches!(directive.kind, Kind::Diagnose | Kind::Guard);
            let earlier = options.choices.len();
            syn::meta::parser(|option| options.parse(&option, is_own))
                .parse2(directive.arguments.clone())?;
            // `skip_all` yields to a `show` beside it, whichever comes first.
            options.choices[earlier..].sort_by_key(|choice| choice.name.is_some());
            check_conflicts(&options.choices[earlier..])?;
        }
        let is_bare = directives.iter().any(|directive| directive.kind == Kind::Bare);
        if is_bare {
            // The attribute that says what to skip is not read in such a build.
            options.choices.push(Choice { name: None, show: false, is_own: false });
        }
        let is_asked = directives.iter().any(|directive| directive.kind != Kind::Guard);
        options.has_frame = is_asked && !is_bare && !options.ignore;
        Ok(options)
    }

    pub fn crate_path(&self) -> Path {
        self.crate_path.clone().unwrap_or_else(|| {
            let name = Ident::new(&crate_path::NAME, Span::call_site());
            parse_quote!(::#name)
        })
    }

    /// `Some(true)` if `name` is to be shown, and `Some(false)` if skipped.
    pub fn shows(&self, name: &Ident) -> Option<bool> {
        let applies = |choice: &&Choice| {
            choice.name.as_ref().is_none_or(|chosen| chosen.unraw() == name.unraw())
        };
        self.choices.iter().rfind(applies).map(|choice| choice.show)
    }

    pub fn check_names(&self, parameters: &[&Ident]) -> syn::Result<()> {
        let own = self.choices.iter().filter(|choice| choice.is_own);
        let is_unknown =
            |name: &&Ident| parameters.iter().all(|known| known.unraw() != name.unraw());
        match own.filter_map(|choice| choice.name.as_ref()).find(is_unknown) {
            Some(name) => {
                Err(Error::new(name.span(), format!("this function has no parameter `{name}`")))
            }
            None => Ok(()),
        }
    }

    fn parse(&mut self, option: &ParseNestedMeta<'_>, is_own: bool) -> syn::Result<()> {
        let name = option.path.get_ident().map(Ident::to_string).unwrap_or_default();
        let takes_value = matches!(&*name, "rule" | "level" | "suppress" | "crate");
        if takes_value && !option.input.peek(Token![=]) {
            return Err(option.error(format!("`{name}` needs a value: `{name} = …`")));
        }
        let is_flag = matches!(&*name, "skip_all" | "ignore" | "report" | "op");
        if is_flag && !option.input.is_empty() && !option.input.peek(Token![,]) {
            return Err(option.error(format!("`{name}` takes no value")));
        }
        match &*name {
            "show" | "skip" => {
                if !option.input.peek(syn::token::Paren) {
                    return Err(option.error(format!("`{name}` takes parameters: `{name}(a, b)`")));
                }
                let list;
                parenthesized!(list in option.input);
                let names = list.parse_terminated(Ident::parse_any, Token![,])?;
                let show = name == "show";
                let choices =
                    names.into_iter().map(|name| Choice { name: Some(name), show, is_own });
                self.choices.extend(choices);
            }
            "skip_all" => self.choices.push(Choice { name: None, show: false, is_own }),
            "ignore" => self.ignore = true,
            "report" => self.report = true,
            "op" => self.op = true,
            "rule" => self.rule = Some(option.value()?.parse()?),
            "level" => self.level = Some(level(option)?),
            "suppress" => self.suppression = Some(reason(option)?),
            "crate" => self.crate_path = Some(Path::parse_mod_style(option.value()?)?),
            _ => {
                return Err(option.error(
                    "unknown option; expected `show(…)`, `skip(…)`, `skip_all`, `ignore`, \
                     `report`, `op`, `rule = …`, `level = …`, `suppress = …` or `crate = …`",
                ));
            }
        }
        Ok(())
    }
}

fn check_conflicts(choices: &[Choice]) -> syn::Result<()> {
    for (index, choice) in choices.iter().enumerate() {
        let is_opposite = |other: &Choice| other.name == choice.name && other.show != choice.show;
        if let Some(name) =
            choice.name.as_ref().filter(|_| choices[..index].iter().any(is_opposite))
        {
            return Err(Error::new(name.span(), format!("`{name}` is both shown and skipped")));
        }
    }
    Ok(())
}

fn level(option: &ParseNestedMeta<'_>) -> syn::Result<String> {
    let value = option.value()?;
    let span = value.span();
    let level = value.parse::<Ident>().ok().map(|level| level.to_string());
    level
        .filter(|level| LEVELS.contains(&level.as_str()))
        .ok_or_else(|| Error::new(span, "expected `none`, `note`, `warning` or `error`"))
}

fn reason(option: &ParseNestedMeta<'_>) -> syn::Result<String> {
    let reason: LitStr = option.value()?.parse()?;
    if reason.value().trim().is_empty() {
        return Err(Error::new(reason.span(), "say why its findings are suppressed"));
    }
    Ok(reason.value())
}
