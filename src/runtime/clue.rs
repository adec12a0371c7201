//! The catalogue as lookups read it: a list of rules, each with patterns for one clue.

use super::Text;
use super::key::Key;
use super::query::Limits;

/// What a rule's patterns are matched against, and what it then tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Clue {
    /// A vendor's name or id: the vendor.
    Vendor,
    /// Any word of a name: the vendor.
    Brand,
    /// Anywhere in one of the vendor's names: where a driver's note starts.
    Tail,
    /// The end of one of the vendor's names: a part that some drivers leave out.
    Optional,
    /// A name: that many products share it. If it means anything, each note stands for a product.
    Generic,
    /// A name: that it is an architecture. It means the name that all such devices go by, if any.
    Model,
    /// An architecture: its vendor. It means the usual spelling, if there is another.
    Spelling,
    /// Any word of a name: the architecture. These are users' rules.
    Word,
    /// A driver's note: the architecture, or `=` for the note itself.
    Note,
    /// A PCI device id, in hexadecimal: the architecture.
    Id,
    /// A name without its series: the architecture.
    Product,
    /// An architecture: its limits. It means the tuned ones of its generation, nearest first.
    Architecture,
    /// A generation: the limits that all of it has. It means its architectures.
    Generation,
}

/// Of the rules that match, the first holds. Those up to `Spelling` come first, in the order of their clues.
#[derive(Clone)]
pub struct Rule {
    pub clue: Clue,
    /// Folded; empty for any.
    pub vendor: Text,
    /// With spaces between them, as [`Key::matched`] takes them.
    pub patterns: Text,
    pub means: Text,
    /// `gpu` or `cpu`; empty for any.
    pub kind: Text,
    pub limits: Limits,
    /// What [`openings`] makes of the patterns.
    pub openings: u64,
}

/// A bit for the first two bytes of a key or a pattern, in which all digits are alike; every bit if they may be anything.
pub const fn opening(text: &[u8]) -> u64 {
    const fn class(byte: u8) -> u8 {
        byte.saturating_sub(b'a' - 1) % 32
    }
    match text {
        [] | [b'!', ..] => 0,
        [_] | [b'*' | b'?' | b'.', ..] | [_, b'*' | b'?' | b'.' | b'$' | b' ', ..] => u64::MAX,
        [first, second, ..] => 1 << ((class(*first) * 7 + class(*second)) % 64),
    }
}

/// The openings of all the patterns, by which most rules are passed over unread.
pub const fn openings(mut patterns: &[u8]) -> u64 {
    let mut bits = opening(patterns);
    while let [byte, rest @ ..] = patterns {
        bits |= if *byte == b' ' { opening(rest) } else { 0 };
        patterns = rest;
    }
    bits
}

/// The rules for one of the clues that fold a query.
fn rules_for(rules: &[Rule], clue: Clue) -> impl Iterator<Item = &Rule> {
    let from = rules.iter().skip_while(move |rule| rule.clue < clue);
    from.take_while(move |rule| rule.clue == clue)
}

/// The first of them that `key` matches.
#[inline(never)]
pub fn rule_for<'a>(rules: &'a [Rule], clue: Clue, key: &Key) -> Option<&'a Rule> {
    let opening = opening(key.bytes());
    rules_for(rules, clue)
        .find(|rule| rule.openings & opening != 0 && key.is(rule.patterns.as_bytes()))
}

/// The vendor of that rule.
pub fn vendor_for(rules: &[Rule], clue: Clue, key: &Key) -> Option<Key> {
    rule_for(rules, clue, key).map(|rule| Key::verbatim(&rule.vendor))
}

/// Cuts `name` by the rule of `vendor` for `clue`, and gives the rest.
pub fn cut_by(rules: &[Rule], clue: Clue, vendor: &Key, name: &mut Key) -> Key {
    let rule = rules_for(rules, clue).find(|rule| vendor.equals(rule.vendor.as_bytes()));
    rule.map_or(Key::EMPTY, |rule| name.split_off(rule.patterns.as_bytes()))
}
