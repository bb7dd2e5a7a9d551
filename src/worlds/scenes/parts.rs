//! What a page is told of a concept about scenes, besides its text.

use serde::Serialize;

use super::description::Relation;

/// A `subject`: alone, with a `point`, or with a `relation` and its `object`. Other concepts have only their text.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct SceneParts {
    pub subject: Option<ObjectDescription>,
    pub point: Option<[f64; 2]>,
    pub relation: Option<Relation>,
    pub object: Option<ObjectDescription>,
    /// The concepts inside a `JOINT` or an `ONLY`.
    pub members: Option<Vec<Member>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Member {
    pub text: String,
    #[serde(flatten)]
    pub parts: SceneParts,
}

/// A part that is absent accepts any.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct ObjectDescription {
    pub text: String,
    pub colour: Option<String>,
    pub shape: Option<String>,
}
