//! What a column's name suggests. Its values have the last word.

use std::collections::BTreeSet;

use crate::import::rows;
use crate::model::{Role, Unit};

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Hint {
    /// Of the statistics of one `subject`, the lowest `rank` is the one to go by.
    Time {
        unit: Option<Unit>,
        subject: String,
        rank: usize,
    },
    Rate,
    /// Another result, or a statistic.
    Result,
    /// A name that tuners give their parameters.
    Tuned,
    Size,
    /// Another property of the problem.
    Problem,
    /// Numbers the repeats of a measurement.
    Counter,
    RowNumber,
    /// How the benchmark ran.
    Circumstance,
    /// A computer, a person or a file, whose name is nobody else's business.
    Private,
    Remark,
    Status,
    Correct,
    /// A check of the result, or a switch that turns some check on.
    Check,
    /// A report, a count or a size of errors.
    Error,
    Tolerance,
    ComputeUnits,
    /// Another name for one of [`Role::LABELS`].
    Label(&'static str),
    #[default]
    None,
}

impl Hint {
    pub fn is_measure(&self) -> bool {
        matches!(self, Self::Time { .. } | Self::Rate)
    }
}

const TIMES: &str = "time times timing latency duration elapsed runtime walltime";
/// Best to go by first.
const AVERAGES: &str = "median med p50 mean avg average min best fastest";
const SPREADS: &str =
    "std stddev stdev stderr deviation variance sd sigma mad iqr ci cv noise spread";
const OTHER_TIMES: &str = "compile compilation build jit overhead warmup tuning ref reference \
    max worst slowest dev var err error";
const WAITS: &str = "timeout delay sleep spin wait interval budget limit";
const RATES: &str = "bw gops tops gbps gbs mbps bandwidth throughput fps qps";
const RESULTS: &str = "speedup efficiency utilization utilisation util bwutil energy joules watts temperature \
    checksum occupancy pct percent regs registers spills cycles";
const COUNTERS: &str =
    "iteration iter rep repeat repetition replicate trial attempt run sample round";
const VERDICTS: &str = "correct correctness valid ok pass passed success succeeded verified validated matches \
    allclose compiled";
const CHECKS: &str = "check checked match verify verification validation validate test";
const ERRORS: &str = "err error errors mismatch mismatches mismatched diff difference wrong incorrect nan nans \
    failed fail failure failures exception oom crashed exit exitcode returncode rmse mse mae residual ulp";
const TUNED: &str = "tile tiles tiling block blk bm bn bk tm tn tk wm wn wk bx by bz tx ty mr nr mc nc kc wg wgs \
    wpt vw vec warp warps stages unroll threads thread tpb ipt lanes split swizzle workgroup local cta ctas waves \
    kpack prefetch chunk coarsen coarsening simd variant impl implementation mwg nwg kwg kwi vwm vwn mdimc ndimc \
    mdima ndimb strm strn";
const BESIDE_TUNED: &str = "size dim x y z m n k num per width height factor items rows cols use max group work \
    eu loop";
const SIZES: &str = "m n k size length len rows cols columns width height batch seq seqlen tokens token elements \
    elems bytes dim dims dimension heads hidden channels nnz expert experts topk shape resolution";
const BESIDE_SIZES: &str = "num problem matrix mat input array vector data image img sequence head model inter \
    total kv q in out x y z";
const PROBLEMS: &str = "dataset input workload matrix model problem case scenario layer op operation graph \
    causal transa transb transposed sparsity density";

/// Whole names, without their punctuation.
#[rustfmt::skip]
const NAMES: [(&str, Hint); 11] = [
    ("id index idx row no number rank", Hint::RowNumber),
    ("iterations iters niter niters numiters reps nreps repeats repetitions runs nruns numruns samples nsamples \
      trials warmup warmups commit gitcommit gitsha driver driverversion \
      globalsize localmemorysize privatememorysize constantmemorysize maximumworkgroupsize", Hint::Circumstance),
    ("host hostname machine node server user username path file filename filepath dir directory cwd command cmd \
      url", Hint::Private),
    ("timestamp ts date datetime createdat startedat finishedat unixtime starttime endtime seed runid note notes \
      comment comments remark remarks description reason message unnamed0 skipped", Hint::Remark),
    ("status state outcome", Hint::Status),
    ("tolerance tol atol", Hint::Tolerance),
    ("cunum numcu numcus cus cucount numsm numsms sms smcount computeunits multiprocessors", Hint::ComputeUnits),
    ("device gpu gpuname gpumodel devicename card cpu cpuname cpumodel processor hardware", Hint::Label("device")),
    ("kernelname", Hint::Label("kernel")),
    ("dtype datatype", Hint::Label("precision")),
    ("arch gfx", Hint::Label("architecture")),
];

pub fn lists(list: &str, word: &str) -> bool {
    list.contains(word) && list.split_ascii_whitespace().any(|listed| listed == word)
}

/// `errRatio` is `err ratio`, and `GB/s` is `gb per s`.
pub fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut previous) = (String::new(), ' ');
    for c in name.chars() {
        if c.is_uppercase() && previous.is_lowercase() {
            spaced.push(' ');
        }
        match c {
            '/' => spaced.push_str(" per "),
            // Without its first letter, `µs` would be seconds.
            char::REPLACEMENT_CHARACTER => spaced.push(c),
            _ if c.is_alphanumeric() => spaced.extend(c.to_lowercase()),
            _ => spaced.push(' '),
        }
        previous = c;
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// Whether a word of `text` is in the list, with or without a number after it.
pub fn mentions(text: &str, list: &str) -> bool {
    has_one_of(&words(text), list)
}

fn has_one_of(words: &[String], list: &str) -> bool {
    let is_listed = |word: &String| lists(list, word) || lists(list, stem(word));
    words.iter().any(is_listed)
}

fn stem(word: &str) -> &str {
    word.trim_end_matches(|c: char| c.is_ascii_digit())
}

/// Whether `text` is words of the two lists, run together, and `main` has one of them unless that `is_met`.
fn is_made_of(text: &str, main: &str, beside: &str, is_met: bool) -> bool {
    let starts = |list: &str, is_met: bool| {
        let words = list.split_ascii_whitespace();
        let mut rests = words.filter_map(|word| text.strip_prefix(word));
        rests.any(|rest| is_made_of(rest, main, beside, is_met))
    };
    match text.len() {
        0 => is_met,
        1..32 => starts(main, true) || starts(beside, is_met),
        _ => false,
    }
}

/// `p90` or `q1`, but not the median.
fn is_quantile(word: &str) -> bool {
    let digits = word.strip_prefix(['p', 'q']).unwrap_or_default();
    lists("1 3 5 01 05 10 20 25 75 80 90 95 99 999", digits)
}

fn is_rate(word: &str) -> bool {
    lists(RATES, word) || word.ends_with("flops") || word.ends_with("flop")
}

/// The names that need no guess: `device`, `time_ms`, `status`, `size.m`, `key.transposed`.
pub fn standard(name: &str) -> Option<Role> {
    let lower = name.to_ascii_lowercase();
    // `size.M` keeps its capital; in `SIZE.M` the capitals are a style of heading.
    let exact = name.starts_with("size.") || name.starts_with("key.");
    match Role::parse(name, if exact { name } else { &lower }).ok()? {
        role @ (Role::Label(_) | Role::Time(_) | Role::Status) => Some(role),
        role @ (Role::Size(_) | Role::Key(_)) if name.contains('.') => Some(role),
        _ => None,
    }
}

pub fn hint(name: &str) -> Hint {
    let words = words(name);
    let has_brackets = name.contains(['(', '[']);
    let whole = words.join(if has_brackets { " " } else { "" });
    if let Some((_, hint)) = NAMES.into_iter().find(|(names, _)| lists(names, &whole)) {
        return hint;
    }
    let has = |list: &str| has_one_of(&words, list);
    let is_in = |known: &[&str], word: &str| known.iter().any(|list| lists(list, word));
    let only = |known: &[&str]| words.iter().all(|word| is_in(known, word));
    let letters: String = words.iter().map(|word| stem(word)).collect();
    let numbering = ["", "id", "idx", "index", "no", "nr", "num", "number"];
    let mut counted = numbering.iter().filter_map(|end| whole.strip_suffix(end));
    let of_results = "is was all result results output ref reference";
    let is_verdict = only(&[VERDICTS, CHECKS, of_results]);
    // A lone `s` is more often a sequence length or a stride.
    let means_seconds = has(TIMES) || has(AVERAGES) || has("per") || has_brackets;
    let unit = |word: &String| rows::unit(word).filter(|_| word != "s" || means_seconds);
    let unit_at = words.iter().position(|word| unit(word).is_some());
    let is_timed = unit_at.is_some() || has(TIMES);
    let is_per_time =
        unit_at.is_some_and(|at| at > 0 && lists("per gb gib mb mib", &words[at - 1]));
    match whole.as_str() {
        _ if is_made_of(&letters, TUNED, BESIDE_TUNED, false) => Hint::Tuned,
        _ if counted.any(|stem| lists(COUNTERS, stem)) => Hint::Counter,
        _ if has("timestamp") => Hint::Remark,
        _ if has("unit units timeunit") && !has("compute") => Hint::None,
        _ if is_verdict && has(VERDICTS) => Hint::Correct,
        _ if is_verdict && has(CHECKS) => Hint::Check,
        "max" | "worst" | "slowest" => Hint::Result,
        _ if has(SPREADS) || has(RESULTS) || words.iter().any(|word| is_quantile(word)) => {
            Hint::Result
        }
        _ if is_per_time || words.iter().any(|word| is_rate(word)) => Hint::Rate,
        _ if is_timed && has(WAITS) => Hint::None,
        _ if is_timed && has(OTHER_TIMES) => Hint::Result,
        _ if is_timed || only(&[AVERAGES]) && has(AVERAGES) => {
            let is_subject =
                |word: &&String| !is_in(&[TIMES, AVERAGES], word) && unit(word).is_none();
            Hint::Time {
                unit: words.iter().find_map(unit),
                subject: Vec::from_iter(words.iter().filter(is_subject).cloned()).join("_"),
                rank: AVERAGES.split(' ').position(has).map_or(0, |at| at + 1),
            }
        }
        _ if has(ERRORS) => Hint::Error,
        _ if has("status") => Hint::Status,
        _ if is_made_of(&letters, SIZES, BESIDE_SIZES, false) => Hint::Size,
        _ if has(PROBLEMS) && only(&[PROBLEMS, "is name id type test"]) => Hint::Problem,
        // Optuna's and scikit-learn's way to mark what was searched.
        _ if words.len() > 1 && lists("param params", &words[0]) => Hint::Tuned,
        _ => Hint::None,
    }
}

/// Whether it is the time of one of several repeats, as `Run2 (ms)` is.
pub fn is_one_repeat(name: &str) -> bool {
    let is_known = |word: &str| {
        word.is_empty() || lists(COUNTERS, word) || lists(TIMES, word) || rows::unit(word).is_some()
    };
    name.contains(|c: char| c.is_ascii_digit())
        && mentions(name, COUNTERS)
        && words(name).iter().all(|word| is_known(stem(word)))
}

/// What some word of an unknown name points to. That is enough for a guess, and never for a decision.
pub fn leaning(name: &str) -> Hint {
    let results = "smem shmem lds mem memory grid blocks score cost bw rate ratio perf performance power temp \
        intensity ops samples runs iters iterations warmup version clock mhz best peak";
    let problems = "layout bias act activation type stride padding dilation groups trans mask pattern \
        distribution direction quant section group";
    let tuned = "kernel config algo algorithm method strategy schedule acc accum";
    let sizes = "items count points particles bodies nodes edges vertices nx ny nz";
    let has = |list| mentions(name, list);
    match name {
        _ if has("use enable") => Hint::Tuned,
        _ if has(results) || has(AVERAGES) || has("shared") && has("bytes kb kib") => Hint::Result,
        _ if has(TUNED) || has(tuned) => Hint::Tuned,
        _ if has(SIZES) || has(sizes) => Hint::Size,
        _ if has(PROBLEMS) || has(problems) => Hint::Problem,
        _ => Hint::None,
    }
}

pub fn is_first_attempt(name: &str) -> bool {
    mentions(name, "naive baseline basic simple")
}

/// Whether the names look like those of one kernel's variants: `naive` and `tiled`, or `gemm_v1` and `gemm_v2`.
pub fn are_variants(names: &BTreeSet<&str>) -> bool {
    let usual = "tiled tiling shared coalesced blocked blocking vectorized optimized opt v k";
    let is_variant = |name: &&str| {
        let is_usual = is_first_attempt(name) || mentions(name, usual);
        is_usual || is_reference(name) || name.parse::<u32>().is_ok()
    };
    let first_words = names.iter().map(|name| words(name).into_iter().next());
    BTreeSet::from_iter(first_words).len() == 1 || names.iter().any(is_variant)
}

/// Whether they are a few steps of improvement on one first attempt.
pub fn is_ladder(names: &BTreeSet<&str>) -> bool {
    let firsts = names.iter().filter(|name| is_first_attempt(name));
    names.len() <= 12 && firsts.count() == 1
}

/// Whether a value names a library that results are compared with.
pub fn is_reference(value: &str) -> bool {
    let libraries = "cublas cublaslt cudnn cufft cusparse cub thrust rocblas hipblas hipblaslt mkl openblas blas \
        torch pytorch numpy ref reference";
    mentions(&value.to_lowercase(), libraries)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_needs_its_unit() {
        for (name, expected) in [
            ("latency_ms", Unit::Milliseconds),
            ("Computation duration (us)", Unit::Microseconds),
            ("Time [µs]", Unit::Microseconds),
            ("ns/op", Unit::Nanoseconds),
            ("elapsedSeconds", Unit::Seconds),
            ("t (s)", Unit::Seconds),
        ] {
            assert!(
                matches!(hint(name), Hint::Time { unit, .. } if unit == Some(expected)),
                "{name}"
            );
        }
        for (name, expected) in [
            ("GB/s", Hint::Rate),
            ("tokens_per_sec", Hint::Rate),
            ("compile_ms", Hint::Result),
            ("p90_us", Hint::Result),
            ("timeout_ms", Hint::None),
            ("BLOCK_S", Hint::None),
            ("items", Hint::None),
            ("q3_ms", Hint::Result),
            ("blockDimX", Hint::Tuned),
            ("items_per_thread", Hint::Tuned),
            ("registers_per_thread", Hint::Result),
            ("Num Elements", Hint::Size),
            ("filter_width", Hint::None),
        ] {
            assert_eq!(hint(name), expected, "{name}");
        }
    }
}
