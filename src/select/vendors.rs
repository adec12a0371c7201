//! Narrows a table to some vendors.

use std::collections::BTreeSet;

use super::table::Table;
use crate::devices::{Level, PlaceId, built_in, fold_vendor};
use crate::error::{Error, Result};
use crate::text;

impl Table {
    /// Drops other vendors' places and rows. Their devices then get the global rows.
    pub(crate) fn keep_vendors(&mut self, vendors: &[String]) -> Result<()> {
        let labels = self
            .directory
            .places
            .iter()
            .map(|place| place.label.vendor.as_str());
        let usual = built_in().vendors.keys().map(String::as_str);
        let known: BTreeSet<&str> = labels
            .filter(|name| !name.is_empty())
            .chain(usual)
            .collect();
        if let Some(vendor) = vendors.iter().find(|vendor| {
            !known
                .iter()
                .any(|name| fold_vendor(name) == fold_vendor(vendor))
        }) {
            return Err(
                Error::not_found(format!("the database has no vendor `{vendor}`"))
                    .with_remedy(text::suggest(vendor, known)),
            );
        }

        // A ban must hold for a dropped vendor too, so its place stays, without rows.
        let sheets = self.kernels.iter().flat_map(|kernel| &kernel.sheets);
        let bans = sheets
            .flat_map(|sheet| &sheet.marks)
            .filter(|mark| mark.ruling.is_ban());
        let banned = bans.flat_map(|mark| self.directory.lineage(mark.place));
        let banned: BTreeSet<PlaceId> = banned.collect();
        let (mut places, mut numbers, mut has_rows) = (Vec::new(), Vec::new(), Vec::new());
        for (id, place) in self.directory.all() {
            let wanted = place.level == Level::Global
                || vendors
                    .iter()
                    .any(|vendor| fold_vendor(vendor) == fold_vendor(&place.label.vendor));
            numbers.push(PlaceId(places.len() as u16));
            has_rows.push(wanted);
            places.extend((wanted || banned.contains(&id)).then(|| place.clone()));
        }
        let renumber = |place: &mut PlaceId| *place = numbers[place.index()];
        places
            .iter_mut()
            .filter_map(|place| place.parent.as_mut())
            .for_each(renumber);
        self.directory = self.directory.with_places(places);
        for sheet in self
            .kernels
            .iter_mut()
            .flat_map(|kernel| &mut kernel.sheets)
        {
            sheet
                .marks
                .retain(|mark| has_rows[mark.place.index()] || mark.ruling.is_ban());
            sheet
                .marks
                .iter_mut()
                .for_each(|mark| renumber(&mut mark.place));
            for rows in [&mut sheet.rows, &mut sheet.substitutes, &mut sheet.lost] {
                rows.retain(|row| has_rows[row.place.index()]);
                rows.iter_mut().for_each(|row| renumber(&mut row.place));
            }
            sheet.reindex();
        }
        Ok(())
    }
}
