//! Names the parts of a problem that a file gives only by position, and takes the axes from `--axes`.

use super::options::by_name;
use super::{Draft, Input, Item};
use crate::error::Error;
use crate::model::{Kernel, Role};
use crate::text;

/// `drafts` are all of one kernel: whether a position is a size depends on every file's value there.
pub fn name(drafts: &mut [Draft], input: &Input<'_>) {
    let options = input.options;
    let kernel = options.kernels.get(&drafts[0].run.kernel);
    let width = drafts.iter().map(|draft| draft.unnamed.len()).max();
    let positions: Vec<Position> = (0..width.unwrap_or(0))
        .map(|at| Position::of(at, drafts, kernel, input))
        .collect();
    for draft in drafts {
        if let Some(kernel) = kernel {
            kernel.respell(&mut draft.run.sizes, &mut draft.run.keys);
        }
        text::respell(
            &mut draft.run.sizes,
            options.axes.iter().filter(|_| kernel.is_none()),
        );
        name_items(draft, &positions, kernel, input);
        let axes = options
            .axes
            .iter()
            .filter(|axis| !draft.run.keys.contains_key(*axis));
        if axes.clone().all(|axis| draft.run.sizes.contains_key(axis))
            && axes.clone().next().is_some()
        {
            draft.shape.axes = axes.cloned().collect();
        }
    }
}

struct Position {
    /// What `--column` calls it.
    column: String,
    stated: Option<Role>,
    is_key: bool,
    /// Some file has a whole number here, so the user may count it among the axes.
    is_numeric: bool,
}

impl Position {
    fn of(at: usize, drafts: &[Draft], kernel: Option<&Kernel>, input: &Input<'_>) -> Self {
        let column = format!("item{at}");
        let remembered = kernel.and_then(|kernel| by_name(&kernel.columns, &column));
        let is_usable = |role: &&Role| matches!(role, Role::Key(_) | Role::Ignore);
        let flagged = input
            .options
            .role(&column)
            .filter(is_usable)
            .and_then(|_| input.role(&column));
        let stated = flagged.or(remembered.filter(is_usable)).cloned();
        let items = || drafts.iter().filter_map(|draft| draft.unnamed.get(at));
        Self {
            is_key: stated.is_some() || items().any(|item| matches!(item, Item::Key(_))),
            is_numeric: items().any(|item| item.text().parse::<i64>().is_ok()),
            column,
            stated,
        }
    }
}

fn name_items(
    draft: &mut Draft,
    positions: &[Position],
    kernel: Option<&Kernel>,
    input: &Input<'_>,
) {
    let items = std::mem::take(&mut draft.unnamed);
    let positions = &positions[..items.len()];
    let unused = |names: &[String]| -> Vec<String> {
        let names = names
            .iter()
            .filter(|name| !draft.run.sizes.contains_key(*name));
        names.cloned().collect()
    };
    let (given, own) = (
        unused(&input.options.axes),
        unused(kernel.map_or(&[], |kernel| &kernel.axes)),
    );
    let count =
        |test: fn(&Position) -> bool| positions.iter().filter(|position| test(position)).count();
    let (sizes, numbers) = (
        count(|at| !at.is_key),
        count(|at| !at.is_key || at.is_numeric),
    );
    let names_numbers = given.len() == numbers && numbers > sizes;
    let is_given = !given.is_empty() && (given.len() == sizes || names_numbers);
    if !given.is_empty() && !is_given && sizes > 0 {
        let cause = format!(
            "--axes names {} sizes, and the file has {sizes}: {}",
            given.len(),
            list(&items)
        );
        draft.objection = Some(Error::new(cause).with_remedy("give one name for each"));
    }
    if let Some(kernel) = kernel.filter(|kernel| {
        draft.tuned_by_size && sizes != own.len() && items.len() == own.len() + kernel.keys.len()
    }) {
        let cause = format!(
            "kernel `{}` has {}, and this file's key ({}) has {sizes}: a size is a whole number from 0 up, and any other item is matched exactly",
            kernel.name,
            text::count(own.len(), "size"),
            list(&items)
        );
        draft.objection = Some(Error::new(cause).with_remedy(format!(
            "import all of the kernel's files together, after `tunedb remove --kernel {}` or under another --kernel; \
             --column itemN=key.NAME, counted from 0, makes an item a key from the start", kernel.name
        )));
    }
    let mut names = if is_given {
        given
    } else if own.len() == sizes {
        own
    } else {
        (0..sizes).map(|at| format!("size{at}")).collect()
    }
    .into_iter();
    let mut key_numbers = 0..;
    for (item, position) in items.iter().zip(positions) {
        if let (Item::Size(size), false) = (item, position.is_key) {
            let axis = names.next().unwrap_or_default();
            draft.run.sizes.insert(axis.clone(), *size);
            draft
                .shape
                .axes
                .extend((draft.tuned_by_size || is_given).then_some(axis));
            continue;
        }
        let numbered = format!("key{}", key_numbers.next().unwrap_or(0));
        let named = (names_numbers && position.is_numeric)
            .then(|| names.next())
            .flatten();
        let role = position
            .stated
            .clone()
            .unwrap_or(Role::Key(named.unwrap_or(numbered)));
        if let Role::Key(key) = &role {
            let value = item.text();
            draft.shape.add_key(key, &value);
            // --key has the last word.
            draft.run.keys.entry(key.clone()).or_insert(value);
            if input.options.axes.contains(key) {
                let cause = format!(
                    "`{key}` is not always a whole number from 0 up, so it is a key of `{}` and no axis",
                    draft.run.kernel
                );
                input.warn(
                    "axis-is-a-key",
                    cause,
                    format!("look it up with --key {key}=VALUE"),
                );
            }
        }
        draft.is_reread |= matches!(item, Item::Size(_));
        // The next file may have a number here, which on its own would pass for a size.
        if position.is_numeric || position.stated.is_some() || item.text() == "None" {
            draft.shape.columns.insert(position.column.clone(), role);
        }
    }
}

fn list(items: &[Item]) -> String {
    items.iter().map(Item::text).collect::<Vec<_>>().join(", ")
}
