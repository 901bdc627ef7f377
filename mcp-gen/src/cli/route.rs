//! `mcp-gen route`.

use std::env;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use mcp_gen::catalog::Catalog;
use mcp_gen::diagnostic::{Diagnostic, brief};
use mcp_gen::lint::DEFAULT_CONFIG;
use mcp_gen::load::{self, Source};
use mcp_gen::manifest::load_lint_config;
use mcp_gen::route::model::{self, KEY_VARIABLE, Model};
use mcp_gen::route::{
    Case, Event, Judge, Lexical, SHORTLIST, Score, Threshold, Watch, cache, cases, output,
};

use super::progress::Bar;
use super::source::{Live, duration};
use super::{Console, Failure, Outcome};

/// Show which tool a request would reach, or test that each of many reaches the right one
#[derive(Debug, clap::Args)]
pub struct Args {
    /// A manifest, a project's folder or a tools/list JSON file (`-` is standard input)
    /// [default: this project's manifest, or mcp.yaml]
    source: Option<PathBuf>,
    /// What a user might say, in quotes [default: test `--cases`, or the manifest's examples]
    #[arg(conflicts_with_all = ["cases", "min_accuracy"])]
    request: Option<String>,
    #[command(flatten)]
    live: Live,
    /// Test these requests: JSON Lines of {"ask": REQUEST, "tool": NAME}
    #[arg(long, value_name = "FILE")]
    cases: Option<PathBuf>,
    /// Who chooses the tool
    #[arg(long, value_enum, default_value_t = Kind::Lexical)]
    judge: Kind,
    /// Exit with 1 if the right tool comes first less often: 0.8, 80 or 80% (1 is 100%)
    #[arg(long, value_name = "SHARE")]
    min_accuracy: Option<Threshold>,
    /// How many tools to list for a request
    #[arg(long, value_name = "N", default_value = "5")]
    top: NonZeroUsize,
    /// Show every miss and every pair of tools, not the first 20
    #[arg(long)]
    all: bool,
    /// How to print the result
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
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

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Self::Lexical => "lexical",
            Self::Semantic => "semantic",
            Self::Model => "model",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// For a terminal
    Human,
    /// One JSON value
    Json,
}

impl Args {
    pub(super) fn run(self, console: &mut Console) -> Outcome {
        let settled = self.check_flags().and_then(|()| self.positionals());
        let (source, request) = settled.map_err(|error| console.fail(&error))?;
        let catalog = load_catalog(&source, console)?;
        let is_single = request.is_some();
        let cases = match request {
            Some(request) => vec![request],
            None => self.cases(&catalog, console)?,
        };
        let score = self.score(&catalog, cases, console);
        let score = score.map_err(|error| console.fail(&error))?;
        let top = self.top.get();
        console.print(match self.format {
            Format::Json => {
                let json = output::json(&score, &catalog, self.judge.name(), top);
                format!("{json:#}")
            }
            Format::Human if is_single => output::ranking(&score.verdicts[0], &catalog, top),
            Format::Human => output::report(&score, &catalog, self.all),
        })?;
        if self.format == Format::Json && !is_single {
            console.note(&output::summary(&score));
        }
        let total = score.verdicts.len();
        match self.min_accuracy.map(|least| (least, least.needs(total))) {
            Some((least, needed)) if score.top1 < needed => {
                console.note(&format!(
                    "That is under `--min-accuracy {least}`, which needs {needed} of {total}."
                ));
                Err(Failure::Check)
            }
            _ => Ok(()),
        }
    }

    /// A flag of another judge means that the user expects that judge's result.
    fn check_flags(&self) -> Result<(), Diagnostic> {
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
        let message = format!("the {} judge takes no `{flag}`", self.judge.name());
        Err(Diagnostic::error(message).help(format!("it goes with {judges}")))
    }

