//! Concepts: the predicates on a picture that a model was trained on. Only its vocabulary looks inside one.

use std::any::Any;
use std::cmp::Ordering;
use std::fmt::Debug;
use std::sync::Arc;

/// Fractions of the picture's width and height, from its top left corner.
pub type Point = [f32; 2];

/// Something that is true or false of a whole picture. Two are the same if their names are.
#[derive(Clone)]
pub struct Concept {
    name: Arc<str>,
    meaning: Arc<dyn Meaning>,
}

trait Meaning: Any + Send + Sync {
    fn compare(&self, other: &dyn Any) -> Option<Ordering>;
}

impl<T: Any + Send + Sync + PartialOrd> Meaning for T {
    fn compare(&self, other: &dyn Any) -> Option<Ordering> {
        self.partial_cmp(other.downcast_ref()?)
    }
}

impl Concept {
    /// `name` must read back as this concept wherever it stands in an expression.
    pub fn new(name: impl Into<Arc<str>>, meaning: impl Any + Send + Sync + PartialOrd) -> Self {
        Self { name: name.into(), meaning: Arc::new(meaning) }
    }

    /// The canonical text.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What its vocabulary made of the text.
    ///
    /// # Panics
    /// If the concept is of another kind of vocabulary.
    pub fn meaning<T: Any>(&self) -> &T {
        (&*self.meaning as &dyn Any).downcast_ref().expect("a concept goes back to the vocabulary that made it")
    }

    /// An order that owes nothing to the typed one.
    pub fn order(&self, other: &Self) -> Ordering {
        let by_meaning = Meaning::compare(&*self.meaning, &*other.meaning).unwrap_or(Ordering::Equal);
        by_meaning.then_with(|| self.name.cmp(&other.name))
    }
}

impl PartialEq for Concept {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Debug for Concept {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.name.fmt(formatter)
    }
}
