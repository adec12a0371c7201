//! Sorts the rows of a table into runs, once each column has its role.

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use super::cells::{self, Status};
use super::columns::Readings;
use super::decimals::{self, Marks};
use super::names::{self, Hint};
use super::outcome::{Verdicts, outcome};
use super::table::{Column, Table, at_line};
use crate::error::{Error, Result};
use crate::import::draft::unfit;
use crate::import::{COMPUTE_UNITS, Draft, Input, Item, RATE, private, rows};
use crate::model::{Kernel, Measurements, Outcome, Parameter, Role, Type, Value, key_value};
use crate::text;

/// One table of one kernel.
struct Reader<'a> {
    table: &'a Table,
    name: &'a str,
    kernel: Option<&'a Kernel>,
    input: &'a Input<'a>,
    readings: &'a Readings,
    columns: Vec<(&'a Column, &'a Role)>,
    /// One, unless each is a variant's or a repeat's. None in a table of winners.
    measures: Vec<(&'a Column, &'a Role)>,
    decimal_comma: bool,
    /// The keys whose paths are cut to their files' names. Where that would make two alike, private ones are refused.
    paths: Vec<&'a String>,
}

/// A parameter's column, with each of its values read.
struct Setting<'a> {
    name: &'a str,
    column: &'a Column,
    values: Vec<Value>,
    kind: Option<Type>,
    /// The kernel's parameter, if that lists its values.
    declared: Option<&'a Parameter>,
    /// An earlier release took some of its text for numbers.
    is_reread: bool,
}

pub fn drafts(
    table: &Table,
    name: &str,
    readings: &Readings,
    input: &Input<'_>,
) -> Result<Vec<Draft>> {
    let columns = Vec::from_iter(
        table
            .columns
            .iter()
            .map(|column| (column, &readings[&column.name].role)),
    );
    let mut measures = Vec::from_iter(
        columns
            .iter()
            .copied()
            .filter(|(_, role)| matches!(role, Role::Variant(..))),
    );
    if measures.is_empty() {
        let all = || {
            columns
                .iter()
                .copied()
                .filter(|(_, role)| role.is_measure())
        };
        measures.extend(all().filter(|(column, _)| names::is_one_repeat(&column.name)));
        let flagged = Vec::from_iter(
            all()
                .map(|(column, _)| &column.name)
                .filter(|name| readings[*name].order == 0),
        );
        if let [first, second, ..] = flagged[..]
            && measures.len() < flagged.len()
        {
            return Err(Error::new(format!(
                "both `{first}` and `{second}` are to rank the rows"
            ))
            .with_remedy("keep one, or give each its variant's name, as in time_ms.naive"));
        }
        if measures.len() < 2 {
            measures = Vec::from_iter(all().min_by_key(|(column, _)| readings[&column.name].order));
        }
    }
    let kernel = input.options.kernels.get(name);
    let decimal_comma = has_decimal_commas(table, &measures)?;
    let stays_apart = |column: &Column| {
        FxHashSet::from_iter(
            column
                .values
                .iter()
                .map(|value| private::without_folders(value)),
        )
        .len()
            == column.values.len()
    };
    let keys = columns
        .iter()
        .filter(|(column, role)| matches!(role, Role::Key(_)) && stays_apart(column));
    let paths = keys.map(|(column, _)| &column.name).collect();
    Reader {
        paths,
        table,
        name,
        kernel,
        input,
        readings,
        columns,
        measures,
        decimal_comma,
    }
    .read()
}

fn has_decimal_commas(table: &Table, measures: &[(&Column, &Role)]) -> Result<bool> {
    let Some(delimiter) = table.delimiter else {
        return Ok(false);
    };
    let mut marks = Marks::default();
    for (column, _) in measures {
        for row in table.rows() {
            let (time, line) = (cells::split_unit(column.cell(row)).0, table.lines[row]);
            marks.add(time, line).map_err(|error| error.at_line(line))?;
        }
    }
    marks
        .is_comma(delimiter)
        .map_err(|(time, line)| decimals::ambiguous(time).at_line(line))
}

