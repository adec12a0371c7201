//! The header of a table in the plain input format, for runs that tunedb asks for.

use super::{Kernel, Role};

impl Kernel {
    /// The columns that a run's rows share: [`Role::LABELS`], the axes, then the keys. A label whose name is a
    /// parameter's too can have none.
    pub fn run_columns(&self) -> Vec<Option<String>> {
        let sizes = self.axes.iter().cloned().map(Role::Size);
        let keys = self.keys.keys().cloned().map(Role::Key);
        let roles = Role::LABELS
            .map(Role::Label)
            .into_iter()
            .chain(sizes)
            .chain(keys);
        let is_free = |name: &String| {
            !self
                .parameter_names()
                .any(|taken| taken.eq_ignore_ascii_case(name))
        };
        roles
            .map(|role| Some(role.to_string()).filter(is_free))
            .collect()
    }

    /// Those of a timed run, and before the time a status, which tells a trial that nobody timed from a failure.
    pub fn trial_columns(&self) -> Vec<String> {
        let mut columns = self.timing_columns();
        let is_taken = columns
            .iter()
            .any(|name| name.eq_ignore_ascii_case("status"));
        columns.insert(
            columns.len() - 1,
            if is_taken { "trial status" } else { "status" }.to_owned(),
        );
        columns
    }

    /// The parameters, sorted, then the time.
    pub fn timing_columns(&self) -> Vec<String> {
        self.parameter_names()
            .chain(["time_ms"])
            .map(str::to_owned)
            .collect()
    }
}
