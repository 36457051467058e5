//! `rule!`: declares kinds of finding.

use std::fmt::Write;

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Attribute, Error, Expr, ExprLit, Ident, Lit, LitStr, Result, Token, Type, Visibility};

const KEYS: &str =
    "`id`, `name`, `level`, `summary`, `description`, `help_url`, `tags` or `message`";

/// Expands any number of declarations.
pub fn expand(input: TokenStream) -> Result<TokenStream> {
    let all = |input: ParseStream| {
        let mut output = TokenStream::new();
        while !input.is_empty() {
            output.extend(emit(&input.parse()?));
        }
        Ok(output)
    };
    all.parse2(input)
}

struct Declaration {
    attributes: Vec<Attribute>,
    visibility: Visibility,
    ident: Ident,
    parameters: Vec<(Ident, Type)>,
    fields: Fields,
}

#[derive(Default)]
struct Fields {
    id: Option<LitStr>,
    name: Option<LitStr>,
    level: Option<Ident>,
    summary: Option<LitStr>,
    description: Option<LitStr>,
    help_url: Option<LitStr>,
    tags: Option<Vec<LitStr>>,
    message: Option<LitStr>,
}

impl Parse for Declaration {
    fn parse(input: ParseStream) -> Result<Self> {
        let attributes = input.call(Attribute::parse_outer)?;
        let (visibility, ident) = (input.parse()?, input.parse::<Ident>()?);
        let mut parameters = Vec::new();
        if input.peek(syn::token::Paren) {
            let list;
            syn::parenthesized!(list in input);
            parameters.extend(list.parse_terminated(parameter, Token![,])?);
        }
        let body;
        syn::braced!(body in input);
        let fields: Fields = body.parse()?;
        if fields.message.is_none() && !parameters.is_empty() {
            return Err(Error::new(ident.span(), "a rule with parameters needs a `message`"));
        }
        Ok(Self { attributes, visibility, ident, parameters, fields })
    }
}

fn parameter(input: ParseStream) -> Result<(Ident, Type)> {
    let name = input.parse()?;
    input.parse::<Token![:]>()?;
    Ok((name, input.parse()?))
}

