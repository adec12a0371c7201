//! What known devices lack, and what tuning it is likely to gain.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::Serialize;

use super::answers::Status;
use super::fallbacks::{self, Cost, measured};

use super::subjects::{Subject, Subjects};
use crate::answer::{Location, Route};
use crate::devices::{Level, PlaceId};
use crate::error::Result;
use crate::model::precision;
use crate::review::mean::mean;
use crate::select::{KernelTable, Origin, Sheet, Table, shape};
use crate::{parallel, text};

/// Each device is asked about at most this many of a sheet's shapes, which keeps the time linear in the sizes.
const MOST_SHAPES: usize = 500;
/// A loss that rests on no more devices than this is little more than a guess.
const FEW_DEVICES: usize = 3;

/// What [`Table::tune_next`] finds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Gaps {
    /// The device with the most at stake comes first, and so does its kernel with the most.
    pub gaps: Vec<Gap>,
    /// For people: what was not counted, each with the kernels that it concerns.
    pub notes: BTreeMap<String, Vec<String>>,
}

/// Problems that other devices were tuned for, and this one was not.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Gap {
    /// The device, kernel, precision and keys. It has no size.
    #[serde(flatten)]
    pub location: Location,
    /// The most tuned first. A kernel without axes has one, with an empty size.
    pub lacks: Vec<Lack>,
    /// Whose row now answers for the first of them.
    pub answered_by: Level,
    /// What such a row costs, if any two devices share a problem.
    pub loss: Option<Loss>,
    /// The sum over `lacks`.
    pub weight: u64,
    #[serde(skip)]
    pub(super) subject: usize,
    #[serde(skip)]
    pub(super) sheet: usize,
    #[serde(skip)]
    pub(super) status: Status,
}

/// One problem of a [`Gap`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Lack {
    /// On the axes that match `first`, or else on all.
    pub size: BTreeMap<String, u64>,
    /// What is at stake, in millionths of one kernel's speed.
    pub weight: u64,
}

/// How the fallbacks of one level and one kernel do on the devices that were tuned.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Loss {
    /// The fallbacks' level.
    pub level: Level,
    /// How far they stay below the devices' best, if there are times.
    pub percent: Option<f64>,
    /// The share of the parameters in which they differ from the devices' own rows.
    pub differing_percent: f64,
    /// How many devices the figure rests on.
    pub devices: usize,
}

impl Loss {
    /// A level without a cost of its own takes the next wider one's.
    pub(super) fn at(level: Level, costs: &BTreeMap<Level, Cost>) -> Option<Self> {
        let (&level, cost) = costs.range(level..).next()?;
        let percent = |share: f64| (share * 1000.0).round() / 10.0;
        Some(Self {
            level,
            percent: cost.loss.map(percent),
            differing_percent: percent(cost.distance),
            devices: cost.devices,
        })
    }
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.percent {
            Some(percent) => write!(f, "loses {percent:.0}%"),
            None => write!(f, "differs in {:.0}% of parameters", self.differing_percent),
        }?;
        let only = if self.devices <= FEW_DEVICES {
            "only "
        } else {
            ""
        };
        write!(
            f,
            ", judged on {only}{}",
            text::count(self.devices, "device")
        )
    }
}

impl Table {
    /// What to tune next: the problems that a known device lacks and others have.
    ///
    /// # Errors
    ///
    /// If the database is an export.
    pub fn tune_next(&self) -> Result<Gaps> {
        self.contents.require_measurements()?;
        let subjects = Subjects::of(self);
        let costs = parallel::map(&self.kernels, |source| {
            fallbacks::rate(self, source, &subjects).1
        });
        Ok(rank(self, &subjects, &Vec::from_iter(&costs)))
    }
}

