//! Turns of phrase that more than one check looks for.

/// Whether a text says when to use its tool, and not only what the tool does.
pub fn says_when(text: &str) -> bool {
    const VERBS: &[&str] = &[
        "use",
        "used",
        "call",
        "called",
        "invoke",
        "choose",
        "prefer",
        "run",
        "useful",
        "helpful",
        "best",
        "ideal",
        "perfect",
        "good",
        "great",
        "essential",
        "intended",
        "suitable",
        "suited",
        "recommended",
        "meant",
    ];
    const FILLERS: &[&str] = &[
        "this", "it", "tool", "only", "function", "endpoint", "instead", "whenever", "me",
    ];
    const LEADS: &[&str] = &[
        "when", "whenever", "if", "for", "to", "before", "after", "first", "once", "case", "cases",
    ];
    const CHINESE: &[&str] = &[
        "时使用",
        "时调用",
        "时，",
        "时,",
        "适用于",
        "适合",
        "用于",
        "使用场景",
        "当用户",
        "当你",
        "当需要",
        "之前调用",
        "之后调用",
    ];
    let lower = text.to_lowercase();
    let words: Vec<&str> = lower
        .split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    let opens_clause = |at: usize| {
        words[at + 1..]
            .iter()
            .take(5)
            .find(|word| LEADS.contains(word) || !FILLERS.contains(word))
            .is_some_and(|word| LEADS.contains(word))
    };
    (0..words.len()).any(|at| VERBS.contains(&words[at]) && opens_clause(at))
        || words.windows(3).any(|three| {
            matches!(
                three,
                ["when", "to", "use"]
                    | ["when" | "if", "you", "need" | "want" | "have"]
                    | ["when" | "if", "the", "user"]
            )
        })
        || CHINESE.iter().any(|cue| text.contains(cue))
}

/// Whether a text refers to a tool by name. A name that is a plain word must be marked as a name.
pub fn names_tool(text: &str, name: &str) -> bool {
    let in_name = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-');
    let is_plain_word = name
        .chars()
        .skip(1)
        .all(|letter| letter.is_ascii_lowercase());
    !name.is_empty()
        && text.match_indices(name).any(|(at, _)| {
            let (before, after) = (&text[..at], &text[at + name.len()..]);
            let is_marked = || {
                let previous = before.split_whitespace().next_back().unwrap_or_default();
                before.ends_with(['`', '\'', '"'])
                    || [" tool", "(", " instead"]
                        .iter()
                        .any(|mark| after.starts_with(mark))
                    || ["use", "call", "prefer", "see"]
                        .iter()
                        .any(|verb| previous.eq_ignore_ascii_case(verb))
                    || before.trim_end().ends_with('用')
            };
            !before.ends_with(in_name)
                && !after.starts_with(in_name)
                && (!is_plain_word || is_marked())
        })
}
