//! Finds the tile that is fastest on this device, by timing a model's own work under each.
//!
//! Each tile has its own shaders, so this is for a quiet moment after the first picture.

use super::{DeviceError, Tile, Wgsl};

const ROUNDS: usize = 3;
/// A tile must take less than this share of the present one's time to replace it, so that noise changes nothing.
const MARGIN: f64 = 0.95;

impl Wgsl {
    pub fn tile(&self) -> Tile {
        self.tile.get()
    }

    /// The tiles worth timing. A software adapter has nothing to choose.
    fn candidates(&self) -> &'static [Tile] {
        if self.tile() == Tile::SOFTWARE { &[] } else { &Tile::HARDWARE }
    }

    /// The source of each shader that [`tune`](Self::tune) will need for `work`. None is compiled or run.
    pub async fn rehearse_tuning(&self, work: impl AsyncFn()) -> Vec<String> {
        let (present, mut shaders) = (self.tile(), Vec::new());
        for &tile in self.candidates() {
            self.tile.set(tile);
            shaders.extend(self.rehearse(work()).await);
        }
        self.tile.set(present);
        shaders
    }

    /// Runs `work` a few times under each tile, and keeps the fastest for every model on this device. `work` should be
    /// several steps long, so that the wait for the device is a small part of it. `now` is a clock, in any unit.
    pub async fn tune(&self, work: impl AsyncFn(), now: impl Fn() -> f64) -> Result<Tile, DeviceError> {
        let present = self.tile();
        let mut best = (present, f64::INFINITY);
        // The tiles take turns, so that a GPU that speeds up as it wakes favours none.
        for &tile in (0..ROUNDS).flat_map(|_| self.candidates()) {
            self.tile.set(tile);
            let started = now();
            work().await;
            self.settle().await.inspect_err(|_| self.tile.set(present))?;
            let time = (now() - started) * if tile == present { MARGIN } else { 1.0 };
            if time < best.1 {
                best = (tile, time);
            }
        }
        self.tile.set(best.0);
        Ok(best.0)
    }
}
