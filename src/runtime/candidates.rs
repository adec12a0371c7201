//! Walks the ranked candidates of a device, through the wider levels.

use super::*;

/// The candidates, best first, without repeats or banned ones.
pub struct Candidates<'a, S> {
    sheet: &'a S,
    device: Device,
    rows: [Option<(usize, Level)>; STEPS],
    step: usize,
    rank: usize,
}

pub fn candidates<'a, S: Sheet>(
    sheet: &'a S,
    device: Device,
    from: Level,
    size: &[u64],
) -> Candidates<'a, S> {
    let (step, _) = find(sheet, device, from, size);
    let mut rows = [None; STEPS];
    for (index, (first, last, level)) in steps(device).into_iter().enumerate() {
        if index >= step && level >= from {
            rows[index] = row_among(sheet, first, last, size).map(|row| (row, level));
        }
    }
    Candidates {
        sheet,
        device,
        rows,
        step,
        rank: 0,
    }
}

impl<S: Sheet> Candidates<'_, S> {
    fn listed(&self, step: usize) -> impl Iterator<Item = S::Config> + '_ {
        let row = self.rows[step].map(|(row, _)| row);
        (0..usize::MAX).map_while(move |rank| self.sheet.config(row?, rank))
    }

    fn is_repeat(&self, config: S::Config, rank: usize) -> bool {
        let earlier = (0..self.step).flat_map(|step| self.listed(step));
        let mut all = earlier.chain(self.listed(self.step).take(rank));
        all.any(|seen| seen == config)
    }

    fn is_banned(&self, config: S::Config) -> bool {
        let mut places = steps(self.device).into_iter().map(|step| step.0);
        self.sheet.has_bans() && places.any(|place| self.sheet.is_banned(place, config))
    }
}

impl<S: Sheet> Iterator for Candidates<'_, S> {
    type Item = Hit;

    fn next(&mut self) -> Option<Hit> {
        while self.step < STEPS {
            let (rank, found) = (self.rank, self.rows[self.step]);
            let config = found.and_then(|(row, _)| self.sheet.config(row, rank));
            let (Some((row, level)), Some(config)) = (found, config) else {
                (self.step, self.rank) = (self.step + 1, 0);
                continue;
            };
            self.rank += 1;
            if self.is_repeat(config, rank) || self.is_banned(config) {
                continue;
            }
            // Whatever ranks below the least demanding configuration can never be needed.
            if self.sheet.has_floor() && self.listed(STEPS - 1).last() == Some(config) {
                self.step = STEPS;
            }
            return Some(Hit { row, rank, level });
        }
        None
    }
}
