//! Takes each kernel through the passes, and finds an answer for each precision that has no rows.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::chooser::Chooser;
use super::context::Context;
use super::evidence::{Evidence, KernelEvidence};
use super::frontier::part_frontier;
use super::incumbent::hold_kept;
use super::join::{Selected, frontier, join};
use super::kernel_table::{KernelTable, StandIn};
use super::marks::mark;
use super::part_rows::part_rows;
use super::pins::apply_pins;
use super::policy::Policy;
use super::rules::features;
use super::sheet::{Origin, PackedRow, Sheet, SheetBuilder};
use super::start::{last_resort, start_row, starts};
use super::table::Table;
use super::veto::Vetoes;
use crate::devices::{Level, PlaceId, take_census};
use crate::error::{Error, ErrorKind, Result};
use crate::model::{Contents, precision};
use crate::parallel;
use crate::runtime::keys::closest_keys;

/// The table of the loaded kernels. It leaves out each one whose selection fails, and the errors say why.
pub fn select(
    contents: &Arc<Contents>,
    policy: &'static dyn Policy,
) -> Result<(Table, Vec<Error>)> {
    let mut directory = take_census(contents, policy)?;
    directory.features = features(&contents.kernels)?;
    let (measured, precisions) = (contents.precisions(), contents.askable_precisions());

    let results = parallel::map(&contents.loaded_kernels(), |kernel| {
        kernel_table(
            &Context::new(contents, &directory, kernel, policy),
            &precisions,
            &measured,
        )
    });
    let mut errors = Vec::new();
    let kernels = results
        .into_iter()
        .filter_map(|result| result.map_err(|error| errors.push(error)).ok())
        .collect();
    Ok((
        Table {
            contents: contents.clone(),
            policy,
            directory,
            precisions,
            kernels,
            trials: 0,
        },
        errors,
    ))
}

/// `precisions` are all that can be asked for; `measured` are those that some kernel has runs in.
fn kernel_table(
    context: &Context<'_>,
    precisions: &[String],
    measured: &BTreeSet<&str>,
) -> Result<KernelTable> {
    let kernel = context.kernel;
    let evidence = KernelEvidence::gather(context);
    let mut usable: Vec<&Evidence> = evidence
        .iter()
        .filter(|evidence| evidence.is_usable())
        .collect();
    let has_start = !starts(context).is_empty();
    let none = (usable.is_empty() && has_start).then(|| Evidence::none(context));
    usable.extend(&none);
    let mut sheets = parallel::try_map(&usable, |own| {
        sheet(context, &evidence, own, &own.precision)
    })?;

    let mut stand_ins = Vec::new();
    let (mut again, mut unanswered) = (Vec::new(), Vec::new());
    for wanted in precisions
        .iter()
        .filter(|wanted| !usable.iter().any(|evidence| evidence.precision == **wanted))
    {
        let Some(source) = nearest(context.policy, wanted, &usable) else {
            break;
        };
        let from = context.policy.narrowest(source, wanted);
        let stand_in = StandIn {
            precision: wanted.clone(),
            source: source.to_owned(),
            from,
        };
        let is_spelled_out = context.policy.fills_precisions()
            && measured.contains(wanted.as_str())
            && source != precision::ANY;
        let is_apart = is_spelled_out || is_named_apart(context, &evidence, &stand_in);
        if wanted == precision::ANY || !is_apart && !is_judged_by_bytes(context) {
            stand_ins.push(stand_in);
            continue;
        }
        let sources = usable
            .iter()
            .filter(|evidence| evidence.precision == source);
        let own: Result<Vec<Sheet>> = sources
            .map(|own| sheet(context, &evidence, own, wanted))
            .collect();
        let mut theirs = sheets.iter().filter(|sheet| sheet.precision == source);
        let is_equal = |own: &Sheet| {
            theirs
                .next()
                .is_some_and(|theirs| answer_alike(context, [own, theirs], from))
        };
        match own {
            Ok(own) if !is_apart && own.iter().all(is_equal) => stand_ins.push(stand_in),
            Ok(own) => again.extend(own),
            Err(error) => unanswered.push((wanted.clone(), error)),
        }
    }
    sheets.extend(again);
    sheets.sort_by(|a, b| {
        (precision::order(&a.precision), &a.keys).cmp(&(precision::order(&b.precision), &b.keys))
    });

    let untuned = kernel.parts.iter().enumerate().filter(|(index, _)| {
        !has_start
            && !usable
                .iter()
                .any(|evidence| evidence.parts[*index].is_usable())
    });
    let untuned = untuned.map(|(_, part)| part.name.clone()).collect();
    Ok(KernelTable {
        kernel: kernel.clone(),
        strings: context.contents.strings(kernel),
        sheets,
        stand_ins,
        untuned,
        unanswered,
        evidence: Arc::new(evidence),
    })
}

