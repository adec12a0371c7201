//! What a kernel starts with where nothing was measured: its declared default, or else a pin.

use super::context::Context;
use super::evidence::Evidence;
use super::frontier::Contender;
use super::sheet::{Origin, PackedRow, SheetBuilder};
use super::veto::Vetoes;
use crate::model::Value;

/// A flaw that no other configuration has, since what nobody ran cannot stand in for what somebody did.
const NEVER_RUN: usize = usize::MAX - 1;

/// The default, then the pins, those for all devices first.
pub fn starts(context: &Context<'_>) -> Vec<Vec<Value>> {
    let mut pins = Vec::from_iter(&context.contents.overrides.pins);
    pins.retain(|pin| pin.kernel == context.kernel.name);
    pins.sort_by_key(|pin| &pin.scope.device);
    let default = context.kernel.default_config().into_iter();
    default
        .chain(pins.into_iter().map(|pin| pin.config.clone()))
        .collect()
}

/// The first of `configs` that is allowed everywhere, as one part's last resort.
pub fn last_resort(
    vetoes: &Vetoes<'_>,
    configs: impl IntoIterator<Item = Vec<Value>>,
    part: usize,
) -> Option<Contender> {
    let site = vetoes.site([vetoes.context.directory.root()]);
    let is_allowed = |config: &Vec<Value>| matches!(vetoes.veto(config, &site, None), Ok(None));
    let mut config = configs.into_iter().find(is_allowed)?;
    let own = &vetoes.context.kernel.parts[part].parameters;
    let others = (0..config.len()).filter(|index| !own.contains(index));
    others.for_each(|index| config[index] = Value::Absent);
    Some(Contender {
        config,
        cost: 1e12,
        flaws: vec![(part, NEVER_RUN)],
        ..Contender::default()
    })
}

/// A part's only row: the global one, at a size that another part has, or else at 1.
pub fn start_row(context: &Context<'_>, own: &Evidence, config: &[Value]) -> SheetBuilder {
    let tuned = own.parts.iter().flat_map(|part| &part.profiles).next();
    let size = tuned.map_or(vec![1; context.kernel.axes.len()], |own| own.size.clone());
    let mut builder = context.new_sheet();
    let candidates = vec![builder.number(config.to_vec())];
    let mut row = PackedRow::new(context.directory.root(), &size, Origin::Default, candidates);
    row.reasons.costs = vec![0.0];
    builder.set(row);
    builder
}
