//! Concepts: the predicates on a picture that a model was trained on. Only its vocabulary looks inside one.

use std::any::Any;
use std::cmp::Ordering;
use std::fmt::Debug;
use std::sync::Arc;

use crate::sorting::sort_by;

/// Fractions of the picture's width and height, from its top left corner.
pub type Point = [f32; 2];

/// Something that is true or false of a whole picture. Two are the same if their names are.
#[derive(Clone)]
pub struct Concept {
    name: Arc<str>,
    meaning: Arc<dyn Meaning>,
    /// The adapters, or the other model, that its term is computed with. They end its name, in this order.
    companions: Arc<[String]>,
}

/// The meaning of `@ink` alone.
#[derive(PartialEq, PartialOrd)]
struct Blank;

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
        Self { name: name.into(), meaning: Arc::new(meaning), companions: Arc::default() }
    }

    /// Says nothing of the picture, and so stands for what its companions draw unasked.
    pub fn blank(companions: &[String]) -> Self {
        Self::new("", Blank).with(companions)
    }

    /// A concept that has no companions yet, with these.
    pub fn with(&self, companions: &[String]) -> Self {
        let mut companions = companions.to_vec();
        sort_by(&mut companions, Ord::cmp);
        companions.dedup();
        let name = companions.iter().fold(self.name.to_string(), |name, companion| format!("{name} @{companion}"));
        Self { name: name.trim_start().into(), meaning: self.meaning.clone(), companions: companions.into() }
    }

    /// The same concept with no companions, unless it is blank.
    pub fn alone(&self) -> Option<Self> {
        let suffix: usize = self.companions.iter().map(|companion| companion.len() + 2).sum();
        let name = &self.name[..self.name.len().saturating_sub(suffix)];
        (!self.is_blank()).then(|| Self { name: name.into(), companions: Arc::default(), ..self.clone() })
    }

    pub fn companions(&self) -> &[String] {
        &self.companions
    }

    /// Whether the model computes its term by itself.
    pub fn is_plain(&self) -> bool {
        self.companions.is_empty()
    }

    pub fn is_blank(&self) -> bool {
        (&*self.meaning as &dyn Any).is::<Blank>()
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

    /// An order that owes nothing to the typed one. Those of the same companions are together, a blank one first.
    pub fn order(&self, other: &Self) -> Ordering {
        let by_meaning = Meaning::compare(&*self.meaning, &*other.meaning).unwrap_or(Ordering::Equal);
        let by_companions = self.companions.cmp(&other.companions).then(other.is_blank().cmp(&self.is_blank()));
        by_companions.then(by_meaning).then_with(|| self.name.cmp(&other.name))
    }
}

/// The predictions that some concepts need, besides the model's under no concept: their own, and before each run of
/// the same companions, theirs under no concept.
pub fn rows(concepts: &[Concept]) -> Vec<Concept> {
    let runs = concepts.chunk_by(|one, next| one.companions == next.companions);
    let blank = |first: &Concept| (!first.is_plain() && !first.is_blank()).then(|| Concept::blank(&first.companions));
    runs.flat_map(|run| blank(&run[0]).into_iter().chain(run.iter().cloned())).collect()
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
