//! Reads an export's table.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::layout::{NO_PARENT, places_path, rows_path};
use crate::devices::{Directory, LEVELS, Level, MOST_PLACES, Place, PlaceId};
use crate::error::{Error, ErrorKind, Result};
use crate::model::expr::Expr;
use crate::model::{Contents, DeviceInfo, Kernel, Value};
use crate::select::{
    KernelTable, Marking, Origin, PackedRow, Policy, Rules, Ruling, Sheet, SizeRule, StandIn,
    Table, features,
};
use crate::store::Files;
use crate::store::records::{self, damaged, number};

/// Calls `visit` with the cells of each line before `end`.
fn read_lines(
    files: &dyn Files,
    path: &str,
    mut visit: impl FnMut(&[&str]) -> Result<()>,
) -> Result<()> {
    let file = files.show(path);
    let bytes = files
        .read(path)?
        .ok_or_else(|| damaged("the file is missing").in_file(&file))?;
    let (mut ended, mut lines) = (false, 0);
    records::read(&bytes, &file, |record| {
        let mut cells = Vec::with_capacity(record.len());
        for cell in record {
            cells.push(records::text(cell)?);
        }
        lines += 1;
        ended = cells == ["end"];
        if ended { Ok(()) } else { visit(&cells) }
    })?;
    if ended {
        Ok(())
    } else {
        Err(damaged("the file is cut off").in_file(file).at_line(lines))
    }
}

fn unfit<T>() -> Result<T> {
    Err(
        Error::new("the line does not fit the kernel's file or the lines before it")
            .of_kind(ErrorKind::Damaged)
            .with_remedy("export the database again"),
    )
}

fn numbers<N: std::str::FromStr>(text: &str) -> Result<Vec<N>> {
    text.split_terminator(' ').map(number).collect()
}

/// Numbers of the sheet's configurations.
fn configs(text: &str, sheet: &Sheet) -> Result<Vec<u32>> {
    let configs: Vec<u32> = numbers(text)?;
    if configs
        .iter()
        .all(|&config| (config as usize) < sheet.configs.len())
    {
        Ok(configs)
    } else {
        unfit()
    }
}

fn level(name: &str) -> Result<Level> {
    LEVELS
        .into_iter()
        .find(|level| level.as_str() == name)
        .map_or_else(unfit, Ok)
}

/// `contents` are what the folder holds beside its table.
pub fn read(
    files: &dyn Files,
    contents: Arc<Contents>,
    policy: &'static dyn Policy,
) -> Result<Table> {
    let (mut precisions, mut places) = (Vec::new(), Vec::<Place>::new());
    read_lines(files, &places_path(), |cells| {
        match *cells {
            ["precision", name] => precisions.push(name.to_owned()),
            [
                "place",
                kind_of_place,
                parent,
                vendor,
                kind,
                architecture,
                name,
                backend,
                ref spellings @ ..,
            ] => {
                let [vendor, kind, architecture, name, backend] =
                    [vendor, kind, architecture, name, backend].map(str::to_owned);
                let spellings = spellings.iter().map(ToString::to_string).collect();
                let label = DeviceInfo {
                    vendor,
                    kind,
                    architecture,
                    name,
                };
                places.push(Place {
                    level: level(kind_of_place)?,
                    parent: Some(PlaceId(number(parent)?)).filter(|parent| parent.0 != NO_PARENT),
                    label,
                    backend,
                    spellings,
                    unstated: false,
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
        return Err(damaged("the places are not a tree").in_file(files.show(&places_path())));
    }
    let mut directory = Directory::of_export(policy, &contents.settings, places)?;
    directory.features = features(&contents.kernels)?;
    let kernels = contents
        .loaded_kernels()
        .iter()
        .map(|kernel| read_kernel(files, kernel, &directory))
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
        place
            .parent
            .and_then(|parent| places.get(parent.index()))
            .is_some_and(|parent| match place.level {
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
    let path = rows_path(kernel);
    read_lines(files, &path, |cells| {
        match (cells, table.sheets.last_mut()) {
            (["config", values @ ..], Some(sheet)) if values.len() == kernel.parameters.len() => {
                let config: Vec<Value> = values.iter().map(|text| Value::from_text(text)).collect();
                if !kernel
                    .parameters
                    .iter()
                    .zip(&config)
                    .all(|(parameter, value)| parameter.kind.holds(value))
                {
                    return unfit();
                }
                sheet.configs.push(config);
            }
            (["row", place, size, origin, candidates], Some(sheet)) => {
                let origin = Origin::OF_ROWS
                    .into_iter()
                    .find(|known| known.as_str() == *origin)
                    .map_or_else(unfit, Ok)?;
                let row = PackedRow::new(
                    PlaceId(number(place)?),
                    &numbers(size)?,
                    origin,
                    configs(candidates, sheet)?,
                );
                let in_order = sheet
                    .rows
                    .last()
                    .is_none_or(|last| (last.place, &last.size) < (row.place, &row.size));
                if !in_order
                    || row.candidates.is_empty()
                    || row.place > root
                    || row.size.len() != kernel.axes.len()
                {
                    return unfit();
                }
                sheet.rows.push(row);
            }
            (["trials", trials], Some(sheet)) => {
                match (configs(trials, sheet)?, sheet.rows.last_mut()) {
                    (trials, Some(row)) => row.trials = trials,
                    _ => return unfit(),
                }
            }
            (["between", rank], Some(sheet)) => match (sheet.rows.last_mut(), number(rank)?) {
                (Some(row), rank) if rank < row.candidates.len() => row.between = rank,
                _ => return unfit(),
            },
            (
                [
                    kind @ ("banned" | "known" | "holds" | "failed" | "lacks"),
                    place,
                    fields @ ..,
                ],
                Some(sheet),
            ) => {
                let ruling = match (*kind, fields) {
                    ("banned", [list]) => Ruling::Banned(configs(list, sheet)?),
                    ("known", [list]) => Ruling::Ran(configs(list, sheet)?),
                    ("holds", [rule]) if number::<usize>(rule)? < on_sizes.len() => {
                        Ruling::Rule(number(rule)?)
                    }
                    ("failed", [list, size])
                        if numbers::<u64>(size)?.len() == kernel.axes.len() =>
                    {
                        Ruling::Failed(numbers(size)?, configs(list, sheet)?)
                    }
                    ("lacks", [features]) => Ruling::Lacks(number(features)?),
                    _ => return unfit(),
                };
                match PlaceId(number(place)?) {
                    place if place <= root => sheet.marks.push(Marking::new(place, ruling)),
                    _ => return unfit(),
                }
            }
            (["when", which, value], Some(sheet)) => match sheet.marks.last_mut() {
                Some(mark) => mark.conditions.push((number(which)?, (*value).to_owned())),
                None => return unfit(),
            },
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
