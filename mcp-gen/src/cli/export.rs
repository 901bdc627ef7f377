//! `mcp-gen export`.

use std::fs;
use std::path::{Path, PathBuf};

use mcp_gen::catalog::Catalog;
use mcp_gen::client::Target as Server;
use mcp_gen::diagnostic::Diagnostic;
use mcp_gen::export::host::{Host, Registration};
use mcp_gen::export::provider::{self, Provider};
use mcp_gen::export::{Launch, markdown, plain_name};
use mcp_gen::files;
use mcp_gen::load::{self, Source};
use mcp_gen::project::{self, Project};

use super::console::cd_to;
use super::{Console, Failure, Outcome, source};

/// Export a server: a host's settings, a provider's tools, or a reference page
#[derive(Debug, clap::Args)]
pub struct Args {
    /// A manifest, a JSON list of tools, or `-` [default: this project's manifest]
    #[arg(conflicts_with_all = ["stdio", "url"])]
    source: Option<PathBuf>,
    #[command(flatten)]
    live: source::Live,
    /// What to export for
    #[arg(long, value_enum, value_name = "TARGET")]
    to: Target,
    /// What to call the server [default: its own name]
    #[arg(long)]
    name: Option<String>,
    /// Hosts: merge into the host's files, and do not print
    #[arg(long)]
    write: bool,
    /// Hosts: the folder that the host opens [default: the project's]
    #[arg(long, value_name = "DIR")]
    dir: Option<PathBuf>,
    /// Hosts: the command that starts the server [default: the project's release binary]
    #[arg(long, conflicts_with = "server_url")]
    command: Option<String>,
    /// Hosts and openai: the endpoint where the server runs
    #[arg(long, value_name = "URL")]
    server_url: Option<String>,
    /// Hosts: the variable that holds the endpoint's bearer token
    #[arg(long, value_name = "VARIABLE")]
    token_env: Option<String>,
    /// openai and anthropic: use strict mode for each tool that it can express
    #[arg(long, conflicts_with = "server_url")]
    strict: bool,
    /// openai: write tools for Chat Completions, not for Responses
    #[arg(long, conflicts_with = "server_url")]
    chat: bool,
    /// Providers and markdown: write this file, and do not print
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Write nothing, and exit 1 if `--out` is out of date
    #[arg(long, requires = "out")]
    check: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Target {
    ClaudeDesktop,
    ClaudeCode,
    Cursor,
    Vscode,
    Codex,
    Openai,
    Anthropic,
    Gemini,
    Markdown,
}

#[derive(Clone, Copy)]
enum Kind {
    Host(Host),
    Provider(Provider),
    Page,
}

impl Target {
    fn kind(self) -> Kind {
        match self {
            Self::ClaudeDesktop => Kind::Host(Host::ClaudeDesktop),
            Self::ClaudeCode => Kind::Host(Host::ClaudeCode),
            Self::Cursor => Kind::Host(Host::Cursor),
            Self::Vscode => Kind::Host(Host::VsCode),
            Self::Codex => Kind::Host(Host::Codex),
            Self::Openai => Kind::Provider(Provider::OpenAi),
            Self::Anthropic => Kind::Provider(Provider::Anthropic),
            Self::Gemini => Kind::Provider(Provider::Gemini),
            Self::Markdown => Kind::Page,
        }
    }
}

impl Args {
    pub fn run(self, console: &mut Console) -> Outcome {
        let source = self
            .check_flags()
            .and_then(|()| self.live.or_argument(self.source.as_deref()));
        let source = source.map_err(|error| console.fail(&error))?;
        let (catalog, diagnostics) = load::load(&source, &mut console.sources);
        console.report(&diagnostics)?;
        let title = self
            .name
            .clone()
            .unwrap_or_else(|| load::display_name(&catalog, &console.sources));
        let name = plain_name(&title);
        let name = Some(name.trim_matches('_'))
            .filter(|it| !it.is_empty())
            .unwrap_or("server");
        let mut notices = Vec::new();
        let text = match (self.to.kind(), &self.server_url) {
            (Kind::Host(host), _) => return self.register(host, &source, &catalog, name, console),
            (Kind::Page, _) => markdown::page(&catalog, &title),
            (Kind::Provider(_), Some(url)) => {
                Launch::url(url, &[], None, name).map_err(|error| console.fail(&error))?;
                format!(
                    "{:#}\n",
                    provider::openai_mcp(&catalog, name, url, &mut notices)
                )
            }
            (Kind::Provider(to), None) => {
                format!(
                    "{:#}\n",
                    provider::functions(&catalog, to, self.strict, self.chat, &mut notices)
                )
            }
        };
        console.report(&notices)?;
        match &self.out {
            Some(path) => self.save(path, &text, &catalog, console),
            None => console.print(text.trim_end()),
        }
    }

    fn check_flags(&self) -> Result<(), Diagnostic> {
        let is_host = matches!(self.to.kind(), Kind::Host(_));
        let is_openai = self.to == Target::Openai;
        let flags = [
            ("--write", self.write, is_host, "hosts; use `--out FILE`"),
            ("--dir", self.dir.is_some(), is_host, "hosts"),
            ("--command", self.command.is_some(), is_host, "hosts"),
            ("--token-env", self.token_env.is_some(), is_host, "hosts"),
            (
                "--server-url",
                self.server_url.is_some(),
                is_host || is_openai,
                "hosts and `openai`",
            ),
            (
                "--strict",
                self.strict,
                is_openai || self.to == Target::Anthropic,
                "`openai` and `anthropic`",
            ),
            ("--chat", self.chat, is_openai, "`openai`"),
            (
                "--out",
                self.out.is_some(),
                !is_host,
                "providers and `markdown`; use `--write`",
            ),
        ];
        match flags
            .iter()
            .find(|(_, is_given, fits, _)| *is_given && !fits)
        {
            Some((flag, .., targets)) => {
                Err(Diagnostic::error(format!("`{flag}` is only for {targets}")))
            }
            None => Ok(()),
        }
    }

