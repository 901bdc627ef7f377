//! Keeps web pages out: `Host` against DNS rebinding, `Origin` against calls from other sites.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderValue, Method, StatusCode, Uri, header};
use axum::middleware::Next;
use axum::response::{IntoResponse as _, Response};

use super::{HttpOptions, refusal};

const ANY_HOST: &str = "*";

pub(super) async fn check(
    State(options): State<Arc<HttpOptions>>,
    request: Request,
    next: Next,
) -> Response {
    let host = match request.headers().get(header::HOST) {
        Some(host) => Authority::try_from(host.as_bytes()).ok(),
        None => request.uri().authority().cloned(),
    };
    let Some(host) = host else {
        return refusal(
            StatusCode::BAD_REQUEST,
            "The Host header is missing or malformed.",
        );
    };
    if !allows_host(&options.allowed_hosts, &host) {
        let why = format!(
            "The host `{host}` is not allowed. If it is this server's name, add it to --allowed-hosts."
        );
        return refusal(StatusCode::FORBIDDEN, why);
    }
    let Some(sent) = request.headers().get(header::ORIGIN).cloned() else {
        return next.run(request).await;
    };
    match sent.to_str().ok().and_then(Origin::parse) {
        Some(origin) if origin.is_among(&options.allowed_origins) => {
            share(sent, request, next).await
        }
        Some(origin) if is_loopback(&origin.host) && is_loopback(host.host()) => {
            next.run(request).await
        }
        _ => {
            let why = format!(
                "The origin {sent:?} is not allowed. If that page may call this server, add it to --allowed-origins."
            );
            refusal(StatusCode::FORBIDDEN, why)
        }
    }
}

/// Answers with the CORS headers without which a browser would keep a listed page out all the same.
async fn share(origin: HeaderValue, request: Request, next: Next) -> Response {
    let text = HeaderValue::from_static;
    let mut response = if request.method() == Method::OPTIONS {
        let mut response = StatusCode::NO_CONTENT.into_response();
        let headers = response.headers_mut();
        headers.insert(
            header::ACCESS_CONTROL_ALLOW_METHODS,
            text("GET, POST, DELETE"),
        );
        headers.insert(header::ACCESS_CONTROL_MAX_AGE, text("600"));
        // The names of `Mcp-Param-*` headers depend on the tools, so no fixed list would do.
        if let Some(wanted) = request
            .headers()
            .get(header::ACCESS_CONTROL_REQUEST_HEADERS)
        {
            headers.insert(header::ACCESS_CONTROL_ALLOW_HEADERS, wanted.clone());
        }
        response
    } else {
        next.run(request).await
    };
    let headers = response.headers_mut();
    headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
    headers.insert(
        header::ACCESS_CONTROL_EXPOSE_HEADERS,
        text("Mcp-Session-Id, WWW-Authenticate"),
    );
    headers.append(header::VARY, text("Origin"));
    response
}

/// Rebinding needs a name that a stranger controls, so an IP address is always allowed.
fn allows_host(allowed: &[String], host: &Authority) -> bool {
    let matches = |entry: &String| {
        [ANY_HOST, host.host(), host.as_str()]
            .iter()
            .any(|form| entry.eq_ignore_ascii_case(form))
    };
    is_loopback(host.host()) || ip_address(host.host()).is_some() || allowed.iter().any(matches)
}

fn ip_address(host: &str) -> Option<IpAddr> {
    host.trim_matches(['[', ']']).parse().ok()
}

fn is_loopback(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost") || ip_address(host).is_some_and(|ip| ip.is_loopback())
}

#[derive(PartialEq)]
struct Origin {
    scheme: String,
    host: String,
    port: Option<u16>,
}

impl Origin {
    fn parse(text: &str) -> Option<Self> {
        let uri: Uri = text.parse().ok()?;
        let scheme = uri.scheme_str()?.to_ascii_lowercase();
        let authority = uri.authority().filter(|authority| is_plain(authority))?;
        let port = authority.port_u16().or(match &*scheme {
            "http" => Some(80),
            "https" => Some(443),
            _ => None,
        });
        let host = authority.host().to_ascii_lowercase();
        (uri.path() == "/" && uri.query().is_none()).then_some(Self { scheme, host, port })
    }

    fn is_among(&self, allowed: &[String]) -> bool {
        allowed
            .iter()
            .any(|entry| Self::parse(entry).as_ref() == Some(self))
    }
}

/// A host and perhaps a port, with no user name and no wildcard.
fn is_plain(authority: &Authority) -> bool {
    let text = authority.as_str();
    !text.contains(['@', '*']) && (authority.port().is_some() || text == authority.host())
}

pub(super) fn host_flag(text: &str) -> Result<String, &'static str> {
    let text = text.trim();
    (text == ANY_HOST || text.parse().is_ok_and(|host| is_plain(&host)))
        .then(|| text.to_owned())
        .ok_or("expected a name such as mcp.example.com or mcp.example.com:8443, with no scheme; or * alone")
}

pub(super) fn origin_flag(text: &str) -> Result<String, &'static str> {
    let text = text.trim();
    Origin::parse(text)
        .map(|_| text.to_owned())
        .ok_or("expected an origin such as https://app.example.com, with no path or wildcard")
}
