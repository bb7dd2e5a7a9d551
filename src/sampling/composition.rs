//! Flattens an expression into guidance terms: NOT is pushed down to the concepts, and boxes become masks.

use crate::concept::Concept;
use crate::expression::{Expression, Region};
use crate::kernels::{Choice, Guide, Kernels, Term};

#[derive(Clone, Debug)]
pub struct Composition {
    /// The distinct concepts, in an order that does not depend on how they were typed. `concepts[i]` has row `i + 1`.
    pub concepts: Vec<Concept>,
    pub terms: Vec<Term>,
    pub choices: Vec<Choice>,
    /// One value for each element of a sample.
    pub masks: Vec<Vec<f32>>,
    shape: [usize; 3],
}

/// What the nodes above a node do to it.
#[derive(Clone, Copy)]
struct Context<'a> {
    negated: bool,
    /// The product of the weights between the node and its branch.
    weight: f32,
    branch: usize,
    mask: &'a [f32],
}

impl Composition {
    pub fn concepts_of(expression: &Expression) -> Vec<Concept> {
        let mut concepts = expression.concepts();
        concepts.sort_by(|a, b| a.partial_cmp(b).expect("coordinates are finite"));
        concepts
    }

    /// `shape` is the height, width and channels of a sample.
    pub fn new(expression: &Expression, shape: [usize; 3]) -> Self {
        let everywhere = vec![1.0; shape.iter().product()];
        let (concepts, masks) = (Self::concepts_of(expression), vec![everywhere.clone()]);
        let mut composition = Self { concepts, terms: Vec::new(), choices: Vec::new(), masks, shape };
        composition.add(expression, Context { negated: false, weight: 1.0, branch: 0, mask: &everywhere });
        composition.terms.sort_by_key(|term| (term.branch, term.row));
        composition
    }

    pub fn has_boxes(&self) -> bool {
        self.masks.len() > 1
    }

    pub fn guide(&self, kernels: &dyn Kernels) -> Guide {
        let [height, width, channels] = self.shape;
        let masks = kernels.upload(self.masks.concat(), [self.masks.len(), height, width, channels]);
        Guide { terms: self.terms.clone(), choices: self.choices.clone(), masks }
    }

    fn add(&mut self, node: &Expression, context: Context) {
        match (node, context.negated) {
            (Expression::Concept(concept), _) => self.add_term(*concept, context),
            (Expression::Not(inner), negated) => self.add(inner, Context { negated: !negated, ..context }),
            (Expression::Weighted(inner, weight), _) => {
                self.add(inner, Context { weight: context.weight * weight, ..context });
            }
            (Expression::Within(inner, region), _) => {
                let mask: Vec<_> = self.coverage(*region).zip(context.mask).map(|(own, outer)| own * outer).collect();
                self.add(inner, Context { mask: &mask, ..context });
            }
            (Expression::Mean(parts), _) => {
                let weight = context.weight / parts.len() as f32;
                parts.iter().for_each(|part| self.add(part, Context { weight, ..context }));
            }
            // De Morgan's laws: under NOT, each of AND and OR is the other.
            (Expression::And(parts), false) | (Expression::Or(parts), true) => self.add_all(parts, context),
            (Expression::Or(parts), false) | (Expression::And(parts), true) => self.add_choice(parts, context),
        }
    }

    fn add_term(&mut self, concept: Concept, Context { negated, weight, branch, mask }: Context) {
        let row = 1 + self.concepts.iter().position(|known| *known == concept).expect("all concepts were listed");
        let weight = if negated { -weight } else { weight };
        let mask = self.masks.iter().position(|known| known == mask).unwrap_or_else(|| {
            self.masks.push(mask.to_vec());
            self.masks.len() - 1
        });
        match self.terms.iter_mut().find(|term| (term.row, term.mask, term.branch) == (row, mask, branch)) {
            Some(twin) => twin.weight += weight,
            None => self.terms.push(Term { row, mask, branch, weight }),
        }
    }

    /// Bar-Tal et al. 2023: the boxed terms of one AND give `Σ mᵢΔᵢ / max(1, Σ mᵢ)`.
    fn add_all(&mut self, parts: &[Expression], context: Context) {
        let mut overlap = vec![0.0f32; context.mask.len()];
        for regions in parts.iter().map(boxes_around).filter(|regions| !regions.is_empty()) {
            let mut own = vec![1.0; overlap.len()];
            for region in regions {
                own.iter_mut().zip(self.coverage(region)).for_each(|(own, covered)| *own *= covered);
            }
            overlap.iter_mut().zip(own).for_each(|(overlap, own)| *overlap += own);
        }
        let shared: Vec<_> =
            context.mask.iter().zip(overlap).map(|(outer, overlap)| outer / overlap.max(1.0)).collect();
        for part in parts {
            self.add(part, if boxes_around(part).is_empty() { context } else { Context { mask: &shared, ..context } });
        }
    }

    fn add_choice(&mut self, parts: &[Expression], context: Context) {
        if parts.is_empty() {
            return;
        }
        let first = self.choices.last().map_or(1, |choice| choice.branches.end);
        let branches = first..first + parts.len();
        self.choices.push(Choice { parent: context.branch, weight: context.weight, branches: branches.clone() });
        for (part, branch) in parts.iter().zip(branches) {
            self.add(part, Context { weight: 1.0, branch, ..context });
        }
    }

    /// For each element of a sample, the share of its pixel that lies in the box.
    fn coverage(&self, Region { from, to }: Region) -> impl Iterator<Item = f32> + use<> {
        let [height, width, channels] = self.shape;
        let along = move |axis: usize, pixel: usize, length: usize| {
            let [from, to] = [from[axis], to[axis]].map(|edge| (edge * length as f32 - pixel as f32).clamp(0.0, 1.0));
            to - from
        };
        (0..height * width).flat_map(move |pixel| {
            std::iter::repeat_n(along(0, pixel % width, width) * along(1, pixel / width, height), channels)
        })
    }
}

/// The boxes that confine the whole of a term.
fn boxes_around(term: &Expression) -> Vec<Region> {
    match term {
        Expression::Within(inner, region) => [vec![*region], boxes_around(inner)].concat(),
        Expression::Not(inner) | Expression::Weighted(inner, _) => boxes_around(inner),
        _ => Vec::new(),
    }
}
