//! The adapters and other models that a model's terms can be computed with.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Model, hash};
use crate::composition::ensemble::{Ensemble, Member};
use crate::concept::Concept;
use crate::expression::{self, Expression, MAX_NETWORKS};
use crate::kernels::Kernels;
use crate::networks::adapter::{self, Adapter};
use crate::networks::{Features, FileError, fingerprint};
use crate::sampling::Denoiser;
use crate::vocabulary::{Plan, Refusal, Request};

const MAX_COMPANIONS: usize = 32;
/// In all the networks that an expression needs, besides the model's own.
const MAX_WEIGHTS: usize = 300_000_000;

enum Part {
    Adapter(Adapter),
    Model(Model),
}

struct Companion {
    /// The SHA-256 of its file.
    hash: String,
    part: Part,
}

/// Loads the model again, with adapters added to its weights.
type Merge = Box<dyn Fn(&[&Adapter]) -> Model>;

#[derive(Default)]
pub(super) struct Companions {
    by_name: BTreeMap<String, Companion>,
    merge: Option<Merge>,
    /// The latest sets of adapters to be used, the newest last, and the model under each.
    merged: RefCell<Vec<(Vec<String>, Model)>>,
}

impl Companions {
    pub fn for_parser(&self) -> Vec<expression::Companion<'_>> {
        let reader = |name| self.model(name).map(|model| model.vocabulary.reader());
        self.by_name.keys().map(|name| expression::Companion { name, reader: reader(name) }).collect()
    }

    fn model(&self, name: &str) -> Option<&Model> {
        if let Part::Model(model) = &self.by_name[name].part { Some(model) } else { None }
    }

    fn adapter(&self, name: &str) -> Option<&Adapter> {
        if let Part::Adapter(adapter) = &self.by_name[name].part { Some(adapter) } else { None }
    }
}

/// A name as expressions spell it.
fn checked(name: &str) -> Result<String, String> {
    let name = expression::tokens::fold(name.trim().trim_start_matches('@'));
    let is_word = name.chars().all(|letter| letter.is_alphanumeric() || "_-\u{300}\u{301}\u{308}".contains(letter));
    if is_word && (1..=64).contains(&name.len()) {
        return Ok(name);
    }
    Err(format!("{name:?} cannot name an adapter or a model: use up to 64 letters, digits, - and _"))
}

impl Model {
    /// The same model, whose file is `own`, with named adapters and other models, from the bytes of their files.
    pub fn with(
        self,
        own: &[u8],
        files: &[(String, Vec<u8>)],
        kernels: impl Fn() -> Box<dyn Kernels> + 'static,
    ) -> Result<Self, FileError> {
        let refuse = |cause: String| Err(FileError::Unsupported(cause));
        if files.len() > MAX_COMPANIONS {
            return refuse(format!("there are {} adapters and models, and the limit is {MAX_COMPANIONS}", files.len()));
        }
        let mut companions = Companions::default();
        for (name, bytes) in files {
            let name = checked(name).map_err(FileError::Unsupported)?;
            let part =
                self.part(bytes, &kernels).map_err(|cause| FileError::Unsupported(format!("@{name}: {cause}")))?;
            if companions.by_name.insert(name.clone(), Companion { hash: hash(bytes), part }).is_some() {
                return refuse(format!("two files are named @{name}"));
            }
        }
        if companions.by_name.keys().any(|name| companions.adapter(name).is_some()) {
            let own = own.to_vec();
            let merge =
                move |adapters: &[&Adapter]| Self::merged(&own, adapters, kernels()).expect("it has been read once");
            companions.merge = Some(Box::new(merge));
        }
        Ok(Self { companions: Rc::new(companions), ..self })
    }

    /// A file as a companion of this model, or why it cannot be one.
    fn part(&self, bytes: &[u8], kernels: &dyn Fn() -> Box<dyn Kernels>) -> Result<Part, String> {
        if let Some(read) = adapter::read(bytes) {
            let adapter = read.and_then(|(header, matrices)| Adapter::new(header, matrices));
            let adapter = adapter.map_err(|error| error.to_string())?;
            return match adapter.misfit(&self.shapes()) {
                Some(misfit) => Err(format!("it is an adapter of another model: {misfit}")),
                None => Ok(Part::Adapter(adapter)),
            };
        }
        let other = match str::from_utf8(bytes) {
            #[cfg(feature = "cpu")]
            Ok(json) if json.trim_start().starts_with('{') => Self::mixture(json).map_err(|error| error.to_string()),
            _ => Self::network(bytes, kernels()).map_err(|error| error.to_string()),
        }?;
        let draws = |model: &Self| match model.shape() {
            Some([height, width, 1]) => format!("grey pictures of {width}×{height}"),
            Some([height, width, _]) => format!("pictures of {width}×{height}"),
            None => "points".into(),
        };
        if other.shape() != self.shape() {
            return Err(format!("it draws {}, and the first model draws {}", draws(&other), draws(self)));
        } else if !other.has_unconditional() {
            return Err("it has no unconditional prediction: convert it with its --null-class".into());
        }
        Ok(Part::Model(other))
    }

