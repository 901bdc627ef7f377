//! `mod.rs` and `tools.rs`: what ties the team's functions to the runtime.

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::Watched;
use super::emit_types::{masked_debug, structure};
use super::model::{Handler, Model, Presence, Traits};
use super::syntax::{self, Scope, doc, ident, layout};
use crate::fingerprint::fingerprint;

/// The names and sizes here are the manifest's, and nobody can act on a lint in a generated file.
const ALLOW: &str = "#![allow(dead_code, missing_docs, nonstandard_style, unused_imports)]\n\
                     #![allow(clippy::all, clippy::nursery, clippy::pedantic)]\n";

pub(super) fn root(model: &Model, watched: &[Watched], needs_raw_schema: bool) -> String {
    let with_policy = model
        .handlers
        .iter()
        .filter(|handler| handler.has_policy)
        .map(|handler| ident(&handler.function));
    let modules = layout([
        quote!(
            pub mod tools;
            pub mod types;
        ),
        quote! {
            /// The tools whose `approval` says `policy: true`.
            pub mod policies { #(pub use super::tools::#with_policy;)* }
        },
        quote!(
            use ::mcp_runtime::__private;
        ),
    ]);
    let mut checks = layout([quote!(
        #[doc(hidden)]
        pub struct Manifest;
    )]);
    checks += "\n__private::check_manifest!(\n    Manifest";
    for file in watched {
        let hash = fingerprint(file.text.as_bytes());
        checks += &format!(",\n    {} = {hash}_u64", Literal::string(&file.path));
    }
    checks += "\n);\n";
    if needs_raw_schema {
        checks += "__private::require_raw_schema!();\n";
    }
    let parts = [
        ALLOW.to_owned(),
        modules,
        layout(config(model)),
        checks,
        server(model),
    ];
    syntax::file("The Rust side of the manifest.", parts)
}

fn config(model: &Model) -> [TokenStream; 3] {
    let scope = Scope {
        model,
        in_types: false,
    };
    let fields = &model.config;
    let declarations = fields.iter().map(|field| {
        let docs = doc(&format!("`{}`. {}", field.wire, field.docs));
        let (name, ty) = (ident(&field.name), scope.ty(&field.ty));
        quote!(#docs pub #name: #ty)
    });
    let reads = fields.iter().map(|field| {
        let (name, variable, description) = (ident(&field.name), &field.wire, &field.docs);
        match &field.presence {
            Presence::Required => quote!(#name: env.required(#variable, #description)),
            Presence::Default(default) => {
                let default = default.as_str();
                quote!(#name: env.optional(#variable).unwrap_or_else(|| #default.to_owned()))
            }
            _ => quote!(#name: env.optional(#variable)),
        }
    });
    let masked = fields.iter().any(|field| field.masked);
    let debug = (!masked).then(|| quote!(Debug,));
    let env = ident(if fields.is_empty() { "_env" } else { "env" });
    [
        quote! {
            /// The environment variables that the manifest lists under `server.env`.
            #[derive(#debug Clone, PartialEq, Eq)]
            pub struct Config { #(#declarations),* }
        },
        quote! {
            impl __private::FromEnv for Config {
                fn from_env(#env: &mut __private::Env) -> Self { Self { #(#reads),* } }
            }
        },
        if masked {
            masked_debug(&ident("Config"), fields)
        } else {
            TokenStream::new()
        },
    ]
}

/// Written as text, one line a handler, since a macro's arguments are not laid out.
fn server(model: &Model) -> String {
    let (mut bounds, mut bindings) = (String::new(), String::new());
    for handler in &model.handlers {
        let marker = format!("{}::{}::Tool", handler.kind.module, handler.function);
        bounds += &format!("    {marker}: __private::Handler<S>,\n");
        if handler.has_policy {
            bounds += &format!("    {marker}: __private::Policy<S>,\n");
        }
        let bind = if handler.has_policy {
            "bind_with_policy"
        } else {
            "bind"
        };
        bindings += &format!("        __private::{bind}::<S, {marker}>(),\n");
    }
    format!(
        r#"/// The server, with `state` to build what its handlers share.
///
/// A call compiles only if every tool has a handler and the manifest is the one that was built.
pub fn server<S: Send + Sync + 'static>(
    state: impl ::mcp_runtime::BuildState<Config, S>,
) -> ::mcp_runtime::Server<S>
where
    Manifest: __private::UpToDate<S>,
{bounds}{{
    let handlers = vec![
{bindings}    ];
    __private::server(include_str!("server.json"), state, handlers)
}}
"#
    )
}

pub(super) fn tools(model: &Model) -> String {
    let modules = model.handlers.iter().map(|handler| module(handler, model));
    syntax::file(
        "A module for each tool, with what its handler takes and gives.",
        modules,
    )
}

fn module(handler: &Handler, model: &Model) -> String {
    let scope = Scope {
        model,
        in_types: false,
    };
    let (marker, wire) = (ident(&handler.function), &handler.wire);
    let noun = ident(handler.kind.noun);
    let traits = Traits::of_struct(&handler.fields, &model.items);
    let mut args = structure(&ident("Args"), &handler.fields, traits, scope);
    args[0] = doc("The arguments of a call.")
        .into_iter()
        .chain(args[0].clone())
        .collect();
    let (output, kind) = (scope.ty(&handler.output), ident(handler.output_kind));
    let parameters = handler.parameters().map(|field| {
        let (name, ty) = (&field.name, field.ty.bare_text(&model.items));
        quote!((#name, #ty))
    });

    let imports = quote!(
        use ::mcp_runtime::{__private, serde};
        use super::super::types;
    );
    let binding = [
        quote! {
            /// What the handler returns when it succeeds.
            pub type Output = #output;
        },
        // The compiler names this struct in its errors, so it is called after the tool.
        quote!(mod #noun { pub struct #marker; }),
        quote!(#[doc(hidden)] pub type Tool = #noun::#marker;),
        quote! {
            impl __private::Tool for Tool {
                const NAME: &'static str = #wire;
                const PARAMETERS: &'static [(&'static str, &'static str)] = &[#(#parameters),*];
                type Args = Args;
                type Output = Output;
                type Kind = __private::#kind;
            }
        },
    ];
    let mut text: String = super::docs::lines(&handler.docs)
        .iter()
        .map(|line| format!("///{line}\n"))
        .collect();
    text += &format!("pub mod {marker} {{\n");
    for line in layout([imports].into_iter().chain(args).chain(binding)).lines() {
        text += &format!("{}{line}\n", if line.is_empty() { "" } else { "    " });
    }
    text + "}\n"
}
