//! What best-of keeps of its candidates.

/// The best candidate so far for each sample.
#[derive(Clone, Debug, PartialEq)]
pub struct Best {
    pub values: Vec<f32>,
    /// One for each sample.
    pub lifts: Vec<f32>,
    /// The candidate that the first sample came from.
    pub candidate: usize,
}

impl Best {
    /// Takes each sample of a later candidate that is better. Of equals, the earlier stays.
    pub fn meet(&mut self, rival: &Self) {
        let length = self.values.len() / self.lifts.len();
        for (index, (&lift, sample)) in rival.lifts.iter().zip(rival.values.chunks_exact(length)).enumerate() {
            if lift > self.lifts[index] {
                self.lifts[index] = lift;
                self.values[index * length..][..length].copy_from_slice(sample);
                self.candidate = if index == 0 { rival.candidate } else { self.candidate };
            }
        }
    }
}
