//! The C++ tables in CLBlast's `src/database/kernels`, in each layout since 2015.

use super::cpp::{self, Item, Node, Parser, Token};
use crate::error::{Error, Result};
use crate::import::{Draft, Format, Found, Input, limits, rows};
use crate::model::{DeviceInfo, Outcome, Value, precision};

pub const FORMAT: Format = Format {
    name: "clblast-table",
    detect,
    read: |input| read(input).map(Found::Runs),
};

fn detect(input: &Input<'_>) -> bool {
    let text = input.text;
    let has_rows = || cpp::tokens(text).windows(4).any(starts_table);
    // Beside each kernel's tables lie a header that declares them and a source that includes them.
    text.contains("DatabaseEntry") && (text.contains("extern const") || has_rows())
        || text.contains("#include \"database/kernels/")
        || diff_start(text).is_some()
}

fn diff_start(text: &str) -> Option<usize> {
    let mut signs = "DatabaseEntry kDeviceType kDeviceNameDefault Params{".split(' ');
    text.find("@@ -")
        .filter(|_| signs.any(|sign| text.contains(sign)))
}

/// `{ "Xdot", Precision`.
fn starts_table(tokens: &[Token<'_>]) -> bool {
    matches!(tokens, [open, name, _, word, ..]
        if open.text == "{" && name.text.starts_with('"') && word.text == "Precision")
}

fn read(input: &Input<'_>) -> Result<Vec<Draft>> {
    let text = input.text;
    if let Some(offset) = diff_start(text) {
        let cause = "this is a diff of a CLBlast table, and shows only some of its rows";
        let remedy =
            "import the whole .hpp file from a checkout, or its src/database/kernels folder";
        return Err(Error::new(cause)
            .at_offset(text, offset)
            .with_remedy(remedy));
    }
    let rest = &cpp::tokens(text);
    let mut parser = Parser { text, rest };
    let mut drafts = Vec::new();
    while let Some(start) = parser.rest.windows(4).position(starts_table) {
        parser.rest = &parser.rest[start..];
        drafts.extend(Table::read(text, &parser.node(0)?)?);
    }
    Ok(drafts)
}

#[derive(Default)]
struct Table<'a> {
    text: &'a str,
    kernel: String,
    precision: String,
    /// Empty in the oldest layout, where each row names its parameters.
    names: Vec<&'a str>,
    drafts: Vec<Draft>,
}

impl<'a> Table<'a> {
    fn read(text: &'a str, entry: &'a Node<'a>) -> Result<Vec<Draft>> {
        let mut table = Self {
            text,
            ..Self::default()
        };
        let [symbol, precision, names @ .., vendors] = table.list(entry)? else {
            return Err(table.expected("a kernel, a precision and vendors", entry));
        };
        table.kernel = family(table.label(symbol)?);
        table.precision = match precision.item {
            // Overrides that keep Apple's CPU driver from crashing. Nobody tuned them.
            Item::Name("kAny") => return Ok(Vec::new()),
            Item::Name(name) => {
                precision::canonical(limits::check_name(name)?.trim_start_matches('k'))
            }
            _ => return Err(table.expected("a precision", precision)),
        };
        for list in names {
            for name in table.list(list)? {
                table.names.push(table.label(name)?);
            }
        }
        for vendor in table.list(vendors)? {
            table.add_vendor(vendor)?;
        }
        Ok(table.drafts)
    }

    fn expected(&self, wanted: &str, node: &Node<'_>) -> Error {
        Error::new(format!("expected {wanted}")).at_offset(self.text, node.offset)
    }