impl Parse for Fields {
    fn parse(input: ParseStream) -> Result<Self> {
        let mut fields = Self::default();
        while !input.is_empty() {
            let key: Ident = input.parse()?;
            input.parse::<Token![:]>()?;
            let is_repeated = match key.to_string().as_str() {
                "id" => fields.id.replace(id(input)?).is_some(),
                "name" => fields.name.replace(input.parse()?).is_some(),
                "level" => fields.level.replace(level(input)?).is_some(),
                "summary" => fields.summary.replace(input.parse()?).is_some(),
                "description" => fields.description.replace(input.parse()?).is_some(),
                "help_url" => fields.help_url.replace(url(input)?).is_some(),
                "tags" => fields.tags.replace(tags(input)?).is_some(),
                "message" => fields.message.replace(input.parse()?).is_some(),
                _ => return Err(Error::new(key.span(), format!("expected {KEYS}"))),
            };
            if is_repeated {
                return Err(Error::new(key.span(), format!("`{key}` is given twice")));
            }
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        Ok(fields)
    }
}

fn id(input: ParseStream) -> Result<LitStr> {
    let id: LitStr = input.parse()?;
    let text = id.value();
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_./:".contains(c);
    if text.is_empty() || !text.chars().all(is_allowed) {
        return Err(Error::new(id.span(), "an id is made of ASCII letters, digits and `-_./:`"));
    }
    Ok(id)
}

/// Gives the name of the variant of `Level`.
fn level(input: ParseStream) -> Result<Ident> {
    let level: Ident = input.parse()?;
    match level.to_string().as_str() {
        name @ ("none" | "note" | "warning" | "error") => {
            Ok(Ident::new(&camel_case(name), level.span()))
        }
        _ => Err(Error::new(level.span(), "expected `none`, `note`, `warning` or `error`")),
    }
}

fn url(input: ParseStream) -> Result<LitStr> {
    let url: LitStr = input.parse()?;
    let text = url.value();
    if !text.contains("://") || !text.chars().all(|c| c.is_ascii_graphic()) {
        let message = "expected an absolute, percent-encoded URL, such as `https://…`";
        return Err(Error::new(url.span(), message));
    }
    Ok(url)
}

fn tags(input: ParseStream) -> Result<Vec<LitStr>> {
    let list;
    syn::bracketed!(list in input);
    let mut tags = Vec::<LitStr>::new();
    for tag in list.parse_terminated(<LitStr as Parse>::parse, Token![,])? {
        if tags.iter().any(|known| known.value() == tag.value()) {
            return Err(Error::new(tag.span(), "this tag is given twice"));
        }
        tags.push(tag);
    }
    Ok(tags)
}

fn emit(declaration: &Declaration) -> TokenStream {
    let Declaration { attributes, visibility, ident, parameters, fields } = declaration;
    let text = |given: &Option<LitStr>| given.as_ref().map(LitStr::value);
    let id = text(&fields.id).unwrap_or_else(|| ident.to_string().to_lowercase().replace('_', "-"));
    let name = text(&fields.name).unwrap_or_else(|| camel_case(&ident.to_string().to_lowercase()));
    let (first, rest) = paragraphs(attributes);
    let summary = text(&fields.summary).or(first).unwrap_or_else(|| name.clone());
    let description = text(&fields.description).or(rest).unwrap_or_else(|| summary.clone());
    let level = fields.level.clone().unwrap_or_else(|| format_ident!("Error"));
    let (help_url, tags) = (fields.help_url.iter(), fields.tags.iter().flatten());
    let (names, types): (Vec<_>, Vec<_>) = parameters.iter().cloned().unzip();
    let message = fields.message.as_ref().map_or_else(
        || quote!(#summary),
        |template| quote!(::core::format_args!(#template #(, #names = #names)*)),
    );
    let unique = unique_in_crate(&id, fields.id.as_ref().map_or(ident.span(), LitStr::span));
    let conditions: Vec<_> = attributes.iter().filter(|it| it.path().is_ident("cfg")).collect();
    quote! {
        #(#attributes)*
        #visibility static #ident: #ident = #ident {};

        #(#conditions)*
        #[doc(hidden)]
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        #[derive(::core::clone::Clone, ::core::marker::Copy, ::core::fmt::Debug)]
        #visibility struct #ident {}

        #(#conditions)*
        const _: () = {
            use ::diagnose::__own;
            #unique
            static __TAGS: &[__own::Cow<'static, str>] = &[#(__own::Cow::Borrowed(#tags)),*];
            static __RULE: ::diagnose::Rule = __own::rule(
                [#id, #name, #summary, #description],
                ::diagnose::Level::#level,
                &[#(#help_url)*],
                __TAGS,
            );
            __own::submit! {
                __own::Declared {
                    rule: &__RULE,
                    path: ::core::concat!(::core::module_path!(), "::", ::core::stringify!(#ident)),
                    place: __own::Place::caller(),
                }
            }
            impl #ident {
                /// Begins a finding of this rule, located at the caller.
                #[track_caller]
                #[allow(dead_code, clippy::too_many_arguments)]
                #visibility fn finding(self, #(#names: #types),*) -> ::diagnose::Draft {
                    __RULE.finding(#message)
                }
            }
            impl ::core::ops::Deref for #ident {
                type Target = ::diagnose::Rule;

                fn deref(&self) -> &::diagnose::Rule {
                    &__RULE
                }
            }
            impl ::core::convert::AsRef<str> for #ident {
                fn as_ref(&self) -> &str {
                    #id
                }
            }
        };
    }
}

/// Exported macros share one namespace in a crate, so rustc points at both uses of an id.
fn unique_in_crate(id: &str, span: proc_macro2::Span) -> TokenStream {
    let mut name = String::from("rule_with_the_id_");
    for byte in id.bytes() {
        match byte {
            b'-' => name.push('_'),
            _ if byte.is_ascii_alphanumeric() => name.push(byte.into()),
            _ => write!(name, "_X{byte:02x}").expect("a string takes any text"),
        }
    }
    let name = Ident::new(&name, span);
    let definition = quote_spanned!(span=> macro_rules! #name { () => {} });
    quote!(#[doc(hidden)] #[allow(non_local_definitions)] #[macro_export] #definition)
}

/// The first paragraph of the doc comment on one line, and the others.
fn paragraphs(attributes: &[Attribute]) -> (Option<String>, Option<String>) {
    let mut text = String::new();
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("doc")) {
        if let Ok(pair) = attribute.meta.require_name_value()
            && let Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) = &pair.value
        {
            let line = line.value();
            text += line.strip_prefix(' ').unwrap_or(&line).trim_end();
            text.push('\n');
        }
    }
    let (first, rest) = text.trim().split_once("\n\n").unwrap_or((text.trim(), ""));
    let filled = |text: String| Some(text).filter(|text| !text.is_empty());
    (filled(first.replace('\n', " ")), filled(rest.to_owned()))
}

fn camel_case(snake: &str) -> String {
    let capitalize = |word: &str| {
        let mut letters = word.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>()
    };
    snake.split('_').map(capitalize).collect()
}
