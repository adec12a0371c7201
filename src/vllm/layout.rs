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
/// The entry's place, if the file's members are not the version and then the batch sizes from small to large.
pub const POSITION: &str = "position";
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
const SPACES: &str = "\n \t";
const LETTERS: &str = "n_t";
/// More white space in one place is not kept.
const MOST_SPACES: usize = 64;

fn leading(text: &str) -> &str {
    &text[..text.len() - text.trim_ascii_start().len()]
}

fn trailing(text: &str) -> &str {
    &text[text.trim_ascii_end().len()..]
}

/// The characters of `text` that are in `from`, each as its counterpart in `to`.
fn translate(text: &str, from: &str, to: &str) -> String {
    let found = text.chars().filter_map(|c| to.chars().nth(from.find(c)?));
    found.take(MOST_SPACES).collect()
}

fn note_spaces<const N: usize>(
    header: &mut Header,
    (name, usual): (&str, &str),
    spaces: [&str; N],
) {
    let spelled = spaces.map(|own| translate(own, SPACES, LETTERS)).join(",");
    header.extend((spelled != usual).then(|| (name.to_owned(), spelled)));
}

fn spaces<const N: usize>(header: &Header, (name, usual): (&str, &str)) -> [String; N] {
    let mut spelled = header.get(name).map_or(usual, String::as_str).split(',');
    [(); N].map(|()| translate(spelled.next().unwrap_or_default(), LETTERS, SPACES))
}

/// Notes how the file `text` ends.
pub fn note_end(header: &mut Header, text: &str) {
    let body = text.trim_ascii_end().strip_suffix('}').unwrap_or_default();
    note_spaces(header, END, [trailing(body), trailing(text)]);
}

/// Notes the layout of one batch size's entry. `before` is all of the file up to its `value`, which sets `names`.
pub fn note_entry(header: &mut Header, before: &str, value: &str, names: &[&str]) {
    let before_key = before.rsplitn(3, '"').nth(2).unwrap_or_default();
    let (lead, colon) = (trailing(before_key), trailing(before));
    if let Some(inside) = value
        .strip_prefix('{')
        .and_then(|own| own.strip_suffix('}'))
    {
        let second = inside.split_once(',').map_or(inside, |split| split.1);
        let spaces = [
            lead,
            colon,
            leading(inside),
            leading(second),
            trailing(inside),
        ];
        note_spaces(header, SPACING, spaces);
    } else {
        let [_, _, opening, between, closing] = spaces(&Header::new(), SPACING);
        note_spaces(header, SPACING, [lead, colon, &opening, &between, &closing]);
    }
    if !names.is_sorted_by_key(|name| rank(&Header::new(), name)) {
        header.insert(ORDER.0.to_owned(), names.join(","));
    }
}

fn rank<'a>(header: &Header, name: &'a str) -> (usize, &'a str) {
    let own = header.get(ORDER.0).map_or("", String::as_str);
    let mut order = own.split(',').chain(ORDER.1.split(','));
    let place = order.position(|known| known == name);
    (place.unwrap_or(usize::MAX), name)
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
        let is_taken = |at: &usize| position(sizes[*at]) == Some(*at);
        let member = format!("{lead}\"{TRITON_VERSION}\":{colon}{}", json_string(version));
        members.insert((0..sizes.len()).take_while(is_taken).count(), member);
    }
    let [closing, end] = spaces(first, END);
    format!("{{{}{closing}}}{end}", members.join(","))
}