impl<'a> Reader<'a> {
    fn read(&self) -> Result<Vec<Draft>> {
        let table = self.table;
        let (settings, verdicts) = (self.settings()?, self.verdicts()?);
        let with = |wanted: Role| {
            self.columns
                .iter()
                .find(|(_, role)| **role == wanted)
                .map(|found| found.0)
        };
        let (units, tolerances) = (with(Role::Unit), with(Role::Tolerance));
        let is_shared = |role: &Role| {
            matches!(
                role,
                Role::Label(_) | Role::Size(_) | Role::Shape | Role::Key(_) | Role::ComputeUnits
            )
        };
        let shared = Vec::from_iter(
            self.columns
                .iter()
                .filter(|(_, role)| is_shared(role))
                .map(|found| found.0),
        );
        let mut names = Vec::from_iter(settings.iter().map(|setting| setting.name));
        names
            .extend(matches!(self.measures[..], [(_, Role::Variant(..)), ..]).then_some("variant"));
        rows::check_names(names.iter().copied()).map_err(|error| at_line(error, table.line))?;

        let (mut drafts, mut by_cells, mut by_meaning) = (
            Vec::<Draft>::new(),
            FxHashMap::default(),
            FxHashMap::default(),
        );
        let mut is_reread = table.is_reread || settings.iter().any(|setting| setting.is_reread);
        let (mut place, mut lost) = (Vec::new(), Vec::new());
        for row in table.rows() {
            let tolerance = tolerances.and_then(|column| cells::number(column.cell(row)));
            let statuses = verdicts
                .iter()
                .map(|(column, verdicts)| verdicts.status(column.index(row), tolerance));
            let status = statuses.fold(Status::Unstated, |worst, status| {
                if status > worst { status } else { worst }
            });
            let unit = units.map_or("", |column| column.cell(row));
            for measure in self
                .measures
                .iter()
                .map(Some)
                .chain(self.measures.is_empty().then_some(None))
            {
                let mut add = || {
                    let found = match measure {
                        Some((column, role)) => {
                            outcome(status, (role, column.cell(row)), unit, self.decimal_comma)?
                        }
                        None if matches!(status, Status::Unstated | Status::Ok) => {
                            return Err(no_measure(table));
                        }
                        None => outcome(status, (&Role::Cost, ""), "", false)?,
                    };
                    // Earlier releases found fewer failures.
                    is_reread |= status == Status::Failed;
                    let Some(found) = found else { return Ok(()) };
                    if let (Outcome::Failed, Some((column, _))) = (found, measure)
                        && status != Status::Failed
                        && cells::is_number_in_words(column.cell(row))
                    {
                        lost.push((table.lines[row], column.cell(row)));
                    }
                    place.clear();
                    place.extend(shared.iter().map(|column| column.index(row)));
                    let at = match by_cells.get(&place) {
                        Some(&at) => at,
                        None => {
                            // `128` and `128.0` are one size.
                            let draft = self.new_draft(row, &names)?;
                            let at = match by_meaning
                                .entry(format!("{:?}", (&draft.device, &draft.run, &draft.unnamed)))
                            {
                                Entry::Occupied(known) => *known.get(),
                                Entry::Vacant(new) => {
                                    self.input.begin_run()?;
                                    drafts.push(draft);
                                    *new.insert(drafts.len() - 1)
                                }
                            };
                            *by_cells.entry(place.clone()).or_insert(at)
                        }
                    };
                    let draft = &mut drafts[at];
                    for setting in &settings {
                        if let Some((kernel, parameter)) = self.kernel.zip(setting.declared)
                            && draft.objection.is_none()
                        {
                            let value = &setting.values[setting.column.index(row)];
                            let refusal = parameter.admit(value, &kernel.file).err();
                            draft.objection = refusal.map(|error| at_line(error, table.lines[row]));
                        }
                        if let Some(kind) =
                            setting.column.stated[setting.column.index(row)].or(setting.kind)
                        {
                            rows::declare(&mut draft.shape.declared, setting.name, kind);
                        }
                    }
                    let variant = match measure {
                        Some((_, Role::Variant(_, name))) => Some(Value::from_text(name)),
                        _ => None,
                    };
                    let values = settings
                        .iter()
                        .map(|setting| &setting.values[setting.column.index(row)]);
                    draft.run.measurements.push(values.chain(&variant), found);
                    Ok(())
                };
                add().map_err(|error| {
                    at_line(
                        error,
                        if measure.is_none() && row == 0 {
                            table.line
                        } else {
                            table.lines[row]
                        },
                    )
                })?;
            }
        }
        drafts
            .iter_mut()
            .for_each(|draft| draft.is_reread = is_reread);
        self.warn_of_lost_times(&lost);
        self.object_to_gaps(&mut drafts);
        let empty = settings
            .iter()
            .filter(|setting| setting.values.iter().all(Value::is_absent));
        if let Some(first) = drafts.first_mut() {
            first
                .shape
                .declared
                .extend(empty.map(|setting| rows::optional(setting.name, "")));
        }
        Ok(drafts)
    }

