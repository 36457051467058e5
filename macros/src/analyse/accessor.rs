//! Finds methods such as `len` and `peek`, which hot loops call and the compiler inlines unasked.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Block, Expr, GenericArgument, PathArguments, ReturnType, Signature, Stmt, Type};

use super::callees::is_capitalised;
use super::survey::PLAIN_MACROS;
use super::types::{PRIMITIVES, last_segment};

const MAX_TOKENS: usize = 64;

/// A short method that takes only `self`, passes nothing on, and gives at most a primitive. Its
/// slot would hold no value, and would cost more than all the rest of it.
pub fn is_accessor(signature: &Signature, body: &Block) -> bool {
    if signature.receiver().is_none() || signature.inputs.len() > 1 {
        return false;
    }
    let gives_value = matches!(&signature.output, ReturnType::Type(_, ty) if is_primitive(ty));
    if !gives_value && matches!(signature.output, ReturnType::Type(..)) {
        return false;
    }
    let mut scan = Scan { tokens: 0, calls_own_name: false, own: signature, gives_value };
    // Recursion must show in the report of a stack overflow.
    let forwards = || matches!(&body.stmts[..], [Stmt::Expr(Expr::MethodCall(call), _)] if is_field(&call.receiver));
    scan.passes(body.to_token_stream()) && (!scan.calls_own_name || forwards())
}

/// A field of `self`, which is hardly ever of the type of `self`.
fn is_field(expression: &Expr) -> bool {
    matches!(expression, Expr::Field(field) if matches!(*field.base, Expr::Path(_)) || is_field(&field.base))
}

/// Perhaps as the value of an `Option` or a `Result`.
fn is_primitive(ty: &Type) -> bool {
    last_segment(ty).is_some_and(|last| match (&*last.ident.to_string(), &last.arguments) {
        ("Option" | "Result", PathArguments::AngleBracketed(inner)) => {
            matches!(inner.args.first(), Some(GenericArgument::Type(value)) if is_primitive(value))
        }
        (name, _) => PRIMITIVES.contains(&name),
    })
}

struct Scan<'a> {
    own: &'a Signature,
    gives_value: bool,
    tokens: usize,
    calls_own_name: bool,
}

impl Scan<'_> {
    /// It reads tokens, so that it also sees into macros.
    fn passes(&mut self, tokens: TokenStream) -> bool {
        let tokens = Vec::from_iter(tokens);
        self.tokens += tokens.len();
        self.tokens <= MAX_TOKENS
            && tokens.iter().enumerate().all(|(index, token)| match token {
                TokenTree::Group(group) => {
                    self.may_call(&tokens[..index], group) && self.passes(group.stream())
                }
                _ => true,
            })
    }

    /// Whether `group` is harmless after what stands `before` it.
    fn may_call(&mut self, before: &[TokenTree], group: &Group) -> bool {
        use TokenTree::{Ident, Punct};
        match before {
            [.., Ident(name), Punct(bang)] if bang.as_char() == '!' => {
                name == "matches" || !PLAIN_MACROS.iter().any(|plain| name == plain)
            }
            _ if group.delimiter() != Delimiter::Parenthesis => true,
            [rest @ .., Punct(dot), Ident(method)] if dot.as_char() == '.' => {
                self.calls_own_name |= *method == self.own.ident;
                let is_on_self = matches!(rest, [.., Ident(name)] if name == "self");
                // Only a slot can tell which `from_str` or `try_from` these have called.
                let is_indirect = method == "parse" || method == "try_into";
                (group.stream().is_empty() || method == "unwrap_or")
                    && (self.gives_value || !is_on_self)
                    && !is_indirect
            }
            [.., Ident(name)] => is_capitalised(name),
            [.., Punct(mark)] => mark.as_char() != '>',
            before => before.is_empty(),
        }
    }
}
