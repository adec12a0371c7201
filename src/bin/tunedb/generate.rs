//! `generate` and `report`.

use std::path::PathBuf;

use tunedb::{Generated, Generator, Mirror};

use crate::failure::{Passed, Result, refuse};
use crate::flags::{Needs, Reporting};
use crate::folder::Folder;
use crate::print::{self, count, some_of};

#[derive(clap::Args)]
pub struct Args {
    /// The folder to write to [default: the outputs in tunedb.toml]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// rust, rust-match, clblast, markdown, vllm, sglang, or a folder of templates
    #[arg(long, value_name = "NAME|DIR")]
    template: Option<PathBuf>,
    /// Only this kernel, leaving the others' files as they are; may be repeated
    #[arg(long)]
    kernel: Vec<String>,
    /// Write nothing, and exit with 1 if a file is out of date
    #[arg(long)]
    check: bool,
    /// Overwrite files that somebody edited, or that tunedb did not write
    #[arg(long, conflicts_with = "check")]
    force: bool,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    needs: Needs,
}

pub fn summary(generated: &Generated) -> String {
    if generated.is_up_to_date() {
        return format!(
            "Up to date: {}\n",
            count(generated.unchanged, "generated file")
        );
    }
    let done = [
        ("Wrote", &generated.written),
        ("Removed", &generated.removed),
    ]
    .into_iter();
    done.filter(|(_, paths)| !paths.is_empty())
        .map(|(verb, paths)| format!("{verb} {}\n", some_of(paths, 5)))
        .collect()
}

pub fn remark(generated: &Generated) {
    for gap in &generated.gaps {
        print::warning(format!("{gap}, so it is left out"));
    }
    print::first_few(&generated.notes, print::note, "--format json");
}

pub fn run(folder: &Folder, args: &Args) -> Result<Passed> {
    let generator = args
        .template
        .iter()
        .fold(Generator::new().force(args.force), Generator::template);
    let mut generator = args.out.iter().fold(generator, Generator::out);
    if args.needs != Needs::default() {
        generator = generator.for_device(args.needs.request("")?);
    }
    let source = folder.source(&args.kernel)?;
    let generated = if args.check {
        generator.check(source)?
    } else {
        generator.write(source)?
    };
    remark(&generated);
    let others = Vec::from_iter(generated.written_by.iter().map(String::as_str)).join(" and ");
    let versions = format!(
        "another version of tunedb wrote the generated files ({others}; this is {})",
        Generator::version()
    );
    if !others.is_empty() && generated.is_up_to_date() {
        print::note(format!("{versions}, and both give the same"));
    }
    let listed = |what: &str, paths: &[String]| {
        String::from_iter(paths.iter().map(|path| format!("{what}: {path}\n")))
    };
    let show = |text: String| print::either(args.reporting.format, &generated, || text);
    let pending = match args.check {
        true => Mirror::new().pending(folder.source(&[])?)?,
        false => Vec::new(),
    };
    let fault = if !pending.is_empty() {
        show(format!("not mirrored: {}\n", some_of(&pending, 10)))?;
        "the database does not match its sources\n  help: run `tunedb update`"
    } else if !args.check || generated.is_up_to_date() {
        return show(summary(&generated)).map(|()| true);
    } else {
        let stale = listed("out of date", &generated.written);
        show(stale + &listed("no longer generated", &generated.removed))?;
        match others.is_empty() {
            true => "the generated files do not match the database\n  help: run `tunedb generate`",
            false => &format!(
                "{versions}, so they may differ though the data is the same\n  help: check with that version, or move to this one: run `tunedb generate`"
            ),
        }
    };
    print::error(format!("{fault}, and commit the result"));
    Ok(false)
}

#[derive(clap::Args)]
pub struct Report {
    /// The page to write, or - for standard output
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

pub fn report(folder: &Folder, args: &Report) -> Result<()> {
    let page = folder.open(&[])?.select()?.report()?;
    if args.out.as_os_str() == "-" {
        return print::raw(&page);
    }
    let made = args.out.parent().map_or(Ok(()), std::fs::create_dir_all);
    if let Err(error) = made.and_then(|()| std::fs::write(&args.out, page)) {
        return refuse(
            format!("{}: cannot write the file: {error}", args.out.display()),
            "check the path and its permissions",
        );
    }
    print::message(format!("Wrote {}", args.out.display()));
    Ok(())
}
