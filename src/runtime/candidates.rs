//! Walks the ranked candidates of a device, through the wider levels.

use super::*;

/// The candidates, best first, without repeats or banned ones.
pub struct Candidates<'a, S: ?Sized> {
    sheet: &'a S,
    device: Device,
    /// For each step, its row and that row's number of ranks, which is 0 if there is none.
    rows: [(usize, usize); STEPS],
    step: usize,
    rank: usize,
}

#[inline(never)]
pub fn candidates<'a, S: Sheet + ?Sized>(
    sheet: &'a S,
    device: Device,
    from: Level,
    size: &[u64],
) -> Candidates<'a, S> {
    let (step, _) = find(sheet, device, from, size);
    let mut rows = [(0, 0); STEPS];
    for (slot, &(first, last, level)) in rows.iter_mut().zip(&steps(device)).skip(step) {
        if let Some(row) = row_among(sheet, first, last, size).filter(|_| level >= from) {
            *slot = (row, sheet.ranks(row));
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

impl<S: Sheet + ?Sized> Candidates<'_, S> {
    fn is_repeat(&self, spot: Spot) -> bool {
        let mut rows = self.rows.iter().enumerate().take(self.step + 1);
        rows.any(|(step, &(row, ranks))| {
            let earlier = if step == self.step { spot.1 } else { ranks };
            (0..earlier).any(|rank| self.sheet.is_same((row, rank), spot))
        })
    }

    fn is_banned(&self, spot: Spot) -> bool {
        let banned = |step: &(u16, u16, Level)| self.sheet.is_banned(step.0, spot);
        steps(self.device).iter().any(banned)
    }
}

impl<S: Sheet + ?Sized> Iterator for Candidates<'_, S> {
    type Item = Hit;

    #[inline(never)]
    fn next(&mut self) -> Option<Hit> {
        loop {
            let (&(row, ranks), rank) = (self.rows.get(self.step)?, self.rank);
            if rank >= ranks {
                (self.step, self.rank) = (self.step + 1, 0);
                continue;
            }
            self.rank += 1;
            if self.is_repeat((row, rank)) || self.is_banned((row, rank)) {
                continue;
            }
            let level = steps(self.device)[self.step].2;
            // Whatever ranks below the least demanding configuration can never be needed.
            let (global, ranks) = self.rows[STEPS - 1];
            if self.sheet.has_floor() && self.sheet.is_same((global, ranks - 1), (row, rank)) {
                self.step = STEPS;
            }
            return Some(Hit { row, rank, level });
        }
    }
}
