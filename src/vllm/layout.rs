//! How a file was laid out. Its runs note that in their headers, so that the file goes back without a diff.
//!
//! A header has only what differs from the way that the projects' tuners write.

use std::collections::BTreeMap;

use crate::answer::Params;
use crate::escape::json_string;
use crate::model::Value;

type Header = BTreeMap<String, String>;

pub const TRITON_VERSION: &str = "triton_version";
/// Stands for a `null` entry: at that batch size, the project's other kernel is faster than any configuration.
pub const USE_DEFAULT: &str = "use_default";
/// The entry's place among the file's members.
const POSITION: &str = "position";
/// The order of its parameters. Any other comes after these, by name.
const ORDER: (&str, &str) = (
    "order",
    "BLOCK_SIZE_M,BLOCK_SIZE_N,BLOCK_SIZE_K,GROUP_SIZE_M,num_warps,num_stages,waves_per_eu,matrix_instr_nonkdim,kpack",
);
/// The white space before its key, after a colon, after its `{`, between its parameters and before its `}`.
const SPACING: (&str, &str) = ("spacing", "n____,_,n________,n________,n____");
/// The white space before and after the file's last `}`.
const END: (&str, &str) = ("end", "n,n");
/// Each kind of white space, and how a header spells it.
const SPACES: [(char, char); 3] = [('\n', 'n'), (' ', '_'), ('\t', 't')];
/// More white space in one place is not kept.
const MOST_SPACES: usize = 64;

fn leading(text: &str) -> &str {
    &text[..text.len() - text.trim_ascii_start().len()]
}

fn trailing(text: &str) -> &str {
    &text[text.trim_ascii_end().len()..]
}

fn note_spaces(header: &mut Header, (name, usual): (&str, &str), spaces: &[&str]) {
    let letter = |c: char| {
        SPACES
            .iter()
            .find(|space| space.0 == c)
            .map(|space| space.1)
    };
    let spell =
        |space: &&str| String::from_iter(space.chars().filter_map(letter).take(MOST_SPACES));
    let spelled = Vec::from_iter(spaces.iter().map(spell)).join(",");
    header.extend((spelled != usual).then(|| (name.to_owned(), spelled)));
}

fn spaces<const N: usize>(header: &Header, (name, usual): (&str, &str)) -> [String; N] {
    let space = |c: char| {
        SPACES
            .iter()
            .find(|space| space.1 == c)
            .map(|space| space.0)
    };
    let mut spelled = header.get(name).map_or(usual, String::as_str).split(',');
    [(); N].map(|()| {
        spelled
            .next()
            .unwrap_or_default()
            .chars()
            .filter_map(space)
            .collect()
    })
}

/// Notes how the file `text` ends.
pub fn note_end(header: &mut Header, text: &str) {
    let body = text.trim_ascii_end().strip_suffix('}').unwrap_or_default();
    note_spaces(header, END, &[trailing(body), trailing(text)]);
}

/// Notes the layout of one batch size's entry. `before` is all of the file up to its `value`, which sets `names`.
pub fn note_entry(header: &mut Header, before: &str, value: &str, names: &[&str]) {
    let before_key = before.rsplitn(3, '"').nth(2).unwrap_or_default();
    let usual: [String; 5] = spaces(&Header::new(), SPACING);
    let [opening, between, closing] = match value
        .strip_prefix('{')
        .and_then(|rest| rest.strip_suffix('}'))
    {
        Some(inside) => {
            let second = inside.split_once(',').map_or(inside, |split| split.1);
            [leading(inside), leading(second), trailing(inside)]
        }
        None => [2, 3, 4].map(|at| usual[at].as_str()),
    };
    note_spaces(
        header,
        SPACING,
        &[
            trailing(before_key),
            trailing(before),
            opening,
            between,
            closing,
        ],
    );
    if !names.is_sorted_by_key(|name| rank(&Header::new(), name)) {
        header.insert(ORDER.0.to_owned(), names.join(","));
    }
}

/// For a file whose members are not the version and then the batch sizes from small to large.
pub fn note_position(header: &mut Header, position: usize) {
    header.insert(POSITION.to_owned(), position.to_string());
}

fn rank<'a>(header: &Header, name: &'a str) -> (usize, &'a str) {
    let own = header.get(ORDER.0).map_or("", String::as_str);
    let mut order = own.split(',').chain(ORDER.1.split(','));
    (
        order.position(|known| known == name).unwrap_or(usize::MAX),
        name,
    )
}

/// A file's text. `headers` are those of the file that came in, if any, by batch size.
pub fn write(
    entries: &BTreeMap<u64, &Params>,
    headers: &BTreeMap<u64, &Header>,
    with_version: bool,
) -> String {
    let usual = Header::new();
    let first = headers.values().next().map_or(&usual, |header| header);
    let position = |size: &u64| headers.get(size)?.get(POSITION)?.parse::<usize>().ok();
    let mut sizes = Vec::from_iter(entries.keys());
    if sizes.iter().all(|size| position(size).is_some()) {
        sizes.sort_by_key(|size| position(size));
    }
    let entry = |size: &&u64| {
        let header = headers.get(size).map_or(first, |header| header);
        let [lead, colon, opening, between, closing] = spaces(header, SPACING);
        let mut params = Vec::from_iter(entries[size].iter());
        params.sort_by_key(|(name, _)| rank(header, name));
        let setting = |(name, value): &(&str, &Value)| match value {
            Value::Text(text) => format!("{}:{colon}{}", json_string(name), json_string(text)),
            _ => format!("{}:{colon}{value}", json_string(name)),
        };
        let settings = Vec::from_iter(params.iter().map(setting)).join(&format!(",{between}"));
        match entries[size].get(USE_DEFAULT) {
            Some(Value::Bool(true)) => format!("{lead}\"{size}\":{colon}null"),
            _ => format!("{lead}\"{size}\":{colon}{{{opening}{settings}{closing}}}"),
        }
    };
    let mut members = Vec::from_iter(sizes.iter().map(entry));
    if let Some(version) = first.get(TRITON_VERSION).filter(|_| with_version) {
        let [lead, colon] = spaces(first, SPACING);
        // It goes into the first place that no entry had.
        let before = sizes
            .iter()
            .enumerate()
            .take_while(|(at, size)| position(size) == Some(*at));
        members.insert(
            before.count(),
            format!("{lead}\"{TRITON_VERSION}\":{colon}{}", json_string(version)),
        );
    }
    let [closing, end] = spaces(first, END);
    format!("{{{}{closing}}}{end}", members.join(","))
}
