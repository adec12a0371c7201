//! Turns users' names into identifiers and file names that work everywhere.

use crate::text::StableHash;

const KEYWORDS: &str = "abstract as async await become box break const continue crate do dyn else enum extern false \
    final fn for gen if impl in let loop macro match mod move mut override priv pub ref return self static struct \
    super trait true try type typeof unsafe unsized use virtual where while yield";

/// Taken by the generated crate root, or by a device's folder.
const TAKEN: [&str; 6] = ["core", "std", "places", "runtime", "runs", "rustfmt"];
const LONGEST: usize = 60;

/// ASCII letters and digits in runs, split also where a lower-case letter meets a capital.
pub fn words(name: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for word in name
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
    {
        let bytes = word.as_bytes();
        let mut start = 0;
        for at in (1..bytes.len())
            .filter(|&at| bytes[at - 1].is_ascii_lowercase() && bytes[at].is_ascii_uppercase())
        {
            words.push(&word[start..at]);
            start = at;
        }
        words.push(&word[start..]);
    }
    words
}

pub fn snake_case(name: &str) -> String {
    words(name).join("_").to_ascii_lowercase()
}

pub fn pascal_case(name: &str) -> String {
    words(name)
        .iter()
        .map(|word| word[..1].to_ascii_uppercase() + &word[1..].to_ascii_lowercase())
        .collect()
}

/// Like [`snake_case`], but `GeForce` stays one word. At most [`LONGEST`] bytes.
pub fn slug(name: &str, separator: &str) -> String {
    let words: Vec<&str> = name
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    let slug = words.join(separator).to_ascii_lowercase();
    slug[..slug.len().min(LONGEST)]
        .trim_end_matches(separator)
        .to_owned()
}

pub fn short_hash(name: &str) -> String {
    StableHash::new().text(name).hex(6)
}

/// A lower-case Rust identifier. `noun` goes before a name that cannot start one.
pub fn identifier(name: &str, noun: &str) -> String {
    let mut identifier = slug(&snake_case(name), "_");
    // What was dropped or cut must still tell two names apart.
    if identifier.is_empty() || !name.is_ascii() || identifier.len() >= LONGEST - 1 {
        identifier = format!("{identifier}_{}", short_hash(name))
            .trim_start_matches('_')
            .to_owned();
    }
    if identifier.starts_with(|c: char| c.is_ascii_digit()) {
        format!("{noun}_{identifier}")
    } else if KEYWORDS.split(' ').any(|keyword| keyword == identifier) {
        identifier + "_"
    } else {
        identifier
    }
}

/// The name of a kernel's Rust module and of its files. Import refuses two kernels that would share it.
pub fn kernel_stem(name: &str) -> String {
    let stem = identifier(name, "kernel");
    if TAKEN.contains(&stem.as_str()) || is_windows_device(&stem) {
        stem + "_"
    } else {
        stem
    }
}

/// Windows has no files of these names, whatever their extension.
fn is_windows_device(stem: &str) -> bool {
    let numbered = stem
        .strip_prefix("com")
        .or_else(|| stem.strip_prefix("lpt"));
    ["con", "prn", "aux", "nul"].contains(&stem)
        || numbered.is_some_and(|n| n.len() == 1 && n.parse::<u8>().is_ok())
}

/// Makes identifiers distinct. Of those that clash, the one already spelled as its name keeps the plain form, and
/// the others get a hash of their name, so the result does not depend on the order.
pub fn distinct<'a>(
    names: impl IntoIterator<Item = &'a str>,
    identifier: impl Fn(&str) -> String,
) -> Vec<String> {
    let plain: Vec<(&str, String)> = names
        .into_iter()
        .map(|name| (name, identifier(name)))
        .collect();
    let mut uses = std::collections::BTreeMap::<&str, usize>::new();
    plain
        .iter()
        .for_each(|(_, plain)| *uses.entry(plain).or_default() += 1);
    let settle = |(name, plain): &(&str, String)| {
        if uses[plain.as_str()] == 1 || name == plain {
            plain.clone()
        } else {
            format!("{}_{}", plain.trim_end_matches('_'), short_hash(name))
        }
    };
    plain.iter().map(settle).collect()
}

/// Whether a relative path stays inside its folder, on every system.
pub fn is_inside(path: &str) -> bool {
    !path.contains(['\\', ':', '\0'])
        && path
            .split('/')
            .all(|piece| !matches!(piece, "" | "." | ".."))
}
