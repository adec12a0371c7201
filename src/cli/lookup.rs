//! `lookup`.

use super::flags::{Format, Question};
use super::{Workspace, print};
use crate::error::Result;
use crate::open;
use crate::review::view::{self, Choice};
use crate::runtime::{self, Level, NOWHERE};
use crate::store::Wanted;
use crate::table::{Answer, Request, Table};
use crate::text;

#[derive(clap::Args)]
pub struct Args {
    /// Every candidate, best first
    #[arg(long)]
    all: bool,
    /// How to print the result
    #[arg(long, value_enum, default_value = "json")]
    format: Format,
    #[command(flatten)]
    question: Question,
}

pub fn run(workspace: &Workspace, args: &Args) -> Result<()> {
    let request = args.question.request()?;
    let table = open::table(
        &workspace.read()?,
        Wanted::Only(std::slice::from_ref(&args.question.kernel)),
    )?;
    let source = &table.kernels[0];
    let answer = table.answer(source, &request)?;
    let shown = answer
        .candidates
        .iter()
        .take(if args.all { usize::MAX } else { 1 });
    let choices: Vec<Choice> = shown
        .map(|candidate| Choice::new(&table.directory, &source.kernel, &answer, candidate))
        .collect();

    source
        .gap()
        .into_iter()
        .for_each(|gap| print::warning(format!("{gap}, so its parameters are missing")));
    choices[0]
        .notes
        .iter()
        .cloned()
        .chain(misspelling(&table, &request, &answer))
        .for_each(print::note);
    let for_people = || {
        let amount =
            |amount: Option<u64>| amount.map(|amount| amount.to_string()).unwrap_or_default();
        let row = |choice: &Choice| {
            let Choice { params, spot, .. } = choice;
            vec![
                view::show(params),
                spot.level.to_owned(),
                spot.title.clone(),
                spot.problem(),
                amount(choice.work_group_size),
                amount(choice.local_memory),
            ]
        };
        print::columns(
            "",
            &[
                "parameters",
                "level",
                "row of",
                "tuned at",
                "work-group",
                "local memory",
            ],
            choices.iter().map(row),
        )
    };
    if args.all {
        print::either(args.format, &choices, for_people)
    } else {
        print::either(args.format, &choices[0], for_people)
    }
}

/// A hint for a device that is not in the database, where a similar name is.
pub fn misspelling(table: &Table, request: &Request, answer: &Answer<'_>) -> Option<String> {
    let name = &request.scope.device.name;
    let known = runtime::steps(answer.device)
        .iter()
        .any(|&(place, _, level)| level == Level::Device && place != NOWHERE);
    let titles = table
        .directory
        .places
        .iter()
        .filter(|place| place.is_card())
        .map(|place| place.label.name.as_str());
    let similar = text::closest_device(name, titles).filter(|_| !known && !name.is_empty())?;
    if similar == name {
        return Some(format!(
            "`{name}` does not single out a device; add --architecture or --vendor"
        ));
    }
    Some(format!(
        "no tuned device is called `{name}`; did you mean `{similar}`?"
    ))
}
