//! The string formats that are checked, by the grammars that JSON Schema names.

use std::net::{Ipv4Addr, Ipv6Addr};

/// A checked value of the `format` keyword. Any other is served and not checked.
#[derive(Debug, Clone, Copy)]
pub struct Format(&'static Entry);

type Entry = (&'static str, &'static str, fn(&str) -> bool);

const FORMATS: &[Entry] = &[
    ("date", "2026-03-31", date),
    ("time", "14:30:00Z", time),
    ("date-time", "2026-03-31T14:30:00Z", date_time),
    ("duration", "P1DT12H", duration),
    ("email", "name@example.com", email),
    ("hostname", "api.example.com", hostname),
    ("ipv4", "192.0.2.1", |text| text.parse::<Ipv4Addr>().is_ok()),
    ("ipv6", "2001:db8::1", |text| {
        text.parse::<Ipv6Addr>().is_ok()
    }),
    ("uri", "https://example.com/page", |text| uri(text, true)),
    ("uri-reference", "/page?q=1", |text| uri(text, false)),
    ("uuid", "123e4567-e89b-12d3-a456-426614174000", uuid),
];

impl Format {
    /// Every checked format.
    pub fn all() -> impl Iterator<Item = Self> {
        FORMATS.iter().map(Self)
    }

    /// The format with this JSON Schema name.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::all().find(|format| format.name() == name)
    }

    /// Its JSON Schema name.
    pub fn name(self) -> &'static str {
        self.0.0
    }

    /// A string in this format.
    pub fn example(self) -> &'static str {
        self.0.1
    }

    /// Whether `text` is in this format.
    pub fn admits(self, text: &str) -> bool {
        (self.0.2)(text)
    }
}

/// Splits `text` into groups of digits with exactly these widths.
fn digit_groups<const N: usize>(
    text: &str,
    separator: char,
    widths: [usize; N],
) -> Option<[i32; N]> {
    let mut groups = text.split(separator);
    let mut numbers = [0; N];
    for (number, width) in numbers.iter_mut().zip(widths) {
        *number = groups
            .next()
            .filter(|group| group.len() == width && is_digits(group))?
            .parse()
            .ok()?;
    }
    groups.next().is_none().then_some(numbers)
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn date(text: &str) -> bool {
    digit_groups(text, '-', [4, 2, 2]).is_some_and(|[year, month, day]| {
        let leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
        let last = match month {
            2 => 28 + i32::from(leap),
            4 | 6 | 9 | 11 => 30,
            _ => 31,
        };
        (1..=12).contains(&month) && (1..=last).contains(&day)
    })
}

fn time(text: &str) -> bool {
    let check = || {
        let (clock, zone) = text.split_at(text.find(['Z', 'z', '+', '-'])?);
        let offset = match zone.split_at(1) {
            ("Z" | "z", "") => 0,
            (sign @ ("+" | "-"), rest) => {
                let [hours, minutes] =
                    digit_groups(rest, ':', [2, 2]).filter(|[h, m]| *h < 24 && *m < 60)?;
                (hours * 60 + minutes) * if sign == "-" { -1 } else { 1 }
            }
            _ => return None,
        };
        let (clock, fraction) = clock.split_once('.').unwrap_or((clock, "0"));
        let [hour, minute, second] = digit_groups(clock, ':', [2, 2, 2])?;
        let leap_second = second == 60 && (hour * 60 + minute - offset).rem_euclid(1440) == 1439;
        Some(is_digits(fraction) && hour < 24 && minute < 60 && (second < 60 || leap_second))
    };
    check().unwrap_or(false)
}

fn date_time(text: &str) -> bool {
    text.split_once(['T', 't'])
        .is_some_and(|(day, clock)| date(day) && time(clock))
}

fn duration(text: &str) -> bool {
    // RFC 3339 wants the units in order, with no gap between them.
    let units = |part: &str, allowed: &str| {
        let used: Option<String> = part
            .split_inclusive(|c: char| !c.is_ascii_digit())
            .map(|group| {
                group
                    .chars()
                    .next_back()
                    .filter(|_| group.starts_with(|c: char| c.is_ascii_digit()))
            })
            .collect();
        used.is_some_and(|used| !used.is_empty() && allowed.contains(&used))
    };
    text.strip_prefix('P')
        .is_some_and(|rest| match rest.split_once('T') {
            Some((days, clock)) => (days.is_empty() || units(days, "YMD")) && units(clock, "HMS"),
            None => units(rest, "YMD") || units(rest, "W"),
        })
}

fn email(text: &str) -> bool {
    let Some((local, domain)) = text.rsplit_once('@') else {
        return false;
    };
    let atom = |atom: &str| {
        !atom.is_empty()
            && atom
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "!#$%&'*+-/=?^_`{|}~".contains(c))
    };
    let local_fits = match between(local, '"', '"') {
        Some(quoted) => quoted
            .replace("\\\\", "")
            .replace("\\\"", "")
            .chars()
            .all(|c| matches!(c, ' '..='~') && c != '"'),
        None => local.split('.').all(atom),
    };
    let domain_fits = match between(domain, '[', ']') {
        Some(address) => match address.strip_prefix("IPv6:") {
            Some(address) => address.parse::<Ipv6Addr>().is_ok(),
            None => address.parse::<Ipv4Addr>().is_ok(),
        },
        None => hostname(domain),
    };
    local.len() <= 64 && local_fits && domain_fits
}

