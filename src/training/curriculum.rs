//! Which noise levels training visits, and how much each counts.

use crate::networks::Card;
use crate::random::Random;

/// A normal distribution of `ln σ`, and the share of the pictures that get their noise level from it.
pub struct Band {
    pub share: f32,
    pub centre: f32,
    pub spread: f32,
}

pub struct Curriculum {
    pub bands: Vec<Band>,
    /// Errors are small where there is little noise, so they count `detail / σ²` more, down to `σ = floor`.
    pub detail: f32,
    pub floor: f32,
}

impl Curriculum {
    /// One band over the levels that sampling goes through.
    pub fn spanning(sigmas: [f32; 2]) -> Self {
        let [first, last] = sigmas.map(f32::ln);
        let band = Band { share: 1.0, centre: (first + last) / 2.0, spread: (first - last) / 4.5 };
        Self { bands: vec![band], detail: 4.0, floor: 0.1 }
    }

    pub fn sigma(&self, random: &mut Random) -> f32 {
        let mut left = random.uniform();
        let is_chosen = |band: &&Band| {
            left -= band.share;
            left < 0.0
        };
        let band = self.bands.iter().find(is_chosen).unwrap_or(&self.bands[0]);
        (band.centre + band.spread * random.normal()).exp()
    }

    /// The weight of a squared error. It depends on the network's inputs alone, so it biases nothing.
    pub fn weight(&self, card: &Card, sigma: f32) -> f32 {
        card.pixels.spread.powi(-2) + self.detail / sigma.max(self.floor).powi(2)
    }
}

/// The weight of a planted probe. Planting makes a concept seem likelier than it is, which matters only where noise
/// hides the answer; there, it counts for little.
pub fn planted_weight(card: &Card, sigma: f32) -> f32 {
    let [height, width, _] = card.shape();
    let hides_details = card.pixels.spread * ((height * width) as f32).sqrt() / 12.0;
    0.1 + 1.9 / (1.0 + (sigma / hides_details).powi(2))
}
