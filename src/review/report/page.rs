//! Gathers the page's data, and puts it into one file with the script and the style.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::answers::{Answers, Asking, Status};
use super::fallbacks::{self, Cost, Fallback, measured};
use super::folding::folding;
use super::gaps::{self, Gap, Loss};
use super::pool::Pool;
use super::runs::{self, RunLine};
use super::subjects::{Subject, Subjects};
use crate::answer::Route;
use crate::devices::{Level, PlaceId};
use crate::error::{Error, Result};
use crate::model::{Scope, pairs, precision};
use crate::review::check::check_table;
use crate::review::diff::whom;
use crate::review::finding::{Finding, Findings};
use crate::select::{KernelTable, Sheet, Table};
use crate::{parallel, text};

const TEMPLATE: &str = include_str!("../../../templates/report/page.html.tera");
const STYLE: &str = include_str!("../../../templates/report/style.css");
/// They share one scope, and the last starts the page.
const SCRIPTS: [&str; 15] = [
    include_str!("../../../templates/report/data.js"),
    include_str!("../../../templates/report/fold.js"),
    include_str!("../../../templates/report/names.js"),
    include_str!("../../../templates/report/words.js"),
    include_str!("../../../templates/report/filter.js"),
    include_str!("../../../templates/report/memory.js"),
    include_str!("../../../templates/report/elements.js"),
    include_str!("../../../templates/report/sizes.js"),
    include_str!("../../../templates/report/answers.js"),
    include_str!("../../../templates/report/devices.js"),
    include_str!("../../../templates/report/gaps.js"),
    include_str!("../../../templates/report/doubts.js"),
    include_str!("../../../templates/report/fallbacks.js"),
    include_str!("../../../templates/report/runs.js"),
    include_str!("../../../templates/report/main.js"),
];

#[derive(Serialize)]
struct Data<'a> {
    /// Each way to write a precision, and its usual name.
    precisions: BTreeMap<&'a str, &'a str>,
    folding: serde_json::Value,
    subjects: &'a [Subject],
    kernels: Vec<KernelData<'a>>,
    gaps: GapList<'a>,
    findings: Vec<FindingLine<'a>>,
    overrides: Vec<Override<'a>>,
}

#[derive(Serialize)]
struct KernelData<'a> {
    name: &'a str,
    axes: &'a [String],
    /// Why no code can be generated for it.
    gap: Option<String>,
    sheets: Vec<SheetData<'a>>,
    /// Each precision without data, and the one whose rows it takes.
    borrowed: Vec<(&'a str, &'a str)>,
    #[serde(flatten)]
    answers: Answers,
    #[serde(skip)]
    costs: BTreeMap<Level, Cost>,
    /// That of its global fallbacks, in words.
    loss: Option<String>,
    fallbacks: Vec<Fallback>,
    runs: Vec<RunLine>,
}

#[derive(Serialize)]
struct SheetData<'a> {
    precision: &'a str,
    keys: Vec<String>,
    /// For each subject.
    blocks: Vec<usize>,
}

/// What `tunedb list gaps` gives, in its order, with numbers for what repeats.
#[derive(Default, Serialize)]
struct GapList<'a> {
    lines: Vec<GapLine<'a>>,
    texts: Pool<String>,
    /// Lists of a size and its weight.
    lacks: Pool<Vec<(usize, u64)>>,
    notes: BTreeMap<String, Vec<String>>,
}

#[derive(Serialize)]
struct GapLine<'a> {
    kernel: &'a str,
    sheet: usize,
    device: usize,
    status: Status,
    loss: Option<usize>,
    lacks: usize,
}

impl<'a> GapList<'a> {
    fn add(&mut self, gap: &'a Gap) {
        let lacks = gap.lacks.iter();
        let lacks = lacks.map(|lack| (self.texts.number(pairs(&lack.size)), lack.weight));
        self.lines.push(GapLine {
            lacks: self.lacks.number(lacks.collect()),
            kernel: &gap.location.kernel,
            sheet: gap.sheet,
            device: gap.subject,
            status: gap.status,
            loss: gap.loss.map(|loss| self.texts.number(loss.to_string())),
        });
    }
}

#[derive(Serialize)]
struct FindingLine<'a> {
    error: bool,
    #[serde(flatten)]
    finding: &'a Finding,
    runs: &'a [String],
}

#[derive(Serialize)]
struct Override<'a> {
    pin: bool,
    kernel: &'a str,
    rule: String,
    scope: String,
    precision: &'a str,
    reason: &'a str,
    /// The subjects that it holds for.
    subjects: Vec<usize>,
}

