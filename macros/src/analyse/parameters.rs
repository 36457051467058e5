//! A function's parameters, and the names that they bind.

use proc_macro2::TokenTree;
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::visit::{self, Visit};
use syn::{Attribute, FieldPat, FnArg, Ident, Meta, Pat, PatIdent, ReceiverKind, Signature, Type};

use super::callees::is_capitalised;
use super::{survey, types};
use crate::table;

pub struct Parameter {
    pub attributes: Vec<Attribute>,
    /// `None` for the receiver.
    pub ty: Option<Type>,
    pub bindings: Vec<Ident>,
    /// It is `name` or `mut name`, so its one binding owns the whole argument.
    pub is_simple: bool,
    pub described: table::Parameter,
}

pub fn parameters(signature: &Signature) -> Vec<Parameter> {
    signature.inputs.iter().map(Parameter::new).collect()
}

impl Parameter {
    fn new(input: &FnArg) -> Self {
        match input {
            FnArg::Receiver(receiver) => {
                let type_name = match &receiver.kind {
                    ReceiverKind::Reference(_, _, None) => "&Self".into(),
                    ReceiverKind::Reference(..) => "&mut Self".into(),
                    ReceiverKind::Typed(_, ty) => types::text(ty),
                    _ => "Self".into(),
                };
                Self {
                    attributes: receiver.attrs.clone(),
                    ty: None,
                    bindings: vec![receiver.self_token.into()],
                    is_simple: true,
                    described: table::Parameter { name: "self".into(), type_name },
                }
            }
            FnArg::Typed(typed) => {
                let mut finder = Bindings(Vec::new());
                finder.visit_pat(&typed.pat);
                let is_whole = matches!(&*typed.pat, Pat::Ident(PatIdent { subpat: None, .. }));
                let by_value = matches!(&*typed.pat, Pat::Ident(PatIdent { by_ref: None, .. }));
                let name = match finder.0.first() {
                    Some(name) if is_whole => name.unraw().to_string(),
                    _ => types::text(&typed.pat),
                };
                Self {
                    attributes: typed.attrs.clone(),
                    ty: Some((*typed.ty).clone()),
                    is_simple: is_whole && by_value && finder.0.len() == 1,
                    bindings: finder.0,
                    described: table::Parameter { name, type_name: types::text(&typed.ty) },
                }
            }
        }
    }

    /// The attributes that may remove it, and must go on every mention of it.
    pub fn conditions(&self) -> Vec<&Attribute> {
        let is_condition = |attribute: &&Attribute| {
            attribute.path().is_ident("cfg")
                || (attribute.path().is_ident("cfg_attr") && holds(attribute, |word| word == "cfg"))
        };
        self.attributes.iter().filter(is_condition).collect()
    }
}

/// Whether an `#[expect(unused…)]` would go unfulfilled if we used a parameter.
pub fn expects_unused(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|attribute| {
        holds(attribute, |word| word == "expect")
            && holds(attribute, |word| {
                matches!(word, "unused" | "unused_variables" | "unused_assignments")
            })
    })
}

/// Whether an attribute has such a word, also inside `cfg_attr` or `unsafe`.
pub fn holds(attribute: &Attribute, wanted: impl Fn(&str) -> bool) -> bool {
    if matches!(attribute.meta, Meta::NameValue(_)) {
        return false;
    }
    let mut found = false;
    survey::for_each_token(attribute.meta.to_token_stream(), &mut |token| {
        found |= matches!(token, TokenTree::Ident(word) if wanted(&word.to_string()));
    });
    found
}

struct Bindings(Vec<Ident>);

impl Visit<'_> for Bindings {
    fn visit_pat_ident(&mut self, pattern: &PatIdent) {
        // A capitalised name is a unit struct or a constant, unless the code breaks a lint.
        if !is_capitalised(&pattern.ident) && !self.0.contains(&pattern.ident) {
            self.0.push(pattern.ident.clone());
        }
        visit::visit_pat_ident(self, pattern);
    }

    fn visit_field_pat(&mut self, field: &FieldPat) {
        if field.attrs.is_empty() {
            self.visit_pat(&field.pat);
        }
    }
}
