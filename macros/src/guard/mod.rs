//! Guards: `#[requires]`, `#[ensures]`, `#[invariant]`, `#[guard]` and `check!`.

mod condition;
mod declaration;
mod descriptor;
mod enforce;
pub mod invariant;
pub mod named;
mod parts;
mod replay;
mod scope;
mod text;
mod tokens;
mod usage;
mod weave;

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::visit_mut::VisitMut;
use syn::{Attribute, Block, Expr, ExprClosure, Item, Macro, Stmt, parse_quote};

pub use self::declaration::{Declaration, Moment};
use self::enforce::Setting;
use self::scope::Scope;
pub use self::weave::{Frame, Weaver};
use crate::analyse::parameters::holds;
use crate::analyse::survey::Survey;
use crate::analyse::wrappers::with_own_body;
use crate::attribute::{Function, Options};
use crate::emit::local;

/// Expands `check!`.
pub fn check(arguments: TokenStream) -> syn::Result<TokenStream> {
    let declaration = Declaration::parse(Moment::Here, arguments, Span::call_site())?;
    let crate_path = declaration.crate_path.clone();
    let scope = Scope::new(&crate_path.unwrap_or_else(|| Options::default().crate_path()));
    let host = declaration.host.as_ref().map(|host| quote!(#host));
    let setting = Setting {
        exit: quote!(return),
        host,
        is_const: declaration.is_const,
        ..Setting::default()
    };
    Ok(enforce::guard(&declaration, &scope, &setting))
}

/// Rewrites a function that gets no frame, or has one already.
pub fn without_frame(function: Function<'_>, weaver: &Weaver<'_>, options: &Options) {
    let Function { attributes, signature, block, .. } = function;
    if options.is_named {
        let descriptor = named::rewrite(attributes, signature, block, options);
        block.stmts.insert(0, statement(descriptor));
        // The code that explains it would keep the compiler from inlining it as it did before.
        let is_placed = |word: &str| ["inline", "cold", "no_mangle", "export_name"].contains(&word);
        if !attributes.iter().any(|attribute| holds(attribute, is_placed)) {
            attributes.push(parse_quote!(#[inline]));
        }
    }
    if !options.guards.is_empty() {
        with_own_body(signature, block, |_, mut own| {
            let survey = Survey::of(&own.block);
            weaver.weave(&mut own, &survey, None);
            own.block
        });
    }
}

/// Adds `#[track_caller]`. Tells whether it was missing.
pub fn track_caller(attributes: &mut Vec<Attribute>) -> bool {
    let is_missing = !attributes.iter().any(|it| holds(it, |word| word == "track_caller"));
    attributes.extend(is_missing.then(|| parse_quote!(#[track_caller])));
    is_missing
}

/// A call of our `check!`, if its path or its options tell it from other macros of that name.
pub fn known_check(call: &Macro) -> Option<Declaration> {
    let path = &call.path.segments;
    path.last().filter(|last| last.ident == "check")?;
    let check = Declaration::parse(Moment::Here, call.tokens.clone(), Span::call_site()).ok()?;
    (path[0].ident == "diagnose" || !check.panics()).then_some(check)
}

/// Lets a `check!` that does not panic show the arguments of the call that it is in.
pub fn lend_frame(call: &mut Macro) {
    if known_check(call).is_some_and(|check| !check.panics() && check.host.is_none()) {
        let (arguments, frame) = (&call.tokens, local("cursor"));
        call.tokens = quote!(in #frame, #arguments);
    }
}

/// Tells each `check!` in the body of a `const fn` where it is, which it cannot see.
pub fn make_checks_const(body: &mut Block) {
    struct Checks;
    impl VisitMut for Checks {
        fn visit_item_mut(&mut self, _: &mut Item) {}

        fn visit_expr_closure_mut(&mut self, _: &mut ExprClosure) {}

        fn visit_macro_mut(&mut self, call: &mut Macro) {
            if known_check(call).is_some_and(|check| !check.is_const) {
                let has_comma = call.tokens.to_string().ends_with(',');
                call.tokens.extend(if has_comma { quote!(const) } else { quote!(, const) });
            }
        }
    }
    Checks.visit_block_mut(body);
}

fn statement(tokens: TokenStream) -> Stmt {
    Stmt::Expr(Expr::Verbatim(tokens), None)
}