/// `costs` has an entry for each kernel.
pub fn rank(table: &Table, subjects: &Subjects, costs: &[&BTreeMap<Level, Cost>]) -> Gaps {
    let scale = Scale::new(costs);
    let kernels = Vec::from_iter(table.kernels.iter().zip(costs));
    let found = parallel::map(&kernels, |(source, costs)| {
        Demand::of(table, source, costs, &scale).gaps(subjects)
    });
    let (mut gaps, mut notes) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    for ((its_gaps, its_notes), source) in found.into_iter().zip(&table.kernels) {
        gaps.extend(its_gaps);
        for note in its_notes {
            notes
                .entry(note)
                .or_default()
                .push(source.kernel.name.clone());
        }
    }
    // With no kernel for a device's sum over all.
    let mut sums = BTreeMap::<(usize, Option<String>), u64>::new();
    let keys = |gap: &Gap| [None, Some(gap.location.kernel.clone())].map(|it| (gap.subject, it));
    for gap in &gaps {
        for key in keys(gap) {
            *sums.entry(key).or_default() += gap.weight;
        }
    }
    gaps.sort_by_cached_key(|gap| {
        let sums = keys(gap).map(|key| (Reverse(sums[&key]), key));
        (sums, Reverse(gap.weight))
    });
    Gaps { gaps, notes }
}

/// A size of one shape, and how many devices were tuned at that shape.
type Wanted<'a> = (&'a [u64], usize);

/// What devices were tuned for in one kernel.
struct Demand<'a> {
    table: &'a Table,
    source: &'a KernelTable,
    costs: &'a BTreeMap<Level, Cost>,
    scale: &'a Scale,
    /// The most tuned shapes come first.
    sheets: Vec<(&'a Sheet, Vec<Wanted<'a>>)>,
    /// Whether a sheet has more shapes than these.
    is_cut: bool,
    /// The vendor and the type of those devices, if all have the same.
    owners: [Option<&'a str>; 2],
}

