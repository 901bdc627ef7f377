//! `{parameter}` in an approval message or a prompt.

/// Replaces each `{name}`, and each doubled brace by one. What is put in is never read again.
pub fn fill(message: &str, mut value_of: impl FnMut(&str) -> String) -> String {
    let mut text = String::new();
    let mut rest = message;
    while let Some(at) = rest.find(['{', '}']) {
        text += &rest[..at];
        let (brace, after) = rest[at..].split_at(1);
        rest = match (
            after.strip_prefix(brace),
            after.split_once('}').filter(|_| brace == "{"),
        ) {
            (None, Some((name, after))) => {
                text += &value_of(name);
                after
            }
            (doubled, _) => {
                text += brace;
                doubled.unwrap_or(after)
            }
        };
    }
    text + rest
}
