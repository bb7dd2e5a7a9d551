//! What a page is told of a concept about scenes, besides its text.

use serde::Serialize;

use super::description::Relation;

/// A `subject`: alone, with a `point`, or with a `relation` and its `object`. Other concepts have only their text.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct SceneParts {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subject: Option<ObjectDescription>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub point: Option<[f64; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub relation: Option<Relation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub object: Option<ObjectDescription>,
    /// The concepts inside a `JOINT` or an `ONLY`.
    #[serde(skip_serializing_if = "Option::is_none")]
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub colour: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shape: Option<String>,
}
