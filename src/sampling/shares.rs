//! How one step's predictions are cut up for several cores, which each claim the next share as they become free.

use std::ops::Range;

/// What a step predicts. A share is a range of its rows, window after window: whole windows, or part of one.
#[derive(Clone, Copy)]
pub struct Work {
    pub windows: usize,
    /// Of each window, or 1 if they cannot be predicted apart.
    pub rows: usize,
}

impl Work {
    pub fn all_rows(self) -> usize {
        self.windows * self.rows
    }

    /// Cores differ in speed, so the shares shrink, and all end together. Each part of a window repeats the work that
    /// its rows have in common, so only those are cut that would leave a core idle.
    pub fn shares(self, cores: usize) -> Vec<Range<usize>> {
        let (Self { windows, rows }, mut bounds, mut window) = (self, vec![0], 0);
        let (odd, whole) = (windows % cores, windows / cores * cores);
        while window < whole {
            window += (whole - window).div_ceil(2 * cores - 1);
            bounds.push(window * rows);
        }
        for window in whole..windows {
            let parts = rows.min(cores / odd);
            bounds.extend((1..=parts).map(|part| window * rows + part * rows / parts));
        }
        bounds.array_windows().map(|&[first, end]| first..end).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_shrink_and_only_an_odd_window_is_cut() {
        let lengths = |windows, rows, cores| Work { windows, rows }.shares(cores).iter().map(Range::len).collect();
        let found: [Vec<_>; 5] =
            [lengths(15, 4, 1), lengths(15, 4, 2), lengths(4, 3, 2), lengths(1, 5, 3), lengths(3, 2, 16)];
        assert_eq!(found, [&[60][..], &[20, 12, 8, 8, 4, 4, 2, 2], &[6, 3, 3], &[1, 2, 2], &[1; 6]]);
    }

    #[test]
    fn shares_cover_the_work_once_and_none_has_parts_of_two_windows() {
        for (windows, rows, cores) in (0..40 * 9 * 17).map(|at| (1 + at % 40, 1 + at / 40 % 9, 1 + at / 360)) {
            let shares = Work { windows, rows }.shares(cores);
            assert!(shares.iter().cloned().flatten().eq(0..windows * rows));
            for Range { start, end } in shares {
                assert!(start < end && (start % rows + end % rows == 0 || start / rows == (end - 1) / rows));
            }
        }
    }
}