    fn list(&self, node: &'a Node<'a>) -> Result<&'a [Node<'a>]> {
        match &node.item {
            Item::List(nodes) => Ok(nodes),
            _ => Err(self.expected("a list in braces", node)),
        }
    }

    /// A string, or what a constant stands for. Every spelling of "default" is empty.
    fn label(&self, node: &'a Node<'a>) -> Result<&'a str> {
        let label = match &node.item {
            Item::Text(text) => text.trim(),
            Item::List(nodes) if nodes.len() == 1 => self.label(&nodes[0])?,
            Item::Name(name) => match *name {
                "kDeviceTypeGPU" | "CL_DEVICE_TYPE_GPU" => "GPU",
                "kDeviceTypeCPU" | "CL_DEVICE_TYPE_CPU" => "CPU",
                "kDeviceTypeAccelerator" | "CL_DEVICE_TYPE_ACCELERATOR" => "accelerator",
                "kDeviceTypeAll" | "CL_DEVICE_TYPE_ALL" | "kDeviceVendorAll" => "",
                "kDeviceNameDefault" | "kDefaultDevice" | "kDefault" => "",
                _ => name
                    .strip_prefix("kDeviceVendor")
                    .ok_or_else(|| self.expected("a string or one of CLBlast's constants", node))?,
            },
            _ => return Err(self.expected("a name", node)),
        };
        limits::check_name(if label == "default" { "" } else { label })
            .map_err(|error| error.at_offset(self.text, node.offset))
    }

    fn add_vendor(&mut self, node: &'a Node<'a>) -> Result<()> {
        let [kind, vendor, entries] = self.list(node)? else {
            return Err(self.expected("a device type, a vendor and rows", node));
        };
        let mut group = DeviceInfo {
            kind: self.label(kind)?.to_owned(),
            vendor: self.label(vendor)?.to_owned(),
            ..DeviceInfo::default()
        };
        for entry in self.list(entries)? {
            let (label, inside) = self.labelled(entry)?;
            let holds_rows = inside.iter().all(|node| matches!(node.item, Item::List(_)));
            if holds_rows && !self.names.is_empty() {
                label.clone_into(&mut group.architecture);
                for row in inside {
                    self.add_row(&group, row)?;
                }
                group.architecture.clear();
            } else {
                self.add_row(&group, entry)?;
            }
        }
        Ok(())
    }

    /// `{ "label", { ... } }`.
    fn labelled(&self, node: &'a Node<'a>) -> Result<(&'a str, &'a [Node<'a>])> {
        match self.list(node)? {
            [label, inside] => Ok((self.label(label)?, self.list(inside)?)),
            _ => Err(self.expected("a name and a list", node)),
        }
    }

    fn add_row(&mut self, group: &DeviceInfo, row: &'a Node<'a>) -> Result<()> {
        let (name, slots) = self.labelled(row)?;
        if slots.len() < self.names.len().max(1) {
            return Err(self.expected("a value for each parameter", row));
        }
        let mut values = Vec::new();
        for (at, slot) in slots.iter().enumerate() {
            values.push(match (&slot.item, self.names.get(at)) {
                (Item::Number(value), Some(name)) => (*name, Value::Int(*value)),
                (Item::Number(0), None) if !self.names.is_empty() => continue,
                (Item::List(pair), _) if self.names.is_empty() => self.pair(pair, slot)?,
                _ => return Err(self.expected("one number for each parameter, then zeros", slot)),
            });
        }
        let mut draft = Draft::new("clblast-table", &self.kernel);
        draft.device.clone_from(group);
        draft.device.name = name.to_owned();
        draft.run.precision.clone_from(&self.precision);
        draft.inherited = name.is_empty();
        draft.is_from_table = true;
        rows::push(&mut draft.run.measurements, &values, Outcome::Winner)
            .map_err(|error| error.at_offset(self.text, row.offset))?;
        self.drafts.push(draft);
        Ok(())
    }

    /// `{"WGS1",64}`.
    fn pair(&self, pair: &'a [Node<'a>], whole: &Node<'_>) -> Result<(&'a str, Value)> {
        if let [name, value] = pair
            && let Item::Number(value) = value.item
        {
            return Ok((self.label(name)?, Value::Int(value)));
        }
        Err(self.expected("a parameter's name and its value", whole))
    }
}

/// `XgemvFastRot` is `xgemv_fast_rot`.
fn family(symbol: &str) -> String {
    let mut family = String::new();
    for c in symbol.replace("PadTranspose", "Padtranspose").chars() {
        if c.is_ascii_uppercase() && !family.is_empty() && !family.ends_with('_') {
            family.push('_');
        }
        family.push(c.to_ascii_lowercase());
    }
    family
}
