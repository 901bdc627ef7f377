//! What the handlers share.

use mcp_runtime::BoxError;

use crate::generated::Config;

const PAGES: [(&str, &str); 4] = [
    ("authentication", include_str!("../pages/authentication.md")),
    ("rate-limits", include_str!("../pages/rate-limits.md")),
    ("shipments", include_str!("../pages/shipments.md")),
    ("webhooks", include_str!("../pages/webhooks.md")),
];

/// The manual.
pub struct State {
    pub(crate) pages: Vec<Page>,
}

pub(crate) struct Page {
    pub slug: &'static str,
    pub title: &'static str,
    pub text: String,
}

impl State {
    /// Reads each page's heading.
    pub async fn new(_config: Config) -> Result<Self, BoxError> {
        let mut pages = Vec::new();
        for (slug, text) in PAGES {
            let title = text.lines().next().and_then(|line| line.strip_prefix("# "));
            pages.push(Page {
                slug,
                title: title.ok_or_else(|| format!("the page `{slug}` has no heading"))?,
                text: text.replace("\r\n", "\n"),
            });
        }
        Ok(Self { pages })
    }

    /// A slug comes from the client, so it is looked up, and never joined to a path.
    pub(crate) fn page(&self, slug: &str) -> Option<&Page> {
        self.pages.iter().find(|page| page.slug == slug)
    }

    pub(crate) fn slugs(&self) -> impl Iterator<Item = &'static str> {
        self.pages.iter().map(|page| page.slug)
    }
}
