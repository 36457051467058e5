//! Rewrites one function.

mod body;
mod capture;
mod descriptor;
pub mod lints;
mod marks;
mod shape;

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Block, Expr, Ident, Stmt};

use self::capture::Captures;
use self::marks::Marker;
use self::shape::Shape;
use crate::analyse::survey::Survey;
use crate::analyse::wrappers::with_own_body;
use crate::analyse::{callees, parameters, types};
use crate::attribute::{Function, Options};
use crate::guard::{self, Weaver, named};
use crate::position::Extent;
use crate::{lower, operation};

pub fn instrument(function: Function<'_>, options: &Options) -> syn::Result<()> {
    // The body of a naked function may hold nothing but its assembly.
    let is_naked = |each| parameters::holds(each, |word| word == "naked");
    if options.guards.is_empty() && function.attributes.iter().any(is_naked) {
        return Ok(());
    }
    let weaver = Weaver::new(&function, options)?;
    if function.signature.constness.is_some() {
        guard::make_checks_const(function.block);
    }
    if !options.has_frame || descriptor::is_present(function.block) {
        guard::without_frame(function, &weaver, options);
        return Ok(());
    }
    let Function { attributes, signature, block, self_type, .. } = function;
    lints::relax_expectations(attributes);
    let parameters = parameters::parameters(signature);
    options.check_names(&parameters.iter().flat_map(|each| &each.bindings).collect::<Vec<_>>())?;
    let crate_path = options.crate_path();
    let private = quote!(#crate_path::__private);
    let mut preamble = match options.op {
        true => operation::register(signature, &crate_path)?,
        false => TokenStream::new(),
    };
    let mut table = descriptor::header(signature, block, options);
    let extent = Extent::new(signature.fn_token.span, block.brace_token.span.join());
    with_own_body(signature, block, |signature, mut own| {
        let survey = Survey::of(&own.block);
        let mut shape = Shape::of(attributes, signature, &own, &survey, options);
        table.statements = lower::lower(signature, &own, &extent);
        table.callees = callees::callees(&own.block, &extent);
        table.is_async = own.is_async;
        descriptor::describe(&mut table, signature, &parameters, &extent);
        if options.is_named {
            preamble.extend(named::rewrite(attributes, signature, &mut own.block, options));
        }
        // An inner async block would hide the bound that gives a returned closure its signature.
        let hides_bound = own.is_async && shape.is_enclosed && types::has_callable(&own.returns);
        if signature.constness.is_some() || hides_bound {
            weaver.weave(&mut own, &survey, None);
            preamble.extend(descriptor::declare(&table, &parameters, None, options, &private));
            return own.block;
        }
        let caller = weaver.wants_caller(attributes, signature, &own).then(|| local("caller"));
        if let Some(caller) = &caller {
            shape.is_enclosed |= guard::track_caller(attributes);
            preamble.extend(quote!(let #caller = #crate_path::__guard::Place::caller();));
        }
        let request = capture::Request {
            parameters: &parameters,
            own: &own,
            survey: &survey,
            shape: &shape,
            self_type,
            options,
            private: &private,
        };
        let captures = Captures::of(&request, signature, attributes);
        table.captures = captures.listed.clone();
        let label = shape.label.clone();
        shape.label = weaver.label(&own).unwrap_or(shape.label);
        let points = Marker::rewrite(&mut own.block, &table.callees, &shape, &extent, &private);
        table.points.extend(points);
        shape.label = label;
        preamble.extend(descriptor::declare(&table, &parameters, Some(&shape), options, &private));
        let label = shape.returns.as_ref().map(|_| &shape.label);
        weaver.weave(&mut own, &survey, Some(&guard::Frame { label, caller }));
        let mut body = body::assemble(own, &captures, &shape, signature, self_type, &private);
        if shape.returns.is_some() {
            lints::disown_canonical_body(signature, &mut body);
        }
        body
    });
    block.stmts.insert(0, verbatim(preamble));
    Ok(())
}

fn verbatim(tokens: TokenStream) -> Stmt {
    Stmt::Expr(Expr::Verbatim(tokens), None)
}

/// The user's braces decide the edition, and so when the temporaries of the tail drop.
fn within_braces(of: &Block, tokens: TokenStream) -> Block {
    Block { brace_token: of.brace_token, stmts: vec![verbatim(tokens)] }
}

/// A name that the user's code cannot see. The prefix keeps a constant from making it a pattern.
pub fn local(name: &str) -> Ident {
    Ident::new(&format!("__diagnose_{name}"), Span::mixed_site())
}

/// The same name, which rustc's messages show at `place`.
fn local_at(name: &str, place: Span) -> Ident {
    Ident::new(&format!("__diagnose_{name}"), Span::mixed_site().located_at(place))
}
