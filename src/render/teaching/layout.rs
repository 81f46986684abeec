//! Places the nodes of a tree side by side, each parent above the middle of its children.

/// The columns that a subtree takes on each of its levels, from its root's centre.
type Contour = Vec<(isize, isize)>;

/// The centre of each node under node 0, and the width of the whole. This recurses, so it is for small trees.
pub fn centres(widths: &[usize], children: &[Vec<usize>], gap: usize) -> (Vec<usize>, usize) {
    let mut offsets = vec![0; widths.len()];
    let contour = place(0, widths, children, gap as isize, &mut offsets);
    let (left, right) = contour.iter().fold((0, 0), |(left, right), level| {
        (level.0.min(left), level.1.max(right))
    });
    let (mut centres, mut pending) = (vec![0; widths.len()], vec![(0, -left)]);
    while let Some((node, centre)) = pending.pop() {
        centres[node] = centre as usize;
        pending.extend(
            children[node]
                .iter()
                .map(|&child| (child, centre + offsets[child])),
        );
    }
    (centres, (right - left) as usize)
}

/// Notes how far right of its parent each node under `node` stands.
fn place(
    node: usize,
    widths: &[usize],
    children: &[Vec<usize>],
    gap: isize,
    offsets: &mut [isize],
) -> Contour {
    let (mut below, mut last) = (Contour::new(), 0);
    for &child in &children[node] {
        let own = place(child, widths, children, gap, offsets);
        last = below
            .iter()
            .zip(&own)
            .map(|(earlier, own)| earlier.1 + gap - own.0)
            .max()
            .unwrap_or(0);
        // An even distance lets the parent stand exactly between two children.
        last += last % 2;
        offsets[child] = last;
        for (level, (left, right)) in own.into_iter().enumerate() {
            match below.get_mut(level) {
                Some(earlier) => earlier.1 = right + last,
                None => below.push((left + last, right + last)),
            }
        }
    }
    let (middle, width) = (last / 2, widths[node].max(1) as isize);
    children[node]
        .iter()
        .for_each(|&child| offsets[child] -= middle);
    let below = below
        .into_iter()
        .map(|(left, right)| (left - middle, right - middle));
    [(-(width / 2), width - width / 2)]
        .into_iter()
        .chain(below)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nodes_of_one_level_keep_their_order_and_never_overlap() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let count = random.usize(1..40);
            let widths: Vec<usize> = (0..count).map(|_| random.usize(1..12)).collect();
            let mut children = vec![Vec::new(); count];
            (1..count).for_each(|node| children[random.usize(..node)].push(node));
            let (centres, width) = centres(&widths, &children, 2);
            let mut level = vec![0];
            while !level.is_empty() {
                let spans: Vec<_> = level
                    .iter()
                    .map(|&node| (centres[node] - widths[node] / 2, widths[node]))
                    .collect();
                assert!(
                    spans
                        .windows(2)
                        .all(|pair| pair[0].0 + pair[0].1 + 2 <= pair[1].0),
                    "{spans:?}"
                );
                assert!(spans.iter().all(|(start, own)| start + own <= width));
                level = level
                    .iter()
                    .flat_map(|&node| children[node].clone())
                    .collect();
            }
        }
    }
}
