//! Names the parts of a problem that a file gives only by position, and takes the axes from `--axes`.

use super::options::by_name;
use super::{Draft, Input, Item};
use crate::error::Error;
use crate::model::{Kernel, Role};
use crate::text;

/// `drafts` are all of one kernel: whether a position is a size depends on every file's value there.
pub fn name(drafts: &mut [Draft], input: &Input<'_>) {
    let given = &input.options.axes;
    let kernel = input.options.kernels.get(&drafts[0].run.kernel);
    let width = drafts.iter().map(|draft| draft.unnamed.len()).max();
    let position = |at| Position::of(at, drafts, kernel, input);
    let positions = Vec::from_iter((0..width.unwrap_or(0)).map(position));
    for draft in drafts {
        match kernel {
            Some(kernel) => kernel.respell(&mut draft.run.sizes, &mut draft.run.keys),
            None => text::respell(&mut draft.run.sizes, given.iter()),
        }
        name_items(draft, &positions[..draft.unnamed.len()], kernel, input);
        let mut axes = given.clone();
        axes.retain(|axis| !draft.run.keys.contains_key(axis));
        if !axes.is_empty() && axes.iter().all(|axis| draft.run.sizes.contains_key(axis)) {
            draft.shape.edit().axes = axes;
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
        let stated = match input.options.role(&column).filter(is_usable) {
            Some(_) => input.role(&column),
            None => remembered.filter(is_usable),
        };
        let items = || drafts.iter().filter_map(|draft| draft.unnamed.get(at));
        Self {
            is_key: stated.is_some() || items().any(|item| matches!(item, Item::Key(_))),
            is_numeric: items().any(|item| item.text().parse::<i64>().is_ok()),
            column,
            stated: stated.cloned(),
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
    let list = || Vec::from_iter(items.iter().map(Item::text)).join(", ");
    let is_free = |name: &&String| !draft.run.sizes.contains_key(*name);
    let free = |names: &[String]| Vec::from_iter(names.iter().filter(is_free).cloned());
    let given = free(&input.options.axes);
    let own = free(kernel.map_or(&[], |kernel| &kernel.axes));
    let sizes = positions.iter().filter(|at| !at.is_key).count();
    let numeric_keys = positions.iter().filter(|at| at.is_key && at.is_numeric);
    let names_keys = given.len() > sizes && given.len() == sizes + numeric_keys.count();
    let is_given = !given.is_empty() && (given.len() == sizes || names_keys);
    if !given.is_empty() && !is_given && sizes > 0 {
        let (count, list) = (given.len(), list());
        let cause = format!("--axes names {count} sizes, and the file has {sizes}: {list}");
        draft.objection = Some(Error::new(cause).with_remedy("give one name for each"));
    }
    if let Some(Kernel { name, keys, .. }) = kernel
        && draft.tuned_by_size
        && sizes != own.len()
        && items.len() == own.len() + keys.len()
    {
        let (count, list) = (text::count(own.len(), "size"), list());
        let cause = format!(
            "kernel `{name}` has {count}, and this file's key ({list}) has {sizes}: a size is a whole number from 0 up, and any other item is matched exactly"
        );
        draft.objection = Some(Error::new(cause).with_remedy(format!(
            "import all of the kernel's files together, after `tunedb remove --kernel {name}` or under another --kernel; \
             --column itemN=key.NAME, counted from 0, makes an item a key from the start"
        )));
    }
    let names = match own.len() == sizes {
        _ if is_given => given,
        true => own,
        false => (0..sizes).map(|at| format!("size{at}")).collect(),
    };
    let (mut names, mut key_numbers) = (names.into_iter(), 0..);
    for (item, position) in items.iter().zip(positions) {
        if let (Item::Size(size), false) = (item, position.is_key) {
            let axis = names.next().unwrap_or_default();
            draft.run.sizes.insert(axis.clone(), *size);
            if draft.tuned_by_size || is_given {
                draft.shape.edit().axes.push(axis);
            }
            continue;
        }
        let mut name = format!("key{}", key_numbers.next().unwrap_or(0));
        if names_keys && position.is_numeric {
            name = names.next().unwrap_or(name);
        }
        let role = position.stated.clone().unwrap_or(Role::Key(name));
        if let Role::Key(key) = &role {
            add_key(draft, key, item.text(), input);
        }
        draft.is_reread |= matches!(item, Item::Size(_));
        // The next file may have a number here, which on its own would pass for a size.
        if position.is_numeric || position.stated.is_some() || item.text() == "None" {
            let column = position.column.clone();
            draft.shape.edit().columns.insert(column, role);
        }
    }
}

fn add_key(draft: &mut Draft, key: &String, value: String, input: &Input<'_>) {
    draft.shape.add_key(key, &value);
    // --key has the last word.
    draft.run.keys.entry(key.clone()).or_insert(value);
    if input.options.axes.contains(key) {
        let cause = format!(
            "`{key}` is not always a whole number from 0 up, so it is a key of `{}` and no axis",
            draft.run.kernel
        );
        let remedy = format!("look it up with --key {key}=VALUE");
        input.warn("axis-is-a-key", &cause, &remedy);
    }
}