impl<'a> Demand<'a> {
    fn of(
        table: &'a Table,
        source: &'a KernelTable,
        costs: &'a BTreeMap<Level, Cost>,
        scale: &'a Scale,
    ) -> Self {
        let (mut vendors, mut types, mut is_cut) = (BTreeSet::new(), BTreeSet::new(), false);
        let shapes = |sheet: &'a Sheet| {
            let mut tuned = BTreeMap::<_, (&[u64], BTreeSet<PlaceId>)>::new();
            let rows = sheet.rows.iter();
            for row in rows.filter(|row| table.is_tuned(row) && row.origin != Origin::Pinned) {
                let entry = tuned.entry(shape(&source.kernel, &row.size));
                let (_, places) = entry.or_insert((&row.size, BTreeSet::new()));
                places.insert(row.place);
                let label = &table.directory.get(row.place).label;
                vendors.insert(label.vendor.as_str());
                types.insert(label.kind.as_str());
            }
            let counted = tuned.into_values().map(|(size, all)| (size, all.len()));
            let mut shapes = Vec::from_iter(counted);
            shapes.sort_by_key(|&(_, devices)| Reverse(devices));
            is_cut |= shapes.len() > MOST_SHAPES;
            // The most tuned alone would be those that nobody lacks.
            let step = shapes.len().div_ceil(MOST_SHAPES).max(1);
            (sheet, Vec::from_iter(shapes.into_iter().step_by(step)))
        };
        let sheets = measured(source).map(shapes).collect();
        let only = |all: BTreeSet<&'a str>| {
            all.first()
                .copied()
                .filter(|one| all.len() == 1 && !one.is_empty())
        };
        Self {
            table,
            source,
            costs,
            scale,
            sheets,
            is_cut,
            owners: [only(vendors), only(types)],
        }
    }

    /// With notes on what was not counted.
    fn gaps(&self, subjects: &Subjects) -> (Vec<Gap>, BTreeSet<String>) {
        let kernel = &self.source.kernel;
        let all = || self.sheets.iter().flat_map(|(_, shapes)| shapes);
        // A kernel whose shapes are tuned one by one counts once for each.
        let apart = |size: &[u64]| Some(shape(kernel, size)).filter(|it| it.len() < size.len());
        let jobs = BTreeSet::from_iter(all().map(|(size, _)| apart(size))).len();
        let share = jobs as f64 / all().map(|shape| shape.1).sum::<usize>() as f64;
        // For a device that uses none of the kernel's precisions. Not all hardware has the others, such as fp8.
        let standard = self.sheets.iter().filter(|(sheet, _)| {
            let mut names = precision::STANDARD.iter();
            names.any(|standard| standard.0 == sheet.precision)
        });
        let commonest = standard
            .min_by_key(|(_, shapes)| Reverse(shapes.iter().map(|shape| shape.1).sum::<usize>()))
            .map(|(sheet, _)| &sheet.precision);

        let (mut gaps, mut notes) = (Vec::new(), BTreeSet::new());
        for (number, subject) in subjects.all.iter().enumerate() {
            let Some(place) = subject.own.map(|own| self.table.directory.get(own)) else {
                continue;
            };
            let mut traits = self
                .owners
                .iter()
                .zip([&place.label.vendor, &place.label.kind]);
            if let Some(owner) =
                traits.find_map(|(owner, own)| owner.filter(|it| !own.is_empty() && it != own))
            {
                notes.insert(format!(
                    "only {owner} devices were tuned, so others are not counted"
                ));
                continue;
            }
            let uses = |sheet: &Sheet| {
                sheet.precision == precision::ANY || subject.precisions.contains(&sheet.precision)
            };
            let mut tuned = self.sheets.iter().filter(|(_, shapes)| !shapes.is_empty());
            let uses_none = !tuned.any(|(sheet, _)| uses(sheet));
            for (index, (sheet, shapes)) in self.sheets.iter().enumerate() {
                if !(uses(sheet) || uses_none && commonest == Some(&sheet.precision)) {
                    continue;
                }
                let (mut lacks, mut first) = (Vec::new(), None);
                for &(size, devices) in shapes {
                    let Some((status, level)) = self.stand_in(subject, sheet, size) else {
                        continue;
                    };
                    first.get_or_insert((status, level));
                    let loss = self.scale.loss(self.costs.range(level..).next().unzip().1);
                    let size = shape(kernel, size).into_iter();
                    lacks.push(Lack {
                        size: size.map(|(axis, value)| (axis.clone(), value)).collect(),
                        weight: (share * devices as f64 * loss * 1e6).round() as u64,
                    });
                }
                gaps.extend(first.map(|(status, level)| Gap {
                    location: Location::new(kernel, &sheet.precision, &sheet.keys, place, &[]),
                    weight: lacks.iter().map(|lack| lack.weight).sum(),
                    lacks,
                    answered_by: level,
                    loss: Loss::at(level, self.costs),
                    subject: number,
                    sheet: index,
                    status,
                }));
            }
        }
        let cut = || format!("only a sample of up to {MOST_SHAPES} sizes is counted");
        notes.extend(self.is_cut.then(cut));
        (gaps, notes)
    }

    /// Whose row answers, unless the device has one for the shape.
    fn stand_in(&self, subject: &Subject, sheet: &Sheet, size: &[u64]) -> Option<(Status, Level)> {
        let kernel = &self.source.kernel;
        let hit = sheet.lookup(subject.device, Level::Device, size);
        let row = Route::to(self.table, self.source, sheet).candidate(hit);
        let (status, wanted) = (Status::of(&row, subject.own), shape(kernel, size));
        // Another shape's row serves a size near it, unless the kernel's shapes are things apart.
        let fits = if wanted.len() < size.len() {
            shape(kernel, &row.row.size) == wanted
        } else {
            !hit.is_far
        };
        match status {
            _ if fits && hit.level == Level::Device && status <= Status::Pinned => None,
            _ if status.is_own() => Some((Status::Partial, hit.level)),
            _ => Some((status, hit.level)),
        }
    }
}

/// Turns the costs of all kernels into losses on one scale.
struct Scale {
    /// What a differing parameter costs in the kernels that have times.
    loss_per_distance: f64,
    /// For a kernel that no two devices have tuned.
    usual: f64,
}

impl Scale {
    fn new(costs: &[&BTreeMap<Level, Cost>]) -> Self {
        let global = || costs.iter().filter_map(|costs| costs.get(&Level::Global));
        let timed = || global().filter(|cost| cost.loss.is_some());
        let means =
            mean(timed().filter_map(|cost| cost.loss)).zip(mean(timed().map(|cost| cost.distance)));
        let ratio = means
            .map(|(loss, distance)| loss / distance)
            .filter(|ratio| ratio.is_normal());
        let mut scale = Self {
            loss_per_distance: ratio.unwrap_or(1.0),
            usual: 1.0,
        };
        scale.usual = mean(global().map(|cost| scale.loss(Some(cost)))).unwrap_or(1.0);
        scale
    }

    fn loss(&self, cost: Option<&Cost>) -> f64 {
        cost.map_or(self.usual, |cost| {
            cost.loss.unwrap_or(cost.distance * self.loss_per_distance)
        })
    }
}
