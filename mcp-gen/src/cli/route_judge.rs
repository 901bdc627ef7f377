//! The flags of `mcp-gen route` that choose a judge and set it up.

use std::env;
use std::time::Duration;

use mcp_gen::catalog::Catalog;
use mcp_gen::diagnostic::Diagnostic;
use mcp_gen::route::model::{self, KEY_VARIABLE, Model};
use mcp_gen::route::{Judge, Lexical, Watch, cache};

use super::source::duration;

#[derive(Debug, clap::Args)]
#[group(id = "judging")]
pub(super) struct Args {
    /// Who chooses the tool
    #[arg(long, value_enum, default_value_t = Kind::Lexical)]
    judge: Kind,
    /// For `--judge model`: an OpenAI-compatible API, such as http://localhost:11434/v1
    /// [env: MCP_GEN_ENDPOINT]
    #[arg(long, value_name = "URL")]
    endpoint: Option<String>,
    /// The model's name at the endpoint [env: MCP_GEN_MODEL], or the semantic judge's: a folder, or
    /// OWNER/NAME on Hugging Face [default: sentence-transformers/all-MiniLM-L6-v2]
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// The environment variable that holds the endpoint's key [default: MCP_GEN_API_KEY]
    #[arg(long, value_name = "NAME")]
    api_key_env: Option<String>,
    /// How long the endpoint may take over one request
    #[arg(long, value_name = "TIME", default_value = "2m", value_parser = duration)]
    timeout: Duration,
    /// Neither use nor keep cached answers
    #[arg(long)]
    no_cache: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Kind {
    /// Compare words: offline and deterministic
    Lexical,
    /// Compare meanings too, with a small local model (the cargo feature `semantic`)
    Semantic,
    /// Send the tools and each request to the model at `--endpoint`
    Model,
}

impl Args {
    pub(super) fn name(&self) -> &'static str {
        match self.judge {
            Kind::Lexical => "lexical",
            Kind::Semantic => "semantic",
            Kind::Model => "model",
        }
    }

    /// A flag of another judge means that the user expects that judge's result.
    pub(super) fn check_flags(&self) -> Result<(), Diagnostic> {
        let is_remote = self.judge == Kind::Model;
        let (flag, judges) = if self.endpoint.is_some() && !is_remote {
            ("--endpoint", "`--judge model`")
        } else if self.api_key_env.is_some() && !is_remote {
            ("--api-key-env", "`--judge model`")
        } else if self.model.is_some() && self.judge == Kind::Lexical {
            ("--model", "`--judge model` or `--judge semantic`")
        } else {
            return Ok(());
        };
        let message = format!("the {} judge takes no `{flag}`", self.name());
        Err(Diagnostic::error(message).help(format!("it goes with {judges}")))
    }

    pub(super) fn build(
        &self,
        catalog: &Catalog,
        watch: Watch<'_>,
    ) -> Result<Box<dyn Judge>, Diagnostic> {
        Ok(match self.judge {
            Kind::Lexical => Box::new(Lexical::new(catalog)),
            Kind::Semantic => self.semantic(catalog, watch)?,
            Kind::Model => Box::new(Model::new(catalog, self.model_options()?)?),
        })
    }

    #[cfg(feature = "semantic")]
    fn semantic(&self, catalog: &Catalog, watch: Watch<'_>) -> Result<Box<dyn Judge>, Diagnostic> {
        use mcp_gen::route::semantic::{DEFAULT_MODEL, Options, Semantic};
        let options = Options {
            model: self.model.as_deref().unwrap_or(DEFAULT_MODEL).to_owned(),
            hub: variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".to_owned()),
            models: cache::folder("models"),
            vectors: cache::folder("embeddings").filter(|_| !self.no_cache),
        };
        Ok(Box::new(Semantic::new(catalog, options, watch)?))
    }

    #[cfg(not(feature = "semantic"))]
    fn semantic(&self, _: &Catalog, _: Watch<'_>) -> Result<Box<dyn Judge>, Diagnostic> {
        let help = "in a clone of its repository, run `cargo install --locked --path mcp-gen --features semantic`";
        Err(Diagnostic::error("this mcp-gen was built without the semantic judge").help(help))
    }

    /// The variables are read here, not by clap, so that they mean nothing to the other judges.
    fn model_options(&self) -> Result<model::Options, Diagnostic> {
        let endpoint = self
            .endpoint
            .clone()
            .or_else(|| variable("MCP_GEN_ENDPOINT"));
        let model = self.model.clone().or_else(|| variable("MCP_GEN_MODEL"));
        let (Some(endpoint), Some(model)) = (endpoint, model) else {
            return Err(Diagnostic::error("`--judge model` needs an endpoint and a model").help(
                "pass `--endpoint http://localhost:11434/v1 --model NAME`, or set MCP_GEN_ENDPOINT and MCP_GEN_MODEL",
            ));
        };
        let key = variable(self.api_key_env.as_deref().unwrap_or(KEY_VARIABLE));
        if key.is_none() && self.api_key_env.is_some() {
            // The name is not repeated, in case it is the key itself.
            return Err(
                Diagnostic::error("the variable that `--api-key-env` names is not set")
                    .help("give its name without a `$`, as in `--api-key-env OPENAI_API_KEY`"),
            );
        }
        Ok(model::Options {
            endpoint,
            model,
            key,
            timeout: self.timeout,
            cache: cache::folder("answers").filter(|_| !self.no_cache),
        })
    }
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|it| !it.trim().is_empty())
}
