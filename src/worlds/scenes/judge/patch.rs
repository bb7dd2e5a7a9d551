//! A square of values with room for one object, and the arithmetic on it.

use std::array;

pub const SIDE: usize = 24;
pub const MIDDLE: f32 = SIDE as f32 / 2.0;

pub struct Patch(pub [[f32; SIDE]; SIDE]);

impl Patch {
    /// From a function of column and row.
    pub fn from_fn(value: impl Fn(usize, usize) -> f32) -> Self {
        Self(array::from_fn(|row| array::from_fn(|column| value(column, row))))
    }

    pub fn map(&self, change: impl Fn(f32) -> f32) -> Self {
        Self::from_fn(|column, row| change(self.0[row][column]))
    }

    pub fn zip(&self, other: &Self, combine: impl Fn(f32, f32) -> f32) -> Self {
        Self::from_fn(|column, row| combine(self.0[row][column], other.0[row][column]))
    }

    /// The sum of `term` over both patches. A sum for each column lets the loop vectorise.
    fn sum_with(&self, other: &Self, term: impl Fn(f32, f32) -> f32) -> f32 {
        let mut sums = [0.0; SIDE];
        for (ours, theirs) in self.0.iter().zip(&other.0) {
            sums = array::from_fn(|column| sums[column] + term(ours[column], theirs[column]));
        }
        sums.iter().sum()
    }

    pub fn dot(&self, other: &Self) -> f32 {
        self.sum_with(other, |a, b| a * b)
    }

    /// The sum of squares, each times its weight.
    pub fn energy(&self, weights: &Self) -> f32 {
        self.sum_with(weights, |value, weight| value * value * weight)
    }

    /// A binomial blur with a standard deviation of one pixel.
    pub fn blurred(&self) -> Self {
        let blur_and_transpose = |patch: &Self| {
            Self::from_fn(|column, row| {
                let at = |tap: usize| patch.0[column].get((row + tap).wrapping_sub(2)).copied().unwrap_or(0.0);
                (at(0) + 4.0 * at(1) + 6.0 * at(2) + 4.0 * at(3) + at(4)) / 16.0
            })
        };
        blur_and_transpose(&blur_and_transpose(self))
    }

    /// Scaled about the middle and then shifted, with bilinear interpolation. The border is taken to be empty.
    pub fn warped(&self, shift: [f32; 2], scale: [f32; 2]) -> Self {
        let [columns, rows]: [[(usize, f32); SIDE]; 2] = array::from_fn(|axis| {
            array::from_fn(|index| {
                let source = (index as f32 + 0.5 - MIDDLE - shift[axis]) / scale[axis] + MIDDLE - 0.5;
                let before = (source as usize).min(SIDE - 2);
                (before, (source - before as f32).clamp(0.0, 1.0))
            })
        });
        Self(rows.map(|(above, part)| {
            let line: [f32; SIDE] = array::from_fn(|at| mix(self.0[above][at], self.0[above + 1][at], part));
            array::from_fn(|at| mix(line[columns[at].0], line[columns[at].0 + 1], columns[at].1))
        }))
    }
}

pub fn mix(from: f32, to: f32, part: f32) -> f32 {
    from + (to - from) * part
}