    fn located(&self, column: &'a Column) -> impl Fn((Error, usize)) -> Error + use<'a> {
        let table = self.table;
        move |(error, value)| at_line(error, table.line_of(column, value))
    }

    fn settings(&self) -> Result<Vec<Setting<'a>>> {
        let mut settings = Vec::new();
        for &(column, role) in &self.columns {
            let name = match role {
                Role::Parameter(name) => name,
                Role::Text => &column.name,
                _ => continue,
            };
            let cells = || column.values.iter().map(|value| &**value);
            let known = self
                .kernel
                .and_then(|kernel| Some(&kernel.parameters[kernel.parameter(name)?]));
            let is_number = self.readings[&column.name].is_stated;
            let is_text = *role == Role::Text
                || self.table.is_typed
                || cells::are_text(cells(), is_number, self.decimal_comma)
                    .map_err(self.located(column))?
                || known.is_some_and(|known| known.kind == Type::String);
            let mut is_reread = false;
            let value = |cell: &str| match cells::value(cell, self.decimal_comma) {
                Ok(loose) if !self.table.is_typed && (!is_text || loose.is_absent()) => loose,
                loose => {
                    is_reread |= !self.table.is_typed
                        && loose.is_ok_and(|loose| loose != Value::from_text(cell));
                    Value::from_text(cell)
                }
            };
            let values = cells().map(value).collect();
            settings.push(Setting {
                name,
                column,
                values,
                kind: (*role == Role::Text).then_some(Type::String),
                declared: known.filter(|known| !known.values.is_empty()),
                is_reread,
            });
        }
        Ok(settings)
    }

    fn verdicts(&self) -> Result<Vec<(&'a Column, Verdicts)>> {
        let mut verdicts = Vec::new();
        for &(column, role) in &self.columns {
            // A kernel that has `correct` as a parameter keeps it, and a wrong result still must not win.
            let is_listed = |kernel: &Kernel| {
                kernel.parameter(&column.name).is_some()
                    && !kernel.columns.contains_key(&column.name)
            };
            let is_verdict = self.kernel.is_some_and(is_listed)
                && column.preset.is_none()
                && self.input.options.role(&column.name).is_none()
                && names::hint(&column.name) == Hint::Correct
                && column.values[1..]
                    .iter()
                    .all(|cell| cells::truth(cell).is_some());
            let found = Verdicts::of(column, if is_verdict { &Role::Correct } else { role });
            verdicts.extend(
                found
                    .map_err(self.located(column))?
                    .map(|found| (column, found)),
            );
        }
        Ok(verdicts)
    }

