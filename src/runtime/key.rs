//! Folded text, held on the stack, and the patterns that match it.

const KEY_BYTES: usize = 96;

/// Text reduced to what identifies it.
#[derive(Clone, Copy)]
pub struct Key {
    bytes: [u8; KEY_BYTES],
    start: usize,
    end: usize,
    /// A bit for each byte that starts a word.
    words: u128,
}

/// A number that stands for a text, and is never 0 unless that is empty.
pub const fn id(mut text: &[u8]) -> u32 {
    let mut id = 0_u32;
    while let [byte, rest @ ..] = text {
        (id, text) = (
            (id ^ *byte as u32).wrapping_mul(0x0100_0193) | 1 << 31,
            rest,
        );
    }
    id
}

/// Whether a byte of a pattern is more than a letter or a digit.
const fn is_special(byte: u8) -> bool {
    byte < b'0' || byte == b'?'
}

// These have many callers; inlining them would double the time that users wait for the compiler.
impl Key {
    pub const EMPTY: Self = Self {
        bytes: [0; KEY_BYTES],
        start: 0,
        end: 0,
        words: 1,
    };

    /// The letters and digits of `text`, in lower case.
    #[inline(never)]
    pub fn squash(text: &str) -> Self {
        let mut key = Self::EMPTY;
        key.add_letters(text);
        key
    }

    /// `text` as it is.
    #[inline(never)]
    pub fn verbatim(text: &(impl AsRef<[u8]> + ?Sized)) -> Self {
        let mut key = Self::EMPTY;
        text.as_ref().iter().for_each(|&byte| key.push(byte));
        key
    }

    #[inline(never)]
    pub fn add_letters(&mut self, text: &str) {
        let mut last = ' ';
        for c in text.chars() {
            if !last.is_alphanumeric() || (last.is_ascii_lowercase() && c.is_ascii_uppercase()) {
                self.words |= 1 << self.end;
            }
            if c.is_ascii_alphanumeric() {
                self.push(u8::try_from(c).unwrap_or(0).to_ascii_lowercase());
            } else if c == '+' && last.is_ascii_digit() {
                // `8+ Gen 1` is another chip than `8 Gen 1`.
                b"plus".iter().for_each(|&byte| self.push(byte));
            } else if c.is_alphanumeric() {
                for lower in c.to_lowercase() {
                    let mut buffer = [0; 4];
                    let bytes = lower.encode_utf8(&mut buffer).bytes();
                    bytes.for_each(|byte| self.push(byte));
                }
            }
            last = c;
        }
    }

    pub fn push(&mut self, byte: u8) {
        if self.end < KEY_BYTES {
            self.bytes[self.end] = byte;
            self.end += 1;
        } else {
            // What does not fit is stirred into the tail, so long names still differ.
            let tail = &mut self.bytes[KEY_BYTES - 8..];
            let stirred = tail[0].wrapping_mul(31).wrapping_add(byte);
            tail.rotate_left(1);
            tail[7] = stirred.wrapping_add(tail[6]);
        }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes[self.start..self.end]
    }

    /// Most differ at once, which a loop finds sooner than a call of `memcmp` does.
    pub fn equals(&self, bytes: &[u8]) -> bool {
        self.bytes().len() == bytes.len() && self.bytes().iter().eq(bytes)
    }

    pub fn is_empty(&self) -> bool {
        self.start == self.end
    }

    /// The key from each of its words on.
    pub fn words(&self) -> impl Iterator<Item = Self> + '_ {
        let starts = |&at: &usize| at == self.start || self.words >> at & 1 == 1;
        let from = |start| Self { start, ..*self };
        (self.start..self.end).filter(starts).map(from)
    }

    /// Where a match of `pattern`, up to its first space, from `at` on ends.
    ///
    /// `#` is a digit, `?` a letter or digit, `*` any run of those, `.` the end of a word or number, and `$` the end.
    #[inline]
    fn end_of(&self, mut pattern: &[u8], mut at: usize) -> Option<usize> {
        let digit = |at: usize| self.bytes.get(at).is_some_and(u8::is_ascii_digit);
        while let [wanted, rest @ ..] = pattern {
            at += match wanted {
                b' ' => break,
                b'*' => return (at..=self.end).find_map(|at| self.end_of(rest, at)),
                b'$' | b'.' if at == self.end => 0,
                _ if at == self.end => return None,
                b'.' if self.words >> at & 1 == 1 || digit(at) != digit(at - 1) => 0,
                // In a name that lost its spaces, the size of the memory runs on from the model's number.
                b'.' => self
                    .end_of(b"#gb", at)
                    .or(self.end_of(b"##gb", at))
                    .and(Some(0))?,
                b'#' if digit(at) => 1,
                _ if *wanted == self.bytes[at] || *wanted == b'?' => 1,
                _ => return None,
            };
            pattern = rest;
        }
        Some(at)
    }

    /// The length of the first of `patterns` that starts the key; none if that one is marked `!`, as an exception.
    #[inline(never)]
    pub fn matched(&self, patterns: &[u8]) -> Option<usize> {
        let first = *self.bytes().first()?;
        let mut last = b' ';
        for (at, &byte) in patterns.iter().enumerate() {
            if last == b' ' && (byte == first || is_special(byte)) {
                let pattern = &patterns[at + usize::from(byte == b'!')..];
                // Most patterns soon differ in a plain letter, which needs no closer look.
                let pairs = pattern.iter().zip(self.bytes());
                let same = pairs.take_while(|(wanted, held)| wanted == held).count();
                let may_match = pattern.get(same).is_none_or(|&next| is_special(next));
                if let Some(end) = may_match
                    .then(|| self.end_of(&pattern[same..], self.start + same))
                    .flatten()
                {
                    return (byte != b'!').then_some(end - self.start);
                }
            }
            last = byte;
        }
        None
    }

    pub fn is(&self, patterns: &[u8]) -> bool {
        self.matched(patterns).is_some()
    }

    /// The key without any of `patterns` at its start, unless nothing would be left.
    #[inline(never)]
    pub fn after(mut self, patterns: &[u8]) -> Self {
        while let Some(length) = self.matched(patterns).filter(|&n| n < self.bytes().len()) {
            self.start += length;
        }
        self
    }

    /// Cuts the key where one of `patterns` first matches, but not at its start, and gives the rest.
    #[inline(never)]
    pub fn split_off(&mut self, patterns: &[u8]) -> Self {
        let (whole, mut last) = (*self, b' ');
        // A bit for each letter or digit that the key holds spares most patterns the search.
        let held = self
            .bytes()
            .iter()
            .fold(0_u64, |held, byte| held | 1 << (byte % 64));
        for (from, &byte) in patterns.iter().enumerate() {
            if last == b' ' && (byte == b'.' || held >> (byte % 64) & 1 == 1) {
                let may_start = |&at: &usize| byte == whole.bytes[at] || byte == b'.';
                let mut starts = (self.start + 1..self.end).filter(may_start);
                let found = starts.find(|&at| whole.end_of(&patterns[from..], at).is_some());
                self.end = found.unwrap_or(self.end);
            }
            last = byte;
        }
        let start = self.end;
        Self { start, ..whole }
    }
}
