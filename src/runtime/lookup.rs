//! Ranks the configurations on a device's way up through the levels.

use super::doubt::{Doubt, doubt};
use super::places::{Level, STEPS};
use super::table::{Distance, Needs, Question, Table};

/// Where a configuration is looked for. Each is asked only if those before it have none that is sure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd)]
pub enum Tier {
    /// Each place's row that is nearest to the size.
    Nearest,
    /// Its rows for all other sizes.
    Other,
    Frontier,
}

/// One candidate of one row. Better sorts first, so the order of the fields is that of the ranking.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Hit {
    pub doubt: Doubt,
    pub tier: Tier,
    /// Whether the row's size is so far off that wider levels were asked too.
    pub is_far: bool,
    /// The slot of a near row; 0 for a far one, since those go by their distance.
    near_slot: usize,
    factors: [f64; 4],
    /// Which of the device's steps has the row.
    pub slot: usize,
    pub row: usize,
    /// Where it stands among the row's candidates: in the order in which they suit the size, and in the row's own.
    /// The frontier's ranks follow those of the global row.
    position: usize,
    pub rank: usize,
    pub config: u32,
    pub block: usize,
    pub level: Level,
    is_between: bool,
}

impl Hit {
    /// A row of `block`, or without one its nearest, with no candidate yet.
    #[inline]
    fn new(
        table: &Table<'_>,
        asked: &Question<'_>,
        (slot, level): (usize, Level),
        block: usize,
        row: Option<usize>,
    ) -> Self {
        let tier = if row.is_none() {
            Tier::Nearest
        } else {
            Tier::Other
        };
        let (row, distance) = match asked.size {
            [] => (block, Distance::NONE),
            size => (table.near)(table, block, row, size),
        };
        let is_far = distance.is_far[usize::from(level == Level::Device)];
        Self {
            doubt: Doubt::None,
            tier,
            is_far,
            near_slot: if is_far { 0 } else { slot },
            factors: distance.factors,
            slot,
            row,
            position: 0,
            rank: 0,
            config: 0,
            block,
            level,
            is_between: distance.is_between,
        }
    }

    /// Turns to the candidate at `position`, if there is one.
    #[inline(always)]
    pub fn turn_to(
        &mut self,
        position: usize,
        table: &Table<'_>,
        asked: &Question<'_>,
    ) -> Option<()> {
        let (between, candidates) = table.list(table.rows[self.row]).split_first()?;
        let lead = if self.is_between {
            *between as usize
        } else {
            0
        };
        self.position = position;
        self.rank = match position {
            _ if self.tier == Tier::Frontier => candidates.len() + position,
            0 => lead,
            _ => position - usize::from(position <= lead),
        };
        let config = match self.tier {
            Tier::Frontier => table.list(table.frontier).get(position),
            _ => candidates.get(self.rank),
        };
        self.judge(*config?, table, asked);
        Some(())
    }

    /// Takes `config` for one of the row's candidates.
    #[inline(always)]
    pub fn judge(&mut self, config: u32, table: &Table<'_>, asked: &Question<'_>) {
        self.config = config;
        self.doubt = doubt(
            table,
            asked,
            config,
            (self.slot, table.places[self.block], self.level),
        );
    }

    /// Shows `visit` each candidate of this row.
    #[inline(never)]
    pub fn each(mut self, table: &Table<'_>, asked: &Question<'_>, visit: &mut dyn FnMut(&Self)) {
        while self.turn_to(self.position, table, asked).is_some() {
            visit(&self);
            self.position += 1;
        }
    }

    /// The frontier, which follows this row of the global place.
    #[inline]
    pub fn frontier(mut self) -> Self {
        self.tier = Tier::Frontier;
        self
    }

    #[inline(never)]
    fn is_before(&self, other: Option<&Self>) -> bool {
        other.is_none_or(|other| self < other)
    }
}

/// Shows `visit` the nearest row of each block on the device's way up, or else all their rows.
#[inline(never)]
pub fn each_row(table: &Table<'_>, asked: &Question<'_>, tier: Tier, visit: &mut dyn FnMut(Hit)) {
    for slot in 0..STEPS {
        let Some(step) = asked.step(slot) else {
            continue;
        };
        // A card's step holds a block for each of its backends.
        let mut block = table.block_from(step.first);
        while table
            .places
            .get(block)
            .is_some_and(|&place| place <= step.last.0)
        {
            let hit = |row| Hit::new(table, asked, (slot, step.level), block, row);
            if tier == Tier::Nearest {
                visit(hit(None));
            } else if let Some(&[start, end]) = table.starts.get(block..block + 2) {
                (start..end).for_each(|row| visit(hit(Some(row as usize))));
            }
            block += 1;
        }
    }
}

