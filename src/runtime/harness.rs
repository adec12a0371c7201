//! Times configurations in turns, and prints a file for `tunedb import`. `docs/rust.md` has the method.

use core::fmt::{Arguments, Debug};
use core::hint::black_box;

use super::choice::{ChoiceOf, Search};
use super::places::Level;
use super::query::Query;
use super::table::Question;
use super::trials::{Labels, Tried, admitted, is_time, write_csv};

/// Rounds after the warm-up.
const FEWEST_ROUNDS: u32 = 8;
const MOST_ROUNDS: u32 = 40;
/// A time is steady when its three best samples are within this factor.
const STEADY: f64 = 1.01;
/// A steady time within this factor of the best is a rival's, and stays in the rounds.
const RIVAL: f64 = 1.1;
/// A first call may be cold, so it is final only if it takes this many milliseconds, and this many times the best.
const HOPELESS_AT_ONCE: (f64, f64) = (100.0, 10.0);

/// What `host!()` lends the harness of `std`: a clock in milliseconds, a way to call something and learn whether it
/// returned, the standard output, and a line of the standard error, which is either final or overwritten by the next.
pub type Host = (
    fn() -> f64,
    fn(&mut dyn FnMut()) -> bool,
    fn(&str),
    fn(Arguments<'_>, bool),
);

/// The device to tune, and the means to do it.
#[derive(Clone, Copy, Debug)]
pub struct Tuner<'a> {
    pub(crate) query: Query<'a>,
    host: Host,
    sample_ms: f64,
}

impl<'a> Tuner<'a> {
    /// `host` is `host!()`. Only what fits the query's limits and features is run.
    #[must_use]
    pub const fn new(query: Query<'a>, host: Host) -> Self {
        Self {
            query,
            host,
            sample_ms: 1.0,
        }
    }

    /// How long one sample is to last, in place of a millisecond. A GPU's queue needs more.
    #[must_use]
    pub const fn sample_ms(mut self, milliseconds: f64) -> Self {
        self.sample_ms = milliseconds;
        self
    }
}

/// One sample to take.
#[derive(Clone, Copy, Debug)]
pub struct Trial<P> {
    /// The configuration to run.
    pub params: P,
    /// For a timer of your own: how many calls fill a sample.
    pub repeats: u32,
    /// Whether this configuration has not run yet. A costly check needs no other sample.
    pub is_first: bool,
    now: fn() -> f64,
    sample_ms: f64,
}

impl<P> Trial<P> {
    /// Repeats `call` for one sample, and gives the milliseconds of one call.
    pub fn time<R>(&self, mut call: impl FnMut() -> R) -> f64 {
        let mut repeat =
            |count: u32| (0..count).for_each(|_| _ = black_box(black_box(&mut call)()));
        // Another configuration has had the caches.
        repeat(self.repeats.div_ceil(8) - u32::from(self.repeats == 1));
        let (start, mut done, mut batch) = ((self.now)(), 0, self.repeats);
        loop {
            repeat(batch);
            done += batch;
            let elapsed = (self.now)() - start;
            if elapsed > self.sample_ms / 2.0 || done > u32::MAX / 2 {
                return elapsed / f64::from(done);
            }
            batch = done;
        }
    }
}

/// What is known of one configuration.
#[derive(Clone, Copy)]
pub struct Timing {
    config: u32,
    /// Its three best samples, sorted. Noise only ever adds time. All are infinite if it failed.
    best: [f64; 3],
    is_done: bool,
}

impl Timing {
    pub const fn new(config: u32) -> Self {
        Self {
            config,
            best: [f64::INFINITY; 3],
            is_done: false,
        }
    }

    pub fn time(&self) -> Option<f64> {
        Some(self.best[0]).filter(is_time)
    }

    fn is_steady(&self) -> bool {
        self.best[2] <= self.best[0] * STEADY
    }

    fn add(&mut self, sample: Option<f64>) {
        if let Some(sample) = sample.filter(is_time) {
            self.best[2] = self.best[2].min(sample);
            self.best.sort_unstable_by(f64::total_cmp);
        } else {
            (self.best, self.is_done) = ([f64::INFINITY; 3], true);
        }
    }
}

