//! Holds the diff against lookups before and after a change.

use tunedb::{Change, Database, Diff, Location, Request, Table};

use super::world::{self, Dice, Kernel};
use super::{QUESTIONS, database, request};
use crate::common::{Project, shared};

/// Of the questions that got another answer: all, and those whose two answers stand in one line.
#[derive(Default, Debug)]
struct Count {
    changed: usize,
    paired: usize,
}

impl Count {
    /// Some line for a place that `reaches` the device, or whose row it gets, must have the old answer or the new one.
    fn ask(
        &mut self,
        tables: &[Table; 2],
        diff: &Diff,
        request: &Request,
        reaches: impl Fn(&Location) -> bool,
    ) {
        let answers = tables
            .each_ref()
            .map(|table| table.lookup(request).ok().filter(|answer| answer.fits));
        let Some(kernel) = answers
            .iter()
            .flatten()
            .next()
            .map(|answer| answer.location.kernel.clone())
        else {
            return;
        };
        let lenders = Vec::from_iter(
            answers
                .iter()
                .flatten()
                .map(|answer| answer.location.title.clone()),
        );
        let reaches = |at: &Location| reaches(at) || lenders.contains(&at.title);
        let [old, new] = answers.map(|answer| answer.map(|answer| answer.params));
        if old == new {
            return;
        }
        let sides = |change: &Change| {
            usize::from(change.resolved_old == old) + usize::from(change.resolved_new == new)
        };
        let lines = diff.changes.iter().chain(&diff.conditional);
        let most = lines
            .filter(|change| change.location.kernel == kernel && reaches(&change.location))
            .map(sides)
            .max();
        assert!(
            most >= Some(1),
            "{old:?} to {new:?} is not listed: {request:?}"
        );
        self.changed += 1;
        self.paired += usize::from(most == Some(2));
    }
}

fn compare(sides: [Database; 2]) -> ([Table; 2], Diff) {
    let diff = sides[0].diff(&sides[1]).unwrap();
    (sides.map(|side| side.select().unwrap()), diff)
}

/// Edits each random kernel that has one of these numbers of `axes`.
fn edit_at_random(seed: u64, axes: &[usize], count: &mut Count) {
    let mut dice = Dice(seed);
    let (project, mut kernels) = database(&mut dice, 6);
    let open = || Database::open(project.path("data")).unwrap();
    let before = open();
    let is_wanted = |kernel: &&mut Kernel| axes.contains(&kernel.matching.len());
    for kernel in kernels.iter_mut().filter(is_wanted) {
        let device = kernel.tunings[dice.below(kernel.tunings.len())].device;
        match dice.below(5) {
            0 if device != "Base" => {
                _ = project.run(&format!(
                    "remove --kernel {} --device '{device}'",
                    kernel.name
                ))
            }
            1 => kernel.pins = vec![([1 + dice.below(2) as u64, 1], device)],
            2 if !kernel.bans.is_empty() => _ = kernel.bans.pop(),
            3 => {
                let file = format!("data/kernels/{}.toml", kernel.name);
                project.write(
                    &file,
                    project
                        .read(&file)
                        .replace("B == 3", "B == 2")
                        .replace("32 /", "24 /"),
                );
            }
            _ => kernel
                .bans
                .push(world::ban(kernel.matching, kernel.has_key, &mut dice)),
        }
    }
    project.write(
        "data/overrides.toml",
        String::from_iter(kernels.iter().map(Kernel::overrides)) + "\n",
    );
    let mut sides = [before, open()];
    // Backwards, devices arrive and pins go.
    sides.rotate_left(dice.below(2));
    let (tables, diff) = compare(sides);
    for kernel in kernels.iter_mut().filter(is_wanted) {
        for _ in 0..10 * QUESTIONS {
            let asked = kernel.question(&mut dice);
            let vendor = asked
                .device
                .split(' ')
                .next()
                .unwrap()
                .replace("Radeon", "AMD");
            count.ask(&tables, &diff, &request(kernel, &asked), |at| {
                match &at.device {
                    Some(name) => name == asked.device,
                    None => at.vendor.as_ref().is_none_or(|name| *name == vendor),
                }
            });
        }
    }
}

fn after_random_edits(seeds: u64, axes: &[usize]) -> Count {
    let mut count = Count::default();
    let seeds = std::env::var("MODEL_SEEDS").map_or(seeds, |count| count.parse().unwrap());
    (0..seeds).for_each(|seed| edit_at_random(seed, axes, &mut count));
    println!("random edits with {axes:?} axes: {count:?}");
    assert!(count.changed > 50);
    count
}

#[test]
fn a_diff_lists_every_pair_of_answers_that_a_random_edit_changes() {
    let count = after_random_edits(2, &[0, 1]);
    assert_eq!(count.paired, count.changed);
}

#[test]
#[ignore = "slow without optimisation"]
fn with_two_axes_a_diff_lists_every_changed_answer() {
    let count = after_random_edits(8, &[2]);
    assert!(100 * count.paired >= 99 * count.changed);
}

#[test]
#[ignore = "needs ../shared"]
fn a_diff_of_vllms_files_lists_every_changed_answer() {
    let project = Project::new();
    project.ok(&format!(
        "import --skip-bad '{}'",
        shared("upstream/vllm-0.35.0.tar.gz")
    ));
    let open = || Database::open(project.path("data")).unwrap();
    let mut before = open();
    for edit in [
        "remove --kernel fused_moe --device 'NVIDIA H200' --size E=8,N=1792",
        "ban fused_moe --where 'num_warps == 8' --architecture SM8.0 --reason x",
        "remove --kernel fused_moe --device 'AMD Instinct MI325X'",
    ] {
        project.ok(edit);
        // Backwards, files arrive.
        let (tables, diff) = compare([open(), std::mem::replace(&mut before, open())]);
        let rows = tables[1].rows().map(|row| row.location);
        let tuned =
            Vec::from_iter(rows.filter(|at| at.kernel == "fused_moe" && at.device.is_some()));
        let (mut dice, mut count) = (Dice(1), Count::default());
        for _ in 0..50_000 {
            let [card, problem] = [0; 2].map(|_| &tuned[dice.below(tuned.len())]);
            let name = [card.device.as_ref().unwrap(), "Untuned"][usize::from(dice.below(4) == 0)];
            let mut request = Request::new("fused_moe")
                .device(name)
                .vendor(card.vendor.as_deref().unwrap_or(""))
                .architecture(card.architecture.as_deref().unwrap_or(""))
                .precision(["f32", &problem.precision, &problem.precision][dice.below(3)]);
            for (axis, size) in &problem.size {
                request = request.size(
                    axis,
                    size * [100, 20 + dice.below(400) as u64][dice.below(2)] / 100,
                );
            }
            if dice.below(2) == 0 {
                request = request.max_local_memory(1024 * dice.below(240) as u64);
            }
            let holds =
                |own: &Option<String>, cards: &Option<String>| own.is_none() || own == cards;
            count.ask(&tables, &diff, &request, |at| {
                at.device.as_ref().is_none_or(|own| own == name)
                    && holds(&at.vendor, &card.vendor)
                    && holds(&at.architecture, &card.architecture)
            });
        }
        println!("{edit}: {count:?}");
        assert!(count.changed > 100);
    }
}
