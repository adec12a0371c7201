//! CLBlast's `database.json`.

use serde::Deserialize;

use super::section::Section;
use crate::error::Result;
use crate::import::{Draft, Format, Found, json, json_text};

pub const FORMAT: Format = Format {
    name: "clblast-database",
    detect: |input| {
        json_text::has_key(input.text, "sections") && input.text.contains("\"kernel_family\"")
    },
    read: |input| drafts(parse(input.text)?).map(Found::Runs),
};

#[derive(Deserialize)]
struct Database {
    sections: Vec<Section>,
}

pub fn parse(text: &str) -> Result<Vec<Section>> {
    let database: Database =
        json::parse(text).or_else(|_| json::parse(&json_text::quote_non_finite(text)))?;
    Ok(database.sections)
}

/// One draft for each section that has results, in their order.
pub fn drafts(sections: Vec<Section>) -> Result<Vec<Draft>> {
    let mut drafts = Vec::new();
    for section in sections {
        drafts.extend(section.drafts()?);
    }
    Ok(drafts)
}
