//! Tells a decimal comma from a decimal point, and both from a separator of thousands.

use crate::error::{Error, Result};

/// The mark in a number such as `1.5` or `-1,5e-3`.
pub fn mark(cell: &str) -> Option<char> {
    let mark = cell.chars().find(|c| ['.', ','].contains(c))?;
    let number: Result<f64, _> = match mark {
        '.' => cell.parse(),
        _ => cell.replace(',', ".").parse(),
    };
    number.is_ok().then_some(mark)
}

/// Whether the mark could separate thousands, as in `1,234` and `12.345`.
pub fn could_be_thousands(cell: &str) -> bool {
    cell.split_once(['.', ',']).is_some_and(|(high, low)| {
        let mut digits = high.bytes().chain(low.bytes());
        (1..=3).contains(&high.len())
            && low.len() == 3
            && !high.starts_with('0')
            && digits.all(|byte| byte.is_ascii_digit())
    })
}

pub fn ambiguous(cell: &str) -> Error {
    Error::new(format!(
        "`{cell}` is ambiguous: the mark may start the decimals or separate thousands"
    ))
    .with_remedy(format!(
        "save numbers without thousands separators and with one kind of decimal mark; \
         if these are decimals, write `{cell}0`"
    ))
}

/// What a file's times show of its decimal mark.
#[derive(Default)]
pub struct Marks {
    /// The first time with a mark, the mark, and its line.
    first: Option<(String, char, usize)>,
    certain: bool,
    has_whole_numbers: bool,
}

impl Marks {
    pub fn add(&mut self, time: &str, line: usize) -> Result<()> {
        let Some(mark) = mark(time) else {
            self.has_whole_numbers |= time.parse::<u64>().is_ok_and(|time| time > 0);
            return Ok(());
        };
        let (first, first_mark, _) = self
            .first
            .get_or_insert_with(|| (time.to_owned(), mark, line));
        if *first_mark != mark {
            return Err(Error::new(format!(
                "the times `{first}` and `{time}` mix a point and a comma"
            ))
            .with_remedy("save them with one kind of decimal mark, and no thousands separators"));
        }
        self.certain = self.certain || !could_be_thousands(time);
        Ok(())
    }

    /// Whether the decimal mark is a comma. If nothing settles it: the time in doubt, and its line.
    pub fn is_comma(&self, delimiter: u8) -> Result<bool, (&str, usize)> {
        let semicolons = delimiter == b';';
        let Some((time, mark, line)) = &self.first else {
            return Ok(semicolons);
        };
        // Semicolons come with decimal commas, but `950` beside `1,234` reads well both ways.
        let usual = match mark {
            ',' => semicolons && !self.has_whole_numbers,
            _ => !semicolons,
        };
        if self.certain || usual {
            Ok(*mark == ',')
        } else {
            Err((time, *line))
        }
    }
}
