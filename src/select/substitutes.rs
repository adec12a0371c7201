//! Spells out what lookups give a place that a ban names, for outputs whose readers know nothing of bans.

use std::collections::BTreeSet;

use super::frontier::LEADERS;
use super::marks::Ruling;
use super::sheet::{Origin, PackedRow, Sheet};
use crate::devices::{Directory, Level, PlaceId};
use crate::runtime::doubt::Doubt;
use crate::runtime::lookup::{Candidates, Hit};
use crate::runtime::table::Question;

impl Sheet {
    /// Whether the configuration that the device would get in the usual way is ruled out for it.
    pub fn is_diverted(&self, asked: &Question<'_>) -> bool {
        let table = self.table();
        let rows = Candidates::new(&table, asked).rows.into_iter().flatten();
        let usual = rows.min_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
        usual.is_some_and(|mut hit: Hit| {
            hit.turn_to(0, &table, asked).is_some() && hit.doubt == Doubt::Forbidden
        })
    }

    /// The error is a place that bans leave nothing.
    pub fn add_substitutes(&mut self, directory: &Directory) -> Result<(), PlaceId> {
        let banned = self
            .marks
            .iter()
            .filter(|mark| matches!(mark.ruling, Ruling::Banned(_)) && mark.conditions.is_empty());
        let mut substitutes = Vec::new();
        for place in BTreeSet::from_iter(banned.map(|mark| mark.place)) {
            let mut device = directory.device_at(place);
            device.hardware = directory.device(place).hardware;
            if device
                .steps()
                .take(1)
                .any(|step| !self.rows_of(step.first, step.last).is_empty())
            {
                continue;
            }
            let (mut rows, mut is_diverted, mut is_sure) = (Vec::new(), false, true);
            for global in self.rows_of(directory.root(), directory.root()) {
                let asked = self.question(&device, Level::Device, &global.size);
                let hits = Vec::from_iter(self.candidates(&asked).take(LEADERS));
                // A row would pass a doubtful configuration off as a sure one.
                is_sure &= hits.first().is_some_and(|first| first.doubt == Doubt::None);
                is_diverted |= self.is_diverted(&asked);
                let sure = hits
                    .iter()
                    .filter(|hit| hit.doubt == Doubt::None)
                    .map(|hit| hit.config);
                rows.push(PackedRow::new(
                    place,
                    &global.size,
                    Origin::Substitute,
                    sure.collect(),
                ));
            }
            if self.is_all_banned(directory, place) {
                return Err(place);
            }
            // A ban on a vendor makes places for all its types of device, and few of those exist.
            let holds_others = || {
                directory
                    .all()
                    .any(|(_, other)| other.parent == Some(place))
            };
            let is_real = || {
                !directory.is_group(place)
                    || directory.get(place).label.kind == "GPU"
                    || holds_others()
            };
            substitutes.extend(
                rows.into_iter()
                    .filter(|_| is_diverted && is_sure && is_real()),
            );
        }
        self.substitutes = substitutes;
        Ok(())
    }

    /// The frontier holds whatever any ban spares.
    fn is_all_banned(&self, directory: &Directory, place: PlaceId) -> bool {
        let marks = directory.lineage(place).flat_map(|place| {
            let from = &self.marks[self.marks.partition_point(|mark| mark.place < place)..];
            from.iter()
                .take_while(move |mark| mark.place == place && mark.conditions.is_empty())
        });
        let banned = BTreeSet::from_iter(marks.flat_map(|mark| match &mark.ruling {
            Ruling::Banned(configs) => &configs[..],
            _ => &[],
        }));
        let global = self.rows_of(directory.root(), directory.root()).iter();
        self.frontier
            .iter()
            .chain(global.flat_map(|row| &row.candidates))
            .all(|config| banned.contains(config))
    }
}