fn nearest<'a>(policy: &dyn Policy, wanted: &str, evidence: &[&'a Evidence]) -> Option<&'a str> {
    let known = || evidence.iter().map(|evidence| evidence.precision.as_str());
    known()
        .find(|name| *name == wanted)
        .or_else(|| precision::nearest(policy.model_for(wanted), known()))
}

/// Whether an override or a failure holds for only one of a precision without data and the one that it borrows from.
fn is_named_apart(
    context: &Context<'_>,
    evidence: &[Evidence],
    StandIn {
        precision, source, ..
    }: &StandIn,
) -> bool {
    let pins = context
        .contents
        .overrides
        .pins
        .iter()
        .filter(|pin| pin.kernel == context.kernel.name);
    let mut scopes = pins
        .map(|pin| &pin.scope)
        .chain(context.bans.iter().map(|ban| &ban.0.scope));
    scopes.any(|scope| [precision, source].contains(&&scope.precision))
        || context.bans.iter().any(|ban| ban.0.rule.expr.uses_bytes())
        || evidence
            .iter()
            .any(|evidence| evidence.precision == *precision)
}

/// Whether the size of an element can change which configurations are allowed, or which need least.
fn is_judged_by_bytes(context: &Context<'_>) -> bool {
    let mut conditions = context
        .constraints
        .iter()
        .chain(context.kernel.requires.values());
    conditions.any(|rule| rule.expr.uses_bytes())
        || context
            .kernel
            .formulas()
            .any(|rule| !rule.expr.only_scales_with_bytes())
}

/// Whether two sheets have the same frontier, and the same rows from the level `from` on.
fn answer_alike(context: &Context<'_>, sheets: [&Sheet; 2], from: Level) -> bool {
    let [own, theirs] = sheets.map(|sheet| {
        let values = |numbers: &[u32]| {
            Vec::from_iter(
                numbers
                    .iter()
                    .map(|&number| &sheet.configs[number as usize]),
            )
        };
        let rows = sheet
            .rows
            .iter()
            .filter(|row| context.directory.get(row.place).level >= from);
        (
            values(&sheet.frontier),
            Vec::from_iter(
                rows.map(|row| (row.place, &row.size, row.between, values(&row.candidates))),
            ),
        )
    });
    own == theirs
}

/// What a part's rows come from: `own`, or else the nearest of `all` in which something worked.
fn donor<'a>(
    policy: &dyn Policy,
    all: &'a [Evidence],
    own: &'a Evidence,
    part: usize,
) -> Option<&'a Evidence> {
    if own.parts[part].is_usable() {
        return Some(own);
    }
    let mut donors = Vec::from_iter(all);
    donors.retain(|evidence| evidence.parts[part].is_usable());
    let source = nearest(policy, &own.precision, &donors)?;
    donors.retain(|evidence| evidence.precision == source);
    Some(donors[closest_keys(&donors, |donor| &donor.keys, &own.keys).0])
}

