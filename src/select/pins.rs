//! Puts pinned configurations at the head of their rows.

use super::sheet::{Origin, PackedRow, SheetBuilder};
use super::veto::Vetoes;
use crate::devices::PlaceId;
use crate::error::Result;

pub fn apply_pins(vetoes: &Vetoes<'_>, builder: &mut SheetBuilder) -> Result<()> {
    let context = vetoes.context;
    let (kernel, directory) = (context.kernel, context.directory);
    let all = context.contents.overrides.pins.iter().enumerate();
    let mut pins = Vec::from_iter(all.filter(|(_, pin)| {
        pin.kernel == kernel.name && context.applies(&pin.scope, vetoes.precision, vetoes.keys)
    }));
    // The more exact pin, or else the later, is applied last and so comes first.
    pins.sort_by_key(|(_, pin)| {
        (
            !pin.scope.sizes.is_empty(),
            pin.scope.keys.len(),
            !pin.scope.precision.is_empty(),
        )
    });
    for (index, pin) in pins {
        let mut places = directory.covered(&pin.scope);
        // As in a lookup, a vendor without a type means its GPUs; and a card means all its backends.
        let is_gpu = |place: &PlaceId| directory.get(*place).label.kind == "GPU";
        if pin.scope.device.kind.is_empty() && places.iter().any(is_gpu) {
            places.retain(is_gpu);
        }
        let backends = |&card: &PlaceId| {
            let following = directory.all().skip(card.index() + 1).map(|(id, _)| id);
            following.take_while(move |&place| directory.card_of(place) == card)
        };
        places.extend(Vec::from_iter(places.iter().flat_map(backends)));
        for place in places {
            let site = vetoes.site([place]);
            if vetoes.veto(&pin.config, &site, None)?.is_some() {
                continue;
            }
            let sizes = match pin.scope.sizes.is_empty() {
                true => [place, directory.root()]
                    .map(|place| builder.sizes_at(place))
                    .concat(),
                false => vec![
                    kernel
                        .axes
                        .iter()
                        .map(|axis| pin.scope.sizes[axis])
                        .collect(),
                ],
            };
            let pinned = builder.number(pin.config.clone());
            for size in sizes {
                // The pin still serves the sizes around one at which it is ruled out.
                let own = builder
                    .get(place, &size)
                    .and_then(|row| row.candidates.first().copied());
                let blank = || PackedRow::new(place, &size, Origin::Pinned, Vec::new());
                let mut row = builder.get(place, &size).cloned().unwrap_or_else(blank);
                row.put_first(pinned);
                (row.origin, row.between, row.reasons.pin, row.reasons.held) =
                    (Origin::Pinned, 0, Some(index), None);
                if let Some(own) =
                    own.filter(|_| vetoes.veto_at_size(&pin.config, &site, &size).is_some())
                {
                    row.put_first(own);
                    row.origin = Origin::Substitute;
                }
                builder.set(row);
            }
        }
    }
    Ok(())
}
