//! What a lookup must answer, by brute force over every configuration. It knows nothing of rows, lists or votes.

use super::world::{Config, Kernel, Question, Scope, Tuning};

/// A question that leaves something open, or borrows another's rows, may be held to more than it must be.
#[derive(Clone, Copy, PartialEq)]
enum Reading {
    Least,
    Most,
}

fn every_config() -> impl Iterator<Item = Config> {
    (1..=8).flat_map(|a| (1..=4).map(move |b| [a, b]))
}

impl Tuning {
    fn has(&self, config: Config, own: Config) -> bool {
        (0..2).all(|at| own[at] == 0 || own[at] == config[at])
    }

    /// A configuration counts at the best value of the parameter that was removed. An untimed winner takes no time.
    fn time(&self, config: Config) -> Option<f64> {
        let times = self.times.iter().filter(|time| self.has(config, time.0));
        let won = self.winner.filter(|&winner| self.has(config, winner));
        times
            .filter_map(|time| time.2)
            .chain(won.map(|_| 0.0))
            .reduce(f64::min)
    }

    fn has_failed(&self, config: Config) -> bool {
        self.time(config).is_none() && self.times.iter().any(|time| self.has(config, time.0))
    }
}

struct Model<'a> {
    kernel: &'a Kernel,
    asked: &'a Question,
}

impl Model<'_> {
    fn sheet(&self) -> impl Iterator<Item = &Tuning> {
        self.kernel
            .tunings
            .iter()
            .filter(|tuning| tuning.is_in(self.asked))
    }

    /// The device's tunings under the backend that it runs now, if that is clear.
    fn own(&self) -> Vec<&Tuning> {
        let all = self
            .kernel
            .tunings
            .iter()
            .filter(|tuning| tuning.device == self.asked.device);
        let has_one_backend = all
            .clone()
            .all(|tuning| all.clone().all(|other| other.backend == tuning.backend));
        let is_its = |tuning: &&Tuning| match self.asked.backend {
            "" => has_one_backend,
            backend => tuning.backend == backend,
        };
        all.clone()
            .filter(is_its)
            .filter(|tuning| tuning.is_in(self.asked))
            .collect()
    }

    fn reaches(&self, scope: &Scope, reading: Reading) -> bool {
        let (asked, is_most) = (self.asked, reading == Reading::Most);
        let vendor = match asked.device.split(' ').next() {
            Some("Radeon") => "AMD",
            first => first.unwrap(),
        };
        let fits = |wanted: &str, given: &str| wanted.is_empty() || wanted == given;
        fits(scope.device, asked.device)
            && fits(scope.vendor, vendor)
            && fits(scope.precision, asked.precision)
            && fits(scope.layout, asked.layout)
            && (fits(scope.backend, asked.backend) || is_most && asked.backend.is_empty())
    }

    fn veto(&self, config: Config, reading: Reading) -> Option<&'static str> {
        let (kernel, asked, [a, b]) = (self.kernel, self.asked, config);
        let m = asked.size.first().copied().unwrap_or(0);
        let bytes = asked.precision[1..].parse::<u64>().unwrap() / 8;
        let lacks = |feature| asked.features.is_some_and(|all| !all.contains(&feature));
        let mut witnesses = match reading {
            Reading::Least => self.own(),
            Reading::Most => {
                let may_be_its = |t: &&Tuning| {
                    asked.backend.is_empty() || ["", asked.backend].contains(&t.backend)
                };
                self.sheet()
                    .filter(|t| t.device == asked.device)
                    .filter(may_be_its)
                    .collect()
            }
        };
        // Whoever pins a configuration knows better than a run does.
        witnesses.retain(|tuning| {
            tuning.size == asked.size && !kernel.pins.contains(&(config, asked.device))
        });
        let vetoes = [
            (
                "a constraint",
                kernel
                    .constraints
                    .iter()
                    .any(|rule| !rule.1(config, m, bytes)),
            ),
            (
                "a ban",
                kernel
                    .bans
                    .iter()
                    .any(|(rule, scope)| self.reaches(scope, reading) && rule.1(config, m, bytes)),
            ),
            (
                "a failure",
                witnesses.iter().any(|tuning| tuning.has_failed(config)),
            ),
            (
                "the threads",
                asked.threads.is_some_and(|most| a * b > most),
            ),
            (
                "the memory",
                asked.memory.is_some_and(|most| b * bytes + 32 / a > most),
            ),
            (
                "a feature",
                a >= 6 && lacks("wide") || b == 3 && lacks("odd"),
            ),
        ];
        vetoes.into_iter().find(|veto| veto.1).map(|veto| veto.0)
    }

    /// The sum over the parts, if each worked in one of `tunings`.
    fn time(&self, config: Config, tunings: &[&Tuning]) -> Option<f64> {
        let of_part = |part| {
            tunings
                .iter()
                .filter(|t| t.part == part)
                .find_map(|t| t.time(config))
        };
        (0..self.kernel.parts).map(of_part).sum()
    }

    /// Whether `a` is nearer to the size asked for than `b`, as the manual has it.
    fn is_nearer(&self, a: &[u64], b: &[u64]) -> bool {
        let rank = |size: &[u64]| {
            let mut rank = [1.0; 4];
            for ((&tuned, &asked), rule) in
                size.iter().zip(&self.asked.size).zip(self.kernel.matching)
            {
                let ratio = (tuned.max(asked) + 1) as f64 / (tuned.min(asked) + 1) as f64;
                match *rule {
                    "first" => rank[0] *= ratio,
                    "log" => rank[3] *= ratio,
                    "linear" => rank[3] *= 1.0 + tuned.abs_diff(asked) as f64 / (asked + 1) as f64,
                    bucket => {
                        rank[1] +=
                            f64::from(tuned != asked && (tuned > asked) != (bucket == "at-most"));
                        rank[2] *= ratio;
                    }
                }
            }
            rank
        };
        rank(a) < rank(b)
    }
}