impl Table {
    /// One HTML page about the database, which needs no network.
    ///
    /// # Errors
    ///
    /// If the database is an export.
    pub fn report(&self) -> Result<String> {
        self.contents.require_measurements()?;
        let subjects = Subjects::of(self);
        let kernels = parallel::map(&self.kernels, |source| kernel_data(self, source, &subjects));
        let costs = Vec::from_iter(kernels.iter().map(|kernel| &kernel.costs));
        let ranked = gaps::rank(self, &subjects, &costs);
        let mut gaps = GapList {
            notes: ranked.notes,
            ..GapList::default()
        };
        ranked.gaps.iter().for_each(|gap| gaps.add(gap));
        let mut found = Findings::default();
        check_table(self, &mut found)?;
        let findings = [(true, &found.errors), (false, &found.warnings)]
            .into_iter()
            .flat_map(|(error, findings)| {
                findings.iter().map(move |finding| FindingLine {
                    error,
                    finding,
                    runs: &finding.runs,
                })
            });
        let usual = precisions(self).into_iter().map(|name| (name, name));
        let spelled = (precision::SPELLINGS.iter())
            .flat_map(|(name, all)| all.iter().map(|spelling| (*spelling, *name)));
        let data = Data {
            precisions: usual.chain(spelled).collect(),
            folding: folding(&self.directory),
            gaps,
            subjects: &subjects.all,
            kernels,
            findings: findings.collect(),
            overrides: overrides(self, &subjects),
        };
        // Without `<`, no name can end the element that holds the data.
        let data = serde_json::to_string(&data)
            .map_err(Error::new)?
            .replace('<', "\\u003c");

        let devices = Vec::from_iter(
            self.cards()
                .into_iter()
                .map(|card| self.directory.title(card)),
        );
        let mut context = tera::Context::new();
        context.insert("summary", &summary(self, devices.len()));
        context.insert("devices", &devices);
        context.insert("style", STYLE);
        context.insert("data", &data);
        context.insert("script", &SCRIPTS.join("\n"));
        tera::Tera::one_off(TEMPLATE, &context, true).map_err(Error::new)
    }
}

/// Those that a reader may ask for.
fn precisions(table: &Table) -> BTreeSet<&str> {
    let named = table.precisions.iter().map(String::as_str);
    let all = named.chain(precision::STANDARD.map(|standard| standard.0));
    all.filter(|name| *name != precision::ANY).collect()
}

fn summary(table: &Table, devices: usize) -> String {
    let runs = || table.contents.runs().map(|(_, run)| run);
    let counts = [
        (devices, "device"),
        (table.kernels.len(), "kernel"),
        (runs().count(), "run"),
        (
            runs().map(|run| run.measurements.len()).sum(),
            "measurement",
        ),
    ];
    let counts = counts.map(|(count, noun)| text::count(count, noun));
    format!("{}; policy {}", counts.join(", "), table.policy.name())
}

fn kernel_data<'a>(
    table: &'a Table,
    source: &'a KernelTable,
    subjects: &Subjects,
) -> KernelData<'a> {
    let (kernel, mut answers) = (&source.kernel, Answers::default());
    let context = table.context(kernel);
    let sheet_data = |sheet: &'a Sheet| {
        let keys = kernel
            .keys
            .keys()
            .zip(&sheet.keys)
            .filter(|(_, value)| !value.is_empty());
        SheetData {
            precision: &sheet.precision,
            keys: keys
                .map(|(name, value)| format!("{name}={value}"))
                .collect(),
            blocks: answers.add(
                Asking {
                    route: Route::to(table, source, sheet),
                    context: &context,
                },
                &subjects.all,
            ),
        }
    };
    let sheets = measured(source).map(sheet_data).collect();
    let borrowed = precisions(table).into_iter().filter_map(|precision| {
        let measured = &table.route(source, precision)?.0[0].measured;
        (measured != precision).then_some((precision, measured.as_str()))
    });

    let (fallbacks, costs) = fallbacks::rate(table, source, subjects);
    KernelData {
        name: &kernel.name,
        axes: &kernel.axes,
        gap: source.gap(),
        sheets,
        borrowed: borrowed.collect(),
        loss: Loss::at(Level::Global, &costs).map(|loss| loss.to_string()),
        costs,
        fallbacks,
        runs: runs::list(table, source, subjects, &mut answers.texts),
        answers,
    }
}

fn overrides<'a>(table: &'a Table, subjects: &Subjects) -> Vec<Override<'a>> {
    let (contents, directory) = (&table.contents, &table.directory);
    let line = |pin, kernel, rule, scope: &'a Scope, reason| {
        let covered = directory.covered(scope);
        let is_covered = |place: PlaceId| {
            directory
                .lineage(place)
                .any(|place| covered.contains(&place))
        };
        let held = subjects
            .numbers
            .iter()
            .filter(|(place, _)| is_covered(**place));
        Override {
            pin,
            kernel,
            rule,
            scope: whom(scope),
            precision: &scope.precision,
            reason,
            subjects: held.map(|(_, number)| *number).collect(),
        }
    };
    let pins = contents.overrides.pins.iter().filter_map(|pin| {
        let rule = contents.kernels.get(&pin.kernel)?.describe(&pin.config);
        Some(line(true, &pin.kernel, rule, &pin.scope, &pin.reason))
    });
    let bans = contents.overrides.bans.iter();
    let bans = bans.map(|ban| {
        line(
            false,
            &ban.kernel,
            ban.rule.expr.to_string(),
            &ban.scope,
            &ban.reason,
        )
    });
    pins.chain(bans).collect()
}