    /// The names that `@` can take, and the SHA-256 of each one's file.
    pub fn companions(&self) -> BTreeMap<String, String> {
        self.companions.by_name.iter().map(|(name, companion)| (name.clone(), companion.hash.clone())).collect()
    }

    /// The model whose vocabulary a concept is of.
    pub fn reader_of(&self, concept: &Concept) -> &Self {
        concept.companions().first().and_then(|name| self.companions.model(name)).unwrap_or(self)
    }

    /// The weights of all the networks that an expression needs besides this one.
    pub fn companion_weights(&self, expression: &Expression) -> usize {
        expression.networks().iter().map(|names| self.reader_of(&Concept::blank(names)).weights()).sum()
    }

    pub(super) fn companion_notes(&self, concept: &Concept) -> impl Iterator<Item = String> {
        let is_stranger = |name: &&String| {
            let base =
                self.companions.adapter(name).map(|adapter| &adapter.header.base).filter(|base| !base.is_empty());
            base.zip(self.known_answer()).is_some_and(|(base, own)| !fingerprint::agree(own, base))
        };
        let strangers = concept.companions().iter().filter(is_stranger);
        strangers.map(|name| format!("@{name} was trained on other weights than this model's, and may not work on it"))
    }

    /// The vocabulary rewrites the parts of a conjunction that are all the model's own, and the others stay as typed.
    pub(super) fn plan_beside_companions(&self, expression: &Expression, request: Request) -> Result<Plan, Refusal> {
        let millions = self.companion_weights(expression).div_ceil(1_000_000);
        if millions > MAX_WEIGHTS / 1_000_000 {
            let most = MAX_WEIGHTS / 1_000_000;
            return Err(Refusal(format!(
                "its adapters and models have {millions} million weights, and the limit is {most}"
            )));
        }
        let parts = if let Expression::And(parts) = expression { &parts[..] } else { std::slice::from_ref(expression) };
        let (plain, others): (Vec<_>, Vec<_>) = parts.iter().cloned().partition(Expression::is_plain);
        let (is_empty, plain) = (plain.is_empty(), Expression::all(plain));
        // What another term says of the whole canvas is not known to the vocabulary.
        let is_tiled = request.is_tiled && others.iter().flat_map(Expression::concepts).all(|it| it.is_blank());
        let plan = self.vocabulary.plan(&plain, Request { is_tiled, ..request })?;
        let expression = match is_empty || plan.expression == plain {
            true => expression.clone(),
            false => Expression::all([plan.expression].into_iter().chain(others).collect()),
        };
        Ok(Plan { expression, ..plan })
    }

    /// The other model of that name, or this one under those adapters.
    fn network_of(&self, names: &[String]) -> Self {
        let Companions { merge, merged, .. } = &*self.companions;
        if let Some(model) = self.companions.model(&names[0]) {
            return model.clone();
        }
        let mut merged = merged.borrow_mut();
        let known = merged.iter().position(|(known, _)| known == names).map(|index| merged.remove(index).1);
        let room = (MAX_WEIGHTS / self.weights()).clamp(1, MAX_NETWORKS);
        let excess = (merged.len() + 1).saturating_sub(room);
        merged.drain(..excess);
        let adapters: Vec<_> = names.iter().filter_map(|name| self.companions.adapter(name)).collect();
        let model = known.unwrap_or_else(|| merge.as_ref().expect("there is an adapter")(&adapters));
        merged.push((names.to_vec(), model.clone()));
        model
    }

    /// One window's denoiser. Each network predicts all its rows as one batch.
    pub(super) fn ensemble(&self, concepts: &[Concept], told: &Features) -> Box<dyn Denoiser> {
        let (plain, others) = concepts.split_at(concepts.partition_point(Concept::is_plain));
        let ground = |model: &Self| model.pixels().map_or(0.0, |pixels| pixels.encode(0.0));
        let member = |run: &[Concept]| {
            let (model, nothing) = (self.network_of(run[0].companions()), Features::new());
            let own: Vec<_> = run.iter().filter_map(Concept::alone).collect();
            let told = if model.vocabulary == self.vocabulary { told } else { &nothing };
            Member { denoiser: model.window_denoiser(&own, told), offset: ground(&model) - ground(self) }
        };
        let others: Vec<_> = others.chunk_by(|one, next| one.companions() == next.companions()).map(member).collect();
        let first = self.window_denoiser(plain, told);
        if others.is_empty() { first } else { Box::new(Ensemble { first, others }) }
    }
}
