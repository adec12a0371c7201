//! A batch's lists: `runs.csv`, with a count that guards each run's measurements, and `kept-rows.csv`.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::layout::RUNS;
use super::records::{self, Writer, damaged, join_map, split_map};
use crate::error::Result;
use crate::model::{DeviceInfo, Filing, Kept, Run, Sizes, Value};

const HEADER: &str =
    "run,kernel,precision,backend,revision,stage,size,key,source,header,measurements";
/// For a batch in which some run supersedes another.
const SUPERSEDING: &str =
    "run,kernel,precision,backend,revision,stage,size,key,source,header,replaces,measurements";
const KEPT_HEADER: &str =
    "run,precision,vendor,type,architecture,device,backend,size,key,params,step";

/// Calls `visit` with the cells of each line, below a header that is one of `headers`.
fn read(
    bytes: &[u8],
    file: &str,
    headers: &[&str],
    mut visit: impl FnMut(&[&str]) -> Result<()>,
) -> Result<()> {
    let header = |cells: &[&str]| match headers.contains(&cells.join(",").as_str()) {
        true => Ok(()),
        false => Err(damaged(format!("the header is not `{}`", headers[0]))),
    };
    let empty = damaged("the file lists nothing; it may be cut off");
    let mut listed = Err(empty.in_file(file).at_line(1));
    records::read_below(bytes, file, header, |(), cells| {
        listed = Ok(());
        visit(cells)
    })?;
    listed
}

fn sizes(cell: &str) -> Result<Sizes> {
    split_map(cell, |size| records::number(&size))
}

/// Runs without their measurements, each with the number that it should have.
pub fn parse(bytes: &[u8], file: &str) -> Result<Vec<(Run, usize)>> {
    let mut runs = Vec::new();
    read(bytes, file, &[HEADER, SUPERSEDING], |cells| {
        let last = cells.len() - 1;
        let superseded = cells[10..last].join(" ");
        let run = Run {
            id: cells[0].to_owned(),
            kernel: cells[1].to_owned(),
            precision: cells[2].to_owned(),
            backend: cells[3].to_owned(),
            revision: cells[4].to_owned(),
            stage: cells[5].to_owned(),
            sizes: sizes(cells[6])?,
            keys: split_map(cells[7], Ok)?,
            source: cells[8].to_owned(),
            header: split_map(cells[9], Ok)?,
            filing: Filing {
                supersedes: superseded.split_whitespace().map(str::to_owned).collect(),
                ..Filing::default()
            },
            ..Run::default()
        };
        runs.push((run, records::number(cells[last])?));
        Ok(())
    })?;
    Ok(runs)
}

pub fn write(runs: &[Arc<Run>]) -> Vec<u8> {
    let any_supersedes = runs.iter().any(|run| !run.filing.supersedes.is_empty());
    let mut writer = Writer::new();
    writer.line(if any_supersedes { SUPERSEDING } else { HEADER }.split(','));
    for run in runs {
        let cells = [
            &run.id,
            &run.kernel,
            &run.precision,
            &run.backend,
            &run.revision,
            &run.stage,
            &join_map(&run.sizes),
            &join_map(&run.keys),
            &run.source,
            &join_map(&run.header),
        ];
        let ids = any_supersedes.then(|| Vec::from_iter(run.filing.supersedes.clone()).join(" "));
        let count = run.measurements.len().to_string();
        writer.line(cells.into_iter().chain(&ids).chain([&count]));
    }
    writer.finish()
}

/// Gives each of `runs` the rows that were noted beside it.
pub fn parse_kept(bytes: &[u8], file: &str, runs: &mut [(Run, usize)]) -> Result<()> {
    let mut by_id: BTreeMap<&str, &mut Vec<Kept>> = runs
        .iter_mut()
        .map(|(run, _)| (run.id.as_str(), &mut run.filing.kept))
        .collect();
    read(bytes, file, &[KEPT_HEADER], |cells| {
        let unlisted = || damaged(format!("run {} is not in {RUNS}", cells[0]));
        by_id.get_mut(cells[0]).ok_or_else(unlisted)?.push(Kept {
            precision: cells[1].to_owned(),
            place: DeviceInfo {
                vendor: cells[2].to_owned(),
                kind: cells[3].to_owned(),
                architecture: cells[4].to_owned(),
                name: cells[5].to_owned(),
            },
            backend: cells[6].to_owned(),
            sizes: sizes(cells[7])?,
            keys: split_map(cells[8], Ok)?,
            params: split_map(cells[9], |value| Ok(Value::from_text(&value)))?,
            step: records::number(cells[10])?,
        });
        Ok(())
    })
}

/// None if no row was kept.
pub fn write_kept(runs: &[Arc<Run>]) -> Option<Vec<u8>> {
    runs.iter().find(|run| !run.filing.kept.is_empty())?;
    let mut writer = Writer::new();
    writer.line(KEPT_HEADER.split(','));
    for run in runs {
        for kept in &run.filing.kept {
            writer.line([
                &run.id,
                &kept.precision,
                &kept.place.vendor,
                &kept.place.kind,
                &kept.place.architecture,
                &kept.place.name,
                &kept.backend,
                &join_map(&kept.sizes),
                &join_map(&kept.keys),
                &join_map(&kept.params),
                &kept.step.to_string(),
            ]);
        }
    }
    Some(writer.finish())
}
