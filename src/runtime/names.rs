//! Folds device names: drops what a driver adds, and keeps what names a product.

use super::*;

/// CLBlast's tables keep this many bytes of a name.
pub const CUT_NAME: usize = 50;

/// A device's description, folded.
#[derive(Clone, Copy)]
pub struct Identity {
    pub name: Key,
    pub vendor: Key,
    pub kind: Key,
    pub architecture: Key,
}

impl Identity {
    pub fn of(query: &Query<'_>) -> Self {
        let mut name = fold_name(query.name);
        let mut vendor = fold_vendor(query.vendor);
        if vendor.is_empty() {
            vendor = vendor_of_id(query.vendor_id);
        }
        if vendor.is_empty() {
            vendor = vendor_of_name(query.name);
        }
        let mut architecture = fold_architecture(query.architecture, &vendor);
        let adreno = name.is_numbered("adreno");
        if adreno || is_amd_architecture(&name) {
            if architecture.is_empty() {
                architecture = name;
            }
            if adreno {
                // OpenCL calls every Adreno by one name, and gives the model as the architecture.
                architecture = name;
                name = Key::verbatim("adreno");
            }
        }
        if vendor.is_empty() {
            vendor = vendor_of_architecture(&architecture);
        }
        Self {
            name,
            vendor,
            kind: fold_type(query.device_type),
            architecture,
        }
    }

    /// Whether many products share the name, so that it says nothing about the architecture.
    pub fn is_generic(&self) -> bool {
        let amd = ["radeon", "radeongraphics", "radeonvegagraphics"];
        let intel = ["graphics", "hdgraphics", "uhdgraphics", "arcgraphics"];
        let name = &self.name;
        name.is_one_of(&["adreno"]) || name.is_one_of(&amd) || name.is_one_of(&intel)
    }
}

pub fn fold_name(name: &str) -> Key {
    #[rustfmt::skip]
    const LEADING: [&str; 13] = [
        "nvidia", "amd", "ati", "intel", "qualcomm", "apple", "arm", "corporation", "advancedmicrodevicesinc",
        "mesadri", "mesa", "turnip", "imaginationtechnologies",
    ];
    let name = name.trim_ascii();
    let mut text = name;
    for driver in ["pthread-", "cpu-", "basic-"] {
        text = text.strip_prefix(driver).unwrap_or(text);
    }
    text = split_at_word(text, &["/pci", "/agp", "/integrated", "/sse2"]).0;
    let mut key = without_marks(text);
    while key.drop_start(&LEADING) {}
    key.drop_end(&["computeengine", "openglengine"]);
    if key.is_numbered("gfx") {
        key = fold_architecture(split_at_word(text, &["gfx"]).1, &Key::EMPTY);
    }
    if key.is_empty() {
        // A name made of punctuation is still a name.
        return Key::verbatim(name);
    }
    key
}

/// The name as CLBlast's tables would hold it.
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

/// Splits before the first of `words`, in any letter case; the second half is empty if there is none.
///
/// The patterns of `str` would do, but they cost users more compile time than all the rest of folding.
#[inline(never)]
pub fn split_at_word<'a>(text: &'a str, words: &[&str]) -> (&'a str, &'a str) {
    for (at, byte) in text.bytes().enumerate() {
        for word in words {
            let may_start = word.as_bytes().first() == Some(&byte.to_ascii_lowercase());
            match text.split_at_checked(at) {
                Some(halves) if may_start && starts_like(halves.1, word) => return halves,
                _ => {}
            }
        }
    }
    (text, "")
}

/// The first run of ASCII letters and digits, and the text after it.
#[inline(never)]
pub fn next_word(text: &str) -> (&str, &str) {
    let bytes = text.as_bytes();
    let start = bytes
        .iter()
        .take_while(|byte| !byte.is_ascii_alphanumeric())
        .count();
    let length = bytes[start..]
        .iter()
        .take_while(|byte| byte.is_ascii_alphanumeric())
        .count();
    text[start..].split_at(length)
}

/// Letters and digits, without trademark signs and drivers' notes in brackets.
#[inline(never)]
pub fn without_marks(text: &str) -> Key {
    let mut key = Key::EMPTY;
    let mut rest = text;
    while !rest.is_empty() {
        let open = rest.bytes().position(|byte| matches!(byte, b'(' | b'['));
        let (plain, bracket) = rest.split_at(open.unwrap_or(rest.len()));
        add_unmarked(&mut key, plain);
        // A name that was cut may never close its bracket.
        let inside;
        (inside, rest) = split_at_word(bracket, &[")", "]"]);
        if !is_decoration(inside) {
            key.add_letters(inside);
        }
    }
    key
}

/// Also finds the marks in a name that lost its punctuation: `IntelRArcTMA770`.
fn add_unmarked(key: &mut Key, text: &str) {
    let bytes = text.as_bytes();
    let mut start = 0;
    for at in 1..bytes.len() {
        if at < start || !bytes[at - 1].is_ascii_lowercase() {
            continue;
        }
        let brands = [&b"Intel"[..], b"Iris", b"Xeon", b"Pentium", b"Celeron"];
        let branded = || brands.iter().any(|brand| bytes[..at].ends_with(brand));
        let length = match bytes[at..] {
            [b'T', b'M', ..] => 2,
            [b'R', next, ..] if !next.is_ascii_lowercase() && branded() => 1,
            _ => continue,
        };
        key.add_letters(&text[start..at]);
        start = at + length;
    }
    key.add_letters(&text[start..]);
}

fn is_decoration(inside: &str) -> bool {
    #[rustfmt::skip]
    const DRIVERS: [&str; 15] = [
        "radeonsi", "radv", "llvm", "drm", "aco", "nvk", "panfrost", "0x", "dg1", "dg2", "bmg", "mtl", "lnl", "rpl",
        "arl",
    ];
    let (mut word, mut rest) = next_word(inside);
    if next_word(rest).0.is_empty() && matches!(word, "R" | "r" | "TM" | "tm" | "Tm" | "C") {
        return true;
    }
    while !word.is_empty() {
        // Mesa adds Intel's graphics tier: (KBL GT2).
        let tier = matches!(word.as_bytes(), [b'G', b'T', b'0'..=b'4', ..]);
        if tier || DRIVERS.iter().any(|driver| starts_like(word, driver)) {
            return true;
        }
        (word, rest) = next_word(rest);
    }
    false
}
