//! Pictures as 8-bit RGB, and PNG files that say how to make them again.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::expression::{Expression, Form};
use crate::model::Model;
use crate::sampling::{Method, Options, Settings};

/// The keyword of the PNG text chunk that holds the recipe.
const KEYWORD: &str = "conjoin";
const VERSION: u64 = 2;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Recipe {
    version: u64,
    pub expression: String,
    pub seed: u64,
    /// Pictures in the file, of consecutive seeds.
    pub count: usize,
    /// Version 1 has no first noise level: [`options`](Self::options) gives it.
    pub settings: Options,
    /// The SHA-256 of the model file.
    pub model: String,
    /// The same of each adapter or other model that the expression names.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[cfg_attr(test, ts(as = "Option<BTreeMap<String, String>>", optional))]
    pub with: BTreeMap<String, String>,
}

#[derive(Debug, thiserror::Error)]
pub enum RecipeError {
    #[error("this is not a readable PNG file: {0}")]
    NotPng(#[from] png::DecodingError),
    #[error("this PNG holds no recipe: Conjoin did not sample it, or another program has saved it since")]
    Missing,
    #[error("this PNG's recipe has version {0}, and this release reads up to version {VERSION}; update Conjoin")]
    Newer(u64),
    #[error("this PNG's recipe is damaged: {0}")]
    Damaged(#[from] serde_json::Error),
}

impl Recipe {
    pub fn new(model: &Model, expression: &Expression, seed: u64, settings: Settings) -> Self {
        let (mut with, named) = (model.companions(), expression.networks());
        with.retain(|name, _| named.iter().any(|names| names.contains(name)));
        let (expression, model) = (expression.canonical(), model.hash.clone());
        Self { version: VERSION, expression, seed, count: 1, settings: settings.into(), model, with }
    }

    pub fn of_sheet(self, count: usize) -> Self {
        Self { count, ..self }
    }

    /// The options that draw it again, given its model and its parsed expression.
    pub fn options(&self, model: &Model, expression: &Expression) -> Options {
        if self.version > 1 || self.settings.method != Some(Method::Sum) {
            return self.settings;
        }
        // In version 1, a sum started as a layout of all its concepts does now.
        let all = Form::all(expression.concepts().into_iter().map(|concept| Expression::from(concept).lower()));
        let first_sigma = model.vocabulary.tune(&model.defaults, Method::Grounded, &all).sigmas[0];
        Options { first_sigma: Some(first_sigma), ..self.settings }
    }

    /// Why this model would not draw the same picture from it, if it would not.
    pub fn difference(&self, model: &Model) -> Option<&'static str> {
        if self.model != model.hash {
            Some("another model made this PNG, so the picture will differ")
        } else if self.with.iter().any(|(name, hash)| model.companions().get(name) != Some(hash)) {
            Some("this PNG was made with another file for one of its adapters or models, so the picture will differ")
        } else if self.version == 1 && self.settings.method == Some(Method::Grounded) {
            Some("the grounded method has changed since this PNG was made, so the picture may differ")
        } else {
            None
        }
    }

    pub fn from_png(bytes: &[u8]) -> Result<Self, RecipeError> {
        let mut reader = png::Decoder::new(std::io::Cursor::new(bytes)).read_info()?;
        // Optimisers may move text chunks behind the pixels.
        reader.finish()?;
        let chunk = reader.info().utf8_text.iter().find(|chunk| chunk.keyword == KEYWORD);
        let recipe: serde_json::Value = serde_json::from_str(&chunk.ok_or(RecipeError::Missing)?.get_text()?)?;
        match recipe["version"].as_u64() {
            Some(version) if version > VERSION => Err(RecipeError::Newer(version)),
            _ => Ok(serde_json::from_value(recipe)?),
        }
    }
}

/// The keyword and the text of the chunk by which a PNG with no recipe is known to be ours.
pub const MARK: [&str; 2] = ["Software", "Conjoin"];

/// Whether Conjoin wrote a PNG. It puts its chunk before the pixels.
pub fn is_ours(png: &[u8]) -> bool {
    let is_mark = |chunk: &png::text_metadata::ITXtChunk| {
        chunk.keyword == KEYWORD || (chunk.keyword == MARK[0] && chunk.get_text().is_ok_and(|text| text == MARK[1]))
    };
    png::Decoder::new(std::io::Cursor::new(png)).read_info().is_ok_and(|it| it.info().utf8_text.iter().any(is_mark))
}

#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    pub width: usize,
    pub rgb: Vec<u8>,
}

impl Picture {
    /// From RGB values, each from 0 to 1, line by line.
    pub fn new(width: usize, values: impl IntoIterator<Item = f32>) -> Self {
        // Adding this and cutting off the rest is the same as `round`, which in wasm is a call.
        const HALF: f32 = 0.5f32.next_down();
        Self { width, rgb: values.into_iter().map(|value| (value * 255.0 + HALF) as u8).collect() }
    }

    pub fn height(&self) -> usize {
        self.rgb.len() / 3 / self.width
    }

    pub fn values(&self) -> Vec<f32> {
        self.rgb.iter().map(|&level| f32::from(level) / 255.0).collect()
    }

    /// Pictures of one size in rows of `columns`, with white lines between them.
    pub fn sheet(pictures: &[Self], columns: usize) -> Self {
        const GAP: usize = 2;
        let (cell_width, cell_height) = (pictures[0].width + GAP, pictures[0].height() + GAP);
        let width = columns.min(pictures.len()) * cell_width - GAP;
        let mut rgb = vec![255; 3 * width * (pictures.len().div_ceil(columns) * cell_height - GAP)];
        for (index, picture) in pictures.iter().enumerate() {
            let (left, top) = (index % columns * cell_width, index / columns * cell_height);
            for (y, line) in picture.rgb.chunks_exact(3 * picture.width).enumerate() {
                rgb[3 * ((top + y) * width + left)..][..line.len()].copy_from_slice(line);
            }
        }
        Self { width, rgb }
    }

    pub fn to_png(&self, recipe: Option<&Recipe>) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.width as u32, self.height() as u32);
        encoder.set_color(png::ColorType::Rgb);
        let write = || {
            if let Some(recipe) = recipe {
                encoder.add_itxt_chunk(KEYWORD.into(), serde_json::to_string(recipe).expect("a recipe is JSON"))?;
            } else {
                encoder.add_itxt_chunk(MARK[0].into(), MARK[1].into())?;
            }
            let mut writer = encoder.write_header()?;
            writer.write_image_data(&self.rgb)?;
            writer.finish()
        };
        write().expect("a picture fills its size, and memory takes any write");
        bytes
    }
}
