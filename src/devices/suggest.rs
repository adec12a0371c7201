//! Guesses which device a misspelled name meant.

use super::fold::fold_name;
use crate::error::Error;
use crate::model::Contents;

/// The name among `known` that `wrong` most likely misspells. Other digits mean another product, not a slip of the hand.
pub fn closest_device<'a>(
    wrong: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let fold = |name: &str| fold_name(name).to_string();
    let digits = |name: &str| {
        let mut digits: Vec<u8> = name.bytes().filter(u8::is_ascii_digit).collect();
        digits.sort_unstable();
        digits
    };
    let wrong = fold(wrong);
    let distance = |name: &'a str| {
        let (folded, slips) = (fold(name), wrong.len().min(9) / 4);
        let distance = strsim::damerau_levenshtein(&wrong, &folded);
        let shortened = wrong.len() > 2 && folded.contains(&wrong);
        (shortened || (distance <= slips && digits(&wrong) == digits(&folded)))
            .then_some((distance, name))
    };
    known
        .into_iter()
        .filter(|name| !name.is_empty())
        .filter_map(distance)
        .min()
        .map(|(_, name)| name)
}

pub fn unknown_device(contents: &Contents, name: &str) -> Error {
    let names = contents
        .devices
        .iter()
        .map(|entry| entry.device.name.as_str());
    let remedy = match closest_device(name, names) {
        Some(name) => format!("did you mean `{name}`?"),
        None => "`tunedb list devices` shows them".to_owned(),
    };
    Error::not_found(format!("the database has no device `{name}`")).with_remedy(remedy)
}
