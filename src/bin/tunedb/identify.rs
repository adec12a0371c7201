//! `identify`.

use tunedb::{Database, Identity, IdentityStep};

use crate::failure::Result;
use crate::flags::{Needs, Reporting};
use crate::folder::Folder;
use crate::print;

/// How many devices a line names.
const SHOWN: usize = 4;

#[derive(clap::Args)]
pub struct Args {
    /// The device's name, as any driver spells it
    #[arg(conflicts_with = "device")]
    name: Option<String>,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    needs: Needs,
}

pub fn run(folder: &Folder, args: &Args) -> Result<()> {
    let request = args.needs.request("")?;
    let request = (args.name.iter()).fold(request, |request, name| request.device(name));
    // Who a device is does not depend on any measurement.
    let no_kernels = folder.source(&[])?.kernels([""; 0]);
    let identity = Database::open(no_kernels)?.select()?.identify(&request);
    print::either(args.reporting.format, &identity, || for_people(&identity))
}

fn for_people(identity: &Identity) -> String {
    let known = |text: &Option<String>| text.clone().unwrap_or_else(|| "unknown".to_owned());
    let limits = [
        (identity.max_work_group).map(|threads| format!("{threads} threads")),
        (identity.max_local_memory).map(|bytes| format!("{bytes} bytes of local memory")),
    ];
    let limits = limits
        .into_iter()
        .flatten()
        .reduce(|a, b| format!("{a}, {b}"));
    let facts = [
        ("folded name", identity.folded_name.clone()),
        ("vendor", known(&identity.vendor)),
        ("type", identity.device_type.clone()),
        ("architecture", known(&identity.architecture)),
        ("rule", identity.rule.clone()),
        ("generation", known(&identity.generation)),
        ("limits", known(&limits)),
    ];
    let facts = facts.map(|(name, value)| format!("{}\n", format!("{name:14}{value}").trim_end()));
    let step = |step: &IdentityStep| {
        let level = if step.same_generation {
            "same generation"
        } else {
            step.level.as_str()
        };
        vec![
            level.to_owned(),
            step.title.clone(),
            print::some_of(&step.devices, SHOWN),
        ]
    };
    let headings = ["level", "row of", "learned from"];
    let steps = print::columns("", &headings, identity.steps.iter().map(step));
    format!("{}\n{steps}", facts.concat())
}