    /// The source and the request, either of which may have been left out.
    fn positionals(&self) -> Result<(Source, Option<Case>), Diagnostic> {
        let is_live = self.live.target()?.is_some();
        let (path, request) = match (self.source.as_deref(), self.request.as_deref()) {
            (Some(only), None) if is_request(only, is_live) => (None, only.to_str()),
            both => both,
        };
        if request.is_some() && (self.cases.is_some() || self.min_accuracy.is_some()) {
            let message = format!(
                "`{}` is taken for a request, and one request has no accuracy",
                brief(request.unwrap_or_default())
            );
            return Err(Diagnostic::error(message)
                .help("name a SOURCE that exists, or leave out `--cases` and `--min-accuracy`"));
        }
        if is_live && path.is_some() {
            let error = Diagnostic::error("both a SOURCE and a live server are named");
            return Err(error.help("name one of them, and put the request in quotes"));
        }
        let source = self.live.or_argument(path)?;
        Ok((source, request.map(Case::new).transpose()?))
    }

    fn cases(&self, catalog: &Catalog, console: &mut Console) -> Outcome<Vec<Case>> {
        let mut cases = match &self.cases {
            Some(path) => cases::read(path, &mut console.sources)
                .map_err(|errors| console.fail_all(&errors))?,
            None => cases::from_examples(catalog),
        };
        if cases.is_empty() {
            let help = format!(
                "give one in quotes, add `examples` with `ask` to a manifest's tools, or pass `--cases FILE`\nin that file, {}",
                cases::SHAPE
            );
            return Err(console.fail(&Diagnostic::error("there is no request to route").help(help)));
        }
        console.report(&cases::resolve(&mut cases, catalog))?;
        Ok(cases)
    }

    fn score(
        &self,
        catalog: &Catalog,
        cases: Vec<Case>,
        console: &Console,
    ) -> Result<Score, Diagnostic> {
        let mut bar = Bar::new();
        let watch: Watch<'_> = &mut |event| match event {
            Event::Progress {
                task,
                done,
                total,
                unit,
            } => bar.show(task, done, total, unit),
            Event::Warning(warning) => {
                bar.clear();
                console.report(&[warning]).ok();
            }
        };
        let mut judge: Box<dyn Judge> = match self.judge {
            Kind::Lexical => Box::new(Lexical::new(catalog)),
            Kind::Semantic => self.semantic(catalog, watch)?,
            Kind::Model => Box::new(Model::new(catalog, self.model_options()?)?),
        };
        let requests: Vec<_> = cases.iter().map(|case| case.ask.as_str()).collect();
        let rankings = judge.rank(&requests, self.top.get().max(SHORTLIST), watch)?;
        Ok(Score::new(catalog, cases, rankings))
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
        Err(Diagnostic::error("this mcp-gen was built without the semantic judge").help(
        "in a clone of its repository, run `cargo install --locked --path mcp-gen --features semantic`",
    ))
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

/// Whether a lone argument is a request. A mistyped path is not, so that it is reported as missing.
fn is_request(argument: &Path, is_live: bool) -> bool {
    let Some(text) = argument.to_str() else {
        return false;
    };
    let is_data = argument.extension().is_some_and(|found| {
        let known = ["yaml", "yml", "json", "jsonl"];
        known.iter().any(|it| found.eq_ignore_ascii_case(it))
    });
    let is_path = text == "-" || is_data || text.contains(std::path::is_separator);
    is_live || !(argument.exists() || is_path && !text.contains(char::is_whitespace))
}

/// The source's tools, with the synonyms of the linter's config file too.
fn load_catalog(source: &Source, console: &mut Console) -> Outcome<Catalog> {
    let (mut catalog, mut problems) = load::load(source, &mut console.sources);
    let config = Path::new(DEFAULT_CONFIG);
    if config.exists() {
        let (config, more) = load_lint_config(config, &mut console.sources);
        catalog.lint = catalog.lint.over(&config.settings);
        problems.extend(more);
    }
    console.report(&problems)?;
    if catalog.tools.is_empty() {
        let error = Diagnostic::error("there are no tools to route to")
            .help("a live server may list none until it is configured or signed in to");
        return Err(console.fail(&error));
    }
    Ok(catalog)
}
