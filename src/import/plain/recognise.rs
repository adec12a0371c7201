//! Whether a header is that of tuning results. Many other tables have a time.

use super::names::{self, Hint};
use crate::import::Input;
use crate::model::Role;

#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
pub enum Likeness {
    None,
    /// A column could rank its rows. In a folder, it is read only if nothing else is.
    Ranked,
    Results,
}

pub fn likeness(names: &[&str], input: &Input<'_>) -> Likeness {
    let options = input.options;
    let (mut kernel, mut device, mut ranked, mut nearly) = (false, false, false, false);
    for name in names {
        let role = options.role(name).or_else(|| options.remembered(name));
        let role = role.cloned().or_else(|| names::standard(name));
        match (role, names::hint(name)) {
            (Some(Role::Label("kernel")), _) | (None, Hint::Label("kernel")) => kernel = true,
            (Some(Role::Label("device")), _) | (None, Hint::Label("device")) => device = true,
            (Some(Role::Status), _) => ranked |= input.text.contains("winner"),
            (Some(role), _) => ranked |= role.is_measure(),
            (None, Hint::Time { unit: Some(_), .. }) => ranked = true,
            (None, hint) => nearly |= hint.is_measure(),
        }
    }
    ranked |= nearly && names.iter().any(|name| names::mentions(name, "unit"));
    let has_status = names.iter().any(|name| name.eq_ignore_ascii_case("status"));
    if (kernel || device || options.names_the_run()) && ranked
        || kernel && device && (nearly || has_status)
    {
        Likeness::Results
    } else if ranked || nearly {
        Likeness::Ranked
    } else {
        Likeness::None
    }
}
