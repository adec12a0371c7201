//! Precisions are an open set of names.

/// For input that states none. Such rows answer for every precision.
pub const ANY: &str = "any";

/// The largest that an element is taken to be.
pub const MOST_BYTES: u64 = 64;

/// The standard precisions, each with the bytes of one element.
pub const STANDARD: [(&str, u64); 6] = [
    ("f16", 2),
    ("bf16", 2),
    ("f32", 4),
    ("f64", 8),
    ("c32", 8),
    ("c64", 16),
];

/// The ways to write each precision, without case, dashes, underscores and spaces.
pub const SPELLINGS: [(&str, &[&str]); 7] = [
    (ANY, &[""]),
    ("f16", &["16", "half", "fp16", "float16", "f16"]),
    ("bf16", &["bfloat16"]),
    ("f32", &["32", "single", "float", "fp32", "float32"]),
    ("f64", &["64", "double", "fp64", "float64"]),
    ("c32", &["3232", "complexsingle", "complex64"]),
    ("c64", &["6464", "complexdouble", "complex128"]),
];

/// The one name of a precision: `32`, `single` and `float32` are all `f32`.
pub fn canonical(text: &str) -> String {
    let lower = text.trim().to_lowercase();
    let plain = lower.replace(['-', '_', ' '], "");
    let known = SPELLINGS.iter().find(|(_, all)| all.contains(&&*plain));
    known.map_or(lower, |(name, _)| (*name).to_owned())
}

/// The size of one element. Other names count by their first number, in bits; with none, as `f32`.
pub fn bytes(precision: &str) -> u64 {
    if let Some(standard) = STANDARD.iter().find(|standard| standard.0 == precision) {
        return standard.1;
    }
    let digits = precision
        .split(|c: char| !c.is_ascii_digit())
        .find(|digits| !digits.is_empty());
    digits
        .and_then(|digits| digits.parse::<u64>().ok())
        .map_or(4, |bits| bits.div_ceil(8).clamp(1, MOST_BYTES))
}

/// Standard precisions first, in their usual order.
pub fn order(precision: &str) -> (usize, &str) {
    (
        STANDARD
            .iter()
            .position(|standard| standard.0 == precision)
            .unwrap_or(STANDARD.len()),
        precision,
    )
}

/// The precision among `known` whose rows suit `wanted` best.
pub fn nearest<'a>(wanted: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let complex = |name: &str| matches!(name, "c32" | "c64");
    known.into_iter().min_by_key(|&name| {
        let (have, want) = (bytes(name), bytes(wanted));
        // Of two equally far, the wider type's rows are safer: they fit with larger elements.
        let distance = (
            have.ilog2().abs_diff(want.ilog2()),
            complex(name) != complex(wanted),
            have < want,
        );
        (name != wanted, name != ANY, distance, order(name))
    })
}
