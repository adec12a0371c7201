//! `table`.

use tunedb::{Origin, Row, Scope, escape};

use crate::failure::Result;
use crate::flags::TableFormat;
use crate::folder::Folder;
use crate::print::{self, BOLD, paint, pairs};

#[derive(clap::Args)]
pub struct Args {
    /// Only this kernel
    kernel: Option<String>,
    /// Only this precision
    #[arg(long)]
    precision: Option<String>,
    /// How to print the rows
    #[arg(long, value_enum, default_value = "text")]
    format: TableFormat,
}

pub fn run(folder: &Folder, args: &Args) -> Result<()> {
    let table = folder.open(args.kernel.as_slice())?.select()?;
    // A scope knows that `32` and `single` are `f32`.
    let scope = |precision: &str| Scope::new().precision(precision);
    let wanted = args.precision.as_deref().map(scope);
    let is_wanted = |row: &Row| {
        wanted
            .iter()
            .all(|own| *own == scope(&row.location.precision))
    };
    let rows: Vec<Row> = table.rows().filter(is_wanted).collect();
    match args.format {
        TableFormat::Json => print::json(&rows),
        TableFormat::Csv => print::raw(&csv(&rows)?),
        TableFormat::Text => print::text(&text(&rows)),
    }
}

fn text(rows: &[Row]) -> String {
    let heading = |row: &Row| format!("{} {}", row.location.kernel, row.location.precision);
    let cells = |row: &Row| {
        let usual = matches!(row.origin, Origin::Measured | Origin::Winner);
        let origin = if usual { "" } else { row.origin.as_str() };
        vec![
            row.location.level.to_string(),
            row.location.title.clone(),
            row.location.problem(),
            row.params.to_string(),
            origin.to_owned(),
        ]
    };
    let section = |rows: &[Row]| {
        format!(
            "{}\n{}",
            paint(BOLD, heading(&rows[0])),
            print::columns("  ", &[""; 5], rows.iter().map(cells))
        )
    };
    Vec::from_iter(rows.chunk_by(|a, b| heading(a) == heading(b)).map(section)).join("\n")
}

fn csv(rows: &[Row]) -> Result<String> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(
        "kernel precision level type vendor architecture device backend size key params origin"
            .split(' '),
    )?;
    for row in rows {
        let at = &row.location;
        let stated = |name: &Option<String>| name.clone().unwrap_or_default();
        let cells = [
            &at.kernel,
            &at.precision,
            at.level.as_str(),
            &stated(&at.device_type),
            &stated(&at.vendor),
            &stated(&at.architecture),
            &stated(&at.device),
            &stated(&at.backend),
            &pairs(at.size.clone()),
            &pairs(at.keys.clone()),
            &row.params.to_string(),
            row.origin.as_str(),
        ];
        writer.write_record(cells.map(|cell| escape::csv_cell(cell).into_owned()))?;
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}
