//! What each device gets from one kernel, and why, by the lookup that `tunedb lookup` runs.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::pool::Pool;
use super::reasons::{left_out, reasons};
use super::subjects::Subject;
use crate::answer::{Route, RowRef, Search};
use crate::devices::{Device, Level, Limits, PlaceId, Step};
use crate::select::{Context, Origin, PackedRow, Profile};

/// Whose row answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Timed,
    Winner,
    Pinned,
    /// The device's own for some parts or sizes only.
    Partial,
    /// The same card's, under another backend.
    Backend,
    Architecture,
    Vendor,
    Global,
    /// It stands in for a wider row that is banned on the device.
    Substitute,
    /// Another's, though the device has runs.
    Unusable,
    /// The lookup refuses.
    Nothing,
}

impl Status {
    /// For a device whose own runs are at `own`.
    pub fn of(row: &RowRef<'_>, own: Option<PlaceId>) -> Self {
        match (row.row.origin, row.place().level) {
            (Origin::Pinned, _) if row.rank == 0 => Self::Pinned,
            (Origin::Substitute, Level::Device) => Self::Substitute,
            (_, Level::Device) if own != Some(row.row.place) => Self::Backend,
            (Origin::Joined, Level::Device) => Self::Partial,
            (Origin::Winner, Level::Device) => Self::Winner,
            (_, Level::Device) => Self::Timed,
            (_, Level::Architecture) => Self::Architecture,
            (_, Level::Vendor) => Self::Vendor,
            (_, Level::Global) => Self::Global,
        }
    }

    pub fn is_own(self) -> bool {
        matches!(self, Self::Timed | Self::Winner)
    }
}

/// Texts are numbers in the kernel's pool.
#[derive(PartialEq, Eq, Hash, Serialize)]
struct Answer {
    status: Status,
    params: usize,
    /// Whose row it is and why, then the lookup's notes.
    why: Vec<usize>,
}

/// One device's answers from one sheet: the numbers of a size and of its answer.
type Block = Vec<(usize, usize)>;

#[derive(Default, Serialize)]
pub struct Answers {
    pub texts: Pool<String>,
    sizes: Pool<Vec<u64>>,
    answers: Pool<Answer>,
    blocks: Pool<Block>,
    /// For the present sheet's candidates, by row and rank. A fallback's take a look at all its devices.
    #[serde(skip)]
    reasons: FxHashMap<[usize; 2], (Vec<String>, bool)>,
}

#[derive(Clone, Copy)]
pub struct Asking<'a> {
    pub route: Route<'a>,
    pub context: &'a Context<'a>,
}

impl<'a> Asking<'a> {
    fn profiles(self, subject: &Subject) -> impl Iterator<Item = &'a Profile> {
        let (evidence, own) = (
            self.route.source.evidence_for(self.route.sheet),
            subject.own,
        );
        let parts = evidence.into_iter().flat_map(|evidence| &evidence.parts);
        parts.flat_map(move |part| {
            own.map_or(&[][..], |own| {
                part.profiles_below(self.context.directory, own)
            })
        })
    }

    fn rows(self, step: Step) -> &'a [PackedRow] {
        self.route.sheet.rows_of(step.first, step.last)
    }

    /// All that a lookup in this sheet can tell about a device: its limits, those of its steps with rows or bans, and
    /// whether the database knows it.
    fn situation(self, device: Device) -> (Limits, (bool, u32), Vec<Step>, bool) {
        let sheet = self.route.sheet;
        let matters = |step: &Step| {
            let marks = &sheet.marks[sheet.marks.partition_point(|mark| mark.place < step.first)..];
            !self.rows(*step).is_empty()
                || marks.first().is_some_and(|mark| mark.place <= step.last)
        };
        let is_known = device.steps().any(|step| step.level == Level::Device);
        (
            device.allowed_by(sheet.backend()).least(device.hardware),
            (device.hardware.async_mma, device.backend),
            device.steps().filter(matters).collect(),
            is_known,
        )
    }
}

impl Answers {
    /// The number of each subject's block.
    pub fn add(&mut self, asking: Asking<'_>, subjects: &[Subject]) -> Vec<usize> {
        self.reasons.clear();
        // Most devices without rows of their own are in one of a few situations.
        let mut seen = FxHashMap::default();
        let block = |subject: &Subject| {
            let situation = asking.situation(subject.device);
            let is_personal = asking.profiles(subject).next().is_some()
                || situation.2.iter().any(|step| step.level == Level::Device);
            if is_personal {
                self.block(asking, subject)
            } else {
                *seen
                    .entry(situation)
                    .or_insert_with(|| self.block(asking, subject))
            }
        };
        subjects.iter().map(block).collect()
    }

    /// At the sizes that the device ran, and those of the narrowest rows it can get. All sizes would be too many.
    fn block(&mut self, asking: Asking<'_>, subject: &Subject) -> usize {
        let mut steps = subject.device.steps().map(|step| asking.rows(step));
        let narrowest = steps.find(|rows| !rows.is_empty()).unwrap_or_default();
        let mut sizes = BTreeMap::from_iter(narrowest.iter().map(|row| (&row.size, false)));
        sizes.extend(
            asking
                .profiles(subject)
                .map(|profile| (&profile.size, true)),
        );

        let mut answers = Vec::new();
        for (size, has_run) in sizes {
            let answer = self.answer(asking, subject, size, has_run);
            answers.push((self.sizes.number(size.clone()), self.answers.number(answer)));
        }
        self.blocks.number(answers)
    }

    fn answer(
        &mut self,
        asking: Asking<'_>,
        subject: &Subject,
        size: &[u64],
        has_run: bool,
    ) -> Answer {
        let (status, params, why) = match Search::first_in(asking.route, subject.device, size) {
            Err(error) => (Status::Nothing, String::new(), vec![error.to_string()]),
            Ok(search) => {
                let (row, _, hit) = search.found[0];
                let is_own = subject.own == Some(row.row.place)
                    && row.table.is_tuned(row.row)
                    && row.row.size == size;
                let status = match Status::of(&row, subject.own) {
                    _ if !has_run
                        && subject.own.is_some()
                        && search.origin(0) == Origin::Substitute =>
                    {
                        Status::Substitute
                    }
                    status if has_run && !is_own && status != Status::Pinned => Status::Unusable,
                    status => status,
                };
                let known = self.reasons.entry([hit.row, hit.rank]);
                let (mut why, is_best) = known.or_insert_with(|| reasons(&row)).clone();
                why.extend(search.notes(&subject.scope, 0));
                if has_run && !(is_own && is_best) {
                    why.extend(left_out(asking.context, &search));
                }
                (status, row.params().to_string(), why)
            }
        };
        Answer {
            status,
            params: self.texts.number(params),
            why: why
                .into_iter()
                .map(|text| self.texts.number(text))
                .collect(),
        }
    }
}
