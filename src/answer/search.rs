//! Checks a request, and runs the lookup that generated code runs.

use std::collections::BTreeSet;
use std::iter;

use super::request::Request;
use super::route::Route;
use super::row::RowRef;
use crate::devices::Device;
use crate::error::{Error, ErrorKind, Result};
use crate::model::{Kernel, precision};
use crate::runtime::doubt::Doubt;
use crate::runtime::key::id;
use crate::runtime::lookup::{Hit, lookup};
use crate::runtime::table::{Needs, Question};
use crate::select::{Table, Vetoes};

/// A request in the table's own terms, and the candidates that it finds.
pub struct Search<'a> {
    pub route: Route<'a>,
    pub device: Device,
    /// The precision asked for, or the one taken in its absence.
    pub precision: String,
    pub size: Vec<u64>,
    pub keys: Vec<String>,
    /// Their ids, unless they are the sheet's.
    other_keys: Vec<u32>,
    /// Best first, and never empty.
    pub found: Vec<(RowRef<'a>, Needs, Hit)>,
}

impl<'a> Search<'a> {
    pub fn new(table: &'a Table, request: &Request) -> Result<Self> {
        Self::up_to(usize::MAX, table, request)
    }

    /// Stops after `most` candidates.
    pub fn up_to(most: usize, table: &'a Table, request: &Request) -> Result<Self> {
        let kernel = table.contents.loaded_kernel(&request.kernel)?;
        let unselected = || Error::not_found(format!("kernel `{}` has no rows", kernel.name));
        let source = table.kernel(&kernel.name).ok_or_else(unselected)?;
        let mut scope = request.scope.clone();
        kernel.respell(&mut scope.sizes, &mut scope.keys);
        require_formulas(kernel, request)?;
        // A kernel without axes has one answer for every size.
        scope.sizes.retain(|_, _| !kernel.axes.is_empty());
        kernel.check_problem(&scope.sizes, &scope.keys, true)?;
        let size: Vec<u64> = kernel.axes.iter().map(|axis| scope.sizes[axis]).collect();

        let asked = precision::canonical(&scope.precision);
        if let Some((_, error)) = source.unanswered.iter().find(|(name, _)| *name == asked) {
            return Err(error.clone());
        }
        let keys = kernel.key_values(&scope.keys);
        let route = Route::new(table, source, &asked, &keys).ok_or_else(|| {
            Error::not_found(source.gap().unwrap_or_default())
                .with_remedy("import a run in which some configuration worked, or give each parameter a `default`")
        })?;
        let device = request.with_query(|query| table.directory.identify(query));
        Self {
            size,
            ..Self::at(route, device, &asked, &keys)
        }
        .run(most)
    }

    /// A search that has no size yet, and has not run.
    pub fn at(route: Route<'a>, device: Device, precision: &str, keys: &[String]) -> Self {
        let others = keys.iter().filter(|_| route.sheet.keys != keys);
        Self {
            route,
            device,
            precision: match precision {
                precision::ANY => route.sheet.precision.clone(),
                named => named.to_owned(),
            },
            size: Vec::new(),
            keys: keys.to_vec(),
            other_keys: others.map(|key| id(key.as_bytes())).collect(),
            found: Vec::new(),
        }
    }

    /// The first candidate for a device that is identified already, in a sheet's own precision and keys.
    pub fn first_in(route: Route<'a>, device: Device, size: &[u64]) -> Result<Self> {
        let search = Self::at(route, device, &route.sheet.precision, &route.sheet.keys);
        Self {
            size: size.to_vec(),
            ..search
        }
        .run(1)
    }

    /// What generated code gives, even if nothing fits.
    pub fn hit(&self) -> Hit {
        lookup(&self.route.sheet.table(), &self.question())
    }

