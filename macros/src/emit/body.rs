//! Puts the frame around a marked body.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Block, Signature, Stmt, Type};

use super::capture::{Captures, error_ladder};
use super::shape::{FrameKind, Shape};
use super::{lints, local, verbatim, within_braces};
use crate::analyse::wrappers::OwnBody;

pub fn assemble(
    own: OwnBody,
    captures: &Captures,
    shape: &Shape,
    signature: &Signature,
    self_type: Option<&Type>,
    private: &TokenStream,
) -> Block {
    let Captures { before, held, enclosed, .. } = captures;
    let [arguments, frame, cursor, result, value] =
        ["arguments", "frame", "cursor", "result", "value"].map(local);
    let enter = match shape.frame {
        FrameKind::Slotted => quote!(enter),
        FrameKind::Async => quote!(enter_task),
        FrameKind::Inline => quote!(enter_inline),
        FrameKind::Leaf => quote!(enter_leaf),
    };
    let uses_underscore = captures.uses_underscore.then(lints::allow_underscore);
    let start = quote! {
        #before
        #uses_underscore
        let #arguments = (#(#held,)*);
        let #frame = #private::#enter(&__DIAGNOSE_SITE, &#arguments);
        let #cursor = &#frame;
    };
    let mut block = own.block;
    let after_items = block.stmts.iter().take_while(|each| matches!(each, Stmt::Item(_))).count();
    let in_task = |inner: Block| quote!(#cursor.wait(async move #inner).await);
    let Some(returns) = &shape.returns else {
        let run = match shape.is_enclosed {
            // The arm drops the tail's temporaries before the parameters, in every edition.
            true => in_task(within_braces(&block, quote!(#enclosed match () { () => #block }))),
            false => {
                block.stmts.insert(after_items, verbatim(start));
                return block;
            }
        };
        return within_braces(&block, quote!(#start #run));
    };
    // A break that is never taken pins the type, and keeps what follows the block reachable.
    let label = &shape.label;
    let never = |exit: TokenStream| quote!(if let #private::Some(#value) = #private::never() { #exit #value; });
    block.stmts.insert(after_items, verbatim(never(quote!(break #label))));
    let run = quote!(let #result: #returns = #label: #block;);
    let run = match (shape.is_enclosed, shape.frame) {
        (false, _) => run,
        (true, FrameKind::Async) => {
            let pin = quote!(if let #private::Some(#value) = #private::never::<#returns>() { return #value; });
            let run = in_task(within_braces(&block, quote!(#enclosed #pin #run #result)));
            quote!(let #result: #returns = #run;)
        }
        (true, _) => quote! {
            let #result: #returns = #private::once(move || -> #returns { #enclosed #run #result });
        },
    };
    let finish = match shape.may_fail {
        true => {
            let ladder = error_ladder(private, &result, returns, signature, self_type);
            let borrow = (shape.frame == FrameKind::Async).then(|| quote!(&));
            let way = local("way_out");
            quote! {
                let #way = #ladder.way_out();
                if #way.is_err(&#result) { #way.fail((#result,), #borrow #frame) } else { #frame.leave(); #result }
            }
        }
        false => quote!(#frame.leave(); #result),
    };
    within_braces(&block, quote!(#start #run #finish))
}
