//! Says what an answer borrowed from elsewhere, and what speaks against it.

use super::row::RowRef;
use super::search::Search;
use crate::devices::{Level, fold_backend};
use crate::model::{Match, Part, Scope, pairs, precision};
use crate::runtime::doubt::Doubt;
use crate::runtime::sizes::{NEAR_ENOUGH, ratio};
use crate::select::Origin;

impl Search<'_> {
    /// The notes on one of the candidates. `asked` is the scope of the request.
    pub fn notes(&self, asked: &Scope, index: usize) -> Vec<String> {
        let (row, needs, hit) = self.found[index];
        let (kernel, place) = (row.kernel(), row.place());
        let (measured, precision) = (&row.sheet.measured, &self.precision);
        let mut notes = Vec::new();
        if measured != precision && measured != precision::ANY {
            notes.push(format!(
                "nothing was measured in {precision}; this is a fallback from {measured}"
            ));
        } else {
            notes.extend(self.level_note(index));
        }
        notes.extend(origin_notes(&row, self.origin(index)));
        let is_tuned = row.row.origin != Origin::Default;
        if !self.keys_match() && is_tuned {
            let keys = pairs(kernel.keys.keys().zip(&row.sheet.keys));
            notes.push(format!(
                "no row has the keys asked for; the closest are {keys}"
            ));
        }
        if kernel.axes.is_empty() && !asked.sizes.is_empty() {
            notes.push(format!(
                "kernel `{}` has no size axes, so this is its answer at every size",
                kernel.name
            ));
        }
        notes.extend(self.size_note(index).filter(|_| is_tuned));
        let backend = &asked.backend;
        let is_other = fold_backend(backend) != fold_backend(&place.backend);
        if place.level == Level::Device
            && !backend.is_empty()
            && !place.backend.is_empty()
            && is_other
        {
            notes.push(format!(
                "this row was tuned under {}, not {backend}",
                place.backend
            ));
        }
        if self
            .device
            .step(hit.slot)
            .is_some_and(|step| step.same_generation)
        {
            notes.push(format!(
                "this is the fallback of {}, another architecture of the same generation",
                place.label.architecture
            ));
        }
        let needed = self.describe(&needs).2.join(", ");
        notes.extend(match hit.doubt {
            Doubt::Untried => {
                Some("this configuration is not known to work on this device".to_owned())
            }
            Doubt::Features => Some(format!(
                "this configuration needs {needed}; pass --features to say what the device has"
            )),
            Doubt::Hardware => Some(
                "every configuration needs more threads or local memory than such a device has, or than its backend allows"
                    .to_owned(),
            ),
            _ => None,
        });
        notes
    }

    /// A device that the database knows expects a row of its own.
    fn level_note(&self, index: usize) -> Option<String> {
        let level = self.found[index].2.level;
        let card = self
            .device
            .steps()
            .filter(|step| step.level == Level::Device)
            .last()?;
        let has_rows = !self.route.sheet.rows_of(card.first, card.last).is_empty();
        let cause = match () {
            () if level == Level::Device || has_rows && index > 0 => return None,
            () if has_rows => "this device's own rows were passed over",
            () if self.kernel().keys.is_empty() => {
                "this device has no row for this kernel and precision"
            }
            () => "this device has no row for this kernel, precision and keys",
        };
        Some(format!("{cause}, so it borrows the {level} fallback"))
    }

    fn size_note(&self, index: usize) -> Option<String> {
        let row = self.found[index].0;
        let mut axes = row
            .row
            .size
            .iter()
            .zip(&self.size)
            .zip(&row.sheet.rules.matching)
            .zip(&row.kernel().axes);
        let tuned = pairs(row.kernel().axes.iter().zip(&row.row.size));
        axes.find_map(|(((&size, &asked), rule), axis)| match rule {
            Match::AtMost if size >= asked => None,
            Match::AtLeast if size <= asked => None,
            Match::AtMost | Match::AtLeast => Some(format!(
                "the row at {tuned} does not serve {axis}={asked}, and no row that fits does"
            )),
            _ if ratio(size, asked) <= NEAR_ENOUGH => None,
            _ => Some(format!(
                "this was tuned at {tuned}, more than {NEAR_ENOUGH} times away from {axis}={asked}"
            )),
        })
    }
}

/// What the row took from other rows, or lacks.
fn origin_notes(row: &RowRef<'_>, origin: Origin) -> Vec<String> {
    let mut notes = Vec::new();
    match if origin == Origin::RunnerUp {
        row.row.origin
    } else {
        origin
    } {
        Origin::Pinned if row.rank == 0 => return notes,
        Origin::Joined => notes.push(
            "this row was tuned in part; its other parameters come from a wider one".to_owned(),
        ),
        Origin::Default => notes.push("this is a default that nobody has measured".to_owned()),
        Origin::Substitute => {
            notes.push("this stands in for a configuration that is ruled out here".to_owned())
        }
        _ => {}
    }
    let own = row
        .source
        .evidence_for(row.sheet)
        .map(|evidence| evidence.number);
    let is_borrowed = |part: usize| {
        row.row
            .reasons
            .parts
            .iter()
            .any(|basis| basis.source.1 == part && Some(basis.source.0) != own)
    };
    for (index, Part { name, .. }) in row.kernel().parts.iter().enumerate() {
        if row.source.untuned.contains(name) {
            notes.push(format!(
                "no device has tuned part `{name}`, so its parameters are missing"
            ));
        } else if is_borrowed(index) {
            notes.push(format!(
                "part `{name}` was tuned only for another precision or other keys"
            ));
        }
    }
    notes
}
