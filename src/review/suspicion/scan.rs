//! Looks at one kernel's results in every way.

use super::runs::{failed_runs, revisions};
use super::times::odd_times;
use super::triton::invalid_winners;
use crate::model::Run;
use crate::review::finding::Finding;
use crate::select::{Context, Evidence};

/// Only what involves a run for which `concerns` holds is listed.
pub fn scan(
    context: &Context<'_>,
    evidence: &[Evidence],
    concerns: &dyn Fn(&Run) -> bool,
) -> Vec<Finding> {
    let mut findings = revisions(context, evidence, concerns);
    findings.extend(failed_runs(context, concerns));
    findings.extend(invalid_winners(context, concerns));
    findings.extend(
        evidence
            .iter()
            .flat_map(|evidence| odd_times(context, evidence, concerns)),
    );
    findings
}
