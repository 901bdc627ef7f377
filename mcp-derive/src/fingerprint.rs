//! The hash that ties generated code to the manifest that it came from. The CLI mounts this file too.

/// Hashes a manifest file so that its encoding, line ends and trailing blanks do not matter.
pub(crate) fn fingerprint(bytes: &[u8]) -> u64 {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = rest.as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16_lossy(&units)
    };
    let text = match bytes {
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        _ => match str::from_utf8(bytes) {
            Ok(text) => text.to_owned(),
            // A binary file that a resource embeds: every byte counts.
            Err(_) => return fnv(bytes),
        },
    };
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    fnv(text.trim_start_matches('\u{FEFF}').trim_end().as_bytes())
}

/// FNV-1a: it only has to notice an edit, and to give the same number in every release.
fn fnv(bytes: &[u8]) -> u64 {
    bytes
        .iter()
        .copied()
        .fold(0xCBF2_9CE4_8422_2325, |hash, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01B3)
        })
}
