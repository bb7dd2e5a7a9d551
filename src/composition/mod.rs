//! A lowered expression as guidance terms: which predictions are summed, where, and how hard.

pub mod ensemble;
mod logic;
mod masks;
pub mod rule;

pub use logic::Logic;
pub use masks::is_under_a_pixel;

use crate::concept::{self, Concept};
use crate::expression::{Form, Literal, presence};
use crate::kernels::{Choice, Evidence, Guide, Junction, Kernels, Term};
use crate::sorting::sort_by_key;

#[derive(Clone, Debug)]
pub struct Composition {
    pub concepts: Vec<Concept>,
    /// What each row after the first is a prediction under.
    pub rows: Vec<Concept>,
    pub terms: Vec<Term>,
    /// What [`guided`](Self::guided) adds, each with the row of the term that it belongs to.
    shifts: Vec<(usize, Term)>,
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
        let (rows, terms, shifts, choices) = (concept::rows(&concepts), Vec::new(), Vec::new(), Vec::new());
        let mut composition = Self { concepts, rows, terms, shifts, choices, log_shares: vec![0.0], masks, shape };
        composition.add(form, Branch { index: 0, weight: 1.0 }, logic);
        sort_by_key(&mut composition.terms, |term| (term.row, term.branch));
        composition
    }

    /// A plain sum of a denoiser's rows after the first, which stand for no concepts.
    pub fn of_weights(weights: &[f32], shape: [usize; 3]) -> Self {
        let terms = weights.iter().zip(1..).map(|(&weight, row)| Term::new(row, 0, 0, weight)).collect();
        Self { terms, ..Self::new(&Form::NOTHING, shape) }
    }

    /// Sets the terms that adapters and other models need, and returns the guidance that multiplies all its terms.
    ///
    /// A term of another network `D′` adds `w [(D′(∅) − D(∅)) + g (D′(c) − D′(∅))]`, so that guidance strengthens the
    /// concept and not the change of network. That is `g w (D′(c) − D(∅))`, and a shift of `g w (1/g − 1) (D′(∅) − D(∅))`.
    pub fn guided(&mut self, guidance: f32) -> f32 {
        if self.concepts.iter().all(Concept::is_plain) {
            return guidance;
        }
        let guidance = guidance.max(1e-6);
        let shift = |term: &Term| {
            let concept = Some(&self.rows[term.row - 1]).filter(|concept| !concept.is_plain())?;
            let (row, weight) =
                (self.row(&Concept::blank(concept.companions())), term.weight * (guidance.recip() - 1.0));
            Some((term.row, Term::new(row, term.mask, term.branch, weight)))
        };
        self.shifts = self.terms.iter().filter_map(shift).collect();
        guidance
    }

    /// All that is summed, each with the row of the concept that it is on behalf of.
    pub fn pushes(&self) -> impl Iterator<Item = (usize, Term)> {
        self.terms.iter().map(|&term| (term.row, term)).chain(self.shifts.iter().copied())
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
        let terms = self.pushes().map(|(_, term)| term).collect();
        Guide { terms, choices: self.choices.clone(), log_shares: self.log_shares.clone(), masks }
    }

    /// The row of a concept among a sample's predictions.
    pub fn row(&self, concept: &Concept) -> usize {
        1 + self.rows.iter().position(|known| known == concept).expect("all concepts were listed")
    }

    pub fn mask(&self, literal: &Literal) -> Vec<f32> {
        masks::mask(literal, self.shape)
    }

    fn add(&mut self, form: &Form, branch: Branch, logic: Option<Logic>) {
        // No head knows how likely another network is, so its OR is the mixture that tracked densities give.
        let is_plain = || form.literals().iter().all(|literal| literal.concept.is_plain());
        let logic = logic.filter(|_| matches!(form, Form::All(_)) || is_plain());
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