    fn run(self, most: usize) -> Result<Self> {
        let Route {
            table,
            source,
            sheet,
            ..
        } = self.route;
        let (kernel, precision, asked) = (&source.kernel, &self.precision, self.question());
        let first = self.hit();
        if first.doubt == Doubt::Unfit {
            return Err(self.nothing_fits());
        }
        // Selection has tested the constraints and bans in the table's own precisions only.
        let is_untested = !table.precisions.contains(precision) && source.untuned.is_empty();
        let context = is_untested.then(|| table.context(kernel));
        let vetoes = context
            .as_ref()
            .map(|context| Vetoes::new(context, precision, &self.keys));
        let is_allowed = |config| match &vetoes {
            Some(vetoes) => vetoes
                .veto(config, &vetoes.site_of(&self.device), None)
                .map(|veto| veto.is_none()),
            None => Ok(true),
        };
        // Most searches end at the first, which is far quicker to find than the rest.
        let rest = iter::once_with(|| sheet.candidates(&asked).skip(1)).flatten();
        let mut found = Vec::new();
        for hit in iter::once(first)
            .chain(rest)
            .take_while(|hit| hit.doubt < Doubt::Unfit)
        {
            let row = self.route.candidate(hit);
            if is_allowed(row.config())? {
                found.push((row, sheet.needs(row.config(), asked.bytes.into())?, hit));
            }
            if found.len() == most {
                break;
            }
        }
        if found.is_empty() {
            return Err(self.refusal(
                "meets the constraints and bans for this problem, and has not failed at it",
                "import a run with a configuration that they allow",
            ));
        }
        Ok(Self { found, ..self })
    }

    pub fn kernel(&self) -> &'a Kernel {
        &self.route.source.kernel
    }

    /// The answer.
    pub fn first(&self) -> RowRef<'a> {
        self.found[0].0
    }

    pub fn question(&self) -> Question<'_> {
        let asked = self.route.sheet.question_in(
            &self.precision,
            &self.device,
            self.route.from,
            &self.size,
        );
        Question {
            keys: &self.other_keys,
            ..asked
        }
    }

    pub fn keys_match(&self) -> bool {
        self.other_keys.is_empty()
    }

    /// Threads and bytes, where the kernel has a formula for them, and the names of the features.
    pub fn describe(&self, needs: &Needs) -> (Option<u64>, Option<u64>, Vec<String>) {
        let (kernel, features) = (
            self.kernel(),
            self.route.table.directory.features.iter().enumerate(),
        );
        (
            kernel
                .work_group_size
                .as_ref()
                .map(|_| needs.work_group.into()),
            kernel
                .local_memory
                .as_ref()
                .map(|_| needs.local_memory[usize::from(self.device.hardware.async_mma)]),
            Vec::from_iter(
                features
                    .filter(|(bit, _)| needs.features >> bit & 1 == 1)
                    .map(|(_, name)| name.clone()),
            ),
        )
    }

    fn refusal(&self, cause: &str, remedy: &str) -> Error {
        let name = &self.kernel().name;
        let error = Error::new(format!("no configuration of kernel `{name}` {cause}"));
        error.of_kind(ErrorKind::NothingFits).with_remedy(remedy)
    }

    /// The error for limits or features that leave no candidate.
    fn nothing_fits(&self) -> Error {
        let all = self
            .question()
            .needs
            .iter()
            .map(|needs| self.describe(needs));
        let (threads, bytes, features): (Vec<_>, Vec<_>, Vec<_>) = all.collect();
        let features = Vec::from_iter(BTreeSet::from_iter(features.concat()));
        let least = |amounts: Vec<Option<u64>>| amounts.into_iter().flatten().min();
        let facts = [
            least(threads).map(|n| format!("; the smallest work-group is {n}")),
            least(bytes).map(|n| format!("; the least local memory is {n} bytes")),
            (!features.is_empty())
                .then(|| format!("; the features that some need are {}", features.join(", "))),
        ];
        let remedy = match features[..] {
            [] => "tune the kernel with smaller values, and import that run",
            _ => "tune the kernel on such a device, and import that run",
        };
        let facts = String::from_iter(facts.into_iter().flatten());
        self.refusal(&format!("fits{facts}"), remedy)
    }
}

fn require_formulas(kernel: &Kernel, request: &Request) -> Result<()> {
    let (key, unit) = if request.max_work_group.is_some() && kernel.work_group_size.is_none() {
        ("work_group_size", "")
    } else if request.max_local_memory.is_some() && kernel.local_memory.is_none() {
        ("local_memory", " * bytes")
    } else {
        return Ok(());
    };
    let example = &kernel.parameters[0].name;
    Err(
        Error::new(format!("kernel `{}` has no formula for {key}", kernel.name))
            .in_file(&kernel.file)
            .with_remedy(format!(
                "add a line such as `{key} = \"{example}{unit}\"` above [parameters]"
            )),
    )
}
