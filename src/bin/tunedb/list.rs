//! `list`.

use clap::ValueEnum;
use serde_json::{Value as Json, json};
use tunedb::{Database, Gap, Gaps};

use crate::failure::Result;
use crate::flags::Reporting;
use crate::folder::Folder;
use crate::print::{self, pairs, some_of};

#[derive(Clone, Copy, ValueEnum)]
enum What {
    Devices,
    Kernels,
    Runs,
    /// What to tune next: problems that a device lacks and others have, the most worthwhile first
    Gaps,
}

#[derive(clap::Args)]
pub struct Args {
    /// What to list
    #[arg(value_enum)]
    what: What,
    /// Only what concerns this kernel
    #[arg(long)]
    kernel: Option<String>,
    #[command(flatten)]
    reporting: Reporting,
}

pub fn run(folder: &Folder, args: &Args) -> Result<()> {
    let database = folder.open(args.kernel.as_slice())?;
    let (items, headings) = match args.what {
        What::Devices => (
            json!(database.devices()?),
            "vendor type architecture device kernels precisions runs measurements",
        ),
        What::Kernels => (
            json!(database.kernels()?),
            "kernel devices runs precisions axes keys parameters",
        ),
        What::Runs => (
            json!(database.runs()?),
            "run device kernel precision backend revision stage size key measurements source",
        ),
        What::Gaps => return gaps(folder, args, &database),
    };
    // The text shows some of the keys of the JSON.
    let headings: Vec<&str> = headings.split(' ').collect();
    let row = |item: &Json| Vec::from_iter(headings.iter().map(|key| cell(key, &item[key])));
    let rows = items.as_array().into_iter().flatten().map(row);
    print::either(args.reporting.format, &items, || {
        print::columns("", &headings, rows)
    })
}

/// `asked` holds the kernels to show.
fn gaps(folder: &Folder, args: &Args, asked: &Database) -> Result<()> {
    let kernels = asked.kernels()?;
    let is_asked = |name: &String| kernels.iter().any(|kernel| kernel.kernel == *name);
    // The other kernels tell which devices there are, and which precisions they use.
    let whole = args.kernel.as_ref().map(|_| folder.open(&[])).transpose()?;
    let Gaps {
        mut gaps, notes, ..
    } = whole.as_ref().unwrap_or(asked).select()?.tune_next()?;
    gaps.retain(|gap| is_asked(&gap.location.kernel));
    let row = |gap: &Gap| {
        let at = &gap.location;
        let sizes = Vec::from_iter(gap.lacks.iter().map(|lack| pairs(&lack.size)));
        let loss = gap.loss.map(|loss| loss.to_string());
        vec![
            ("device", at.title.clone()),
            ("kernel", at.kernel.clone()),
            ("precision", at.precision.clone()),
            ("key", at.problem()),
            ("answered by", gap.answered_by.to_string()),
            ("fallback", loss.unwrap_or("loss unknown".to_owned())),
            ("lacks", some_of(&sizes, 3)),
        ]
    };
    print::either(args.reporting.format, &gaps, || {
        if gaps.is_empty() {
            return "No gaps: no known device lacks a problem that others were tuned for\n"
                .to_owned();
        }
        print::headed("", gaps.iter().map(row))
    })?;
    for (note, mut kernels) in notes {
        kernels.retain(is_asked);
        if !kernels.is_empty() {
            print::note(format!("{}: {note}", kernels.join(", ")));
        }
    }
    Ok(())
}

fn cell(heading: &str, value: &Json) -> String {
    match value {
        Json::Null if heading == "device" => "(inherited fallback)".to_owned(),
        Json::Null => String::new(),
        Json::String(text) => text.clone(),
        Json::Array(items) if heading == "kernels" => items.len().to_string(),
        Json::Array(items) => Vec::from_iter(items.iter().map(|own| cell("", own))).join(" "),
        Json::Object(object) => pairs(object.iter().map(|(name, value)| (name, cell("", value)))),
        other => other.to_string(),
    }
}
