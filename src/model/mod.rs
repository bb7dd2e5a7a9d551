//! What can be sampled from: a trained UNet, a network of another kind, or an exact mixture.

mod companions;
#[cfg(all(test, feature = "cli"))]
mod tests;

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use sha2::{Digest, Sha256};

use self::companions::Companions;
use crate::composition::{Composition, Logic};
use crate::concept::Concept;
use crate::expression::{self, Expression, Form, ParseError, View};
use crate::kernels::{DeviceError, Kernels};
use crate::networks::adapter::{self, Adapter};
use crate::networks::file::parameters_of;
use crate::networks::foreign::{Foreign, ForeignKind, Opened};
use crate::networks::{Card, Condition, Features, FileError, ModelFile, Network, Pixels, diffusers, fingerprint};
use crate::sampling::tiles::{Canvas, Tiled};
use crate::sampling::verdict::{Inquiry, Opinion, Outcome};
use crate::sampling::{Defaults, Denoiser, Method, SettingsError};
use crate::vocabulary::{Plan, Refusal, Request};
use crate::worlds::AnyVocabulary;
#[cfg(feature = "cpu")]
use crate::worlds::mixtures;

const FOREIGN_KINDS: &[ForeignKind] = &[diffusers::KIND];

#[derive(Clone)]
pub enum Kind {
    Network(Rc<Network>),
    Foreign(Rc<dyn Foreign>),
    #[cfg(feature = "cpu")]
    Mixture(Rc<mixtures::Mixture>),
}

#[derive(Clone)]
pub struct Model {
    pub kind: Kind,
    pub vocabulary: AnyVocabulary,
    pub defaults: Defaults,
    /// The SHA-256 of the file, in hexadecimal.
    pub hash: String,
    /// Only a model that has been [`sized`](Self::sized) for larger pictures than its own has one.
    pub canvas: Option<Canvas>,
    /// Our UNet again, on kernels that have gradients. It is made when it is first needed.
    pub differentiable: Option<Rc<LazyNetwork>>,
    /// The adapters and other models that `@name` can call on.
    companions: Rc<Companions>,
}

type LazyNetwork = LazyCell<Network, Box<dyn FnOnce() -> Network>>;

#[cfg(feature = "cli")]
fn differentiable(file: &[u8]) -> Option<Rc<LazyNetwork>> {
    let (file, kernels) = (file.to_vec(), Box::new(crate::kernels::cpu::DifferentiableSimd));
    let load = move || Network::new(ModelFile::from_bytes(&file).expect("it has been read once"), kernels);
    Some(Rc::new(LazyCell::new(Box::new(load))))
}

#[cfg(not(feature = "cli"))]
fn differentiable(_: &[u8]) -> Option<Rc<LazyNetwork>> {
    None
}

pub fn hash(bytes: &[u8]) -> String {
    // A browser optimises a wasm function between calls, so one long call would stay in its slow first form.
    hex::encode(bytes.chunks(1 << 14).fold(Sha256::new(), Sha256::chain_update).finalize())
}

impl Model {
    fn new(kind: Kind, vocabulary: AnyVocabulary, defaults: Defaults, file: &[u8]) -> Self {
        Self {
            kind,
            vocabulary,
            defaults,
            hash: hash(file),
            canvas: None,
            differentiable: None,
            companions: Rc::default(),
        }
    }

    pub fn network(bytes: &[u8], kernels: Box<dyn Kernels>) -> Result<Self, FileError> {
        if adapter::read(bytes).is_some() {
            let cause =
                "this is an adapter, and no model: give it beside its model, with `--with`, or `with` in a page";
            return Err(FileError::Unsupported(cause.into()));
        }
        Self::merged(bytes, &[], kernels)
    }

    /// With adapters, which fit it, added to its weights.
    fn merged(bytes: &[u8], adapters: &[&Adapter], kernels: Box<dyn Kernels>) -> Result<Self, FileError> {
        if let Some((_, open)) = FOREIGN_KINDS.iter().find(|(format, _)| format.matches(bytes)) {
            let Opened { network, vocabulary, defaults } = open(bytes, adapters, kernels)?;
            return Ok(Self::new(Kind::Foreign(network), vocabulary, defaults, bytes));
        }
        let mut file = ModelFile::from_bytes(bytes)?;
        for (name, matrix) in &mut file.weights {
            adapters.iter().for_each(|adapter| adapter.apply(name, matrix));
        }
        let network = Network::new(file, kernels);
        let (vocabulary, defaults) = (network.card.vocabulary.clone(), network.card.sampling.clone());
        Ok(Self {
            differentiable: differentiable(bytes),
            ..Self::new(Kind::Network(Rc::new(network)), vocabulary, defaults, bytes)
        })
    }

