//! Reads text in blocks, so that the test of each offset needs no branch.

/// Offsets in a block: one for each bit of a mask.
pub(super) const BLOCK: usize = u64::BITS as usize;

/// A block, and the three bytes that a test of its last offset may read. Zeros follow the text.
pub(super) type Block = [u8; BLOCK + 3];

/// The offsets whose bits `mask` sets.
pub(super) fn offsets(bytes: &[u8], mask: impl Fn(&Block) -> u64) -> impl Iterator<Item = usize> {
    let mut next = 0;
    let mut bits = 0;
    std::iter::from_fn(move || {
        while bits == 0 {
            let rest = bytes.get(next..).filter(|rest| !rest.is_empty())?;
            bits = match rest.first_chunk() {
                Some(block) => mask(block),
                None => {
                    let mut block: Block = [0; _];
                    block[..rest.len()].copy_from_slice(rest);
                    mask(&block) & u64::MAX >> BLOCK.saturating_sub(rest.len())
                }
            };
            next += BLOCK;
        }
        Some(next - BLOCK + take_lowest(&mut bits)?)
    })
}

/// Clears the lowest set bit and gives its place.
pub(super) fn take_lowest(bits: &mut u64) -> Option<usize> {
    let place = (*bits != 0).then(|| bits.trailing_zeros() as usize)?;
    *bits &= *bits - 1;
    Some(place)
}

/// The mask of the offsets that pass a test, in a form that the compiler vectorizes.
#[inline(always)]
pub(super) fn mask(test: impl Fn(usize) -> bool) -> u64 {
    let mut passed = [0; BLOCK];
    for (at, passed) in passed.iter_mut().enumerate() {
        *passed = u8::from(test(at));
    }
    // The product gathers the low bits of eight bytes in its top byte.
    let gather =
        |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    let eights = passed.as_chunks().0.iter().rev();
    eights.fold(0, |mask, eight| mask << 8 | gather(eight))
}
