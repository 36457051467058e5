//! Macro calls, and other code that can only be read as tokens.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::ParseStream;
use syn::parse::discouraged::Speculative;
use syn::{Expr, ItemMacro, Lit, Macro, Token};

use super::expression::{has_block, ungroup};
use super::{Lowering, Place, names};
use crate::table::{Access, Form, Mention};

/// What a macro does with its arguments, going by its name.
#[derive(Clone, Copy, PartialEq)]
enum Manner {
    /// Formats or tests them.
    Reads,
    /// Reads them, and may panic.
    Panics,
    /// Reads them, and may return.
    Returns,
    /// Changes the first, and reads the others.
    Writes,
    /// Makes its value from them.
    Takes,
    /// They are not code.
    Ignores,
    /// May change any of them, and may jump.
    Unknown,
}

impl Manner {
    fn of(name: &str) -> Self {
        match name {
            "format" | "format_args" | "print" | "println" | "eprint" | "eprintln" | "matches"
            | "anyhow" | "eyre" | "json" | "trace" | "debug" | "info" | "warn" | "error"
            | "log" | "event" | "span" | "trace_span" | "debug_span" | "info_span" => Self::Reads,
            "assert" | "assert_eq" | "assert_ne" | "debug_assert" | "debug_assert_eq"
            | "debug_assert_ne" | "panic" | "todo" | "unimplemented" | "unreachable" | "check" => {
                Self::Panics
            }
            "bail" | "ensure" => Self::Returns,
            "write" | "writeln" => Self::Writes,
            "vec" | "dbg" | "pin" => Self::Takes,
            "cfg" | "column" | "concat" | "env" | "file" | "include_bytes" | "include_str"
            | "line" | "module_path" | "option_env" | "stringify" => Self::Ignores,
            _ => Self::Unknown,
        }
    }

    fn access(self, position: usize) -> Access {
        match self {
            Self::Writes if position == 0 => Access::BorrowMut,
            Self::Unknown => Access::BorrowMut,
            Self::Takes => Access::Move,
            _ => Access::Read,
        }
    }
}

/// What a run of tokens holds.
#[derive(Default)]
struct Scan {
    mentions: Vec<Mention>,
    unknown: Vec<String>,
    may_jump: bool,
    /// It has a call or a `mut`.
    may_change: bool,
}

