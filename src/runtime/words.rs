//! Takes a device's name apart: its wrapper, its product, and a driver's note.

use super::clue::{Clue, Rule, cut_by, vendor_for};
use super::key::Key;

/// Some imported tables keep only this many bytes of a name.
pub const CUT_NAME: usize = 50;

/// Layers that put the name of the device that they run on in brackets.
pub const WRAPPERS: &[u8] =
    b"angle$ zink vulkan# d3d12$ microsoftdirect3d12$ virgl$ virtiogpuvenus$";
/// Words before a product's name.
pub const LEADING: &[u8] =
    b"nvidia amd ati intel qualcomm apple arm corporation advancedmicrodevicesinc mesadri \
    mesa turnip imaginationtechnologies anglemetalrenderer microsoftdirect3d12 d3d12";
/// Any of these words makes a bracket a driver's note, and not a part of the name.
pub const NOTES: &[u8] = b"radeonsi radv llvm drm aco nvk nvgpu panfrost 0x gt# dg1 dg2 bmg mtl lnl rpl arl adl. ptl. \
    wcl. nvl? ehl. jsl. glk. apl. bxt. aml. atsm. sg1. g1#g. g1#s. g1#c. g1#d. subzero mesa proprietary opensource driver";
/// What follows a name or an architecture: AMD's feature flags, and ANGLE's API.
pub const FLAGS: &[u8] = b"sramecc xnack direct3d#";

/// PoCL's drivers, which put themselves before a processor's name.
pub const POCL: [&str; 3] = ["pthread-", "cpu-", "basic-"];
/// How a processor's own name starts, after any number.
pub const MAKERS: [&str; 5] = ["amd ", "apple ", "intel ", "intel(", "th gen "];
/// OpenGL's drivers end a name with one of these.
pub const BUSES: [&str; 4] = ["/pci", "/agp", "/integrated", "/sse2"];
/// Words that `(R)` follows.
pub const REGISTERED: [&str; 5] = ["Intel", "Iris", "Xeon", "Pentium", "Celeron"];

pub struct Name {
    pub product: Key,
    /// What the driver added, such as the name of the chip.
    pub note: Key,
    /// The vendor that a word of it gives away.
    pub brand: Key,
    pub wrapped: bool,
}

/// PoCL puts the compiler's name for a processor before the maker's, as in `skylake-avx512-Intel(R) Xeon(R)`.
/// Some tuners drop the driver's name before that, so only the maker's tells that it is there.
fn without_target(text: &str) -> &str {
    let is_target = |byte: &u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_');
    let end = text.bytes().take_while(is_target).count();
    let rest = &text[text[..end].rfind('-').map_or(0, |dash| dash + 1)..];
    let unnumbered = rest.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let starts = |maker: &&str| {
        let start = unnumbered.get(..maker.len());
        start.is_some_and(|start| start.eq_ignore_ascii_case(maker))
    };
    // A virtual machine's `AMD EPYC` names no model, and the compiler's name is then all that tells two apart.
    let has_model = rest.bytes().any(|byte| byte.is_ascii_digit());
    if has_model && MAKERS.iter().any(starts) {
        rest
    } else {
        text
    }
}

pub fn read_name(rules: &[Rule], name: &str) -> Name {
    let name = name.trim_ascii();
    let mut text = unwrapped(name);
    let wrapped = text.len() < name.len();
    for driver in POCL {
        text = text.strip_prefix(driver).unwrap_or(text);
    }
    text = without_target(text);
    text = split_at_word(text, &BUSES).0;
    let (whole, mut note) = without_marks(text, if wrapped { b"([,)" } else { b"([" });
    let brand = whole
        .words()
        .find_map(|word| vendor_for(rules, Clue::Brand, &word));
    let (mut product, brand) = (whole.after(LEADING), brand.unwrap_or(Key::EMPTY));
    product.split_off(FLAGS);
    // A driver that puts its note in brackets adds nothing else; ANGLE adds the id to any driver's name.
    if note.is_empty() || note.is(b"0x") {
        let tail = cut_by(rules, Clue::Tail, &brand, &mut product);
        note = if tail.is_empty() { note } else { tail };
    }
    if product.is_empty() {
        // A name made of punctuation is still a name.
        product = Key::verbatim(name);
    }
    Name {
        product,
        note,
        brand,
        wrapped,
    }
}

