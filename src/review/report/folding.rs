//! What the page needs to fold a typed name: the runtime's own lists and the catalogue's rules, so that it keeps none.

use serde_json::{Value, json};

use crate::devices::{Clue, Directory};
use crate::runtime::{hardware, names, words};

/// `templates/report/fold.js` reads this.
pub fn folding(directory: &Directory) -> Value {
    let rules = directory.tree().rules.iter();
    let rules = rules
        .filter(|rule| rule.clue < Clue::Architecture)
        .map(|rule| {
            let clue = format!("{:?}", rule.clue);
            json!({ "clue": clue, "vendor": rule.vendor, "patterns": rule.patterns, "means": rule.means })
        });
    let text = String::from_utf8_lossy;
    json!({
        "rules": Vec::from_iter(rules),
        "vendors": directory.catalogue.vendors,
        "cut": words::CUT_NAME,
        "wrappers": text(words::WRAPPERS),
        "leading": text(words::LEADING),
        "notes": text(words::NOTES),
        "flags": text(words::FLAGS),
        "drivers": text(hardware::DRIVERS),
        "series": text(hardware::SERIES),
        "software": text(names::SOFTWARE),
    "processors": text(names::PROCESSORS),
    "pocl": words::POCL,
        "makers": words::MAKERS,
        "buses": words::BUSES,
        "registered": words::REGISTERED,
    })
}
