//! A kernel's lookup as a plain `match`. Every arm is an answer of the runtime's own lookup.

use std::collections::BTreeSet;

use serde_json::json;

use super::field::{Field, fields};
use super::module::{ProblemField, problem, with_types};
use super::names::Names;
use crate::answer::{Route, Search};
use crate::devices::{Level, Place, PlaceId};
use crate::error::{Error, Result};
use crate::model::{Kernel, Type, precision};
use crate::runtime::doubt::Doubt;
use crate::runtime::lookup::Hit;
use crate::select::{KernelTable, Ruling, Sheet, Table};

/// Each combination of the keys' values is asked for on every device.
const MOST_KEY_COMBINATIONS: usize = 1024;

/// What one `match` tests: an expression, and each of its values with a pattern. The last stands for all others.
type Test = (String, Vec<(String, String)>);

struct Arms<'a> {
    table: &'a Table,
    source: &'a KernelTable,
    names: Names,
    /// Each parameter's index and field, in the order of the kernel's file.
    columns: Vec<(usize, Field)>,
    problem: Vec<ProblemField>,
}

/// The variable `rust_match` of a kernel's templates.
pub fn matched(table: &Table, source: &KernelTable, _: Option<&str>) -> Result<tera::Value> {
    let (kernel, order) = (&source.kernel, source.kernel.listed_order());
    let mut fields = fields(source, None, &order);
    fields.iter_mut().for_each(|f| f.may_be_blank = false);
    let arms = Arms {
        table,
        source,
        names: Names::new(table),
        columns: order.iter().map(|&at| (at, fields[at].clone())).collect(),
        problem: problem(kernel),
    };
    if kernel.axes.len() > 1 {
        let axes = kernel.axes.join(", ");
        return Err(arms.refusal(&format!("it has several size axes: {axes}")));
    }
    if let Some(rule) = source.sheets[0].rules.on_sizes.first() {
        let kind = if rule.is_ban { "ban" } else { "constraint" };
        return Err(arms.refusal(&format!("the {kind} `{}` names a size", rule.expr)));
    }
    let body = indented(&arms.by_tests(&arms.tests()?, &[])?);
    let module = with_types(json!({ "body": body }), kernel, &fields, &arms.problem);
    tera::Value::try_from_serializable(&module).map_err(Error::new)
}

impl Arms<'_> {
    fn refusal(&self, cause: &str) -> Error {
        let Kernel { name, file, .. } = &self.source.kernel;
        Error::new(format!(
            "rust-match cannot express kernel `{name}`, since {cause}"
        ))
        .in_file(file)
        .with_remedy("use the template `rust`, or choose the other kernels with --kernel")
    }

    /// The precision, then each key.
    fn tests(&self) -> Result<Vec<Test>> {
        let (kernel, sheets) = (&self.source.kernel, &self.source.sheets);
        let constants = self.names.precisions.iter();
        let patterns = constants.map(|name| format!("Precision::{name}"));
        let mut cases = Vec::from_iter(self.table.precisions.iter().cloned().zip(patterns));
        cases.sort_by_key(|case| case.0 == precision::ANY);
        let mut tests = vec![("precision".to_owned(), cases)];
        let fields = &self.problem[kernel.axes.len()..];
        for (key, (kind, field)) in kernel.keys.values().zip(fields).enumerate() {
            let mut subject = format!("problem.{}", field.field);
            let mut cases = ["true", "false"]
                .map(|flag| (flag.to_owned(), flag.to_owned()))
                .to_vec();
            if *kind != Type::Bool {
                // A ban or a failure may name a value that has no rows.
                let marks = sheets.iter().flat_map(|sheet| &sheet.marks);
                let conditions = marks.flat_map(|mark| &mark.conditions);
                let named = conditions
                    .filter(|named| named.0 as usize == key + 1)
                    .map(|named| &named.1);
                let values =
                    BTreeSet::from_iter(sheets.iter().map(|sheet| &sheet.keys[key]).chain(named));
                let other = String::from_iter(values.iter().map(|value| format!("{value}?")));
                // A `const fn` can match bytes, but no `str`.
                let bytes = |text: &String| format!("b\"{}\"", text.as_bytes().escape_ascii());
                let case = |value: &String| (value.clone(), bytes(value));
                cases = values.into_iter().chain([&other]).map(case).collect();
                subject += ".as_bytes()";
            }
            tests.push((subject, cases));
        }
        let counts = tests[1..].iter().map(|test| test.1.len());
        if counts.fold(1, usize::saturating_mul) > MOST_KEY_COMBINATIONS {
            return Err(self.refusal(&format!(
                "its keys have over {MOST_KEY_COMBINATIONS} combinations"
            )));
        }
        Ok(tests)
    }

    /// `settled` holds a value for each of the tests around this expression.
    fn by_tests(&self, tests: &[Test], settled: &[String]) -> Result<String> {
        let Some(((subject, cases), inner)) = tests.split_first() else {
            return self.by_device(&settled[0], &settled[1..]);
        };
        let arm = |(value, pattern): &(String, String)| {
            let settled = [settled, std::slice::from_ref(value)].concat();
            Ok((pattern.clone(), self.by_tests(inner, &settled)?))
        };
        let arms = cases.iter().map(arm).collect::<Result<_>>()?;
        Ok(merged(subject, arms))
    }

    fn by_device(&self, precision: &str, keys: &[String]) -> Result<String> {
        let route = Route::new(self.table, self.source, precision, keys)
            .ok_or_else(|| self.refusal(&format!("it has no rows for {precision}")))?;
        let arm = |place: PlaceId| {
            let device = self.table.directory.device(place);
            let mut search = Search::at(route, device, precision, keys);
            let arms = if self.source.kernel.axes.is_empty() {
                vec![(0, search.hit())]
            } else {
                stretches(route, |size| {
                    search.size = vec![size];
                    search.hit()
                })
            };
            let answer = |&(from, hit): &(u64, Hit)| Ok((from, self.answer(route, place, hit)?));
            let arms = arms.iter().map(answer).collect::<Result<_>>()?;
            let pattern = format!("Device::{}", self.names.places[place.index()]);
            Ok((pattern, self.by_size(arms)))
        };
        let arms = askable(self.table).map(arm).collect::<Result<_>>()?;
        Ok(merged("device", arms))
    }

    /// Each answer holds from its size on.
    fn by_size(&self, mut answers: Vec<(u64, String)>) -> String {
        answers.dedup_by(|next, last| next.1 == last.1);
        if answers.len() == 1 {
            return answers.remove(0).1;
        }
        let arm = |(index, (from, answer)): (usize, &(u64, String))| {
            let range = match answers.get(index + 1).map(|next| next.0 - 1) {
                Some(last) if last == *from => from.to_string(),
                Some(last) => format!("{from}..={last}"),
                None => format!("{from}.."),
            };
            (range, answer.clone())
        };
        written(
            &format!("problem.{}", self.problem[0].field),
            answers.iter().enumerate().map(arm),
        )
    }

    fn answer(&self, route: Route<'_>, place: PlaceId, hit: Hit) -> Result<String> {
        if hit.doubt == Doubt::Features {
            let title = self.table.directory.title(place);
            return Err(self.refusal(&format!(
                "the answer for {title} requires features, which only a query can state"
            )));
        }
        let config = &route.sheet.configs[hit.config as usize];
        let value = |(at, field): &(usize, Field)| {
            format!("{}: {}", field.field, field.literal(&config[*at]))
        };
        let values = Vec::from_iter(self.columns.iter().map(value)).join(", ");
        let fits = hit.doubt < Doubt::Hardware;
        let verdict = if fits { "fit" } else { "unfit" };
        Ok(format!("{verdict}(Params {{ {values} }})"))
    }
}

