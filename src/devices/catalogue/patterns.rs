//! Turns patterns as people write them into those that `Key::matched` takes.

use crate::model::Ids;
use crate::runtime::clue::{Clue, Rule, openings};
use crate::runtime::query::Limits;

/// `RTX 30#0` becomes `rtx30#0.`: a number must be whole, unless a star follows it.
pub fn compile(pattern: &str) -> String {
    let kept = pattern
        .chars()
        .filter(|&c| c.is_alphanumeric() || "#?*.$".contains(c));
    let mut compiled: String = kept.flat_map(char::to_lowercase).collect();
    if compiled.ends_with(|c: char| c.is_ascii_digit() || c == '#') {
        compiled.push('.');
    }
    compiled.trim_end_matches('*').to_owned()
}

/// The fewest patterns that cover a range: `2500-261f` becomes `25??$ 260?$ 261?$`.
pub fn compile_ids(Ids(range): &Ids) -> String {
    let (mut next, end) = (u32::from(*range.start()), u32::from(*range.end()) + 1);
    let mut patterns = Vec::new();
    while next < end {
        let fits = |open: &usize| next % (1 << (4 * open)) == 0 && next + (1 << (4 * open)) <= end;
        let open = (1..4).take_while(fits).last().unwrap_or(0);
        patterns.push(format!(
            "{}{}$",
            &format!("{next:04x}")[..4 - open],
            "?".repeat(open)
        ));
        next += 1 << (4 * open);
    }
    patterns.join(" ")
}

impl Rule {
    /// None if there are no patterns.
    pub fn new(
        clue: Clue,
        vendor: &str,
        patterns: impl IntoIterator<Item = String>,
        means: &str,
    ) -> Option<Self> {
        let patterns = Vec::from_iter(patterns).join(" ");
        (!patterns.is_empty()).then(|| Self {
            clue,
            vendor: vendor.to_owned(),
            openings: openings(patterns.as_bytes()),
            patterns,
            means: means.to_owned(),
            kind: String::new(),
            limits: Limits::NONE,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::{Ids, compile, compile_ids};
    use crate::devices::Key;

    #[test]
    fn a_number_matches_whole() {
        let matches = |name: &str| Key::squash(name).is(compile("A10").as_bytes());
        assert!(
            ["A10", "A10G", "A10-4Q", "A1024GB"]
                .into_iter()
                .all(matches)
        );
        assert!(!["A100", "A10080GB", "A1"].into_iter().any(matches));
    }

    #[test]
    fn a_range_of_ids_is_covered_exactly() {
        let patterns = compile_ids(&Ids(0x24fe..=0x2611));
        for id in 0x2400..0x2700 {
            let matches = Key::squash(&format!("{id:04x}")).is(patterns.as_bytes());
            assert_eq!(matches, (0x24fe..=0x2611).contains(&id), "{id:x}");
        }
    }
}