    fn save(&self, path: &Path, text: &str, catalog: &Catalog, console: &Console) -> Outcome {
        let shown = path.display();
        if files::holds(path, text) {
            return console.print(format!("{shown} is up to date"));
        }
        if self.check {
            console.fail(
                &Diagnostic::error(format!("`{shown}` is missing or out of date"))
                    .help("run this command without `--check`"),
            );
            return Err(Failure::Check);
        }
        let real = fs::canonicalize(path).ok();
        let is_source = real.is_some()
            && catalog
                .files
                .iter()
                .any(|file| fs::canonicalize(&console.sources[*file].path).ok() == real);
        let is_handwritten = self.to == Target::Markdown
            && path.is_file()
            && fs::read_to_string(path)
                .is_ok_and(|old| !old.trim().is_empty() && !old.contains(markdown::HEADER));
        if is_source || is_handwritten {
            let message = format!("`{shown}` is not an earlier export, so it was left alone");
            return Err(console.fail(
                &Diagnostic::error(message).help("give `--out` another path, or remove the file"),
            ));
        }
        files::write_atomic(path, text)
            .map_err(|error| console.fail(&files::failure("write", path, &error)))?;
        console.print(format!("wrote {shown}"))
    }

    fn register(
        &self,
        host: Host,
        source: &Source,
        catalog: &Catalog,
        name: &str,
        console: &Console,
    ) -> Outcome {
        let fail = |error: Diagnostic| console.fail(&error);
        let project = match source {
            // Only a manifest names its server.
            Source::File(path) if !catalog.server.info.name.is_empty() => {
                let manifest = self.source.as_ref().map(|_| path.clone());
                let unbuilt = |_| {
                    Project::locate(project::Options {
                        manifest: manifest.clone(),
                        ..Default::default()
                    })
                };
                Some(
                    Project::locate_built(manifest.clone())
                        .or_else(unbuilt)
                        .map_err(fail)?,
                )
            }
            _ => None,
        };
        let folder = self.dir.as_deref().or(project.as_ref().map(Project::root));
        let folder = Path::new(".").join(folder.unwrap_or(Path::new("")));
        let folder = fs::canonicalize(&folder)
            .map_err(|error| fail(files::failure("open", &folder, &error)))?;
        let mut notices = Vec::new();
        let launch = &self
            .launch(source, project.as_ref(), catalog, name, &mut notices)
            .map_err(fail)?;
        if self.token_env.is_some() && matches!(launch, Launch::Stdio { .. }) {
            return Err(fail(Diagnostic::error(
                "`--token-env` needs `--server-url` or `--url`",
            )));
        }
        let registration = Registration {
            host,
            catalog,
            name,
            launch,
            folder: &folder,
        };
        for file in registration.files(self.write, &mut notices).map_err(fail)? {
            let shown = file.path.display();
            if !self.write {
                console.note(&format!("For {shown}:"));
                console.print(file.text.trim_end())?;
            } else if file.is_changed {
                files::write_atomic(&file.path, &file.text)
                    .map_err(|error| fail(files::failure("write", &file.path, &error)))?;
                console.print(format!("wrote {shown}"))?;
            } else {
                console.print(format!("{shown} is up to date"))?;
            }
        }
        console.report(&notices)
    }

    fn launch(
        &self,
        source: &Source,
        project: Option<&Project>,
        catalog: &Catalog,
        name: &str,
        notices: &mut Vec<Diagnostic>,
    ) -> Result<Launch, Diagnostic> {
        let token = self.token_env.clone();
        match (&self.command, &self.server_url, source, project) {
            (Some(command), ..) => Launch::command(command),
            (_, Some(url), ..) => Launch::url(url, &[], token, name),
            (
                ..,
                Source::Live {
                    target: Server::Stdio { command },
                    ..
                },
                _,
            ) => Launch::command(command),
            (
                ..,
                Source::Live {
                    target: Server::Http { url, headers },
                    ..
                },
                _,
            ) => {
                let public = url.split('?').next().unwrap_or_default();
                if public != url {
                    notices.push(
                        Diagnostic::warning("the URL's query is left out, as it may hold a secret")
                            .help("to keep it, give the whole URL to `--server-url`"),
                    );
                }
                Launch::url(public, headers, token, name)
            }
            (.., Some(project)) => {
                let program = project.release_binary(catalog)?;
                if !program.exists() {
                    notices.push(
                        Diagnostic::warning(format!("`{}` is not built yet", program.display()))
                            .help(format!(
                                "run `{}mcp-gen build && cargo build --release`",
                                cd_to(project.root())
                            )),
                    );
                }
                Ok(Launch::Stdio {
                    program,
                    args: Vec::new(),
                    variables: Vec::new(),
                })
            }
            _ => Err(
                Diagnostic::error("this source does not say how to reach its server")
                    .help("add `--command COMMAND` or `--server-url URL`"),
            ),
        }
    }
}
