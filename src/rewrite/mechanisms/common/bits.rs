//! Sets of bit positions in words, for the notes on steps. The lowest bit is bit 0.

/// "bit 3", or "bits 0..7", which includes both ends.
pub fn span_text(first: usize, last: usize) -> String {
    if first == last {
        format!("bit {first}")
    } else {
        format!("bits {first}..{last}")
    }
}

/// The bits of `mask` by their numbers if they lie side by side, and else by the mask.
pub fn mask_text(mask: u64) -> String {
    if mask == 0 {
        return "no bit".to_owned();
    }
    let first = mask.trailing_zeros();
    let last = mask.ilog2();
    if mask.count_ones() == last - first + 1 {
        span_text(first as usize, last as usize)
    } else {
        format!("the bits {mask:#x}")
    }
}
