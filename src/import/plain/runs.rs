//! Sorts the rows of a table into runs, once each column has its role.

use rustc_hash::FxHashMap;

use super::cells::{self, Status};
use super::kernels;
use super::names::{self, Hint};
use super::outcome::{Verdicts, has_decimal_commas, outcome};
use super::survey::{Field, Survey};
use super::table::{Column, Table};
use crate::error::{Error, Result};
use crate::import::draft::unfit;
use crate::import::{COMMAND, COMPUTE_UNITS, Draft, Input, Item, RATE, Shared};
use crate::import::{formats, private, rows};
use crate::model::{DeviceInfo, Keys, Measurements, Outcome, Parameter, Role, Sizes, Type, Value};
use crate::{model, text};

/// One of the table's columns, and what is known of it.
type Settled<'a> = (&'a Column, &'a Field<'a>);

/// One table of one kernel.
struct Reader<'a> {
    table: &'a Table,
    survey: &'a Survey<'a>,
    input: Input<'a>,
    columns: Vec<Settled<'a>>,
    /// One, unless each is a variant's or a repeat's. None in a table of winners.
    measures: Vec<Settled<'a>>,
    decimal_comma: bool,
    /// The keys whose paths are cut to their files' names. Where that would make two alike, private ones are refused.
    paths: Vec<&'a str>,
    drafts: Vec<Draft>,
    /// Each draft's index, by the cells that say which run a row belongs to.
    by_cells: FxHashMap<Vec<usize>, usize>,
    /// The same by what those cells mean, since `128` and `128.0` are one size.
    by_meaning: FxHashMap<Meaning, usize>,
}

/// All that a table's cells say of a run. The labels are its precision, backend, revision and compute units.
type Meaning = (DeviceInfo, [String; 4], Sizes, Keys, Vec<Item>);

/// A parameter's column, with each of its values read.
struct Setting<'a> {
    name: &'a str,
    column: &'a Column,
    values: Vec<Value>,
    kind: Option<Type>,
    /// The kernel's parameter and its file, if that lists its values.
    declared: Option<(&'a Parameter, &'a str)>,
    /// An earlier release took some of its text for numbers.
    is_reread: bool,
}

/// None for a harness's benchmark that tunes nothing.
pub fn drafts(table: &Table, survey: &Survey<'_>, shared: &Shared) -> Result<Option<Vec<Draft>>> {
    let input = Input::new(&table.path, survey.options, shared);
    let field = |column: &Column| survey.find(|field| field.name == column.name);
    let columns = table.columns.iter();
    let columns = Vec::from_iter(columns.filter_map(|column| Some((column, field(column)?))));
    let measures = measures(&columns, &input)?;
    let keys = columns
        .iter()
        .filter(|own| matches!(own.1.role(), Role::Key(_)));
    let paths = keys.filter(|(column, _)| private::stay_apart(&column.values));
    let reader = Reader {
        table,
        survey,
        input,
        decimal_comma: has_decimal_commas(table, measures.iter().map(|measure| measure.0))?,
        paths: paths.map(|(_, field)| field.name).collect(),
        columns,
        measures,
        drafts: Vec::new(),
        by_cells: FxHashMap::default(),
        by_meaning: FxHashMap::default(),
    };
    let mut drafts = reader.read()?;
    if let Some(first) = drafts.first_mut() {
        let flagged = |name: &str| Some((name.to_owned(), input.role(name)?.clone()));
        let shape = first.shape.edit();
        shape.columns = table.names().filter_map(flagged).collect();
        shape.leave_out.clone_from(&survey.options.leave_out);
        let is_bare = shape.listed.is_empty() && table.is_foreign;
        if is_bare && kernels::column(table, survey.options).is_some() {
            return Ok(None);
        }
    }
    let mut drafts = formats::finish(drafts, &input)?;
    for draft in drafts.iter_mut().filter(|draft| draft.objection.is_some()) {
        if let Some((text, error)) = draft.unfit_text() {
            let cell = |column: &Column| column.texts().position(|value| value.contains(&text));
            let found = table.columns.iter().find_map(|own| Some((own, cell(own)?)));
            draft.objection = Some(match found {
                Some((column, value)) => table.locate(error, column, value),
                None => error.at_line(table.line),
            });
        }
    }
    Ok(Some(drafts))
}

