//! "Did you mean".

/// The candidate that `name` is most likely a misspelling of, if any is close.
///
/// Case and separators count for nothing, so `dryRun` finds `dry_run`.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST: usize = 256;
    if name.len() > LONGEST {
        return None;
    }
    let name = fold(name);
    let length = name.chars().count();
    let allowed = (length / 3).clamp(1, 4);
    candidates
        .into_iter()
        .filter_map(|candidate| {
            let other = fold(candidate);
            let other_length = other.chars().count();
            let shorter = length.min(other_length);
            if length.abs_diff(other_length) <= allowed {
                let distance = strsim::osa_distance(&name, &other);
                if distance <= allowed && distance < shorter.max(1) {
                    return Some((distance, candidate));
                }
            }
            let contained = shorter >= 3 && (other.contains(&name) || name.contains(&other));
            contained.then(|| (allowed + length.abs_diff(other_length), candidate))
        })
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

fn fold(name: &str) -> String {
    name.chars()
        .filter(|c| !matches!(c, '_' | '-' | ' ' | '.'))
        .flat_map(char::to_lowercase)
        .collect()
}
