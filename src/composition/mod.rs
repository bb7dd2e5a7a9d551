//! A lowered expression as guidance terms: which predictions are summed, where, and how hard.

mod logic;
mod masks;
pub mod rule;

pub use logic::Logic;
pub use masks::is_under_a_pixel;

use crate::concept::Concept;
use crate::expression::{Form, Literal, presence};
use crate::kernels::{Choice, Evidence, Guide, Junction, Kernels, Term};

#[derive(Clone, Debug)]
pub struct Composition {
    /// `concepts[i]` has row `i + 1`.
    pub concepts: Vec<Concept>,
    pub terms: Vec<Term>,
    pub choices: Vec<Choice>,
    /// For each branch, the logarithm of its share before anything is seen.
    log_shares: Vec<f32>,
    /// One value for each element of a sample.
    pub masks: Vec<Vec<f32>>,
    shape: [usize; 3],
}

/// The branch that a part of the form is in.
#[derive(Clone, Copy)]
struct Branch {
    index: usize,
    /// That of its choice, which the gate applies.
    weight: f32,
}

impl Composition {
    /// The paper's rule, with OR as a mixture. `shape` is the height, width and channels of a sample.
    pub fn new(form: &Form, shape: [usize; 3]) -> Self {
        Self::with(None, form, shape)
    }

    /// With `logic`, NOT and OR are weighted by probabilities.
    pub fn with(logic: Option<Logic>, form: &Form, shape: [usize; 3]) -> Self {
        let (concepts, masks) = (form.concepts(), vec![vec![1.0; shape.iter().product()]]);
        let mut composition =
            Self { concepts, terms: Vec::new(), choices: Vec::new(), log_shares: vec![0.0], masks, shape };
        composition.add(form, Branch { index: 0, weight: 1.0 }, logic);
        composition.terms.sort_by_key(|term| (term.row, term.branch));
        composition
    }

    /// A plain sum of a denoiser's rows after the first, which stand for no concepts.
    pub fn of_weights(weights: &[f32], shape: [usize; 3]) -> Self {
        let terms = weights.iter().zip(1..).map(|(&weight, row)| Term::new(row, 0, 0, weight)).collect();
        Self { terms, ..Self::new(&Form::NOTHING, shape) }
    }

    pub fn has_boxes(&self) -> bool {
        self.masks.len() > 1
    }

    /// Whether any gate depends on a density that is tracked along the path.
    pub fn tracks(&self) -> bool {
        self.terms.iter().any(|term| term.branch > 0 && term.evidence != Evidence::Head)
    }

    pub fn reads_head(&self) -> bool {
        self.terms.iter().any(|term| term.branch > 0 && term.evidence == Evidence::Head)
    }

    pub fn guide(&self, kernels: &dyn Kernels) -> Guide {
        let [height, width, channels] = self.shape;
        let masks = kernels.upload(self.masks.concat(), [self.masks.len(), height, width, channels]);
        Guide { terms: self.terms.clone(), choices: self.choices.clone(), log_shares: self.log_shares.clone(), masks }
    }

    /// The row of a concept among a sample's predictions.
    pub fn row(&self, concept: &Concept) -> usize {
        1 + self.concepts.iter().position(|known| known == concept).expect("all concepts were listed")
    }

    pub fn mask(&self, literal: &Literal) -> Vec<f32> {
        masks::mask(literal, self.shape)
    }

    fn add(&mut self, form: &Form, branch: Branch, logic: Option<Logic>) {
        match form {
            Form::All(parts) => {
                let needed = parts.iter().filter(|part| !logic.is_some_and(|logic| logic.is_implied(part, parts)));
                needed.for_each(|part| self.add(part, branch, logic));
            }
            Form::Literal(literal) => self.add_literal(literal, branch, logic),
            Form::Any(parts, weight) => {
                let peak = |part: &Form| part.literals().iter().map(|it| it.weight.abs()).fold(0.0, f32::max);
                let shares: Vec<_> = parts.iter().map(|part| presence(peak(part) / weight).max(1e-20)).collect();
                // A negative weight is a plain push away from the mixture, under any rule.
                let (junction, total) = match logic {
                    Some(logic) if form.is_choice() => (logic.junction(parts), 1.0),
                    _ => (Junction::Exclusive, shares.iter().sum()),
                };
                let own = weight / branch.weight;
                let say = if logic.is_some() { presence(own) } else { own };
                let first = self.open(branch, junction, [own, say], shares.iter().map(|share| (share / total).ln()));
                for (part, index) in parts.iter().zip(first..) {
                    self.add(part, Branch { index, weight: *weight }, logic);
                }
            }
        }
    }

    /// Adds a choice, and returns the index of its first branch.
    fn open(
        &mut self,
        parent: Branch,
        junction: Junction,
        [weight, say]: [f32; 2],
        log_shares: impl Iterator<Item = f32>,
    ) -> usize {
        let first = self.log_shares.len();
        self.log_shares.extend(log_shares);
        let branches = first..self.log_shares.len();
        self.choices.push(Choice { parent: parent.index, branches, junction, weight, say });
        first
    }

    fn add_literal(&mut self, literal: &Literal, branch: Branch, logic: Option<Logic>) {
        let (row, mask, own) = (self.row(&literal.concept), self.mask_index(literal), literal.weight / branch.weight);
        let weight = if literal.is_negated { -own } else { own };
        let term = match logic {
            None => Term { say: weight, ..Term::new(row, mask, branch.index, weight) },
            Some(logic) if literal.is_negated && own > 0.0 && literal.weight > 0.0 => {
                let index = self.open(branch, Junction::Not, [own, presence(own)], [0.0].into_iter());
                Term { evidence: logic.evidence(literal), say: 1.0, ..Term::new(row, mask, index, 1.0) }
            }
            Some(logic) => {
                let say = presence(own).copysign(weight);
                Term { evidence: logic.evidence(literal), say, ..Term::new(row, mask, branch.index, weight) }
            }
        };
        let is_twin = |other: &&mut Term| (other.row, other.mask, other.branch) == (row, mask, term.branch);
        match self.terms.iter_mut().find(is_twin) {
            Some(twin) => (twin.weight, twin.say) = (twin.weight + term.weight, twin.say + term.say),
            None => self.terms.push(term),
        }
    }

    fn mask_index(&mut self, literal: &Literal) -> usize {
        if literal.boxes.is_empty() {
            return 0;
        }
        let mask = self.mask(literal);
        self.masks.iter().position(|known| *known == mask).unwrap_or_else(|| {
            self.masks.push(mask);
            self.masks.len() - 1
        })
    }
}
