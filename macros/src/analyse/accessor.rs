//! Finds methods such as `len` and `peek`, which hot loops call and the compiler inlines unasked.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Block, ReturnType, Signature};

use super::callees::is_capitalised;
use super::survey::{PLAIN_MACROS, for_each_token};

const MAX_TOKENS: usize = 64;

/// A short method that takes only `self`, passes nothing on, and gives at most a primitive. Its
/// slot would hold no value, and would cost more than all the rest of it.
pub fn is_accessor(signature: &Signature, body: &Block) -> bool {
    if signature.receiver().is_none() || signature.inputs.len() > 1 {
        return false;
    }
    let (mut names_primitive, mut names_more) = (false, false);
    if let ReturnType::Type(_, returned) = &signature.output {
        for_each_token(returned.to_token_stream(), &mut |token| match &*token.to_string() {
            "bool" | "char" | "f32" | "f64" | "i8" | "i16" | "i32" | "i64" | "isize" | "u8"
            | "u16" | "u32" | "u64" | "usize" => names_primitive = true,
            "Option" | "Result" | "<" | ">" => {}
            _ => names_more = true,
        });
    }
    let mut scan = Scan { tokens: 0, calls_own_name: false, own: signature, names_primitive };
    // Recursion must show in the report of a stack overflow.
    let forwards = || matches!(body.stmts[..], [syn::Stmt::Expr(syn::Expr::MethodCall(_), _)]);
    !names_more && scan.passes(body.to_token_stream()) && (!scan.calls_own_name || forwards())
}

struct Scan<'a> {
    own: &'a Signature,
    names_primitive: bool,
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
                    (group.delimiter() != Delimiter::Parenthesis
                        || self.may_call(&tokens[..index], group.stream().is_empty()))
                        && self.passes(group.stream())
                }
                _ => true,
            })
    }

    /// Whether what stands `before` a pair of parentheses is harmless.
    fn may_call(&mut self, before: &[TokenTree], is_empty: bool) -> bool {
        use TokenTree::{Ident, Punct};
        match before {
            [rest @ .., Punct(dot), Ident(method)] if dot.as_char() == '.' => {
                self.calls_own_name |= *method == self.own.ident;
                let is_on_self = matches!(rest, [.., Ident(name)] if name == "self");
                (is_empty || method == "unwrap_or") && (self.names_primitive || !is_on_self)
            }
            [.., Ident(name), Punct(bang)] if bang.as_char() == '!' => {
                name == "matches" || !PLAIN_MACROS.iter().any(|plain| name == plain)
            }
            [.., Ident(name)] => is_capitalised(name),
            [.., Punct(mark)] => mark.as_char() != '>',
            before => before.is_empty(),
        }
    }
}
