//! Pieces of text that mark a context, looked for in one short line.

/// How many bytes of a piece are looked up before it is compared. None is shorter.
const HEAD: usize = 3;

/// At most 32 pieces in lower case.
///
/// On a short line, setting up a library's search costs more than this whole walk.
pub(super) struct Clues {
    pieces: &'static [&'static str],
    /// For each place in a head and each byte, a bit for each piece that has it there.
    heads: [[u32; 256]; HEAD],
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

    pub(super) fn are_in(&self, lower: &str) -> bool {
        let bytes = lower.as_bytes();
        bytes.windows(HEAD).enumerate().any(|(at, head)| {
            let places = self.heads.iter().zip(head);
            let mut pieces = places.fold(u32::MAX, |all, (place, &byte)| {
                all & place[usize::from(byte)]
            });
            while pieces != 0 {
                if bytes[at..].starts_with(self.pieces[pieces.trailing_zeros() as usize].as_bytes())
                {
                    return true;
                }
                pieces &= pieces - 1;
            }
            false
        })
    }
}
