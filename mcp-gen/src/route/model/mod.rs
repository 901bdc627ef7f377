//! The judge that lets a real model choose, through an OpenAI-compatible endpoint.

mod answer;
mod chat;
mod trouble;

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value, json};

use super::{Event, Judge, Ranking, Watch, cache};
use crate::catalog::Catalog;
use crate::diagnostic::Diagnostic;
use crate::export::provider::{self, Provider};
use crate::files::write_atomic;
use answer::Answer;
use chat::Chat;
use trouble::Cause;

/// The variable that holds the key, unless the user names another.
pub const KEY_VARIABLE: &str = "MCP_GEN_API_KEY";

/// Prose has four or five bytes to a token, and schemas come on top, so a whole prompt has more
/// tokens than its descriptions have bytes divided by this.
const MOST_BYTES_PER_TOKEN: usize = 6;

/// Whom to ask. Not `Debug`, as it holds a secret.
pub struct Options {
    /// The API's base URL, such as `http://localhost:11434/v1`.
    pub endpoint: String,
    /// The model's name there.
    pub model: String,
    /// Sent as a bearer token.
    pub key: Option<String>,
    /// How long one answer may take.
    pub timeout: Duration,
    /// The folder for answers, if they are to be kept.
    pub cache: Option<PathBuf>,
}

/// Offers the tools to a model, and records which it calls. No tool is run.
pub struct Model {
    chat: Chat,
    model: String,
    instructions: Option<String>,
    functions: Value,
    /// Each tool's index, by the name that the model sees.
    tools: HashMap<String, usize>,
    /// An endpoint that read fewer tokens than this has cut the prompt.
    fewest_tokens: usize,
    takes_temperature: bool,
    cache: Option<PathBuf>,
    warned_of_cut: bool,
    warned_of_cache: bool,
}

impl Model {
    /// A judge of the catalog's tools. Nothing is sent until it is asked to rank.
    ///
    /// # Errors
    ///
    /// If the URL or the key cannot be used, or the key would cross a network unencrypted.
    pub fn new(catalog: &Catalog, options: Options) -> Result<Self, Diagnostic> {
        // The notices are for someone who will run the calls.
        let functions = provider::functions(catalog, Provider::OpenAi, false, true, &mut vec![]);
        let texts = |key: &'static str| {
            let all = functions.as_array().into_iter().flatten();
            all.map(move |it| it["function"][key].as_str().unwrap_or_default())
        };
        let tools = texts("name").map(str::to_owned).zip(0..).collect();
        let prose: usize = texts("description").map(str::len).sum();
        Ok(Self {
            chat: Chat::new(&options)?,
            model: options.model,
            instructions: catalog.server.info.instructions.clone(),
            functions,
            tools,
            fewest_tokens: prose / MOST_BYTES_PER_TOKEN,
            takes_temperature: true,
            cache: options.cache,
            warned_of_cut: false,
            warned_of_cache: false,
        })
    }

    /// `tool_choice` is left at its default, as in a host: the model may also call nothing.
    fn body(&self, request: &str, with_temperature: bool) -> String {
        let system = self.instructions.iter().filter(|it| !it.trim().is_empty());
        let messages = system
            .map(|text| json!({"role": "system", "content": text}))
            .chain([json!({"role": "user", "content": request})]);
        let mut body = json!({
            "model": self.model,
            "messages": Value::from_iter(messages),
            "tools": self.functions,
            "stream": false,
        });
        if with_temperature {
            body["temperature"] = 0.into();
        }
        body.to_string()
    }

    fn entry(&self, body: &str) -> Option<PathBuf> {
        let folder = self.cache.as_ref()?;
        Some(folder.join(cache::key(&[self.chat.url(), &self.model, body]) + ".json"))
    }

    fn recall(&self, request: &str) -> Option<Answer> {
        // Under either body, so that a model's refusal of `temperature` need not be heard again.
        [true, false].into_iter().find_map(|with_temperature| {
            let path = self.entry(&self.body(request, with_temperature))?;
            serde_json::from_slice(&fs::read(path).ok()?).ok()
        })
    }

    fn ask(&mut self, request: &str, watch: Watch<'_>) -> Result<Answer, Diagnostic> {
        let body = self.body(request, self.takes_temperature);
        let completion = match self.chat.complete(&body, watch) {
            Ok(completion) => completion,
            Err(trouble) if trouble.cause == Cause::Temperature && self.takes_temperature => {
                self.takes_temperature = false;
                let message = "the model refuses a `temperature` of 0, so its choices may vary";
                watch(Event::Warning(Diagnostic::warning(message)));
                return self.ask(request, watch);
            }
            Err(trouble) => return Err(trouble.into_error()),
        };
        let answer = Answer::read(&completion, &self.tools, |text| self.chat.quote(text));
        // An answer that lacked room is not kept: it would outlive the endpoint's mended settings.
        if !self.was_cut(&completion, watch) && !answer.ran_out {
            self.keep(&body, &answer, watch);
        }
        Ok(answer)
    }

    /// Ollama drops what does not fit its context, and answers as if nothing had happened.
    fn was_cut(&mut self, completion: &Value, watch: Watch<'_>) -> bool {
        let read = completion["usage"]["prompt_tokens"].as_u64();
        let Some(read) = read.filter(|read| (1..self.fewest_tokens as u64).contains(read)) else {
            return false;
        };
        if !std::mem::replace(&mut self.warned_of_cut, true) {
            let message = format!(
                "the endpoint read only {read} tokens, so the model may not have seen every tool"
            );
            let warning = Diagnostic::warning(message).help(trouble::MORE_CONTEXT);
            watch(Event::Warning(warning));
        }
        true
    }

    fn keep(&mut self, body: &str, answer: &Answer, watch: Watch<'_>) {
        if let Some(path) = self.entry(body)
            && let Err(error) = write_atomic(&path, json!(answer).to_string())
            && !std::mem::replace(&mut self.warned_of_cache, true)
        {
            let message = format!("cannot keep an answer in `{}`: {error}", path.display());
            let help = format!("name another folder in {}", cache::FOLDER_VARIABLE);
            watch(Event::Warning(Diagnostic::warning(message).help(help)));
        }
    }

    /// Adds to an error that the run's `done` answers need not be paid for again.
    fn interrupted(&self, mut error: Diagnostic, done: usize) -> Diagnostic {
        if done > 0 && self.cache.is_some() && !self.warned_of_cache && !self.warned_of_cut {
            let help = error.help.get_or_insert_default();
            *help += "\nthe answers so far are cached, so the next run goes on from here";
        }
        error
    }
}

impl Judge for Model {
    fn rank(
        &mut self,
        requests: &[&str],
        keep: usize,
        watch: Watch<'_>,
    ) -> Result<Vec<Ranking>, Diagnostic> {
        let mut rankings = Vec::new();
        for (done, request) in requests.iter().enumerate() {
            watch(Event::step("Asking the model", done, requests.len()));
            let answer = match self.recall(request) {
                Some(answer) => Ok(answer),
                None => self.ask(request, watch),
            };
            let answer = answer.map_err(|error| self.interrupted(error, done))?;
            rankings.push(answer.ranking(&self.tools, keep));
        }
        Ok(rankings)
    }
}
