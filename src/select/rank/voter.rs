//! What one device knows, and how far to believe it.

/// Up to this many measurements, a device's figures are taken as they are.
const SMALL_SPACE: usize = 64;

/// A voter's part in one vote.
#[derive(Clone, Copy)]
pub struct Say {
    pub voter: usize,
    pub weight: f64,
    /// 1 at the size that is voted on, and falling toward 0 away from it.
    pub nearness: f64,
    /// Members nominate configurations. The others only rate them.
    pub is_member: bool,
}

/// What one device knows.
pub struct Voter {
    /// 1, or 1/k when a card votes through k backends.
    pub weight: f64,
    /// Configuration and efficiency (best time / time), sorted by configuration; 0 is a failure.
    pub measured: Vec<(u32, f32)>,
    /// Untimed winners, best first.
    pub winners: Vec<u32>,
}

impl Voter {
    /// One time alone compares with nothing, so it says no more than a winner does.
    pub fn is_timed(&self) -> bool {
        self.measured.len() > 1
    }

    pub fn has_run_anything(&self) -> bool {
        !self.winners.is_empty() || self.measured.iter().any(|m| m.1 > 0.0)
    }

    /// The efficiency of a configuration that this device ran.
    pub(super) fn known(&self, config: u32) -> Option<f32> {
        match self.measured.binary_search_by_key(&config, |m| m.0) {
            Ok(at) => Some(clean(self.measured[at].1)),
            Err(_) => self
                .winners
                .iter()
                .position(|&w| w == config)
                .map(winner_efficiency),
        }
    }

    /// 0 on a small space, rising toward 1 on a large one, where the fastest of many
    /// configurations tends to owe its lead to a quirk of the device.
    pub fn caution(&self) -> f64 {
        let count = self.measured.len().max(SMALL_SPACE);
        (count - SMALL_SPACE) as f64 / count as f64
    }
}

/// Keeps an efficiency within 0..=1, and reads NaN as a failure.
pub(super) fn clean(efficiency: f32) -> f32 {
    if efficiency > 0.0 {
        efficiency.min(1.0)
    } else {
        0.0
    }
}

/// The first winner just beats the best of a partial timed run; later ones follow in their order.
pub(super) fn winner_efficiency(place: usize) -> f32 {
    0.95 + 0.051 / (1.0 + place as f32)
}
