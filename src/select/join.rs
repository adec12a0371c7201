//! Joins the rows of a kernel's parts, by their summed time. A place that lacks a part takes it from the next level.

use std::collections::BTreeSet;

use super::frontier::{Contender, LEADERS, least_demanding, shortlist};
use super::sheet::{Origin, PackedRow, Sheet, SheetBuilder};
use super::veto::{Site, Veto, Vetoes};
use crate::devices::{Level, PlaceId};
use crate::error::Result;
use crate::model::{Part, Value};
use crate::parallel;

/// Of the combinations so far, at most this many go on to meet the next part.
const COMBINATIONS: usize = 1024;

/// One part, selected as if it were the whole kernel.
pub struct Selected<'a> {
    pub part: &'a Part,
    pub sheet: Sheet,
    pub frontier: Vec<Contender>,
}

type Vetoed = (Vec<Value>, Veto);

fn with_part(mut config: Vec<Value>, part: &Part, values: &[Value]) -> Vec<Value> {
    part.parameters
        .iter()
        .for_each(|&index| config[index].clone_from(&values[index]));
    config
}

/// Every way to take one of each part's `options` that nothing vetoes, as far as `cut` keeps them; and the veto on the
/// first of each.
fn combine(
    vetoes: &Vetoes<'_>,
    site: &Site,
    options: &[(&Part, Vec<Contender>)],
    cut: fn(Vec<Contender>) -> Vec<Contender>,
) -> Result<(Vec<Contender>, Option<Vetoed>)> {
    let blank = vec![Value::Absent; vetoes.every_parameter.len()];
    let (mut so_far, mut parameters, mut first) = (
        vec![Contender {
            config: blank,
            ..Contender::default()
        }],
        Vec::new(),
        None,
    );
    for (part, options) in options {
        parameters.extend(&part.parameters);
        let (judge, mut combined) = (vetoes.judge(&parameters), Vec::new());
        for (index, (one, other)) in options
            .iter()
            .flat_map(|one| so_far.iter().map(move |other| (one, other)))
            .enumerate()
        {
            let config = with_part(other.config.clone(), part, &one.config);
            let facts = judge(&config)?;
            match site.veto(&facts) {
                Some(veto) => first = first.or((index == 0).then_some((config, veto))),
                None => combined.push(Contender {
                    config,
                    facts,
                    cost: one.cost + other.cost,
                    flaws: [&other.flaws[..], &one.flaws].concat(),
                }),
            }
        }
        so_far = cut(combined);
        so_far.truncate(COMBINATIONS);
    }
    Ok((so_far, first))
}

/// The frontier of whole configurations, most demanding first.
pub fn frontier(vetoes: &Vetoes<'_>, parts: &[(&Part, Vec<Contender>)]) -> Result<Vec<Vec<Value>>> {
    let site = vetoes.site([vetoes.context.directory.root()]);
    let least = combine(vetoes, &site, parts, least_demanding)?.0;
    Ok(least.into_iter().rev().map(|least| least.config).collect())
}

pub fn join(vetoes: &Vetoes<'_>, parts: &[Selected<'_>]) -> Result<SheetBuilder> {
    let rows = parts
        .iter()
        .flat_map(|part| part.sheet.rows.iter().chain(&part.sheet.lost));
    let tuned = Vec::from_iter(BTreeSet::from_iter(
        rows.map(|row| (row.place, &row.size[..])),
    ));
    let mut builder = vetoes.context.new_sheet();
    for (mut row, configs, between) in parallel::try_map(&tuned, |&(place, size)| {
        join_row(vetoes, parts, place, size)
    })? {
        row.candidates = configs
            .into_iter()
            .map(|config| builder.number(config))
            .collect();
        row.between = between.map_or(0, |config| row.rank_of(builder.number(config)));
        builder.set(row);
    }
    Ok(builder)
}

/// A row without numbers, its candidates, and the one for untuned sizes.
type Joined = (PackedRow, Vec<Vec<Value>>, Option<Vec<Value>>);

fn join_row(
    vetoes: &Vetoes<'_>,
    parts: &[Selected<'_>],
    place: PlaceId,
    size: &[u64],
) -> Result<Joined> {
    let device = vetoes.context.directory.device_at(place);
    let mut joined = PackedRow::new(place, size, Origin::Measured, Vec::new());
    let (mut options, mut sources) = (Vec::new(), Vec::new());
    for Selected {
        part,
        sheet,
        frontier,
    } in parts
    {
        let row = sheet.row(sheet.lookup(device, Level::Device, size).row);
        let is_own = row.place == place;
        joined.origin = joined
            .origin
            .max(if is_own { row.origin } else { Origin::Joined });
        joined.reasons.parts.extend_from_slice(&row.reasons.parts);
        let lost = sheet.lost_at(place, size).into_iter();
        joined.reasons.passed_over.extend(
            lost.chain([row])
                .flat_map(|row| row.reasons.passed_over.clone()),
        );
        let configs = row
            .candidates
            .iter()
            .map(|&number| &sheet.configs[number as usize]);
        // What a wider row offers may all be ruled out here.
        let last_resort = frontier
            .iter()
            .filter(|_| !is_own)
            .map(|least| (&least.config, 1e12));
        let all = configs
            .zip(row.reasons.costs.iter().copied())
            .chain(last_resort);
        let contender = |(config, cost): (&Vec<Value>, f64)| Contender {
            config: config.clone(),
            cost,
            ..Contender::default()
        };
        options.push((*part, all.map(contender).collect()));
        sources.push((part, sheet, row));
    }
    let site = match joined.origin {
        Origin::Joined => vetoes.untried_site(place),
        _ => vetoes.site([place]),
    };
    let (list, passed_over) = combine(vetoes, &site, &options, |mut all| {
        all.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        let mut seen = BTreeSet::new();
        shortlist(
            all.into_iter()
                .filter(|one| seen.insert(one.config.clone())),
            LEADERS,
            Contender::covers,
        )
    })?;
    joined.reasons.passed_over.extend(passed_over);
    let has_row = parts
        .iter()
        .any(|part| part.sheet.row_at(place, size).is_ok());
    let Some(first) = list.first().filter(|_| has_row) else {
        return Ok((joined, Vec::new(), None));
    };

    let (mut between, mut rival) = (first.config.clone(), first.config.clone());
    for (part, sheet, row) in sources {
        if row.between > 0 {
            between = with_part(
                between,
                part,
                &sheet.configs[row.candidates[row.between] as usize],
            );
        }
        if let Some((claim, values)) = &row.reasons.held {
            rival = with_part(rival, part, values);
            joined.reasons.held = Some((*claim, rival.clone()));
        }
    }
    let is_allowed =
        between != first.config && matches!(vetoes.veto(&between, &site, None), Ok(None));
    Ok((
        joined,
        list.into_iter().map(|one| one.config).collect(),
        is_allowed.then_some(between),
    ))
}