/// The variants' columns, or the repeats', or else the one measure that a flag names or that is best to go by.
fn measures<'a>(columns: &[Settled<'a>], input: &Input<'_>) -> Result<Vec<Settled<'a>>> {
    let all = columns.iter().filter(|own| own.1.role().is_measure());
    let those = |test: &dyn Fn(&Field<'_>) -> bool| {
        Vec::from_iter(all.clone().copied().filter(|own| test(own.1)))
    };
    let variants = those(&|field| matches!(field.role(), Role::Variant(..)));
    let repeats = those(&|field| names::is_one_repeat(field.name));
    let flagged = those(&|field| input.options.role(field.name).is_some());
    let rank = |(_, field): &&Settled<'_>| match field.hint {
        Hint::Time { rank, .. } => *rank,
        _ => 0,
    };
    match flagged[..] {
        _ if !variants.is_empty() => Ok(variants),
        [(first, _), (second, _), ..] if repeats.len() < flagged.len() => {
            let (first, second) = (&first.name, &second.name);
            let cause = format!("both `{first}` and `{second}` are to rank the rows");
            let remedy = "keep one, or give each its variant's name, as in time_ms.naive";
            Err(Error::new(cause).with_remedy(remedy))
        }
        _ if repeats.len() > 1 => Ok(repeats),
        [] => Ok(Vec::from_iter(all.min_by_key(rank).copied())),
        _ => Ok(flagged),
    }
}

impl<'a> Reader<'a> {
    fn read(mut self) -> Result<Vec<Draft>> {
        let table = self.table;
        let settings = self.columns.iter().filter(|own| own.1.is_parameter());
        let settings: Vec<_> = settings
            .map(|own| self.setting(*own))
            .collect::<Result<_>>()?;
        let verdicts = Verdicts::of(table, &self.columns, self.survey)?;
        let template = self.template(&settings)?;
        let mut is_reread = table.is_reread || settings.iter().any(|setting| setting.is_reread);
        let (mut place, mut lost) = (Vec::new(), Vec::new());
        for row in table.rows() {
            let (line, status) = (table.lines[row], verdicts.status(row));
            let located = |error: Error| error.at_line(line);
            // Earlier releases found fewer failures.
            is_reread |= status == Status::Failed;
            if self.measures.is_empty() && matches!(status, Status::Unstated | Status::Ok) {
                return Err(no_measure(table).at_line(if row == 0 { table.line } else { line }));
            }
            for at in 0..self.measures.len().max(1) {
                let (role, cell) = match self.measures.get(at) {
                    Some(&(column, field)) => (field.role(), column.cell(row)),
                    None => (&Role::Cost, ""),
                };
                let unit = self.cell(&Role::Unit, row);
                let found = outcome(status, role, cell, unit, self.decimal_comma);
                let Some(found) = found.map_err(located)? else {
                    continue;
                };
                let is_lost = found == Outcome::Failed && status != Status::Failed;
                lost.extend((is_lost && cells::is_number_in_words(cell)).then_some((line, cell)));
                let draft = self
                    .draft_for(row, &template, &mut place)
                    .map_err(located)?;
                for setting in &settings {
                    setting.check(draft, row, line);
                }
                let variant = match role {
                    Role::Variant(_, name) => Some(Value::from_text(name)),
                    _ => None,
                };
                let values = settings
                    .iter()
                    .map(|own| &own.values[own.column.index(row)]);
                draft.run.measurements.push(values.chain(&variant), found);
            }
        }
        for draft in &mut self.drafts {
            draft.is_reread = is_reread;
        }
        self.warn_of_lost_times(&lost);
        self.object_to_gaps();
        let empty = settings
            .iter()
            .filter(|own| own.values.iter().all(Value::is_absent));
        if let Some(first) = self.drafts.first_mut() {
            let shape = first.shape.edit();
            empty.for_each(|setting| shape.declare_optional(setting.name, Type::INTEGER, ""));
        }
        Ok(self.drafts)
    }

