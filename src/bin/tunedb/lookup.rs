//! `lookup` and `suggest`.

use tunedb::Answer;

use crate::failure::Result;
use crate::flags::{Format, Question, TableFormat};
use crate::folder::Folder;
use crate::print;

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

pub fn run(folder: &Folder, args: &Args) -> Result<()> {
    let (request, table) = args.question.pose(folder)?;
    let answers = match args.all {
        true => table.candidates(&request)?,
        false => vec![table.lookup(&request)?],
    };
    remark(&answers);
    match args.all {
        true => print::either(args.format, &answers, || for_people(&answers)),
        false => print::either(args.format, &answers[0], || for_people(&answers)),
    }
}

#[derive(clap::Args)]
pub struct Suggest {
    /// How many configurations to list
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..))]
    count: u32,
    /// How to print them; csv is ready to fill in and import
    #[arg(long, value_enum, default_value = "json")]
    format: TableFormat,
    #[command(flatten)]
    question: Question,
}

pub fn suggest(folder: &Folder, args: &Suggest) -> Result<()> {
    let ((request, table), count) = (args.question.pose(folder)?, args.count as usize);
    let suggestions = table.suggest(&request, count)?;
    let answers = &suggestions.answers;
    remark(answers);
    if answers.len() < count {
        let left = print::count(answers.len(), "configuration");
        print::note(format!(
            "the database knows {left} that this device may run and has not timed"
        ));
    }
    match args.format {
        TableFormat::Json => print::json(answers),
        TableFormat::Text => print::text(&for_people(answers)),
        TableFormat::Csv => {
            print::note(
                "fill in time_ms and import the file; write `failed` for what does not run, since a row without a time is left out",
            );
            print::raw(&suggestions.csv)
        }
    }
}

fn remark(answers: &[Answer]) {
    if let Some(first) = answers.first() {
        first.notes.iter().chain(&first.hint).for_each(print::note);
    }
}

fn for_people(answers: &[Answer]) -> String {
    let amount = |amount: Option<u64>| amount.map(|amount| amount.to_string()).unwrap_or_default();
    let cells = |answer: &Answer| {
        vec![
            ("parameters", answer.params.to_string()),
            ("level", answer.level().to_string()),
            ("row of", answer.location.title.clone()),
            ("tuned at", answer.location.problem()),
            ("work-group", amount(answer.work_group_size)),
            ("local memory", amount(answer.local_memory)),
        ]
    };
    print::headed("", answers.iter().map(cells))
}