fn between(text: &str, open: char, close: char) -> Option<&str> {
    text.strip_prefix(open)?.strip_suffix(close)
}

fn hostname(text: &str) -> bool {
    let label = |label: &str| {
        (1..=63).contains(&label.len())
            && !label.starts_with('-')
            && !label.ends_with('-')
            && label
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    };
    text.len() <= 253 && text.split('.').all(label)
}

fn uuid(text: &str) -> bool {
    text.len() == 36
        && text.bytes().enumerate().all(|(index, byte)| match index {
            8 | 13 | 18 | 23 => byte == b'-',
            _ => byte.is_ascii_hexdigit(),
        })
}

fn uri(text: &str, needs_scheme: bool) -> bool {
    let (text, fragment) = text.split_once('#').unwrap_or((text, ""));
    let (text, query) = text.split_once('?').unwrap_or((text, ""));
    let rest = match text
        .split_once(':')
        .filter(|(scheme, _)| !scheme.contains('/'))
    {
        Some((scheme, rest))
            if scheme.starts_with(|c: char| c.is_ascii_alphabetic())
                && scheme
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c)) =>
        {
            rest
        }
        None if !needs_scheme => text,
        _ => return false,
    };
    let (authority, path) = match rest.strip_prefix("//") {
        Some(rest) => rest.split_at(rest.find('/').unwrap_or(rest.len())),
        None => ("", rest),
    };
    let (user, host) = authority.split_once('@').unwrap_or(("", authority));
    let (host, port) = host
        .rsplit_once(':')
        .filter(|(_, port)| !port.contains(']'))
        .unwrap_or((host, ""));
    let host_fits = between(host, '[', ']')
        .map_or_else(|| uri_part(host, ""), |ip| ip.parse::<Ipv6Addr>().is_ok());
    host_fits
        && (port.is_empty() || is_digits(port))
        && uri_part(user, ":")
        && [path, query, fragment]
            .iter()
            .all(|part| uri_part(part, ":@/?"))
}

fn uri_part(text: &str, extra: &str) -> bool {
    let escape = |rest: &str| {
        rest.get(..2)
            .is_some_and(|hex| hex.bytes().all(|byte| byte.is_ascii_hexdigit()))
    };
    text.chars()
        .all(|c| c.is_ascii_alphanumeric() || "-._~!$&'()*+,;=%".contains(c) || extra.contains(c))
        && text.split('%').skip(1).all(escape)
}