    /// The row's cell in the column with this role, if there is one.
    fn cell(&self, role: &Role, row: usize) -> &'a str {
        let found = self.columns.iter().find(|own| own.1.role() == role);
        found.map_or("", |(column, _)| column.cell(row))
    }

    fn setting(&self, (column, field): Settled<'a>) -> Result<Setting<'a>> {
        let (name, kind) = match field.role() {
            Role::Parameter(name) => (name, None),
            _ => (&column.name, Some(Type::String)),
        };
        let kernel = self.survey.kernel;
        let known =
            kernel.and_then(|own| Some((&own.parameters[own.parameter(name)?], &*own.file)));
        let (comma, is_typed) = (self.decimal_comma, self.table.is_typed);
        let is_number = field.is_stated || self.input.options.role(field.name).is_some();
        let located = |(error, value)| self.table.locate(error, column, value);
        let is_text = kind.is_some()
            || is_typed
            || cells::are_text(column.texts(), is_number, comma).map_err(located)?
            || known.is_some_and(|known| known.0.kind == Type::String);
        let mut is_reread = false;
        let value = |cell| match (!is_typed).then(|| cells::value(cell, comma)) {
            Some(Ok(loose)) if !is_text || loose.is_absent() => loose,
            loose => {
                let exact = Value::from_text(cell);
                is_reread |= matches!(loose, Some(Ok(loose)) if loose != exact);
                exact
            }
        };
        Ok(Setting {
            name,
            column,
            values: column.texts().map(value).collect(),
            kind,
            declared: known.filter(|known| !known.0.values.is_empty()),
            is_reread,
        })
    }

    /// What all of the table's runs have in common.
    fn template(&self, settings: &[Setting<'_>]) -> Result<Draft> {
        let mut draft = Draft::new(self.table.tuner, self.survey.name);
        draft.is_editable = self.table.tuner == Table::PLAIN;
        let mut names = Vec::from_iter(settings.iter().map(|setting| setting.name.to_owned()));
        if let Some(command) = &self.table.command {
            draft.note(COMMAND, command);
        }
        match self.measures.first().map(|own| (own.1.role(), own.1.name)) {
            Some((Role::Variant(unit, _), _)) => {
                names.push("variant".to_owned());
                if unit.is_none() {
                    draft.note(RATE, RATE);
                }
            }
            Some((Role::Rate | Role::Cost, name)) if self.measures.len() == 1 => {
                draft.note(RATE, &name.to_lowercase());
            }
            _ => {}
        }
        let checked = rows::check_names(names.iter().map(String::as_str));
        checked.map_err(|error| error.at_line(self.table.line))?;
        draft.run.measurements = Measurements::new(names.clone());
        draft.shape.edit().listed = names;
        Ok(draft)
    }

    /// The run that a row belongs to, which is begun if it is new. `place` is only a buffer.
    fn draft_for(
        &mut self,
        row: usize,
        template: &Draft,
        place: &mut Vec<usize>,
    ) -> Result<&mut Draft> {
        let of_run = self.columns.iter().filter(|own| own.1.is_of_the_run());
        place.clear();
        place.extend(of_run.map(|(column, _)| column.index(row)));
        if let Some(&at) = self.by_cells.get(place) {
            return Ok(&mut self.drafts[at]);
        }
        let draft = self.describe(template.clone(), row)?;
        let (run, units) = (&draft.run, self.cell(&Role::ComputeUnits, row));
        let labels = [&run.precision, &run.backend, &run.revision, units].map(str::to_owned);
        let (sizes, keys) = (run.sizes.clone(), run.keys.clone());
        let meaning = (
            draft.device.clone(),
            labels,
            sizes,
            keys,
            draft.unnamed.clone(),
        );
        let at = *self.by_meaning.entry(meaning).or_insert(self.drafts.len());
        if at == self.drafts.len() {
            self.input.begin_run()?;
            self.drafts.push(draft);
        }
        self.by_cells.insert(place.clone(), at);
        Ok(&mut self.drafts[at])
    }

    /// Fills in the device and the problem of a row.
    fn describe(&self, mut draft: Draft, row: usize) -> Result<Draft> {
        let label = |label| self.cell(&Role::Label(label), row);
        // A browser tells the vendor and the generation, and keeps the name to itself.
        if !label("vendor").is_empty() && !label("architecture").is_empty() {
            draft.device.name = format!("{} {}", label("vendor"), label("architecture"));
        }
        for &(column, field) in &self.columns {
            let (name, cell, run) = (field.name, column.cell(row), &mut draft.run);
            match field.role() {
                Role::Label(label) => self.label(&mut draft, label, column, cell)?,
                _ if cell.is_empty() => {}
                Role::Size(axis) => {
                    let size = cells::size(name, cell, self.decimal_comma)?;
                    run.sizes.extend(size.map(|size| (axis.clone(), size)));
                    // In the order of the columns, since the first matters most.
                    draft.shape.edit().axes.push(axis.clone());
                }
                Role::Shape => {
                    let error = || Error::new(format!("`{name}` is `{cell}`"));
                    let sizes = cells::shape(cell);
                    let sizes =
                        sizes.ok_or_else(|| error().with_remedy("write a shape as 512x512"))?;
                    draft.unnamed.extend(sizes.into_iter().map(Item::Size));
                    draft.tuned_by_size = true;
                }
                Role::Key(key) => {
                    let cut = self
                        .paths
                        .contains(&name)
                        .then(|| private::without_folders(cell));
                    run.keys
                        .insert(key.clone(), model::key_value(cut.unwrap_or(cell)));
                }
                Role::ComputeUnits => draft.note(COMPUTE_UNITS, cell),
                _ => {}
            }
        }
        Ok(draft)
    }

    fn label(&self, draft: &mut Draft, label: &str, column: &Column, cell: &str) -> Result<()> {
        let (options, device, run) = (self.input.options, &mut draft.device, &mut draft.run);
        let is_nameless = match label {
            "kernel" => options.kernel.is_empty(),
            "device" => options.device.name.is_empty() && device.name.is_empty(),
            _ => false,
        };
        if cell.is_empty() && is_nameless && column.preset.is_none() {
            let remedy = format!("fill it in, or pass --{label} NAME for all rows");
            return Err(Error::new(format!("the row names no {label}")).with_remedy(remedy));
        }
        let field = match label {
            _ if cell.is_empty() => return Ok(()),
            "device" => &mut device.name,
            "vendor" => &mut device.vendor,
            "type" => &mut device.kind,
            "architecture" => &mut device.architecture,
            "precision" => &mut run.precision,
            "backend" => &mut run.backend,
            "revision" => &mut run.revision,
            _ => return Ok(()),
        };
        let is_dtype = label == "precision" && !column.name.eq_ignore_ascii_case(label);
        let dtype = cell.strip_prefix("torch.").filter(|_| is_dtype);
        dtype.unwrap_or(cell).clone_into(field);
        Ok(())
    }

    /// An empty size where other rows have one is more likely a mistake than another problem.
    fn object_to_gaps(&mut self) {
        for &(column, field) in &self.columns {
            let mut given = self.input.options.sizes.iter();
            if let Role::Size(axis) = field.role()
                && column.values.len() > 1
                && !given.any(|given| given.0.eq_ignore_ascii_case(axis))
                && let Some(draft) = self
                    .drafts
                    .iter_mut()
                    .find(|own| !own.run.sizes.contains_key(axis))
            {
                let name = field.name;
                let cause =
                    format!("`{name}` is empty, and other rows of this kernel have that size");
                let error = Error::new(cause).with_remedy("fill it in, or remove the row");
                draft.objection = Some(self.table.locate(error, column, 0));
            }
        }
    }

    /// A word in place of a time is a failure, but `about 0.4` was hardly meant as one.
    fn warn_of_lost_times(&self, lost: &[(usize, &str)]) {
        if let [(line, cell), others @ ..] = lost {
            let mut cause =
                format!("line {line}: `{cell}` is not a number, so it counts as a failure");
            if !others.is_empty() {
                cause += &format!(", with {} more like it", others.len());
            }
            let remedy = "write the number alone, or `failed`";
            self.input.warn("not-a-number", &cause, remedy);
        }
    }
}

impl Setting<'_> {
    /// Notes the type of a row's value, and objects to one that the kernel does not list.
    fn check(&self, draft: &mut Draft, row: usize, line: usize) {
        let index = self.column.index(row);
        if let Some((parameter, file)) = self.declared.filter(|_| draft.objection.is_none()) {
            let refusal = parameter.admit(&self.values[index], file).err();
            draft.objection = refusal.map(|error| error.at_line(line));
        }
        if let Some(kind) = self.column.stated[index].or(self.kind) {
            draft.shape.edit().declare(self.name, kind);
        }
    }
}

fn no_measure(table: &Table) -> Error {
    let garbled = table.names().find_map(|name| unfit(name, None));
    garbled.unwrap_or_else(|| {
        let names = text::some_of(&Vec::from_iter(table.names()), 20);
        Error::new(format!("none of the columns gives a time: {names}")).with_remedy(
            "pass --column NAME=time_ms (or time_us, time_ns, time_s, rate, cost); \
             a table without times needs a column `status` that says `winner`",
        )
    })
}
