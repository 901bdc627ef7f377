//! Implements the runtime's trait for a tool's marker type.
//!
//! Types are never compared here. Each check is a trait bound on the user's own tokens, so that
//! the compiler reports it there.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt as _;
use syn::spanned::Spanned as _;
use syn::{Error, Ident, ItemFn, ReturnType, Signature};

use crate::parse::{self, Input};

/// What sets one attribute apart from its siblings.
pub(crate) struct Attribute {
    /// Its name.
    name: &'static str,
    /// The module of `crate::generated` that has a module for each function.
    module: &'static str,
}

pub(crate) const TOOL: Attribute = Attribute {
    name: "mcp_tool",
    module: "tools",
};

pub(crate) fn attribute(
    attribute: &Attribute,
    arguments: TokenStream,
    item: TokenStream,
) -> TokenStream {
    let function: ItemFn = match syn::parse2(item.clone()) {
        Ok(function) => function,
        Err(error) => {
            let error = Error::new(
                error.span(),
                format!("`#[{}]` belongs on a function: {error}", attribute.name),
            );
            return [item, error.into_compile_error()].into_iter().collect();
        }
    };
    let inputs = if arguments.is_empty() {
        parse::inputs(&function.sig)
    } else {
        Err(Error::new_spanned(
            arguments,
            format!(
                "`#[{}]` takes no arguments: the manifest has the rest",
                attribute.name
            ),
        ))
    };
    match inputs {
        Ok(inputs) => {
            let binding = bind(attribute, &function.sig, &inputs);
            // The manifest decides how many parameters there are, and that they are owned.
            quote!(#[allow(clippy::too_many_arguments, clippy::needless_pass_by_value)] #item #binding)
        }
        Err(mistakes) => {
            // A stand-in keeps the tool from being reported as having no handler as well.
            let stand_in = implement(
                attribute,
                &function.sig.ident,
                None,
                &quote!(|_, _| ::core::unreachable!()),
            );
            let mistakes = mistakes.into_compile_error();
            let item = function
                .sig
                .receiver()
                .is_none()
                .then(|| quote!(#[allow(dead_code)] #item #stand_in));
            quote!(#mistakes #item)
        }
    }
}

fn bind(attribute: &Attribute, signature: &Signature, inputs: &[Input]) -> TokenStream {
    let name = &signature.ident;
    let private = |span: Span| quote_spanned!(span=> ::mcp_runtime::__private);
    let here = private(name.span());

    let values = inputs.iter().map(|input| match input {
        Input::Context(ty) => quote_spanned!(ty.span()=> &__context),
        Input::All(ty) => {
            let private = private(ty.span());
            quote_spanned!(ty.span()=> #private::parameter::<#ty, _>(__args))
        }
        Input::One(field, ty) => {
            let private = private(ty.span());
            quote_spanned!(ty.span()=> #private::parameter::<#ty, _>(__args.#field))
        }
    });
    let called = quote_spanned!(name.span()=> #name(#(#values),*));
    let returned = match &signature.output {
        ReturnType::Type(_, ty) => quote!(#ty),
        ReturnType::Default => quote_spanned!(name.span()=> ()),
    };
    let reply = |value: TokenStream| {
        let private = private(returned.span());
        quote_spanned!(returned.span()=> #private::reply::<__item::Output, #returned>(#value))
    };
    let work = if signature.asyncness.is_some() {
        let reply = reply(quote!(#called.await));
        quote_spanned!(name.span()=> async move { #reply })
    } else {
        let reply = reply(called);
        quote_spanned!(name.span()=> #here::blocking(move || #reply))
    };

    let takes_all = inputs.iter().any(|input| matches!(input, Input::All(_)));
    let taken = inputs.iter().filter_map(|input| match input {
        Input::One(field, _) => Some(field.unraw().to_string()),
        _ => None,
    });
    let check = (!takes_all).then(|| {
        quote_spanned!(name.span()=> #here::check_parameters(<__item::Tool as #here::Tool>::PARAMETERS, &[#(#taken),*]);)
    });
    let state = inputs.iter().find_map(|input| match input {
        Input::Context(syn::Type::Reference(reference)) => {
            let (private, context) = (private(reference.span()), &reference.elem);
            Some(quote_spanned!(reference.span()=> <&'static #context as #private::ContextOf>::State))
        }
        _ => None,
    });
    let call = quote_spanned!(name.span()=> {
        #check
        |__context, __args: __item::Args| ::std::boxed::Box::pin(#work)
    });
    implement(attribute, name, state, &call)
}

/// Without a `state`, the handler fits a server with any state.
fn implement(
    attribute: &Attribute,
    name: &Ident,
    state: Option<TokenStream>,
    call: &TokenStream,
) -> TokenStream {
    let module = Ident::new(attribute.module, Span::call_site());
    let path = quote!(crate::generated::#module);
    let generics = state
        .is_none()
        .then(|| quote!(<__State: ::core::marker::Send + ::core::marker::Sync + 'static>));
    let any_state = state.clone().unwrap_or_else(|| quote!(()));
    let state = state.unwrap_or_else(|| quote!(__State));
    quote_spanned! {name.span()=>
        const _: () = {
            use #path::#name as __item;

            impl #generics ::mcp_runtime::__private::Handler<#state> for __item::Tool {
                const CALL: fn(::mcp_runtime::Context<#state>, __item::Args) -> ::mcp_runtime::__private::Running<__item::Output> = #call;
            }

            // Evaluates the constant during `cargo check` too.
            let _ = <__item::Tool as ::mcp_runtime::__private::Handler<#any_state>>::CALL;
        };
    }
}
