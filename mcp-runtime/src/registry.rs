//! The tools of a running server, by name.

use std::collections::HashMap;
use std::sync::OnceLock;

use rmcp::ErrorData;
use serde_json::Value;

use crate::StartError;
use crate::binding::{Binding, Prepare};
use crate::contract::schema::{Schema, excerpt};
use crate::contract::{Object, ToolDef, nearest};

/// A tool's definition with its handler.
pub(crate) struct Entry<S> {
    pub(crate) def: ToolDef,
    pub(crate) prepare: Prepare<S>,
    schemas: OnceLock<Result<Schemas, String>>,
}

pub(crate) struct Schemas {
    pub(crate) input: Schema,
    pub(crate) output: Option<Schema>,
}

impl<S> Entry<S> {
    /// Compiled on first use, so that a large catalog starts quickly.
    pub(crate) fn schemas(&self) -> Result<&Schemas, ErrorData> {
        let compiled = self.schemas.get_or_init(|| {
            let output = self
                .def
                .output_schema
                .as_ref()
                .map(Schema::compile)
                .transpose()?;
            Ok(Schemas {
                input: Schema::compile(&self.def.input_schema)?,
                output,
            })
        });
        compiled.as_ref().map_err(|why| {
            ErrorData::internal_error(
                format!("The schema of `{}` is unusable: {why}", self.def.name),
                None,
            )
        })
    }
}

pub(crate) struct Registry<S> {
    entries: Vec<Entry<S>>,
    /// Aliases too.
    by_name: HashMap<String, usize>,
}

impl<S> Registry<S> {
    pub(crate) fn new(served: Vec<Object>, bindings: Vec<Binding<S>>) -> Result<Self, StartError> {
        let mut handlers: HashMap<_, _> = bindings
            .into_iter()
            .map(|binding| (binding.name, binding.prepare))
            .collect();
        let mut registry = Self {
            entries: Vec::new(),
            by_name: HashMap::new(),
        };
        for tool in served {
            let def = ToolDef::from_served(tool).map_err(StartError)?;
            let prepare = handlers.remove(def.name.as_str()).ok_or_else(|| {
                StartError(format!(
                    "the generated code has no tool `{}`: run `mcp-gen build`",
                    def.name
                ))
            })?;
            for name in def.aliases.iter().chain([&def.name]) {
                registry
                    .by_name
                    .insert(name.clone(), registry.entries.len());
            }
            registry.entries.push(Entry {
                def,
                prepare,
                schemas: OnceLock::new(),
            });
        }
        Ok(registry)
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = &Entry<S>> {
        self.entries.iter()
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Entry<S>> {
        self.by_name.get(name).map(|index| &self.entries[*index])
    }

    pub(crate) fn find(&self, name: &str) -> Result<&Entry<S>, ErrorData> {
        self.get(name).ok_or_else(|| {
            let advice = match nearest(name, self.entries().map(|entry| entry.def.name.as_str())) {
                Some(near) => format!("Did you mean \"{near}\"?"),
                None => "tools/list gives the names.".to_owned(),
            };
            ErrorData::invalid_params(
                format!("Unknown tool {}. {advice}", excerpt(&Value::from(name))),
                None,
            )
        })
    }
}
