//! A code-first tool's parameters as the fields of a struct, for serde and schemars to derive from.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt as _;
use syn::{Attribute, Error, Expr, ExprLit, Ident, Lit, Type};

use super::keys::flag_value;

/// The keys of `#[param(...)]` that are JSON Schema's under another spelling.
const CONSTRAINTS: &[(&str, &str)] = &[
    ("description", "description"),
    ("minimum", "minimum"),
    ("maximum", "maximum"),
    ("exclusive_minimum", "exclusiveMinimum"),
    ("exclusive_maximum", "exclusiveMaximum"),
    ("min_length", "minLength"),
    ("max_length", "maxLength"),
    ("pattern", "pattern"),
    ("format", "format"),
    ("min_items", "minItems"),
    ("max_items", "maxItems"),
    ("header", "x-mcp-header"),
];
const FLAGS: &[(&str, &str)] = &[("unique_items", "uniqueItems"), ("sensitive", "writeOnly")];

/// Whether an attribute on a parameter is for the struct, and not for the compiler.
pub(super) fn is_ours(attribute: &Attribute) -> bool {
    ["doc", "param", "serde", "schemars"]
        .iter()
        .any(|name| attribute.path().is_ident(name))
}

/// The field, and the function that gives its default.
pub(super) fn field(
    owner: &Ident,
    name: &Ident,
    ty: &Type,
    attributes: &[Attribute],
) -> syn::Result<(TokenStream, TokenStream)> {
    if let Type::Reference(_) = ty {
        return Err(Error::new_spanned(
            ty,
            "a tool owns its arguments: take `String` for `&str`, and `Vec<T>` for `&[T]`",
        ));
    }
    let (mut derived, mut default) = (TokenStream::new(), TokenStream::new());
    for attribute in attributes.iter().filter(|attribute| is_ours(attribute)) {
        if !attribute.path().is_ident("param") {
            derived.extend(quote!(#attribute));
            continue;
        }
        attribute.parse_nested_meta(|meta| {
            let keyword = |table: &[(&str, &'static str)]| {
                table
                    .iter()
                    .find(|(key, _)| meta.path.is_ident(key))
                    .map(|(_, keyword)| *keyword)
            };
            if let Some(keyword) = keyword(CONSTRAINTS) {
                let value: Expr = meta.value()?.parse()?;
                derived.extend(quote!(#[schemars(extend(#keyword = #value))]));
            } else if let Some(keyword) = keyword(FLAGS) {
                let value = flag_value(&meta)?;
                derived.extend(quote!(#[schemars(extend(#keyword = #value))]));
            } else if meta.path.is_ident("default") {
                let value = match meta.value()?.parse()? {
                    Expr::Lit(ExprLit {
                        lit: Lit::Str(text),
                        ..
                    }) => quote!(::core::convert::From::from(#text)),
                    other => quote!(#other),
                };
                let function = format_ident!("__default_{}", name.unraw());
                let path = format!("{owner}::{function}");
                default = quote!(fn #function() -> #ty { #value });
                derived.extend(quote!(#[serde(default = #path)]));
            } else {
                let keys: Vec<&str> = CONSTRAINTS
                    .iter()
                    .chain(FLAGS)
                    .map(|(key, _)| *key)
                    .collect();
                return Err(meta.error(format!(
                    "unknown key; the keys are default, {}",
                    keys.join(", ")
                )));
            }
            Ok(())
        })?;
    }
    Ok((quote!(#derived pub #name: #ty), default))
}
