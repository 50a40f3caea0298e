//! Sets of short pieces of text, all looked for at once.
//!
//! Hits come every few words in a configuration. A vector search spends more on starting again
//! and on false alarms than this walk does on reading every byte.

/// How many bytes of a piece are looked up before it is compared. None is shorter.
const HEAD: usize = 3;

/// At most 64 pieces. Of two that start at the same place, the first in the list is found.
pub(super) struct Clues {
    pieces: &'static [&'static str],
    /// For each place in a head and each byte, a bit for each piece that has it there.
    heads: [[u64; 256]; HEAD],
}

impl Clues {
    pub(super) const fn new(pieces: &'static [&'static str]) -> Self {
        let mut heads = [[0; 256]; HEAD];
        let mut index = 0;
        while index < pieces.len() * HEAD {
            let (piece, place) = (index / HEAD, index % HEAD);
            heads[place][pieces[piece].as_bytes()[place] as usize] |= 1 << piece;
            index += 1;
        }
        Self { pieces, heads }
    }

    pub(super) fn are_in(&self, text: &str) -> bool {
        self.find(text, 0).is_some()
    }

    /// The piece that the text starts with.
    pub(super) fn opening(&self, text: &str) -> Option<&'static str> {
        Some(self.pieces[self.index_at_start(text.as_bytes())?])
    }

    /// The offset of the first piece from `at` on, and its index in the list.
    pub(super) fn find(&self, text: &str, mut at: usize) -> Option<(usize, usize)> {
        let bytes = text.as_bytes();
        loop {
            let mut heads = bytes[at..].windows(HEAD);
            at += heads.position(|head| self.with_head(head) != 0)?;
            if let Some(index) = self.index_at_start(&bytes[at..]) {
                return Some((at, index));
            }
            at += 1;
        }
    }

    fn index_at_start(&self, bytes: &[u8]) -> Option<usize> {
        let mut pieces = self.with_head(bytes.get(..HEAD)?);
        while pieces != 0 {
            let index = pieces.trailing_zeros() as usize;
            if bytes.starts_with(self.pieces[index].as_bytes()) {
                return Some(index);
            }
            pieces &= pieces - 1;
        }
        None
    }

    #[inline]
    fn with_head(&self, head: &[u8]) -> u64 {
        let place = |at: usize| self.heads[at][usize::from(head[at])];
        place(0) & place(1) & place(2)
    }
}
