//! The most that a kernel's fallbacks need. Hardware that offers as much needs no rule about its limits.
//!
//! Each kernel's module says so, and the rules that all modules share can then be written without selecting them all.

use std::collections::BTreeSet;

use crate::devices::{Level, Limits};
use crate::model::{Kernel, precision};
use crate::select::{KernelTable, Table};

const OPENING: &str = "// Its fallbacks need at most ";

pub fn demand(table: &Table, source: &KernelTable) -> Limits {
    let (mut threads, mut memory) = (0, 0);
    let route = |name: &String| Some((source.route(name)?.0, precision::bytes(name)));
    let routes = Vec::from_iter(table.precisions.iter().filter_map(route));
    for sheet in &source.sheets {
        // Only a fallback is held to the limits, and the built-in ones are not for processors.
        let fallbacks = sheet.rows.iter().filter(|row| {
            let place = table.directory.get(row.place);
            place.level != Level::Device && place.label.kind != "CPU"
        });
        let configs = fallbacks
            .flat_map(|row| row.candidates.iter().chain(&row.trials))
            .chain(&sheet.frontier);
        let asked = routes
            .iter()
            .filter(|route| route.0[0].precision == sheet.precision);
        let bytes = asked.map(|route| route.1).max().unwrap_or(0);
        for &config in BTreeSet::from_iter(configs) {
            let needs = sheet.needs(&sheet.configs[config as usize], bytes);
            let needs = needs.unwrap_or_default();
            threads = threads.max(needs.work_group);
            memory = needs.local_memory.into_iter().fold(memory, u64::max);
        }
    }
    limits(
        &source.kernel,
        threads,
        memory.try_into().unwrap_or(u32::MAX),
    )
}

fn limits(kernel: &Kernel, work_group: u32, local_memory: u32) -> Limits {
    Limits {
        work_group,
        local_memory,
        async_mma: kernel.formulas().any(|rule| rule.expr.uses_async_mma),
    }
}

/// The line that says it. A kernel without formulas needs nothing, and has none.
pub fn statement(table: &Table, source: &KernelTable) -> Option<String> {
    source.kernel.formulas().next()?;
    let most = demand(table, source);
    let (threads, bytes) = (most.work_group, most.local_memory);
    Some(format!(
        "{OPENING}{threads} threads and {bytes} bytes of local memory."
    ))
}

/// What the text of a kernel's module says. If it is silent, the kernel may need anything.
#[cfg(feature = "import")]
pub fn stated_demand(kernel: &Kernel, module: &str) -> Limits {
    let line = module.lines().find_map(|line| line.strip_prefix(OPENING));
    let mut numbers = line.unwrap_or_default().split(' ').flat_map(str::parse);
    let unknown = kernel.formulas().next().map_or(0, |_| u32::MAX);
    let [threads, bytes] = [(); 2].map(|()| numbers.next().unwrap_or(unknown));
    limits(kernel, threads, bytes)
}

/// What serves both.
pub fn greater(one: Limits, other: Limits) -> Limits {
    Limits {
        work_group: one.work_group.max(other.work_group),
        local_memory: one.local_memory.max(other.local_memory),
        async_mma: one.async_mma || other.async_mma,
    }
}