/// The sheet for `precision`, from `own`, and from the nearest of `all` for a part that `own` lacks.
fn sheet(
    context: &Context<'_>,
    all: &KernelEvidence,
    own: &Evidence,
    precision: &str,
) -> Result<Sheet> {
    let (kernel, root, keys) = (context.kernel, context.directory.root(), &own.keys);
    let vetoes = &Vetoes::new(context, precision, keys);
    let no_global_row = || nothing_left(context, precision, "the global row");
    let (mut builders, mut frontiers) = (Vec::new(), Vec::new());
    for (index, part) in kernel.parts.iter().enumerate() {
        let start = || {
            let start = last_resort(vetoes, starts(context), index).ok_or_else(no_global_row)?;
            Ok::<_, Error>((start_row(context, own, &start.config), vec![start]))
        };
        let Some(donor) = donor(context.policy, all, own, index) else {
            if !starts(context).is_empty() {
                let (builder, least) = start()?;
                builders.push(builder);
                frontiers.push((part, least));
            }
            continue;
        };
        let from = match donor.precision == precision {
            true if donor.keys == *keys => Level::Device,
            true => Level::Architecture,
            false => context.policy.narrowest(&donor.precision, precision),
        };
        let chooser = Chooser::new(vetoes, donor, index)?;
        let (builder, mut least) = match part_rows(&chooser, from) {
            Some(builder) => (builder, part_frontier(&chooser)),
            None if kernel.default_config().is_some() => start()?,
            None => return Err(no_global_row()),
        };
        // The default may fit where nothing that was measured does.
        let default = last_resort(vetoes, kernel.default_config(), index);
        least.extend(default.filter(|default| {
            chooser.evidence.space.find(&default.config).is_none()
                && least.iter().all(|other| other.config != default.config)
        }));
        builders.push(builder);
        frontiers.push((part, least));
    }
    let least = frontier(vetoes, &frontiers)?;
    let mut builder = match builders.pop_if(|_| kernel.parts.len() == 1) {
        Some(only) => only,
        None => {
            let selected = |(builder, (part, frontier)): (SheetBuilder, _)| Selected {
                part,
                sheet: builder.finish(),
                frontier,
            };
            join(
                vetoes,
                &Vec::from_iter(builders.into_iter().zip(frontiers).map(selected)),
            )?
        }
    };
    if builder.sizes_at(root).is_empty() {
        // The parts' best may not go together, where their least demanding do.
        let size = own
            .parts
            .iter()
            .flat_map(|part| part.profiles.iter().chain(&part.inherited))
            .next();
        let (config, profile) = least.first().zip(size).ok_or_else(no_global_row)?;
        let row = PackedRow::new(
            root,
            &profile.size,
            Origin::Joined,
            vec![builder.number(config.clone())],
        );
        builder.set(row);
    }
    let frontier = least
        .into_iter()
        .map(|config| builder.number(config))
        .collect();
    builder.sheet.frontier = frontier;
    (builder.sheet.precision, builder.sheet.measured) =
        (precision.to_owned(), own.precision.clone());
    (builder.sheet.keys, builder.sheet.rules) = (keys.clone(), context.rules.clone());

    obey_size_rules(vetoes, &mut builder);
    hold_kept(vetoes, &mut builder, own)?;
    apply_pins(vetoes, &mut builder)?;
    // The harness times any of the space, so the marks must cover it.
    for config in context.space()? {
        builder.number(config.clone());
    }
    let mut sheet = builder.finish();
    mark(vetoes, &mut sheet, all);
    if context.contents.settings.omits_runners_up {
        drop_runners_up(&mut sheet, root);
    }
    match sheet.add_substitutes(context.directory) {
        Ok(()) => Ok(sheet),
        Err(place) => Err(nothing_left(
            context,
            precision,
            &context.directory.title(place),
        )),
    }
}

/// Heads each row with a configuration that is allowed at its own size. The others stay, for the sizes around it.
fn obey_size_rules(vetoes: &Vetoes<'_>, builder: &mut SheetBuilder) {
    let (sheet, rows) = builder.split();
    for row in rows.take(if sheet.rules.on_sizes.is_empty() {
        0
    } else {
        usize::MAX
    }) {
        let site = vetoes.site([row.place]);
        let vetoed = row.candidates.iter().map_while(|&number| {
            let config = &sheet.configs[number as usize];
            Some((
                config.clone(),
                vetoes.veto_at_size(config, &site, &row.size)?,
            ))
        });
        let vetoed = Vec::from_iter(vetoed);
        match row.candidates.get(vetoed.len()) {
            Some(&first) => row.put_first(first),
            // Lookups pass over it here, and may need it at another size.
            None if row.place == vetoes.context.directory.root() => {}
            None => row.candidates.clear(),
        }
        row.reasons.passed_over.extend(vetoed);
    }
}

/// Leaves only the runners-up that a lookup cannot do without: the global rows', and all where there are bans.
fn drop_runners_up(sheet: &mut Sheet, root: PlaceId) {
    if sheet.marks.iter().any(|mark| mark.ruling.is_ban()) {
        return;
    }
    for row in sheet.rows.iter_mut().filter(|row| row.place != root) {
        let between = row.candidates[row.between];
        row.candidates.truncate(1);
        row.between = row.rank_of(between);
    }
}

fn nothing_left(context: &Context<'_>, precision: &str, whom: &str) -> Error {
    let kernel = context.kernel;
    let file = if context.bans.is_empty() {
        &kernel.file
    } else {
        &context.contents.overrides.file
    };
    let cause = format!(
        "bans and constraints leave kernel `{}` no configuration for {whom} in precision {precision}",
        kernel.name
    );
    let remedy = match kernel.default_config() {
        Some(_) => "narrow a ban or a constraint, or declare defaults that they allow",
        None => {
            "narrow a ban or a constraint, or import a run with a configuration that they allow"
        }
    };
    Error::new(cause)
        .of_kind(ErrorKind::NothingLeft)
        .in_file(file)
        .with_remedy(remedy)
}
