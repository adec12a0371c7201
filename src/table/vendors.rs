//! Narrows a table to some vendors.

use std::collections::BTreeSet;

use super::{Directory, Table};
use crate::error::{Error, Result};
use crate::runtime::{self, Level, NOWHERE};
use crate::text;

impl Table {
    /// Drops other vendors' places and rows. Their devices then get the global rows.
    pub fn keep_vendors(&mut self, vendors: &[String]) -> Result<()> {
        let fold = |vendor: &str| runtime::fold_vendor(vendor).bytes().to_vec();
        let labels = self
            .directory
            .places
            .iter()
            .map(|place| place.label.vendor.as_str());
        let usual = runtime::VENDORS.iter().map(|vendor| vendor.0);
        let known: BTreeSet<&str> = labels
            .filter(|name| !name.is_empty())
            .chain(usual)
            .collect();
        if let Some(vendor) = vendors
            .iter()
            .find(|vendor| !known.iter().any(|name| fold(name) == fold(vendor)))
        {
            return Err(Error::new(format!("the database has no vendor `{vendor}`"))
                .remedy(text::suggest(vendor, known)));
        }

        // A ban must hold for a dropped vendor too, so its place stays, without rows.
        let sheets = self.kernels.iter().flat_map(|kernel| &kernel.sheets);
        let banned = sheets
            .flat_map(|sheet| &sheet.banned)
            .flat_map(|&(place, _)| self.directory.lineage(place));
        let banned: BTreeSet<u16> = banned.collect();
        let (mut places, mut numbers, mut has_rows) = (Vec::new(), Vec::new(), Vec::new());
        for (id, place) in self.directory.all() {
            let wanted = place.level == Level::Global
                || vendors
                    .iter()
                    .any(|vendor| fold(vendor) == fold(&place.label.vendor));
            numbers.push(places.len() as u16);
            has_rows.push(wanted);
            places.extend((wanted || banned.contains(&id)).then(|| place.clone()));
        }
        let renumber =
            |place: &mut u16| *place = numbers.get(usize::from(*place)).copied().unwrap_or(NOWHERE);
        places
            .iter_mut()
            .for_each(|place| renumber(&mut place.parent));
        for sheet in self
            .kernels
            .iter_mut()
            .flat_map(|kernel| &mut kernel.sheets)
        {
            sheet.rows.retain(|row| has_rows[usize::from(row.place)]);
            sheet
                .rows
                .iter_mut()
                .for_each(|row| renumber(&mut row.place));
            sheet
                .banned
                .iter_mut()
                .for_each(|(place, _)| renumber(place));
        }
        self.directory = Directory::new(self.directory.exact, places);
        Ok(())
    }
}
