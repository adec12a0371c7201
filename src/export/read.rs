//! Reads an export's table.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::devices::{Directory, LEVELS, Level, MOST_PLACES, Place, PlaceId};
use crate::error::{Error, ErrorKind, Result};
use crate::model::expr::Expr;
use crate::model::{Contents, DeviceInfo, Kernel, Value};
use crate::select::{
    KernelTable, Marking, Origin, PackedRow, Policy, Rules, Ruling, Sheet, SizeRule, StandIn,
    Table, features,
};
use crate::store::layout::{NO_PARENT, PLACES, rows_path};
use crate::store::records::{self, damaged, number};
use crate::store::{Files, require};

/// Calls `visit` with the cells of each line before `end`.
fn read_lines(
    files: &dyn Files,
    path: &str,
    mut visit: impl FnMut(&[&str]) -> Result<()>,
) -> Result<()> {
    let file = files.show(path);
    let (mut ended, mut lines) = (false, 0);
    records::read(&require(files, path)?, &file, |cells| {
        lines += 1;
        ended = cells == ["end"];
        if ended { Ok(()) } else { visit(cells) }
    })?;
    if ended {
        Ok(())
    } else {
        Err(damaged("the file is cut off").in_file(file).at_line(lines))
    }
}

fn unfit<T>() -> Result<T> {
    let error = Error::new("the line does not fit the kernel's file or the lines before it");
    Err(error
        .of_kind(ErrorKind::Damaged)
        .with_remedy("export the database again"))
}

fn ensure(fits: bool) -> Result<()> {
    if fits { Ok(()) } else { unfit() }
}

fn numbers<N: std::str::FromStr>(text: &str) -> Result<Vec<N>> {
    text.split_terminator(' ').map(number).collect()
}

/// Numbers of the sheet's configurations.
fn configs(text: &str, sheet: &Sheet) -> Result<Vec<u32>> {
    let configs: Vec<u32> = numbers(text)?;
    let is_known = |&config: &u32| (config as usize) < sheet.configs.len();
    ensure(configs.iter().all(is_known)).map(|()| configs)
}

fn level(name: &str) -> Result<Level> {
    let found = LEVELS.into_iter().find(|level| level.as_str() == name);
    found.map_or_else(unfit, Ok)
}

/// `contents` are what the folder holds beside its table.
pub fn read(
    files: &dyn Files,
    contents: Arc<Contents>,
    policy: &'static dyn Policy,
) -> Result<Table> {
    let (mut precisions, mut places) = (Vec::new(), Vec::<Place>::new());
    read_lines(files, PLACES, |cells| {
        match *cells {
            ["precision", name] => precisions.push(name.to_owned()),
            ["place", own, parent, ref names @ ..] if names.len() >= 5 => {
                let [vendor, kind, architecture, name, backend] =
                    std::array::from_fn(|at| names[at].to_owned());
                let label = DeviceInfo {
                    vendor,
                    kind,
                    architecture,
                    name,
                };
                places.push(Place {
                    parent: Some(PlaceId(number(parent)?)).filter(|parent| parent.0 != NO_PARENT),
                    spellings: names[5..].iter().map(ToString::to_string).collect(),
                    ..Place::new(level(own)?, &label, &backend)
                });
            }
            ["unstated"] => match places.last_mut() {
                Some(card) if card.is_card() => card.unstated = true,
                _ => return unfit(),
            },
            _ => return unfit(),
        }
        Ok(())
    })?;
    if !is_tree(&places) {
        return Err(damaged("the places are not a tree").in_file(files.show(PLACES)));
    }
    let mut directory = Directory::of_export(policy, &contents.settings, places);
    directory.features = features(&contents.kernels)?;
    let read = |kernel| read_kernel(files, kernel, &directory);
    let kernels = contents
        .loaded_kernels()
        .into_iter()
        .map(read)
        .collect::<Result<_>>()?;
    Ok(Table {
        trials: contents.settings.trials,
        contents,
        policy,
        directory,
        precisions,
        kernels,
    })
}

fn is_tree(places: &[Place]) -> bool {
    let Some((root, rest)) = places.split_last().filter(|_| places.len() <= MOST_PLACES) else {
        return false;
    };
    let has_parent = |place: &Place| {
        let parent = place.parent.and_then(|parent| places.get(parent.index()));
        parent.is_some_and(|parent| match place.level {
            Level::Device if !place.backend.is_empty() => parent.is_card(),
            Level::Device => matches!(parent.level, Level::Architecture | Level::Vendor),
            level => place.backend.is_empty() && parent.level as u8 == level as u8 + 1,
        })
    };
    root.level == Level::Global
        && root.parent.is_none()
        && root.backend.is_empty()
        && rest.iter().all(has_parent)
}