/// The text from the start of the innermost name on.
fn unwrapped(mut text: &str) -> &str {
    loop {
        let (wrapper, bracket) = split_at_word(text, &["("]);
        if bracket.is_empty() || !Key::squash(wrapper).is(WRAPPERS) {
            return text;
        }
        // ANGLE names the vendor first.
        let after_vendor = split_at_word(&bracket[1..], &["(", ","])
            .1
            .strip_prefix(',');
        text = after_vendor.unwrap_or(&bracket[1..]).trim_ascii();
    }
}

/// Letters and digits without trademark signs, and the first note. It stops at any of `stops` but an opening bracket.
#[inline(never)]
pub fn without_marks(mut text: &str, stops: &[u8]) -> (Key, Key) {
    let (mut key, mut note) = (Key::EMPTY, Key::EMPTY);
    loop {
        let stop = text.bytes().position(|byte| stops.contains(&byte));
        let (plain, rest) = text.split_at(stop.unwrap_or(text.len()));
        add_unmarked(&mut key, plain);
        if !matches!(rest.as_bytes(), [b'(' | b'[', ..]) {
            return (key, note);
        }
        // A name that was cut may never close its bracket.
        let (inside, after) = split_at_word(rest, &[")", "]"]);
        text = after.get(1..).unwrap_or("");
        match Key::squash(inside) {
            mark if matches!(mark.bytes(), b"r" | b"tm" | b"c") => {}
            words if !words.words().any(|word| word.is(NOTES)) => key.add_letters(inside),
            words if note.is_empty() => note = words,
            _ => {}
        }
    }
}

/// Also finds the marks in a name that lost its punctuation: `IntelRArcTMA770`.
fn add_unmarked(key: &mut Key, text: &str) {
    let bytes = text.as_bytes();
    let mut start = 0;
    for at in 1..bytes.len() {
        if at < start || !bytes[at - 1].is_ascii_lowercase() {
            continue;
        }
        let ends = |brand: &&str| bytes[..at].ends_with(brand.as_bytes());
        let length = match bytes[at..] {
            [b'T', b'M', ..] => 2,
            [b'R', next, ..] if !next.is_ascii_lowercase() && REGISTERED.iter().any(ends) => 1,
            _ => continue,
        };
        key.add_letters(&text[start..at]);
        start = at + length;
    }
    key.add_letters(&text[start..]);
}

/// The name as such a table would hold it.
#[inline(never)]
pub fn cut_name(name: &str) -> &str {
    let name = name.trim_ascii();
    let mut ends = (0..=CUT_NAME.min(name.len())).rev();
    let end = ends.find(|&end| name.is_char_boundary(end));
    name[..end.unwrap_or(0)].trim_ascii_end()
}

#[inline(never)]
pub fn starts_like(text: &str, start: &str) -> bool {
    let mut pairs = text.bytes().zip(start.bytes());
    text.len() >= start.len() && pairs.all(|(a, b)| a.eq_ignore_ascii_case(&b))
}

/// Splits before the first of `words`, which start with punctuation; the second half is empty if there is none.
///
/// The patterns of `str` would do, but they cost users more compile time than all the rest of folding.
#[inline(never)]
pub fn split_at_word<'a>(text: &'a str, words: &[&str]) -> (&'a str, &'a str) {
    for (at, _) in text
        .bytes()
        .enumerate()
        .filter(|(_, byte)| byte.is_ascii_punctuation())
    {
        let halves = text.split_at(at);
        if words.iter().any(|word| starts_like(halves.1, word)) {
            return halves;
        }
    }
    (text, "")
}