/// The best configuration. There is one even if nothing fits: its doubt says so.
#[inline(never)]
pub fn lookup(table: &Table<'_>, asked: &Question<'_>) -> Hit {
    // Mostly it is the first on the way, unless another backend of the card may have a nearer size.
    for slot in 0..STEPS {
        let Some(step) = asked.step(slot) else {
            continue;
        };
        let block = table.block_from(step.first);
        if table.places[block] <= step.last.0 {
            let mut hit = Hit::new(table, asked, (slot, step.level), block, None);
            let is_alone = table.places[block] == step.last.0 || asked.size.is_empty();
            if hit.turn_to(0, table, asked).is_some()
                && is_alone
                && hit.doubt == Doubt::None
                && !hit.is_far
            {
                return hit;
            }
            break;
        }
    }
    Candidates::new(table, asked).first
}

/// What [`lookup`] gives, then the rest of each step's row and the frontier, without repeats.
#[derive(Clone, Copy)]
pub struct Candidates {
    /// The row that each of the device's steps has for the size, and last the frontier.
    pub rows: [Option<Hit>; STEPS + 1],
    pub first: Hit,
    last: Option<Hit>,
}

impl Candidates {
    #[inline(never)]
    pub fn new(table: &Table<'_>, asked: &Question<'_>) -> Self {
        let (mut rows, mut first) = ([None::<Hit>; STEPS + 1], None::<Hit>);
        let mut consider = |row: Hit| {
            if row.is_before(first.as_ref()) {
                row.each(table, asked, &mut |hit| {
                    if hit.is_before(first.as_ref()) {
                        first = Some(*hit);
                    }
                });
            }
            first.is_some_and(|first| first.doubt == Doubt::None)
        };
        let mut is_sure = false;
        each_row(table, asked, Tier::Nearest, &mut |row| {
            if row.is_before(rows[row.slot].as_ref()) {
                rows[row.slot] = Some(row);
            }
            is_sure = consider(row);
        });
        if !is_sure {
            each_row(table, asked, Tier::Other, &mut |row| _ = consider(row));
        }
        let global = rows[STEPS - 1].expect("a table has a global row");
        rows[STEPS] = Some(global.frontier());
        rows[STEPS].map(consider);
        Self {
            rows,
            first: first.unwrap_or(global),
            last: None,
        }
    }

    /// The most that may speak against a listed configuration.
    pub fn worst_doubt(&self) -> Doubt {
        self.first.doubt.clamp(Doubt::Untried, Doubt::Hardware)
    }

    /// Shows `visit` every candidate that may be listed.
    fn each(&self, table: &Table<'_>, asked: &Question<'_>, visit: &mut dyn FnMut(&Hit)) {
        visit(&self.first);
        for row in self.rows.iter().flatten() {
            row.each(table, asked, &mut |hit| {
                if hit.doubt <= self.worst_doubt() {
                    visit(hit);
                }
            });
        }
    }

    #[inline(never)]
    pub fn next(&mut self, table: &Table<'_>, asked: &Question<'_>) -> Option<Hit> {
        let Some(mut last) = self.last else {
            self.last = Some(self.first);
            return (self.first.doubt < Doubt::Unfit).then_some(self.first);
        };
        // If one configuration needs the least of all, whatever ranks below it can never be needed.
        if table.list(table.frontier) == [last.config]
            && *table.needs(last.config, asked) != Needs::default()
        {
            return None;
        }
        loop {
            let (mut next, mut is_new) = (None, true);
            self.each(table, asked, &mut |hit| {
                if last.is_before(Some(hit)) && hit.is_before(next.as_ref()) {
                    next = Some(*hit);
                }
            });
            last = next?;
            // A doubtful one must fit somewhere that the earlier ones do not.
            self.each(table, asked, &mut |earlier| {
                let needs_no_more = table
                    .needs(earlier.config, asked)
                    .is_within(table.needs(last.config, asked));
                let covers =
                    earlier.config == last.config || last.doubt > Doubt::Narrow && needs_no_more;
                is_new &= !(covers && earlier.is_before(Some(&last)));
            });
            if is_new {
                self.last = next;
                return next;
            }
        }
    }
}
