//! What JavaScript is told of a model. Its tests write the TypeScript of every type that crosses to JavaScript.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::expression::Expression;
use crate::model::Model;
use crate::picture::Recipe;
use crate::sampling::{Defaults, Method, Options};
use crate::worlds::AnyVocabulary;

#[cfg(test)]
mod typescript;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct MixtureInfo {
    vocabulary: AnyVocabulary,
    defaults: Defaults,
    /// Those that it can sample by.
    methods: Vec<Method>,
    /// The SHA-256 of the model file.
    hash: String,
    /// The names that `@` can take, and the SHA-256 of each one's file.
    with: BTreeMap<String, String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ModelInfo {
    #[serde(flatten)]
    common: MixtureInfo,
    /// Of its pictures, in pixels, unless a sampling asks for another size.
    width: usize,
    height: usize,
    /// The longer of the two.
    size: usize,
    /// Whether its verdicts have probabilities.
    has_probabilities: bool,
}

impl MixtureInfo {
    pub fn of(model: &Model) -> Self {
        let example = Expression::And(model.vocabulary.examples().into_iter().take(1).map(Expression::from).collect());
        let methods = Method::ALL.iter().copied().filter(|&method| model.plan(&example, method, 0).is_ok()).collect();
        let Model { vocabulary, defaults, hash, .. } = model.clone();
        Self { vocabulary, defaults, methods, hash, with: model.companions() }
    }
}

impl ModelInfo {
    /// `None` for a mixture.
    pub fn of(model: &Model) -> Option<Self> {
        let [height, width, _] = model.shape()?;
        let (common, has_probabilities) = (MixtureInfo::of(model), model.has_head());
        Some(Self { common, width, height, size: width.max(height), has_probabilities })
    }
}

/// How to draw a saved picture again.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct Redrawing {
    settings: Options,
    /// Why the picture will not be the same, if it will not.
    difference: Option<&'static str>,
}

impl Redrawing {
    pub fn new(recipe: &Recipe, model: &Model, expression: &Expression) -> Self {
        Self { settings: recipe.options(model, expression), difference: recipe.difference(model) }
    }
}
