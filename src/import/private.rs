//! Text that must not reach a database, which is committed and often published.

use rustc_hash::FxHashMap;

/// Whether it holds a home folder, a secret, or the address of a person or a computer.
pub fn is_private(text: &str) -> bool {
    // Every name of every run comes here, and most are too short for a token and have no sign of the rest.
    if text.len() < 23 && !text.bytes().any(|byte| b"/\\=@.".contains(&byte)) {
        return false;
    }
    let lower = text.to_lowercase().replace('\\', "/");
    let folders = ["/home/", "/users/", "/root/", "~/", "://"];
    let mut words = lower.split([' ', ',', ';', '"', '\'']);
    folders.iter().any(|folder| lower.contains(folder))
        || words.any(|word| is_secret(word) || is_address(word))
}

fn ends_in(word: &str, endings: &str) -> bool {
    endings.split(' ').any(|ending| word.ends_with(ending))
}

fn is_secret(word: &str) -> bool {
    let names = "token secret password passwd apikey api_key api-key access_key";
    // `token=16` is a size.
    let is_named_so =
        |(name, value): (_, &str)| ends_in(name, names) && value.parse::<u32>().is_err();
    let issuers = ["ghp_", "github_pat_", "glpat-", "hf_", "sk-", "xoxb-"];
    let rests = issuers.iter().filter_map(|start| word.strip_prefix(start));
    let mut parts = rests.flat_map(|rest| rest.split(['_', '-']));
    word.split_once('=').is_some_and(is_named_so) || parts.any(|part| part.len() >= 20)
}

fn is_address(word: &str) -> bool {
    let domains = ".com .org .net .edu .gov .local .lan .internal .invalid";
    let mail = word.split_once('@').filter(|(name, _)| !name.is_empty());
    let ending = mail.and_then(|(_, domain)| Some(domain.rsplit_once('.')?.1));
    ending.is_some_and(|end| end.len() > 1 && end.chars().all(|c| c.is_ascii_alphabetic()))
        || word.matches('.').count() > 1 && ends_in(word, domains)
}

/// The file's name, if the text is a path from the root or from a home folder.
pub fn without_folders(text: &str) -> &str {
    let has_drive = matches!(text.get(1..3), Some(":\\" | ":/"));
    let is_rooted = text.starts_with(['/', '\\', '~']) || has_drive;
    // The last part of a home folder's path is its owner.
    let is_owner = text.matches(['/', '\\']).count() <= 2 && is_private(text);
    match super::split_path(text).1 {
        name if is_rooted && !name.is_empty() && !is_owner => name,
        _ => text,
    }
}

/// Whether different paths still differ without their folders.
pub fn stay_apart(paths: &[impl AsRef<str>]) -> bool {
    let (mut paths, mut seen) = (paths.iter().map(AsRef::as_ref), FxHashMap::default());
    paths.all(|path| *seen.entry(without_folders(path)).or_insert(path) == path)
}
