//! The sets `vllm` and `sglang`.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::files::files;
use super::names::{self, Project};
use crate::answer::Request;
use crate::error::{Error, Result};
use crate::generate::{BuiltIn, File, Home, Loader, MARKDOWN, embedded};
use crate::model::{Contents, Run};
use crate::parallel;
use crate::select::{KernelTable, Table, revision_rank, select};

pub const VLLM: BuiltIn = BuiltIn {
    name: "vllm",
    files: embedded!("vllm": "{vllm_file}.tera"),
    loader: Some(Loader {
        files: |table, source, asked| files(Project::Vllm, table, source, asked),
        homes: &[
            Home {
                start: "E=",
                folder: "vllm/model_executor/layers/fused_moe/configs",
                elsewhere: None,
            },
            Home {
                start: "N=",
                folder: "vllm/model_executor/layers/quantization/utils/configs",
                elsewhere: Some("VLLM_TUNED_CONFIG_FOLDER"),
            },
        ],
    }),
    ..MARKDOWN
};

pub const SGLANG: BuiltIn = BuiltIn {
    name: "sglang",
    files: embedded!("sglang": "{sglang_file}.tera"),
    loader: Some(Loader {
        files: sglang_files,
        homes: &[
            Home {
                start: "triton_",
                folder: "python/sglang/srt/layers/moe/moe_runner/triton_utils/configs",
                elsewhere: None,
            },
            Home {
                start: "N=",
                folder: "python/sglang/kernels/ops/gemm/configs",
                elsewhere: Some("SGLANG_MOE_CONFIG_DIR"),
            },
        ],
    }),
    ..MARKDOWN
};

/// The loader reads each folder's name as numbers, and tries this one last.
const NO_VERSION: &str = "0.0.0";

fn version(revision: &str) -> &str {
    let is_version = revision.split('.').all(|own| own.parse::<u32>().is_ok());
    if is_version { revision } else { NO_VERSION }
}

/// The table has only the revision that counts, so each version's folder gets a selection of its own.
fn sglang_files(table: &Table, source: &KernelTable, asked: Option<&Request>) -> Result<Vec<File>> {
    let kernel = &source.kernel;
    if names::backend(kernel).is_some() {
        return Ok(Vec::new());
    }
    if !names::is_moe(kernel) {
        return files(Project::Sglang, table, source, asked);
    }
    let in_folder = |version: &str, table: &Table, source: &KernelTable| {
        let mut files = files(Project::Sglang, table, source, asked)?;
        for file in &mut files {
            file.path = format!("triton_{}/{}", version.replace('.', "_"), file.path);
        }
        Ok(files)
    };
    let devices = table.contents.devices.iter();
    let runs = devices.flat_map(|entry| entry.runs_of(&kernel.name));
    let versions = BTreeSet::from_iter(runs.map(|(_, run)| version(&run.revision)));
    if asked.is_some() || versions.len() < 2 {
        let newest = versions.iter().max_by_key(|own| revision_rank(kernel, own));
        return in_folder(newest.unwrap_or(&NO_VERSION), table, source);
    }
    let folders = parallel::try_map(&Vec::from_iter(versions), |&wanted| {
        let mut contents = Contents::clone(&table.contents);
        contents.only = Some([kernel.name.clone()].into());
        let counts = |run: &Arc<Run>| run.kernel != kernel.name || version(&run.revision) == wanted;
        for entry in &mut contents.devices {
            entry.runs.retain(counts);
        }
        let (table, faults) = select(&Arc::new(contents), table.policy)?;
        Error::check_all(faults)?;
        let source = table.kernel(&kernel.name);
        source.map_or(Ok(Vec::new()), |source| in_folder(wanted, &table, source))
    })?;
    // A pin shows in every version's table. Alone in a file, it would hide the rows that another folder has.
    let name = |file: &File| file.path.rsplit('/').next().unwrap_or_default().to_owned();
    let mut files = Vec::from_iter(folders.into_iter().flatten());
    let tuned = BTreeSet::from_iter(files.iter().filter(|file| !file.is_pinned).map(name));
    files.retain(|file| !file.is_pinned || !tuned.contains(&name(file)));
    Ok(files)
}