impl Lowering<'_> {
    pub(super) fn macro_call(&mut self, call: &Macro, mut place: Place) {
        let name = call.path.segments.last().map(|last| names::text(&last.ident));
        let name = name.unwrap_or_default();
        let captured = self.names.macros.get(&name).cloned();
        let manner = if captured.is_some() { Manner::Unknown } else { Manner::of(&name) };
        let mut scan = Scan::default();
        let mut arguments = match manner {
            Manner::Ignores => Vec::new(),
            _ => self.macro_arguments(call, manner, &mut scan),
        };
        if scan.may_change {
            scan.mentions.iter_mut().for_each(|mention| mention.access = Access::BorrowMut);
        }
        arguments.extend([scan.mentions].into_iter().chain(captured).filter(|it| !it.is_empty()));
        if manner == Manner::Unknown && place.output.is_none() && !scan.unknown.is_empty() {
            let declared = *place.output.insert(self.temporary());
            self.names.from_macros.extend(scan.unknown.into_iter().map(|name| (name, declared)));
        }
        let leaves = match manner {
            Manner::Panics => Some(0),
            Manner::Returns | Manner::Unknown => Some(self.returns_from()),
            _ => scan.may_jump.then(|| self.returns_from()),
        };
        let form = match manner {
            Manner::Writes | Manner::Unknown => Form::Opaque,
            _ if scan.may_change => Form::Opaque,
            _ => Form::Pure,
        };
        self.emit(form, name + "!", arguments, place).leaves = leaves;
    }

    /// Lowers the leading arguments that are expressions. The names in the rest go to `scan`.
    fn macro_arguments(
        &mut self,
        call: &Macro,
        manner: Manner,
        scan: &mut Scan,
    ) -> Vec<Vec<Mention>> {
        // Each level of macros parses its tokens again, so few levels are followed.
        self.depth += 20;
        let mut arguments = Vec::new();
        let (parsed, rest) =
            call.parse_body_with(expressions).unwrap_or_else(|_| (Vec::new(), call.tokens.clone()));
        self.scan(rest, manner.access(parsed.len()), scan);
        for (position, argument) in parsed.iter().enumerate() {
            let access = manner.access(position);
            arguments.push(match ungroup(argument) {
                Expr::Lit(syn::ExprLit { lit: Lit::Str(format), .. }) if manner != Manner::Takes => {
                    let mut mentions = self.placeholders(&format.value());
                    let named = |mention: &Mention| {
                        parsed.iter().any(|other| {
                            matches!(other, Expr::Assign(e) if self.named(&e.left) == Some(mention.variable))
                        })
                    };
                    mentions.retain(|mention| !named(mention));
                    mentions
                }
                Expr::Assign(named) => {
                    if manner == Manner::Unknown {
                        self.scan(named.left.to_token_stream(), access, scan);
                    }
                    self.mentions(&named.right, access)
                }
                // The macro may run a block any number of times, under conditions of its own.
                whole if manner == Manner::Unknown && (has_block(whole) || matches!(whole, Expr::Path(_))) => {
                    let start = scan.mentions.len();
                    self.scan(argument.to_token_stream(), access, scan);
                    scan.mentions.split_off(start)
                }
                _ => self.mentions(argument, access),
            });
        }
        self.depth -= 20;
        arguments
    }

    pub(super) fn macro_definition(&mut self, item: &ItemMacro) {
        if let Some(name) = &item.ident {
            let mut scan = Scan::default();
            self.scan(item.mac.tokens.clone(), Access::BorrowMut, &mut scan);
            scan.mentions.sort_unstable_by_key(|mention| (mention.variable, mention.access));
            scan.mentions.dedup();
            self.names.macros.insert(names::text(name), scan.mentions);
        }
    }

    pub(super) fn opaque(&mut self, expr: &Expr, place: Place) {
        let mut scan = Scan::default();
        self.scan(expr.to_token_stream(), Access::BorrowMut, &mut scan);
        let leaves = scan.may_jump.then(|| self.returns_from());
        self.emit(Form::Opaque, "expression", vec![scan.mentions], place).leaves = leaves;
    }

    fn scan(&mut self, tokens: TokenStream, access: Access, scan: &mut Scan) {
        let mut levels = vec![tokens.into_iter()];
        // A name after one dot is a field or a method; after two it ends a range.
        let (mut dots, mut follows_function) = (0, false);
        while let Some(level) = levels.last_mut() {
            let token = level.next();
            let is_dot = matches!(&token, Some(TokenTree::Punct(mark)) if mark.as_char() == '.');
            let is_function = match &token {
                Some(TokenTree::Ident(name)) => !name.to_string().starts_with(char::is_uppercase),
                Some(TokenTree::Punct(mark)) => mark.as_char() == '>',
                _ => false,
            };
            match token {
                None => drop(levels.pop()),
                Some(TokenTree::Group(group)) => {
                    scan.may_change |=
                        follows_function && group.delimiter() == Delimiter::Parenthesis;
                    levels.push(group.stream().into_iter());
                }
                // `?value` is a field of a `tracing` event, but a doubt is kept.
                Some(TokenTree::Punct(mark)) => {
                    scan.may_jump |= matches!(mark.as_char(), '?' | '!')
                }
                Some(TokenTree::Literal(literal)) => {
                    scan.mentions.extend(self.placeholders(&literal.to_string()));
                }
                Some(TokenTree::Ident(_)) if dots == 1 => {}
                Some(TokenTree::Ident(name)) => {
                    let name = names::text(&name);
                    scan.may_jump |= matches!(&*name, "return" | "break" | "continue");
                    scan.may_change |= name == "mut";
                    scan.mentions.extend(self.names.macros.get(&name).into_iter().flatten());
                    match self.variable_named(name.clone()) {
                        Some(variable) => scan.mentions.push(Mention { variable, access }),
                        None => scan.unknown.push(name),
                    }
                }
            }
            (dots, follows_function) = (if is_dot { dots + 1 } else { 0 }, is_function);
        }
    }

    /// The variables that a format string names: `{x}`, `{x:?}` and `{:width$}`.
    fn placeholders(&mut self, format: &str) -> Vec<Mention> {
        let is_name = |c: char| c.is_alphanumeric() || c == '_';
        let mut mentions = Vec::new();
        for placeholder in format.replace("{{", "").split('{').skip(1) {
            let Some((inside, _)) = placeholder.split_once('}') else { continue };
            let (value, style) = inside.split_once(':').unwrap_or((inside, ""));
            let counts = style.split_inclusive('$').filter_map(|part| {
                let name = part.strip_suffix('$')?.rsplit(|c| !is_name(c)).next()?;
                Some(name.trim_start_matches('0'))
            });
            let named = counts.chain([value.trim()]).filter(|name| name.chars().all(is_name));
            let variables = named.filter_map(|name| self.variable_named(name.to_owned()));
            mentions.extend(variables.map(|variable| Mention { variable, access: Access::Read }));
        }
        mentions
    }
}

/// Expressions between commas or semicolons, and the tokens from the first that is none.
fn expressions(input: ParseStream<'_>) -> syn::Result<(Vec<Expr>, TokenStream)> {
    let mut parsed = Vec::new();
    loop {
        let ahead = input.fork();
        match ahead.parse() {
            Ok(expr) if ahead.is_empty() || ahead.peek(Token![,]) || ahead.peek(Token![;]) => {
                input.advance_to(&ahead);
                input.parse::<Option<TokenTree>>()?;
                parsed.push(expr);
            }
            _ => return Ok((parsed, input.parse()?)),
        }
    }
}