fn read_kernel(files: &dyn Files, kernel: &Kernel, directory: &Directory) -> Result<KernelTable> {
    let (root, mut on_sizes, mut backend) = (directory.root(), Vec::new(), String::new());
    let strings = vec![BTreeSet::new(); kernel.parameters.len()];
    let mut table = KernelTable {
        kernel: kernel.clone(),
        strings,
        ..KernelTable::default()
    };
    let path = rows_path(&kernel.name);
    read_lines(files, &path, |cells| {
        match (cells, table.sheets.last_mut()) {
            (["backend", name], None) => backend = (*name).to_owned(),
            ([kind @ ("ban" | "constraint"), text], None) => on_sizes.push(SizeRule {
                expr: Expr::parse_with_sizes(text, &kernel.parameters, &kernel.axes)?,
                is_ban: *kind == "ban",
            }),
            (["sheet", precision, measured, frontier, keys @ ..], _)
                if keys.len() == kernel.keys.len() =>
            {
                table.sheets.push(Sheet {
                    precision: (*precision).to_owned(),
                    measured: (*measured).to_owned(),
                    keys: keys.iter().map(ToString::to_string).collect(),
                    // Earlier exports have a word here, and the least demanding configurations in their global rows.
                    frontier: numbers(frontier.trim_start_matches("floor"))?,
                    ..Sheet::default()
                })
            }
            (["stand-in", precision, source, from], _) => {
                table.stand_ins.push(StandIn {
                    precision: (*precision).to_owned(),
                    source: (*source).to_owned(),
                    from: level(from)?,
                });
            }
            (["string", name, value], _) => {
                _ = table.strings[kernel.find_parameter(name)?].insert((*value).to_owned())
            }
            (["untuned", part], _) => table.untuned.push((*part).to_owned()),
            (["parameters", names @ ..], _)
                if kernel.parameter_names().eq(names.iter().copied()) => {}
            (_, Some(sheet)) => read_line(cells, sheet, kernel, root, on_sizes.len())?,
            _ => return unfit(),
        }
        Ok(())
    })?;
    for sheet in &table.sheets {
        let is_known = |&config: &u32| (config as usize) < sheet.configs.len();
        if sheet.rows.last().is_none_or(|row| row.place != root)
            || !sheet.frontier.iter().all(is_known)
        {
            return Err(damaged("a global row is missing").in_file(files.show(&path)));
        }
    }
    let rules = Arc::new(Rules::new(kernel, &directory.features, on_sizes, backend));
    for sheet in &mut table.sheets {
        sheet.rules = rules.clone();
        sheet.marks.extend(sheet.tunings(directory));
        sheet.settle_marks();
        sheet
            .add_substitutes(directory)
            .or_else(|_| unfit())
            .map_err(|error| error.in_file(files.show(&path)))?;
    }
    Ok(table)
}

/// Adds a line to the sheet that it stands under. `rules` is how many rules on sizes the kernel has.
fn read_line(
    cells: &[&str],
    sheet: &mut Sheet,
    kernel: &Kernel,
    root: PlaceId,
    rules: usize,
) -> Result<()> {
    let place = |text| {
        number(text)
            .map(PlaceId)
            .and_then(|at| ensure(at <= root).map(|()| at))
    };
    let size = |text| {
        numbers(text).and_then(|size| ensure(size.len() == kernel.axes.len()).map(|()| size))
    };
    match *cells {
        ["config", ref values @ ..] if values.len() == kernel.parameters.len() => {
            let config = Vec::from_iter(values.iter().map(|text| Value::from_text(text)));
            let mut values = kernel.parameters.iter().zip(&config);
            ensure(values.all(|(parameter, value)| parameter.kind.holds(value)))?;
            sheet.configs.push(config);
        }
        ["row", at, sizes, origin, candidates] => {
            let origin = Origin::OF_ROWS
                .into_iter()
                .find(|own| own.as_str() == origin);
            let (origin, candidates) =
                (origin.map_or_else(unfit, Ok)?, configs(candidates, sheet)?);
            let row = PackedRow::new(place(at)?, &size(sizes)?, origin, candidates);
            let is_before = |last: &PackedRow| (last.place, &last.size) < (row.place, &row.size);
            ensure(sheet.rows.last().is_none_or(is_before) && !row.candidates.is_empty())?;
            sheet.rows.push(row);
        }
        ["trials", trials] => last(&mut sheet.rows)?.trials = configs(trials, sheet)?,
        ["between", rank] => {
            let row = last(&mut sheet.rows)?;
            row.between = number(rank)?;
            ensure(row.between < row.candidates.len())?;
        }
        ["when", which, value] => {
            let mark = last(&mut sheet.marks)?;
            mark.conditions.push((number(which)?, value.to_owned()));
        }
        [kind, at, ref fields @ ..] => {
            let ruling = match (kind, fields) {
                ("banned", [list]) => Ruling::Banned(configs(list, sheet)?),
                ("known", [list]) => Ruling::Ran(configs(list, sheet)?),
                ("holds", [rule]) if number::<usize>(rule)? < rules => Ruling::Rule(number(rule)?),
                ("failed", [list, sizes]) => Ruling::Failed(size(sizes)?, configs(list, sheet)?),
                ("lacks", [features]) => Ruling::Lacks(number(features)?),
                _ => return unfit(),
            };
            sheet.marks.push(Marking::new(place(at)?, ruling));
        }
        _ => return unfit(),
    }
    Ok(())
}

fn last<T>(items: &mut [T]) -> Result<&mut T> {
    items.last_mut().map_or_else(unfit, Ok)
}
