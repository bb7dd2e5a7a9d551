//! The exact maps of a mixture. `grid` is `{ reach, cells }`, and a map runs row by row from its top left.

use std::rc::Rc;

use wasm_bindgen::prelude::*;

use super::{Model, from_js, named_error};
use crate::composition::Composition;
use crate::expression::Form;
use crate::job::JobError;
use crate::model::{self, Kind};
use crate::worlds::mixtures::Mixture;
use crate::worlds::mixtures::analysis::{self, Grid};
use crate::worlds::mixtures::energy::{Chains, Energy};

const MAX_CELLS: usize = 512;
const MAX_PATH_POINTS: usize = 4_000_000;

fn require(holds: bool, rule: &str) -> Result<(), JsValue> {
    if holds { Ok(()) } else { Err(named_error("SettingsError", rule)) }
}

fn read_grid(grid: JsValue) -> Result<Grid, JsValue> {
    let grid: Grid = from_js(grid)?;
    let is_sound = (1..=MAX_CELLS).contains(&grid.cells) && grid.reach > 0.0 && grid.reach.is_finite();
    require(is_sound, "a grid needs from 1 to 512 cells a side, and a reach above 0").map(|()| grid)
}

impl Model {
    fn exact(&self, text: &str) -> Result<(&Mixture, Form), JsValue> {
        let Kind::Mixture(mixture) = &self.0.kind else {
            return Err(named_error("SettingsError", "only a mixture has exact maps"));
        };
        let expression = self.0.parse(text).map_err(JobError::from)?;
        require(!expression.has_box(), "IN has no meaning on a mixture, whose samples are points and not pictures")?;
        Ok((mixture, expression.lower()))
    }

    /// For what is defined only for a sum of terms with fixed weights.
    fn summed(&self, text: &str) -> Result<(&Mixture, Composition), JsValue> {
        let (mixture, form) = self.exact(text)?;
        let composition = Composition::new(&form, [1, 1, 2]);
        require(composition.choices.is_empty(), "an OR is no product: only its conjunction has an exact map")?;
        Ok((mixture, composition))
    }
}

#[wasm_bindgen]
impl Model {
    /// `swirl` adds a rotational error of that strength to each concept's score.
    pub fn mixture(json: &str, swirl: Option<f32>) -> Result<Model, JsValue> {
        let mut model = model::Model::mixture(json).map_err(|error| named_error("ModelError", error))?;
        if let (Kind::Mixture(mixture), Some(swirl)) = (&mut model.kind, swirl) {
            require(swirl.abs() <= 100.0, "swirl must be within ±100")?;
            Rc::make_mut(mixture).swirl = swirl;
        }
        Ok(Self(model))
    }

    /// Each cell's share of the components that the expression is true of; all 0 if there are none.
    pub fn conjunction(&self, text: &str, grid: JsValue) -> Result<Vec<f32>, JsValue> {
        let (mixture, form) = self.exact(text)?;
        Ok(mixture.conjunction(&form, read_grid(grid)?))
    }

    /// Each cell's share of the product of experts.
    pub fn product(&self, text: &str, guidance: f32, grid: JsValue) -> Result<Vec<f32>, JsValue> {
        let (mixture, composition) = self.summed(text)?;
        Ok(mixture.product(&composition, guidance, read_grid(grid)?))
    }

    /// `ln [p(a, b|x) / (p(a|x) p(b|x))]` for the expression's two concepts; −∞ if no component has both.
    pub fn dependence(&self, text: &str, sigma: f32, grid: JsValue) -> Result<Vec<f32>, JsValue> {
        let (mixture, composition) = self.summed(text)?;
        let concepts = composition.concepts.try_into();
        let concepts =
            concepts.map_err(|_| named_error("SettingsError", "dependence is between exactly two concepts"))?;
        Ok(mixture.dependence(concepts, sigma, read_grid(grid)?))
    }

    /// The composed score in each cell, as `x, y` pairs.
    pub fn score(&self, text: &str, guidance: f32, sigma: f32, grid: JsValue) -> Result<Vec<f32>, JsValue> {
        let (_, composition) = self.summed(text)?;
        require(sigma > 0.0, "the score needs a noise level above 0")?;
        let points: Vec<_> = read_grid(grid)?.points().collect();
        Ok(analysis::score(&*self.0.denoiser(&composition.concepts), &composition, guidance, sigma, &points))
    }

    /// Langevin moves on the summed noise-free energies: every `x, y` pair at the start, and then after each step.
    /// `chains` is `{ count, steps, seed, start }`. With `background`, the energy is that of the product of experts.
    pub fn langevin(&self, text: &str, chains: JsValue, background: bool) -> Result<Vec<f32>, JsValue> {
        let ((mixture, composition), chains) = (self.summed(text)?, from_js::<Chains>(chains)?);
        let points = chains.count.saturating_mul(chains.steps.saturating_add(1));
        require((1..=MAX_PATH_POINTS).contains(&points), "count × (steps + 1) must be from 1 to 4,000,000")?;
        let energy = Energy::summed(mixture, &composition, 1.0);
        let path = if background { energy.with_background() } else { energy }.langevin(chains).into_flattened();
        require(path.iter().all(|at| at.is_finite()), "the points overflowed: this energy has no valley to hold them")?;
        Ok(path)
    }

    /// The curl of the composed score.
    pub fn curl(&self, text: &str, guidance: f32, sigma: f32, grid: JsValue) -> Result<Vec<f32>, JsValue> {
        let (_, composition) = self.summed(text)?;
        require(sigma > 0.0, "the curl needs a noise level above 0")?;
        Ok(analysis::curl(&*self.0.denoiser(&composition.concepts), &composition, guidance, sigma, read_grid(grid)?))
    }

    /// The sliced Wasserstein distance from `x, y` pairs to a map of shares.
    pub fn distance(&self, points: &[f32], shares: &[f32], grid: JsValue) -> Result<f32, JsValue> {
        let grid = read_grid(grid)?;
        require(shares.len() == grid.cells.pow(2), "the map must have one share for each cell of the grid")?;
        Ok(grid.distance(points.as_chunks().0, shares))
    }
}
