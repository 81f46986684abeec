//! Tidy drawing of a tree, by contours, in the manner of Reingold and Tilford.
//!
//! Each subtree is laid out on its own. Its contour is the stretch that it takes on each level.
//! Siblings are then pushed together until their contours are a gap apart on some level, and their
//! parent goes above the middle. So a deep, thin subtree can reach under a shallow neighbour:
//!
//! ```text
//!        a
//!      ┌─┴─┐
//!      b   c
//!   ┌──┼──┐
//!   d  e  f
//! ```
//!
//! Invariant: the nodes of one level keep their order, and are at least the gap apart.

/// Where the nodes of a tree stand.
pub struct Layout {
    /// The column of each node's middle.
    pub centres: Vec<usize>,
    /// The width of the whole.
    pub width: usize,
}

/// The columns that a subtree takes on one level, counted from its root's centre.
#[derive(Clone, Copy)]
struct Extent {
    left: isize,
    right: isize,
}

impl Extent {
    fn shifted(self, distance: isize) -> Extent {
        Extent {
            left: self.left + distance,
            right: self.right + distance,
        }
    }
}

/// A subtree's extents, from its root down.
type Contour = Vec<Extent>;

impl Layout {
    /// Lays out the tree under node 0. This recurses, so it is for small trees.
    pub fn of(widths: &[usize], children: &[Vec<usize>], gap: usize) -> Layout {
        let mut placer = Placer {
            widths,
            children,
            gap: gap as isize,
            offsets: vec![0; widths.len()],
        };
        let contour = placer.place(0);
        let left = contour.iter().map(|level| level.left).fold(0, isize::min);
        let right = contour.iter().map(|level| level.right).fold(0, isize::max);

        let mut centres = vec![0; widths.len()];
        centres[0] = left.unsigned_abs();
        let mut pending = vec![0];
        while let Some(node) = pending.pop() {
            for &child in &children[node] {
                centres[child] = centres[node].saturating_add_signed(placer.offsets[child]);
                pending.push(child);
            }
        }
        Layout {
            centres,
            width: right.abs_diff(left),
        }
    }
}

struct Placer<'a> {
    widths: &'a [usize],
    children: &'a [Vec<usize>],
    gap: isize,
    /// How far right of its parent each node stands.
    offsets: Vec<isize>,
}

impl Placer<'_> {
    /// Gives each node under `node` its offset, and returns the subtree's contour.
    fn place(&mut self, node: usize) -> Contour {
        // Until the parent is placed, columns count from the first child's centre.
        let mut siblings = Contour::new();
        let mut offset = 0;
        for &child in &self.children[node] {
            let own = self.place(child);
            offset = self.clearance(&siblings, &own);
            self.offsets[child] = offset;
            for (level, extent) in own.into_iter().enumerate() {
                let extent = extent.shifted(offset);
                match siblings.get_mut(level) {
                    Some(earlier) => earlier.right = extent.right,
                    None => siblings.push(extent),
                }
            }
        }

        let middle = offset / 2;
        for &child in &self.children[node] {
            self.offsets[child] -= middle;
        }
        let width = self.widths[node].max(1) as isize;
        let mut contour = vec![Extent {
            left: -(width / 2),
            right: width - width / 2,
        }];
        contour.extend(siblings.iter().map(|extent| extent.shifted(-middle)));
        contour
    }

    /// How far right a subtree has to go to clear its earlier siblings on every level.
    fn clearance(&self, earlier: &Contour, own: &Contour) -> isize {
        let levels = earlier.iter().zip(own);
        let needed = levels.map(|(earlier, own)| earlier.right + self.gap - own.left);
        let distance = needed.max().unwrap_or(0);
        // An even distance lets the parent stand exactly between two children.
        distance + distance % 2
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nodes_of_one_level_keep_their_order_and_never_overlap() {
        const GAP: usize = 2;
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let count = random.usize(1..40);
            let widths: Vec<usize> = (0..count).map(|_| random.usize(1..12)).collect();
            let mut children = vec![Vec::new(); count];
            for node in 1..count {
                children[random.usize(..node)].push(node);
            }

            let layout = Layout::of(&widths, &children, GAP);
            let mut level = vec![0];
            while !level.is_empty() {
                let mut first_free = 0;
                let mut below = Vec::new();
                for node in level {
                    let start = layout.centres[node] - widths[node] / 2;
                    let end = start + widths[node];
                    assert!(first_free <= start && end <= layout.width, "{children:?}");
                    first_free = end + GAP;
                    below.extend(&children[node]);
                }
                level = below;
            }
        }
    }
}