/// Samples each configuration once a round, until the fastest are steady. `sample` gets the round, a configuration and
/// its best time so far.
pub fn take_turns(
    timings: &mut [Timing],
    sample: &mut dyn FnMut(u32, u32, Option<f64>) -> Option<f64>,
) {
    for round in 0..=MOST_ROUNDS {
        // Back and forth, so that a drifting clock favours no end of the list.
        for turn in 0..timings.len() {
            let at = [turn, timings.len() - 1 - turn][round as usize % 2];
            let timing = &mut timings[at];
            if !timing.is_done {
                let time = sample(round, timing.config, timing.time());
                if round == 1 {
                    // The warm-up counts no longer.
                    *timing = Timing::new(timing.config);
                }
                timing.add(time);
            }
        }
        let leader = timings
            .iter()
            .filter_map(Timing::time)
            .fold(f64::INFINITY, f64::min);
        for timing in &mut *timings {
            let (time, ratio) = (timing.best[0], timing.best[0] / leader);
            timing.is_done |= match round {
                0 | 1 => time > HOPELESS_AT_ONCE.0 && ratio > HOPELESS_AT_ONCE.1,
                // The more samples it has had, the less of its lag can be bad luck.
                _ => {
                    ratio > 1.0 + 6.0 / f64::from(round)
                        || round >= FEWEST_ROUNDS && ratio > RIVAL && timing.is_steady()
                }
            };
        }
        // Rivals stop together, since more samples would give one a better best.
        if round >= FEWEST_ROUNDS && timings.iter().all(|one| one.is_done || one.is_steady()) {
            break;
        }
    }
}

struct Printer(fn(&str));

impl core::fmt::Write for Printer {
    fn write_str(&mut self, text: &str) -> core::fmt::Result {
        (self.0)(text);
        Ok(())
    }
}

impl<K: Tried + Debug, const AXES: usize, const KEYS: usize> Search<K, AXES, KEYS> {
    /// Times those of `configs` that the device may run, of which there are at most `MOST`.
    pub fn tune<const MOST: usize>(
        &self,
        tuner: &Tuner<'_>,
        labels: &Labels<'_>,
        configs: impl Iterator<Item = u32>,
        mut run: impl FnMut(Trial<K>) -> Option<f64>,
    ) -> Option<ChoiceOf<K>> {
        let ((now, returns, print, note), sample_ms) = (tuner.host, tuner.sample_ms);
        // Leaving out the device's own level gives what once failed here another chance.
        let asked = Question {
            from: Level::Architecture,
            ..self.question()
        };
        let hit = |config: u32| admitted(&self.sheet.table, &asked, config);
        let (mut timings, mut count) = ([Timing::new(0); MOST], 0);
        for (timing, config) in timings
            .iter_mut()
            .zip(configs.filter(|&one| hit(one).is_some()))
        {
            (timing.config, count) = (config, count + 1);
        }
        let (timings, name, start) = (&mut timings[..count], K::NAME.escape_debug(), now());
        take_turns(timings, &mut |round, config, best| {
            let params = K::listed(config);
            note(
                format_args!("{name}{labels}: round {round}, {params:?}"),
                false,
            );
            let trial = Trial {
                params,
                repeats: best.map_or(1, |best| (sample_ms / best).clamp(1.0, 1e9) as u32),
                is_first: round == 0,
                now,
                sample_ms,
            };
            let mut time = None;
            let has_returned = returns(&mut || time = run(trial).filter(is_time));
            if time.is_none() {
                let verb = if has_returned { "failed" } else { "panicked" };
                note(format_args!("{name}{labels}: {params:?} {verb}"), true);
            }
            time
        });

        let results = timings
            .iter()
            .map(|one| (K::listed(one.config), one.time()));
        if count > 0 {
            write_csv(&mut Printer(print), &tuner.query, labels, results.clone()).ok()?;
        }
        let choices = timings
            .iter()
            .filter_map(|one| Some(self.choice(&hit(one.config)?)));
        let mut times = timings.iter().map(Timing::time);
        let fastest = self.fastest(choices, |_| times.next()?);
        let (failed, seconds) = (
            results.filter(|one| one.1.is_none()).count(),
            (now() - start) / 1e3,
        );
        let summary = |outcome: Arguments<'_>| {
            note(
                format_args!(
                    "{name}{labels}: {count} timed in {seconds:.1} s, {failed} failed; {outcome}"
                ),
                true,
            );
        };
        match &fastest {
            Some(choice) => summary(format_args!("{:?} is fastest", choice.params)),
            None => summary(format_args!("no configuration runs here")),
        }
        fastest
    }
}
