//! Folds a query: drops what drivers add to each field, and fills in what one field gives away about another.

use super::clue::{Clue, Rule, rule_for, vendor_for};
use super::key::Key;
use super::query::Query;
use super::words::{FLAGS, read_name, starts_like, without_marks};

/// Renderers that run on the processor.
pub const SOFTWARE: &[u8] =
    b"llvmpipe lavapipe softpipe swiftshader googleswiftshader microsoftbasicrender microsoftwarp warp.";

/// Processors. Some name their graphics, and some graphics name their processor.
pub const PROCESSORS: &[u8] = b"!*gpu. ryzen athlon !*graphics epyc threadripper opteron phenom xeon pentium celeron atom. core. \
    corei# coreultra cortex neoverse graviton altra ampereone kunpeng power# grace. *gen.intelcore *.cpu. *.processor.";

/// A query with each field folded.
#[derive(Clone, Copy)]
pub struct Folded {
    pub name: Key,
    pub note: Key,
    pub vendor: Key,
    pub kind: Key,
    pub architecture: Key,
    /// Whether many products share the name, so that it says nothing about the architecture.
    pub generic: bool,
}

impl Folded {
    pub fn by(rules: &[Rule], query: &Query<'_>) -> Self {
        let read = read_name(rules, query.name);
        let (mut name, mut vendor) = (read.product, vendor_key(rules, query.vendor));
        if vendor.is_empty() && query.vendor_id != 0 {
            vendor = known_vendor(rules, hexadecimal(query.vendor_id));
        }
        // A wrapper reports its own maker.
        if vendor.is_empty() || (read.wrapped && !read.brand.is_empty()) {
            vendor = read.brand;
        }
        let mut architecture = architecture_key(rules, query.architecture, &vendor);
        if let Some(model) = rule_for(rules, Clue::Model, &name) {
            name = usual_spelling(rules, name);
            if !model.means.is_empty() {
                (architecture, name) = (name, Key::verbatim(&model.means));
            } else if architecture.is_empty() {
                architecture = name;
            }
        }
        if vendor.is_empty() {
            vendor = vendor_for(rules, Clue::Spelling, &architecture).unwrap_or(vendor);
        }
        let mut generic = rule_for(rules, Clue::Generic, &name);
        let has_note = !read.note.is_empty() && !read.note.is(b"0x");
        if has_note && generic.take_if(|rule| !rule.means.is_empty()).is_some() {
            read.note.bytes().iter().for_each(|&byte| name.push(byte));
        }
        let (note, kind, generic) = (read.note, fold_type(query.device_type), generic.is_some());
        Self {
            name,
            note,
            vendor,
            kind,
            architecture,
            generic,
        }
    }

    /// Whether the name says so. A driver's note tells that it is the graphics in the processor of that name.
    pub fn is_processor(&self) -> bool {
        self.name.is(SOFTWARE) || self.note.is_empty() && self.name.is(PROCESSORS)
    }

    /// What a device is taken for if nobody says.
    pub fn device_type(&self) -> Key {
        match self.kind.bytes() {
            [] if self.is_processor() => Key::verbatim("cpu"),
            [] => Key::verbatim("gpu"),
            _ => self.kind,
        }
    }
}

/// `0x` and at least four digits.
pub fn hexadecimal(id: u32) -> Key {
    let mut key = Key::verbatim("0x");
    for digit in (0..8)
        .rev()
        .filter(|digit| *digit < 4 || id >> (4 * digit) != 0)
    {
        key.push(b"0123456789abcdef"[(id >> (4 * digit) & 15) as usize]);
    }
    key
}

/// Empty when the text names a driver's maker, or nobody. An id that no rule knows stays an id.
#[inline(never)]
pub fn vendor_key(rules: &[Rule], text: &str) -> Key {
    let text = text.trim_ascii();
    let (radix, digits) = if starts_like(text, "0x") {
        (16, &text[2..])
    } else {
        (10, text)
    };
    let digit = |id: u32, byte: u8| {
        id.checked_mul(radix)?
            .checked_add(char::from(byte).to_digit(radix)?)
    };
    match digits.bytes().try_fold(0, digit) {
        Some(0) => Key::EMPTY,
        Some(id) => known_vendor(rules, hexadecimal(id)),
        None => {
            let mut key = without_marks(text, b"([").0;
            key.split_off(b"corporation$ corp$ limited$ ltd$ inc$");
            known_vendor(rules, key)
        }
    }
}

fn known_vendor(rules: &[Rule], key: Key) -> Key {
    let nobody = || key.is(b"default$ unknown$ xorg$ thepoclproject$ pocl$ mesa 0x10005$ 0x10006$");
    vendor_for(rules, Clue::Vendor, &key).unwrap_or_else(|| if nobody() { Key::EMPTY } else { key })
}

/// `vendor` is folded; a bare number is a compute capability unless it names another.
#[inline(never)]
pub fn architecture_key(rules: &[Rule], text: &str, vendor: &Key) -> Key {
    let mut key = without_marks(text, b"([")
        .0
        .after(b"openclc## opencl## qualcomm");
    key.split_off(FLAGS);
    let mut number = key.after(b"sm computecapability compute cc");
    let marked = number.bytes().len() < key.bytes().len();
    if marked {
        // sm_90a is sm_90 with extra instructions.
        number.split_off(b"a$ f$");
    }
    let nvidia = marked || vendor.is_empty() || vendor.is(b"nvidia$");
    if nvidia && !key.is_empty() && number.bytes().iter().all(u8::is_ascii_digit) {
        key = Key::verbatim("sm");
        number.bytes().iter().for_each(|&digit| key.push(digit));
    }
    // Browsers give a level of Metal, which says nothing about the chip.
    if key.is(b"default$ unknown$ metal#$ common#$") {
        return Key::EMPTY;
    }
    usual_spelling(rules, key)
}

fn usual_spelling(rules: &[Rule], key: Key) -> Key {
    let rule = rule_for(rules, Clue::Spelling, &key).filter(|rule| !rule.means.is_empty());
    rule.map_or(key, |rule| Key::verbatim(&rule.means))
}

/// Takes OpenCL's, Vulkan's and wgpu's words.
pub fn fold_type(text: &str) -> Key {
    let key = Key::squash(text);
    let mut kinds = ["gpu", "cpu", "accelerator"].into_iter();
    match kinds.find(|kind| key.bytes().ends_with(kind.as_bytes())) {
        Some(kind) => Key::verbatim(kind),
        None if key.is(b"default$ all$ other$ unknown$") => Key::EMPTY,
        None => key,
    }
}

pub fn fold_backend(text: &str) -> Key {
    let key = Key::squash(text);
    match key.bytes() {
        b"d3d12" | b"direct3d12" | b"directx12" => Key::verbatim("dx12"),
        b"gl" | b"gles" => Key::verbatim("opengl"),
        b"browserwebgpu" => Key::verbatim("webgpu"),
        b"rocm" => Key::verbatim("hip"),
        _ => key,
    }
}
