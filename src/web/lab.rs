//! The exact maps of a mixture. `grid` is `{ reach, cells }`, and a map runs row by row from its top left.

use std::rc::Rc;

use wasm_bindgen::prelude::*;

use super::{Model, from_js, named_error};
use crate::composition::Composition;
use crate::job::JobError;
use crate::model::{self, Kind};
use crate::worlds::mixtures::Mixture;
use crate::worlds::mixtures::analysis::{self, Grid};

const MAX_CELLS: usize = 512;

fn require(holds: bool, rule: &str) -> Result<(), JsValue> {
    if holds { Ok(()) } else { Err(named_error("SettingsError", rule)) }
}

fn read_grid(grid: JsValue) -> Result<Grid, JsValue> {
    let grid: Grid = from_js(grid)?;
    let is_sound = (1..=MAX_CELLS).contains(&grid.cells) && grid.reach > 0.0 && grid.reach.is_finite();
    require(is_sound, "a grid needs from 1 to 512 cells a side, and a reach above 0").map(|()| grid)
}

impl Model {
    fn exact(&self, text: &str) -> Result<(&Mixture, Composition), JsValue> {
        let Kind::Mixture(mixture) = &self.0.kind else {
            return Err(named_error("SettingsError", "only a mixture has exact maps"));
        };
        let expression = self.0.parse(text).map_err(JobError::from)?;
        let composition = Composition::new(&expression.lower(), [1, 1, 2]);
        require(composition.choices.is_empty() && !expression.has_box(), "exact maps take no OR and no IN")?;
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
        let (mixture, _) = self.exact(text)?;
        Ok(mixture.conjunction(&self.0.parse(text).map_err(JobError::from)?.lower(), read_grid(grid)?))
    }

    /// Each cell's share of the product of experts.
    pub fn product(&self, text: &str, guidance: f32, grid: JsValue) -> Result<Vec<f32>, JsValue> {
        let (mixture, composition) = self.exact(text)?;
        Ok(mixture.product(&composition, guidance, read_grid(grid)?))
    }

    /// `ln [p(a, b|x) / (p(a|x) p(b|x))]` for the expression's two concepts; −∞ if no component has both.
    pub fn dependence(&self, text: &str, sigma: f32, grid: JsValue) -> Result<Vec<f32>, JsValue> {
        let (mixture, composition) = self.exact(text)?;
        let concepts = composition.concepts.try_into();
        let concepts =
            concepts.map_err(|_| named_error("SettingsError", "dependence is between exactly two concepts"))?;
        Ok(mixture.dependence(concepts, sigma, read_grid(grid)?))
    }

    /// The curl of the composed score.
    pub fn curl(&self, text: &str, guidance: f32, sigma: f32, grid: JsValue) -> Result<Vec<f32>, JsValue> {
        let (_, composition) = self.exact(text)?;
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
