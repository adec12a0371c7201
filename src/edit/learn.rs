//! Adds to a kernel's file what an import has shown: the roles of columns, rows to leave out, and optional parameters.

use std::collections::{BTreeMap, BTreeSet};

use crate::error::Result;
use crate::import::Draft;
use crate::model::{Kernel, Parameter, Role, Type};
use crate::store::{parse_kernel, toml_text};

/// The kernel with its new text, unless nothing changes. `drafts` are all of this kernel.
pub fn amended(kernel: &Kernel, drafts: &[&Draft]) -> Result<Option<Kernel>> {
    let optional = newly_optional(kernel, drafts);
    let roles: BTreeMap<&String, &Role> = drafts
        .iter()
        .flat_map(|draft| &draft.shape.columns)
        .collect();
    let is_new = |&(name, role): &(&String, &Role)| kernel.columns.get(name) != Some(role);
    let roles = Vec::from_iter(roles.into_iter().filter(is_new));
    let leave_out = drafts.iter().flat_map(|draft| &draft.shape.leave_out);
    let leave_out = Vec::from_iter(BTreeSet::from_iter(
        leave_out.filter(|text| !kernel.leave_out.contains(text)),
    ));
    if optional.is_empty() && roles.is_empty() && leave_out.is_empty() {
        return Ok(None);
    }
    let text = toml_text::with_learned(kernel, &optional, &roles, &leave_out)?;
    parse_kernel(&text, &kernel.file).map(Some)
}

/// The parameters that some of the kernel's runs have and others lack, where the format allows that.
fn newly_optional(kernel: &Kernel, drafts: &[&Draft]) -> Vec<Parameter> {
    let mut found: Vec<Parameter> = Vec::new();
    for Draft { run, shape, .. } in drafts {
        let measurements = &run.measurements;
        let extra = measurements
            .columns()
            .iter()
            .filter(|name| kernel.parameter(name).is_none());
        let lacking = kernel
            .parameters
            .iter()
            .filter(|own| own.is_required() && measurements.column(&own.name).is_none());
        for name in extra.chain(lacking.map(|own| &own.name)) {
            // A format names the vendor of each option that it knows.
            let declared = shape
                .declared
                .iter()
                .find(|known| known.name == *name && !known.vendor.is_empty());
            if declared.is_none() && !shape.is_open {
                continue;
            }
            let values = || {
                measurements
                    .column(name)
                    .into_iter()
                    .flat_map(|column| measurements.extremes(column))
            };
            let own = kernel.parameter(name).map(|at| kernel.parameters[at].kind);
            let at = found
                .iter()
                .position(|known| known.name == *name)
                .unwrap_or_else(|| {
                    let kind = own
                        .or(declared.map(|known| known.kind))
                        .or(values().next().map(|value| Type::of(&value)));
                    found.push(Parameter {
                        optional: true,
                        vendor: declared
                            .map(|known| known.vendor.clone())
                            .unwrap_or_default(),
                        ..Parameter::new(name, kind.unwrap_or(Type::INTEGER))
                    });
                    found.len() - 1
                });
            found[at].kind = values().fold(found[at].kind, |kind, value| kind.widened(&value));
        }
    }
    found
}
