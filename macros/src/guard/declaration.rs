//! A guard as it is written: its condition and options.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Error, Expr, Ident, LitStr, Pat, Path, Stmt, Token};

use super::tokens;
use crate::attribute::fragments;
use crate::table::{Action, GuardKind};

const OPTIONS: &str = "expected a message, `warn`, `else = VALUE` or `debug`";
pub const NO_CONST_WARNING: &str = "a `const fn` cannot record a warning";

/// When a guard is evaluated.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    Here,
    Entry,
    Exit,
    /// On `self`, at entry and at exit.
    Around,
    /// On the `Self` that is returned.
    Construction,
}

#[derive(Clone)]
pub struct Declaration {
    pub moment: Moment,
    /// Of the whole attribute or macro call.
    pub span: Span,
    /// What a postcondition calls the return value.
    pub result: Option<Pat>,
    pub condition: Expr,
    /// The arguments of `format_args!`.
    pub message: Option<TokenStream>,
    pub warn: Option<Span>,
    pub otherwise: Option<Expr>,
    pub is_debug: bool,
    /// It is a `check!` in a `const fn`.
    pub is_const: bool,
    pub crate_path: Option<Path>,
    /// The frame that an annotated function has passed to a `check!`.
    pub host: Option<Ident>,
}

impl Declaration {
    pub fn parse(moment: Moment, arguments: TokenStream, span: Span) -> syn::Result<Self> {
        if arguments.is_empty() {
            return Err(Error::new(span, "expected a condition"));
        }
        let parser = |input: ParseStream<'_>| {
            let mut host = None;
            if moment == Moment::Here && input.parse::<Option<Token![in]>>()?.is_some() {
                host = Some(input.parse()?);
                input.parse::<Token![,]>()?;
            }
            let (result, condition) = split(moment, expression(input)?)?;
            let mut declaration = Self {
                moment,
                span,
                result,
                condition,
                message: None,
                warn: None,
                otherwise: None,
                is_debug: false,
                is_const: false,
                crate_path: None,
                host,
            };
            let mut in_message = false;
            while !input.is_empty() {
                input.parse::<Token![,]>()?;
                if !input.is_empty() {
                    in_message = declaration.option(input, in_message)?;
                }
            }
            Ok(declaration)
        };
        let declaration = parser.parse2(arguments)?;
        if let Some(warn) = declaration.warn.filter(|_| declaration.is_const) {
            return Err(Error::new(warn, NO_CONST_WARNING));
        }
        let misplaced = tokens::first_old(declaration.condition.to_token_stream());
        match misplaced.filter(|_| matches!(moment, Moment::Around | Moment::Construction)) {
            Some(old) => Err(Error::new(old, "`old(…)` is only for `ensures`")),
            None => Ok(declaration),
        }
    }

    /// Reads one option, or one more argument of the message. Tells whether another may follow.
    fn option(&mut self, input: ParseStream<'_>, in_message: bool) -> syn::Result<bool> {
        let (span, ahead) = (input.span(), input.fork());
        let word = ahead.call(Ident::parse_any).map(|word| word.to_string()).unwrap_or_default();
        let is_alone = ahead.is_empty() || ahead.peek(Token![,]);
        let is_repeated = match &*word {
            "warn" if is_alone => self.warn.replace(input.parse::<Ident>()?.span()).is_some(),
            "debug" if is_alone => {
                input.parse::<Ident>()?;
                std::mem::replace(&mut self.is_debug, true)
            }
            "const" if is_alone && self.moment == Moment::Here => {
                input.parse::<Token![const]>()?;
                std::mem::replace(&mut self.is_const, true)
            }
            "else" | "crate" if !input.peek2(Token![::]) => {
                input.call(Ident::parse_any)?;
                let needs_value =
                    |_| Error::new(span, format!("`{word}` needs a value: `{word} = …`"));
                input.parse::<Token![=]>().map_err(needs_value)?;
                match &*word {
                    "else" => self.otherwise.replace(expression(input)?).is_some(),
                    _ => self.crate_path.replace(Path::parse_mod_style(input)?).is_some(),
                }
            }
            _ if in_message => {
                let argument: Expr = input.parse()?;
                self.message.iter_mut().for_each(|message| message.extend(quote!(, #argument)));
                return Ok(true);
            }
            _ if self.message.is_none() && (input.peek(LitStr) || ahead.peek(Token![!])) => {
                self.message = Some(input.parse::<Expr>()?.into_token_stream());
                return Ok(true);
            }
            _ => return Err(Error::new(span, OPTIONS)),
        };
        if is_repeated {
            Err(Error::new(span, format!("`{word}` is given twice")))
        } else {
            Ok(false)
        }
    }

    pub fn kind(&self) -> GuardKind {
        match self.moment {
            Moment::Here => GuardKind::Check,
            Moment::Entry => GuardKind::Requires,
            Moment::Exit => GuardKind::Ensures,
            Moment::Around | Moment::Construction => GuardKind::Invariant,
        }
    }

    pub fn action(&self) -> Action {
        match (self.warn, &self.otherwise) {
            (Some(_), _) => Action::Warn,
            (None, Some(_)) => Action::Return,
            (None, None) => Action::Panic,
        }
    }

    pub fn panics(&self) -> bool {
        self.action() == Action::Panic
    }
}

fn expression(input: ParseStream<'_>) -> syn::Result<Expr> {
    let mut expression = input.parse()?;
    fragments::protect_expression(&mut expression);
    Ok(expression)
}

/// Takes `|ret| condition` apart.
fn split(moment: Moment, written: Expr) -> syn::Result<(Option<Pat>, Expr)> {
    let Expr::Closure(closure) = written else { return Ok((None, written)) };
    if moment != Moment::Exit {
        let message = "expected a condition; only `ensures` takes a closure";
        return Err(Error::new_spanned(closure, message));
    }
    if let Some(second) = closure.inputs.get(1) {
        return Err(Error::new_spanned(second, "expected one parameter, for the return value"));
    }
    let condition = match &*closure.body {
        Expr::Block(body) if let [Stmt::Expr(only, None)] = &body.block.stmts[..] => only.clone(),
        _ => *closure.body,
    };
    Ok((closure.inputs.into_iter().next(), condition))
}
