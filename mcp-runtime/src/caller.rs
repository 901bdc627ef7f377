//! Who is calling.

use std::sync::{Arc, LazyLock};

use rmcp::RoleServer;
use rmcp::service::RequestContext;

use crate::Object;

/// Whom a request is from. Approvals and rate limits are kept for each caller.
#[derive(Debug, Clone, PartialEq)]
pub struct Caller {
    pub(crate) id: String,
    /// `None` where nobody is authenticated, and so nothing is withheld.
    pub(crate) scopes: Option<Vec<String>>,
    pub(crate) claims: Object,
}

impl Caller {
    /// Over stdio there is one caller: whoever started the process.
    pub(crate) fn of(_request: &RequestContext<RoleServer>) -> Arc<Self> {
        static LOCAL: LazyLock<Arc<Caller>> = LazyLock::new(|| {
            Arc::new(Caller {
                id: "local".into(),
                scopes: None,
                claims: Object::new(),
            })
        });
        LOCAL.clone()
    }

    /// `local` over stdio; otherwise the subject of the caller's token.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Whether the caller has this scope. Without authorization, everyone has every scope.
    pub fn has_scope(&self, scope: &str) -> bool {
        self.scopes
            .as_ref()
            .is_none_or(|scopes| scopes.iter().any(|held| held == scope))
    }

    /// The claims of the caller's token, if there is one.
    pub fn claims(&self) -> &Object {
        &self.claims
    }
}
