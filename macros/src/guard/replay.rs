//! The two ends of explaining a named guard that is a `const fn`: the call, and the twin.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Block, Expr, GenericParam, Ident, Signature, parse_quote, parse_quote_spanned};

use super::scope::{Scope, at};
use super::usage;
use crate::emit::local;
use crate::position::ends;

/// What a clause needs in order to say which function it called, and with what.
#[derive(Default)]
pub struct Call {
    /// Statements for before the condition.
    pub slots: TokenStream,
    /// Statements for the branch that never runs.
    pub choices: TokenStream,
    pub invocation: Option<TokenStream>,
}

/// Makes a clause that is a call keep copies of its arguments. `number` tells it from other clauses.
pub fn keep_call(written: &Expr, clause: &mut Expr, number: usize, scope: &Scope) -> Call {
    // A call after a peek has an argument that must not pass through a function.
    let (Expr::Call(written), Expr::Call(call)) = (written, clause) else { return Call::default() };
    let is_closure = |argument| matches!(usage::unparenthesised(argument), Expr::Closure(_));
    if written.args.iter().any(is_closure) {
        return Call::default();
    }
    let runtime = scope.runtime(Span::call_site());
    let [function, name] = ["function", "name"].map(|name| local(&format!("{name}{number}")));
    let path = &call.func;
    let mut slots = quote!(let (#function, #name) = #runtime::callee(&#path););
    let (mut parts, mut copies) = (Vec::new(), Vec::new());
    for (index, argument) in call.args.iter_mut().enumerate() {
        let [mut part, copy] = ["given", "copy"].map(|it| local(&format!("{it}{number}_{index}")));
        slots.extend(quote!(let (#part, mut #copy) = #runtime::part();));
        let span = at(ends(&written.args[index]).0);
        part.set_span(span);
        *argument = parse_quote_spanned!(span=> #part.pass(&mut #copy, #argument));
        parts.push(part);
        copies.push(copy);
    }
    // With the user's parentheses, an error here is the same as that in the call, and is shown once.
    let mut imagined = written.clone();
    (*imagined.func, imagined.args) =
        (parse_quote!(#function.imagined()), parse_quote!(#(#parts.imagined()),*));
    Call {
        slots,
        choices: quote!(let _ = #imagined; #(#parts.replay().argument(&#parts);)*),
        invocation: Some(quote!(#runtime::Invocation::new(#name, &[#(&#copies.take()),*]))),
    }
}

/// Whether a function nested in it can have its signature and body.
pub fn can_have_twin(signature: &Signature, block: &Block) -> bool {
    let words = [usage::words(&signature.inputs), usage::words(block)].concat();
    // The generics of an enclosing `impl` are out of sight, and have short names.
    let is_generic =
        |word: &str| word.len() <= 2 && word.starts_with(char::is_uppercase) && word != "Ok";
    let is_obstacle =
        |word: &str| ["self", "Self", "impl", "unsafe", "cfg", "check"].contains(&word);
    signature.generics.params.iter().all(|it| matches!(it, GenericParam::Lifetime(_)))
        && matches!(signature.safety, syn::Safety::Default)
        && !words.iter().any(|word| is_generic(word) || is_obstacle(word))
}

/// Gives the item, and what the descriptor holds of it. `block` explains itself.
pub fn twin(signature: &Signature, block: &Block, scope: &Scope) -> (TokenStream, TokenStream) {
    let ident = Ident::new("__diagnose_twin", Span::call_site());
    let twin = Signature { constness: None, abi: None, ident: ident.clone(), ..signature.clone() };
    let (private, call, indices) = (scope.private(), local("call"), 0..signature.inputs.len());
    let run = quote!(|#call| #private::Some(#ident(#(#call.argument(#indices)?),*)));
    // Whatever there is to say of this code has been said of the original.
    let item = quote!(#[allow(clippy::all, clippy::pedantic, clippy::nursery)] #twin #block);
    (item, quote!(.with_twin(#run)))
}
