//! `table`.

use clap::ValueEnum;

use super::workspace::only;
use super::{Workspace, print};
use crate::error::{Error, Result};
use crate::model::precision;
use crate::review::view::{self, RowView, Spot};
use crate::{escape, open};

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Csv,
    Json,
}

#[derive(clap::Args)]
pub struct Args {
    /// Only this kernel
    kernel: Option<String>,
    /// Only this precision
    #[arg(long)]
    precision: Option<String>,
    /// How to print the rows
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

pub fn run(workspace: &Workspace, args: &Args) -> Result<()> {
    let table = open::table(&workspace.read()?, only(&args.kernel))?;
    let wanted = args.precision.as_deref().map(precision::canonical);
    let mut rows = Vec::new();
    for source in &table.kernels {
        for sheet in source.sheets.iter().filter(|sheet| {
            wanted
                .as_ref()
                .is_none_or(|wanted| *wanted == sheet.precision)
        }) {
            rows.extend(
                sheet
                    .rows
                    .iter()
                    .map(|row| RowView::new(&table.directory, &source.kernel, sheet, row)),
            );
        }
    }
    match args.format {
        Format::Json => print::json(&rows),
        Format::Csv => print::raw(&csv(&rows).map_err(Error::new)?),
        Format::Text => {
            let sections = rows
                .chunk_by(|a, b| {
                    (&a.spot.kernel, &a.spot.precision) == (&b.spot.kernel, &b.spot.precision)
                })
                .map(|rows| {
                    let cells = |RowView {
                                     spot,
                                     params,
                                     origin,
                                 }: &RowView| {
                        let origin = if ["measured", "winner"].contains(origin) {
                            ""
                        } else {
                            origin
                        };
                        vec![
                            spot.level.to_owned(),
                            spot.title.clone(),
                            spot.problem(),
                            view::show(params),
                            origin.to_owned(),
                        ]
                    };
                    let heading = print::paint(
                        print::BOLD,
                        format!("{} {}", rows[0].spot.kernel, rows[0].spot.precision),
                    );
                    format!(
                        "{heading}\n{}",
                        print::columns("  ", &[""; 5], rows.iter().map(cells))
                    )
                });
            print::text(&sections.collect::<Vec<_>>().join("\n"))
        }
    }
}

fn csv(rows: &[RowView]) -> Result<String, Box<dyn std::error::Error>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record([
        "kernel",
        "precision",
        "level",
        "type",
        "vendor",
        "architecture",
        "device",
        "backend",
        "size",
        "key",
        "params",
        "origin",
    ])?;
    for RowView {
        spot,
        params,
        origin,
    } in rows
    {
        let Spot {
            kernel,
            precision,
            level,
            r#type,
            vendor,
            architecture,
            device,
            backend,
            size,
            key,
            ..
        } = spot;
        let names = [r#type, vendor, architecture, device, backend]
            .map(|name| name.clone().unwrap_or_default());
        let objects = [size.as_ref(), key.as_ref(), Some(params)]
            .map(|object| object.map(view::show).unwrap_or_default());
        let cells = [kernel, precision, *level]
            .into_iter()
            .chain(names.iter().chain(&objects).map(String::as_str))
            .chain([*origin]);
        writer.write_record(cells.map(|cell| escape::cell(cell).into_owned()))?;
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}
