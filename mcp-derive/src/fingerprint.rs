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
        _ => String::from_utf8_lossy(bytes).into_owned(),
    };
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    // FNV-1a: it only has to notice an edit, and to give the same number in every release.
    let body = text.trim_start_matches('\u{FEFF}').trim_end();
    body.bytes().fold(0xCBF2_9CE4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01B3)
    })
}