    #[cfg(feature = "cpu")]
    pub fn mixture(json: &str) -> Result<Self, mixtures::MixtureError> {
        let mixture = mixtures::Mixture::from_json(json)?;
        let (vocabulary, defaults) = (mixture.vocabulary().into(), mixture.defaults());
        Ok(Self::new(Kind::Mixture(Rc::new(mixture)), vocabulary, defaults, json.as_bytes()))
    }

    /// Only our own UNet has one.
    pub fn card(&self) -> Option<&Card> {
        if let Kind::Network(network) = &self.kind { Some(&network.card) } else { None }
    }

    pub fn foreign(&self) -> Option<&Rc<dyn Foreign>> {
        if let Kind::Foreign(network) = &self.kind { Some(network) } else { None }
    }

    /// Of each matrix of weights, by its name.
    fn shapes(&self) -> BTreeMap<String, [usize; 2]> {
        let own =
            self.card().into_iter().flat_map(Card::layers).flat_map(|(layer, shape)| parameters_of(&layer, shape));
        self.foreign().map_or_else(|| own.collect(), |network| network.shapes().clone())
    }

    pub fn weights(&self) -> usize {
        self.shapes().values().map(|[rows, columns]| rows * columns).sum()
    }

    /// Height, width and channels of a picture. `None` for a mixture, whose samples are points.
    pub fn shape(&self) -> Option<[usize; 3]> {
        self.canvas.map(|canvas| canvas.visible).or_else(|| self.window_shape())
    }

    fn window_shape(&self) -> Option<[usize; 3]> {
        self.card().map(Card::shape).or_else(|| Some(self.foreign()?.shape()))
    }

    /// The same model, for pictures of this height and width where they are given.
    pub fn sized(&self, sides: [Option<usize>; 2]) -> Result<Self, SettingsError> {
        let canvas = self.window_shape().map(|window| Canvas::new(window, sides)).transpose()?;
        if canvas.is_none() && sides != [None; 2] {
            return Err(SettingsError(
                "width and height have no meaning on a mixture, whose samples are points".into(),
            ));
        }
        let mut sized = Self { canvas: canvas.filter(|canvas| canvas.windows() > 1), ..self.clone() };
        if sized.canvas.is_some() && sized.defaults.method != Method::Sum {
            sized.defaults.method = Method::Logic;
        }
        Ok(sized)
    }

    /// `None` for a mixture.
    pub fn pixels(&self) -> Option<Pixels> {
        self.card().map(|card| card.pixels).or_else(|| Some(self.foreign()?.pixels()))
    }

    /// Whether it can predict under no concept, as guidance needs.
    pub fn has_unconditional(&self) -> bool {
        self.foreign().is_none_or(|network| network.has_unconditional())
    }

    /// What this device makes of the input that the known answer is for. A mixture has no answer.
    pub async fn answer(&self) -> Result<Vec<f32>, DeviceError> {
        match &self.kind {
            Kind::Network(network) => network.answer().await,
            Kind::Foreign(network) => fingerprint::of_foreign(network).await,
            #[cfg(feature = "cpu")]
            Kind::Mixture(_) => Ok(Vec::new()),
        }
    }

    /// What a right device answers, if the file says.
    pub fn known_answer(&self) -> Option<&[f32]> {
        match &self.kind {
            Kind::Network(network) => Some(&network.known_answer[..]).filter(|answer| !answer.is_empty()),
            Kind::Foreign(network) => Some(network.known_answer()).filter(|answer| !answer.is_empty()),
            #[cfg(feature = "cpu")]
            Kind::Mixture(_) => None,
        }
    }

    /// Checks that the device reproduces the known answer.
    pub async fn verify(&self) -> Result<(), DeviceError> {
        let answer = self.answer().await?;
        let is_right = self.known_answer().is_none_or(|known| fingerprint::agree(&answer, known));
        is_right.then_some(()).ok_or(DeviceError("it does not reproduce the model's known answer".into()))
    }

    pub fn parse(&self, text: &str) -> Result<Expression, ParseError> {
        expression::parse_with(text, &*self.vocabulary.reader(), &self.companions.for_parser())
    }

    pub fn view(&self, expression: &Expression) -> View {
        let parts = |it: &Concept| if it.is_plain() { self.vocabulary.parts(it) } else { serde_json::json!({}) };
        expression.view(&parts)
    }

    /// Whether it gives each concept's probability. A mixture's are exact.
    pub fn has_head(&self) -> bool {
        self.card().map_or(self.foreign().is_none(), |card| card.architecture.verdict)
    }

