//! What the rest of Conjoin needs of a network that is not its own UNet. `model/mod.rs` lists the kinds.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::adapter::Adapter;
use super::archive::Format;
use super::{Condition, FileError, Pixels};
use crate::kernels::Kernels;
use crate::sampling::{Defaults, Denoiser};
use crate::worlds::AnyVocabulary;

pub trait Foreign {
    fn kernels(&self) -> &dyn Kernels;

    /// Height, width and channels of a picture, which has one channel or three.
    fn shape(&self) -> [usize; 3];

    fn pixels(&self) -> Pixels;

    /// Of each matrix of weights, by its name.
    fn shapes(&self) -> &BTreeMap<String, [usize; 2]>;

    /// What [`of_foreign`](super::fingerprint::of_foreign) gives on a right device, if the file says.
    fn known_answer(&self) -> &[f32];

    /// Whether it can predict under no concept. If not, that row repeats the next, and must cancel out.
    fn has_unconditional(&self) -> bool;

    /// The first row is the default condition, and the others are its vocabulary's.
    fn denoiser(self: Rc<Self>, rows: Vec<Condition>) -> Box<dyn Denoiser>;
}

pub struct Opened {
    pub network: Rc<dyn Foreign>,
    pub vocabulary: AnyVocabulary,
    pub defaults: Defaults,
}

/// A kind of network: the format of its files, and how to load one onto a device, with adapters that fit it.
pub type ForeignKind = (&'static Format, fn(&[u8], &[&Adapter], Box<dyn Kernels>) -> Result<Opened, FileError>);