/// `answer` is the configuration with the size of its row, or none for a refusal.
pub fn judge(
    kernel: &Kernel,
    asked: &Question,
    answer: Option<(Config, Vec<u64>)>,
) -> Result<(), String> {
    let model = Model { kernel, asked };
    let is_free = |config: &Config| model.veto(*config, Reading::Most).is_none();
    let sheet = Vec::from_iter(model.sheet());
    let Some((config, size)) = answer else {
        let fitting = every_config()
            .filter(is_free)
            .find(|&config| model.time(config, &sheet).is_some());
        return fitting.map_or(Ok(()), |config| {
            Err(format!("refused, though {config:?} fits"))
        });
    };
    if let Some(veto) = model.veto(config, Reading::Least) {
        return Err(format!("{config:?} is ruled out by {veto}"));
    }
    let pin = kernel
        .pins
        .iter()
        .find(|pin| pin.1 == asked.device)
        .map(|pin| pin.0);
    if pin == Some(config) {
        return Ok(());
    }
    if model
        .time(config, &Vec::from_iter(&kernel.tunings))
        .is_none()
    {
        return Err(format!("nobody ran {config:?}"));
    }

    let own = model.own();
    let exact = Vec::from_iter(
        own.iter()
            .copied()
            .filter(|tuning| tuning.size == asked.size),
    );
    let times = every_config()
        .filter(is_free)
        .filter_map(|config| model.time(config, &exact));
    if let Some(best) = times.reduce(f64::min) {
        if let Some(pin) = pin.filter(is_free) {
            return Err(format!("{pin:?} is pinned"));
        }
        if model
            .time(config, &exact)
            .is_none_or(|time| time > best * (1.0 + 1e-5))
        {
            return Err(format!(
                "{config:?} is not the device's fastest, which takes {best}"
            ));
        }
    }

    // Where nothing is ruled out, a device that gets its own row gets that of its nearest size.
    let is_open =
        every_config().all(|config| is_free(&config)) && pin.is_none() && kernel.parts == 1;
    let sizes = own
        .iter()
        .filter(|tuning| every_config().any(|config| tuning.time(config).is_some()));
    let sizes = Vec::from_iter(sizes.map(|tuning| &tuning.size));
    match sizes.iter().find(|other| model.is_nearer(other, &size)) {
        Some(nearer) if is_open && sizes.contains(&&size) => {
            Err(format!("{nearer:?} is nearer than {size:?}"))
        }
        _ => Ok(()),
    }
}