    /// Whether it can be told the concept.
    pub fn knows(&self, concept: &Concept) -> bool {
        let model = self.reader_of(concept);
        let is_spelt = |card: &Card| card.architecture.alphabet.spells(&model.vocabulary.condition(concept));
        concept.is_blank() || model.card().is_none_or(is_spelt)
    }

    /// What the user should know about how a concept was understood.
    pub fn notes(&self, concept: &Concept) -> Vec<String> {
        let own = concept.alone().map(|alone| self.reader_of(concept).vocabulary.notes(&alone));
        own.into_iter().flatten().chain(self.companion_notes(concept)).collect()
    }

    /// What to sample for an expression. The model knows each of its concepts.
    pub fn plan(&self, expression: &Expression, method: Method, seed: u64) -> Result<Plan, Refusal> {
        let alphabet = self.card().map_or(self.vocabulary.alphabet(), |card| card.architecture.alphabet);
        let is_tiled = self.canvas.is_some();
        if is_tiled && method == Method::Grounded {
            return Err(Refusal("the grounded method lays out one picture of the model's own size: use logic".into()));
        }
        let request = Request { method, seed, alphabet, is_tiled };
        let plan = match expression.is_plain() {
            true => self.vocabulary.plan(expression, request)?,
            false => self.plan_beside_companions(expression, request)?,
        };
        match plan.expression.lower().concepts().iter().find(|concept| !self.knows(concept)) {
            None => Ok(plan),
            Some(concept) => Err(Refusal(format!(
                "this model cannot be told {}: it was not trained on such concepts, or on any so long",
                expression::excerpt(concept.name())
            ))),
        }
    }

    /// Predicts under no concept, and then the [`rows`](crate::concept::rows) of these, which it must know.
    pub fn denoiser(&self, concepts: &[Concept]) -> Box<dyn Denoiser> {
        let denoiser = |told: &Features| self.ensemble(concepts, told);
        match (self.canvas, self.window_shape()) {
            (Some(canvas), _) => Box::new(Tiled::new(canvas, |at| self.vocabulary.window(at), denoiser)),
            // A canvas shares its step among the cores, even if it is one window.
            #[cfg(feature = "cli")]
            (None, Some(shape)) => Box::new(Tiled::new(Canvas::single(shape), |_| Features::new(), denoiser)),
            _ => denoiser(&Features::new()),
        }
    }

    /// No concept and then each of these, for a window of which the vocabulary has said `told`.
    pub fn conditions(&self, concepts: &[Concept], told: &Features) -> Vec<Condition> {
        let conditions = concepts.iter().map(|concept| self.vocabulary.condition(concept));
        let mut rows: Vec<_> = [Condition::default()].into_iter().chain(conditions).collect();
        rows.iter_mut().for_each(|row| row.summary.extend(told));
        rows
    }

    fn window_denoiser(&self, concepts: &[Concept], told: &Features) -> Box<dyn Denoiser> {
        match &self.kind {
            Kind::Network(network) => Box::new(network.denoiser(self.conditions(concepts, told))),
            Kind::Foreign(network) => network.clone().denoiser(self.conditions(concepts, told)),
            #[cfg(feature = "cpu")]
            Kind::Mixture(mixture) => Box::new(mixture.denoiser(concepts)),
        }
    }

    /// The terms of the `logic` method, for samples of this shape.
    pub fn compose_by_logic(&self, form: &Form, shape: [usize; 3], can_track: bool) -> Composition {
        let excludes = &|first: &Concept, second: &Concept| match &self.kind {
            _ if !first.is_plain() || !second.is_plain() => false,
            Kind::Network(_) | Kind::Foreign(_) => self.vocabulary.excludes(first, second),
            #[cfg(feature = "cpu")]
            Kind::Mixture(mixture) => mixture.excludes(first, second),
        };
        let prior = &|concept: &Concept| self.vocabulary.prior(concept);
        Composition::with(Some(Logic { has_head: self.has_head(), can_track, prior, excludes }), form, shape)
    }

    /// Its own opinion of each of some finished samples. It must know the form's concepts.
    pub async fn opinions(&self, form: &Form, samples: &[f32]) -> Result<Vec<Opinion>, DeviceError> {
        let (denoiser, sigmas) = (&*self.denoiser(&form.concepts()), &self.defaults.lift_sigmas);
        let mut opinions = Inquiry { denoiser, form, has_head: self.has_head(), sigmas }.opinions(samples).await?;
        // A lift is measured against the unconditional prediction.
        for verdict in opinions.iter_mut().flat_map(|it| &mut it.verdicts).filter(|_| !self.has_unconditional()) {
            (verdict.outcome, verdict.lift) = (Outcome::Unsure, 0.0);
        }
        Ok(opinions)
    }
}