/// The places that a program can name. The global one comes last.
pub fn askable(table: &Table) -> impl Iterator<Item = PlaceId> {
    let directory = &table.directory;
    let is_askable =
        |(id, place): &(PlaceId, &Place)| directory.is_group(*id) || place.level == Level::Device;
    directory.all().filter(is_askable).map(|(id, _)| id)
}

/// What `ask` gives from each size on, for all sizes.
///
/// Between two sizes that the sheet names, each row only gets nearer or only farther. So a hit that has been overtaken
/// does not come back there, and halving finds every change.
fn stretches(route: Route<'_>, mut ask: impl FnMut(u64) -> Hit) -> Vec<(u64, Hit)> {
    let Sheet { marks, rows, .. } = route.sheet;
    let failed = marks.iter().filter_map(|mark| match &mark.ruling {
        Ruling::Failed(size, _) => Some(size),
        _ => None,
    });
    let named = rows.iter().map(|row| &row.size).chain(failed).flatten();
    let around = named.flat_map(|&size| [size.saturating_sub(1), size, size.saturating_add(1)]);
    let kind = |hit: Hit| (hit.row, hit.config, hit.doubt, hit.tier, hit.is_far);
    let (mut last, mut known) = (ask(0), 0);
    let mut found = vec![(0, last)];
    for end in BTreeSet::from_iter(around.chain([u64::MAX])) {
        let at_end = ask(end);
        while kind(last) != kind(at_end) {
            let mut changed = end;
            while changed - known > 1 {
                match known.midpoint(changed) {
                    middle if kind(ask(middle)) == kind(last) => known = middle,
                    middle => changed = middle,
                }
            }
            (last, known) = (ask(changed), changed);
            found.push((changed, last));
        }
        known = end;
    }
    found
}

/// A `match` in which equal arms are one. Those that equal the last become `_`.
fn merged(subject: &str, mut arms: Vec<(String, String)>) -> String {
    let rest = arms.pop().unwrap_or_default().1;
    let mut shared: Vec<(String, String)> = Vec::new();
    for (pattern, body) in arms.into_iter().filter(|arm| arm.1 != rest) {
        match shared.iter_mut().find(|arm| arm.1 == body) {
            Some(arm) => arm.0 += &format!("\n| {pattern}"),
            None => shared.push((pattern, body)),
        }
    }
    if shared.is_empty() {
        return rest;
    }
    written(subject, shared.into_iter().chain([("_".to_owned(), rest)]))
}

fn written(subject: &str, arms: impl Iterator<Item = (String, String)>) -> String {
    let arms = String::from_iter(arms.map(|(pattern, body)| format!("\n{pattern} => {body},")));
    format!("match {subject} {{{}\n}}", indented(&arms))
}

fn indented(text: &str) -> String {
    text.replace('\n', "\n    ")
}
