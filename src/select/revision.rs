//! Which revision of a kernel comes first, and what one revision covers.

use crate::model::Kernel;
use crate::runtime::table::Match;

/// What is tuned in one go: a size on the axes that match first, or else on all.
pub fn shape<'a>(kernel: &'a Kernel, size: &[u64]) -> Vec<(&'a String, u64)> {
    let is_first = |axis: &String| kernel.matching.get(axis) == Some(&Match::First);
    let has_first = kernel.axes.iter().any(is_first);
    let axes = kernel.axes.iter().zip(size.iter().copied());
    axes.filter(|(axis, _)| !has_first || is_first(axis))
        .collect()
}

/// The highest counts: the kernel's current revision, and then the latest version.
pub fn revision_rank<'a>(kernel: &Kernel, revision: &'a str) -> impl Ord + use<'a> {
    (revision == kernel.revision, version_order(revision))
}

/// Sorts `3.9`, `v3.10-rc1`, `3.10.0`, `triton_3_10_1` in this order. Other text sorts by its runs of digits and letters.
fn version_order(text: &str) -> impl Ord + use<'_> {
    const EARLY: [&str; 7] = ["a", "alpha", "b", "beta", "dev", "pre", "rc"];
    let mut pieces = Vec::from_iter(
        text.as_bytes()
            .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()),
    );
    let is_label = |piece: &[u8]| matches!(piece, [b'v' | b'V'] | [.., b'_' | b'-' | b' ']);
    if pieces.len() > 1 && is_label(pieces[0]) {
        pieces.remove(0);
    }
    let number = |piece: &[u8]| str::from_utf8(piece).ok()?.parse::<u64>().ok();
    let in_release = |piece: &&&[u8]| number(piece).is_some() || matches!(**piece, b"." | b"_");
    let (release, rest) = pieces.split_at(pieces.iter().take_while(in_release).count());
    let mut release: Vec<u64> = release.iter().filter_map(|piece| number(piece)).collect();
    while release.pop_if(|last| *last == 0).is_some() {}
    let word = rest
        .first()
        .map(|piece| String::from_utf8_lossy(piece).to_lowercase());
    let is_early = word.is_some_and(|word| EARLY.contains(&word.trim_matches(['-', '.', '_'])));
    let rest = Vec::from_iter(rest.iter().map(|&piece| (number(piece), piece)));
    (!text.is_empty(), release, !is_early, rest)
}

#[cfg(test)]
mod tests {
    use super::version_order;

    #[test]
    fn revisions_order_as_versions() {
        let ascending = [
            "",
            "r9",
            "r10",
            "0.9",
            "2",
            "triton_3_2_0",
            "v3.9",
            "3.10.0a1",
            "3.10.0rc1",
            "3.10.0rc2",
            "3.10",
            "3.10.0.post1",
            "3.10.1",
            "3.011",
            "10",
            "2024-01-09",
            "2024-02-01",
        ];
        for pair in ascending.windows(2) {
            assert!(version_order(pair[0]) < version_order(pair[1]), "{pair:?}");
        }
    }
}
