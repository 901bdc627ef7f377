//! `check_manifest!(Marker, "path" = hash, ...)`, with paths relative to the calling file.

use std::path::Path;

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::{ParseStream, Parser as _};
use syn::{Ident, LitInt, LitStr, Token};

use crate::fingerprint::fingerprint;

pub(crate) fn check(input: TokenStream, caller: Option<&Path>) -> syn::Result<TokenStream> {
    let (marker, files) = parse.parse2(input)?;
    let folder = caller.and_then(Path::parent);
    let contents: Vec<_> = files
        .iter()
        .map(|(path, _)| std::fs::read(folder?.join(path.value())).ok())
        .collect();

    // Without the main file there is nothing to compare: a Docker build often has only the code.
    let has_manifest = contents.first().is_some_and(Option::is_some);
    let changed = files
        .iter()
        .zip(&contents)
        .any(|((_, hash), bytes)| bytes.as_deref().map(fingerprint) != Some(*hash));
    let verdict = (!has_manifest || !changed)
        .then(|| quote!(impl<S> ::mcp_runtime::__private::UpToDate<S> for #marker {}));
    // Including a file makes cargo compile again when it changes.
    let watched = files
        .iter()
        .zip(&contents)
        .filter(|(_, bytes)| bytes.is_some())
        .map(|((path, _), _)| path);
    Ok(quote! {
        #(const _: &[::core::primitive::u8] = ::core::include_bytes!(#watched);)*
        #verdict
    })
}

fn parse(input: ParseStream) -> syn::Result<(Ident, Vec<(LitStr, u64)>)> {
    let marker = input.parse()?;
    let mut files = Vec::new();
    while input.parse::<Option<Token![,]>>()?.is_some() && !input.is_empty() {
        let path = input.parse()?;
        input.parse::<Token![=]>()?;
        files.push((path, input.parse::<LitInt>()?.base10_parse()?));
    }
    Ok((marker, files))
}
