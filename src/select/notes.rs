//! The rows that imports have left standing, in a table's own terms.

use std::collections::BTreeMap;

use super::context::Context;
use crate::devices::PlaceId;
use crate::model::{Parameter, Value};

/// For one set of keys: each noted configuration, by precision, then place and size.
pub type Notes = BTreeMap<String, BTreeMap<Spot, Vec<Value>>>;
type Spot = (PlaceId, Vec<u64>);

/// The notes that hold for a sheet. One that borrows from the precision `measured` keeps what that one does.
pub fn notes_for<'a>(
    notes: &'a Notes,
    measured: &str,
    precision: &str,
) -> BTreeMap<&'a Spot, &'a Vec<Value>> {
    let each = [measured, precision].map(|name| notes.get(name));
    each.into_iter().flatten().flatten().collect()
}

/// The latest note on each row, by keys. One whose place or size the table no longer has is passed over.
pub fn notes(context: &Context<'_>) -> BTreeMap<Vec<String>, Notes> {
    let kernel = context.kernel;
    let mut all = Vec::from_iter(context.runs().flat_map(|(_, run)| &run.filing.kept));
    let mut found: BTreeMap<Vec<String>, Notes> = BTreeMap::new();
    if all.is_empty() || context.contents.settings.keep_within_percent == 0.0 {
        return found;
    }
    all.sort();
    let places = context
        .directory
        .all()
        .map(|(id, place)| ((&place.label, &place.backend), id));
    let places = BTreeMap::from_iter(places);
    for kept in all {
        let size = kernel.axes.iter().map(|axis| {
            let mut sizes = kept.sizes.iter();
            Some(*sizes.find(|(name, _)| kernel.former.axis(name) == axis)?.1)
        });
        if let (Some(&place), Some(size)) =
            (places.get(&(&kept.place, &kept.backend)), size.collect())
        {
            let value = |p: &Parameter| {
                let noted = kept
                    .params
                    .iter()
                    .find(|(name, _)| kernel.former.parameter(name) == p.name);
                noted.map_or(&p.default, |(_, value)| value).clone()
            };
            let sheets = found.entry(kernel.key_values(&kept.keys)).or_default();
            let rows = sheets.entry(kept.precision.clone()).or_default();
            rows.insert((place, size), kernel.parameters.iter().map(value).collect());
        }
    }
    found
}