    fn new_draft(&self, row: usize, parameters: &[&str]) -> Result<Draft> {
        let options = self.input.options;
        let mut draft = Draft::default();
        let (device, run, shape) = (&mut draft.device, &mut draft.run, &mut draft.shape);
        self.name.clone_into(&mut run.kernel);
        run.header.extend(
            self.table
                .header
                .iter()
                .map(|(name, value)| ((*name).to_owned(), value.clone())),
        );
        shape.listed = parameters.iter().map(|name| (*name).to_owned()).collect();
        run.measurements = Measurements::new(shape.listed.clone());
        match self.measures[..] {
            [(column, Role::Rate | Role::Cost)] => {
                _ = run
                    .header
                    .insert(RATE.to_owned(), column.name.to_lowercase())
            }
            [(_, Role::Variant(None, _)), ..] => {
                _ = run.header.insert(RATE.to_owned(), RATE.to_owned())
            }
            _ => {}
        }
        let stated = |label| {
            let column = self
                .columns
                .iter()
                .find(|(_, role)| **role == Role::Label(label));
            column
                .map(|(column, _)| column.cell(row))
                .filter(|cell| !cell.is_empty())
        };
        // A browser tells the vendor and the generation, and keeps the name to itself.
        if let (Some(vendor), Some(architecture)) = (stated("vendor"), stated("architecture")) {
            device.name = format!("{vendor} {architecture}");
        }
        for &(column, role) in &self.columns {
            let cell = column.cell(row);
            match role {
                Role::Label("device") if cell.is_empty() && !device.name.is_empty() => {}
                Role::Label(label @ ("kernel" | "device")) if cell.is_empty() => {
                    let given = if *label == "kernel" {
                        &options.kernel
                    } else {
                        &options.device.name
                    };
                    if given.is_empty() && column.preset.is_none() {
                        return Err(Error::new(format!("the row names no {label}")).with_remedy(
                            format!("fill it in, or pass --{label} NAME for all rows"),
                        ));
                    }
                }
                _ if cell.is_empty() => {}
                Role::Label(label) => {
                    let is_dtype =
                        *label == "precision" && !column.name.eq_ignore_ascii_case(label);
                    let field = match *label {
                        "device" => &mut device.name,
                        "vendor" => &mut device.vendor,
                        "type" => &mut device.kind,
                        "architecture" => &mut device.architecture,
                        "precision" => &mut run.precision,
                        "backend" => &mut run.backend,
                        "revision" => &mut run.revision,
                        _ => continue,
                    };
                    cell.strip_prefix("torch.")
                        .filter(|_| is_dtype)
                        .unwrap_or(cell)
                        .clone_into(field);
                }
                Role::Size(axis) => {
                    run.sizes.extend(
                        cells::size(&column.name, cell, self.decimal_comma)?
                            .map(|size| (axis.clone(), size)),
                    );
                    // In the order of the columns, since the first matters most.
                    shape.axes.push(axis.clone());
                }
                Role::Shape => {
                    let no_shape = || {
                        Error::new(format!("`{}` is `{cell}`", column.name))
                            .with_remedy("write a shape as 512x512")
                    };
                    draft.unnamed.extend(
                        cells::shape(cell)
                            .ok_or_else(no_shape)?
                            .into_iter()
                            .map(Item::Size),
                    );
                    draft.tuned_by_size = true;
                }
                Role::Key(key) => {
                    let is_cut = self.paths.contains(&&column.name);
                    run.keys.insert(
                        key.clone(),
                        key_value(if is_cut {
                            private::without_folders(cell)
                        } else {
                            cell
                        }),
                    );
                }
                Role::ComputeUnits => {
                    _ = run.header.insert(COMPUTE_UNITS.to_owned(), cell.to_owned())
                }
                _ => {}
            }
        }
        Ok(draft)
    }

    /// An empty size where other rows have one is more likely a mistake than another problem.
    fn object_to_gaps(&self, drafts: &mut [Draft]) {
        for &(column, role) in &self.columns {
            let Role::Size(axis) = role else { continue };
            let is_given = self
                .input
                .options
                .sizes
                .iter()
                .any(|given| given.0.eq_ignore_ascii_case(axis));
            let lacking = drafts
                .iter_mut()
                .find(|draft| !draft.run.sizes.contains_key(axis));
            if let Some(draft) = lacking.filter(|_| !is_given && column.values.len() > 1) {
                let error = Error::new(format!(
                    "`{}` is empty, and other rows of this kernel have that size",
                    column.name
                ));
                draft.objection = Some(self.located(column)((
                    error.with_remedy("fill it in, or remove the row"),
                    0,
                )));
            }
        }
    }

    /// A word in place of a time is a failure, but `about 0.4` was hardly meant as one.
    fn warn_of_lost_times(&self, lost: &[(usize, &str)]) {
        if let Some(((line, cell), others)) = lost.split_first() {
            let more = match others.len() {
                0 => String::new(),
                count => format!(", with {count} more like it"),
            };
            let cause = format!(
                "{}: line {line}: `{cell}` is not a number, so it counts as a failure{more}",
                self.input.path
            );
            self.input
                .warn("not-a-number", cause, "write the number alone, or `failed`");
        }
    }
}

fn no_measure(table: &Table) -> Error {
    let garbled = table
        .columns
        .iter()
        .find_map(|column| unfit(&column.name, None));
    garbled.unwrap_or_else(|| {
        Error::new(format!(
            "none of the columns gives a time: {}",
            text::some_of(&table.names(), 20)
        ))
        .with_remedy(
            "pass --column NAME=time_ms (or time_us, time_ns, time_s, rate, cost); \
             a table without times needs a column `status` that says `winner`",
        )
    })
}
