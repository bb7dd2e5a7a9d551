//! What there is to train on: a folder, or one of the worlds whose pictures Conjoin paints by itself.

use anyhow::{Result, ensure};

use crate::networks::Alphabet;
use crate::training::examples::Examples;
use crate::worlds::AnyVocabulary;
use crate::worlds::labels::examples::Labelled;
use crate::worlds::labels::folder::Folder;
use crate::worlds::scenes::examples::Scenes;
use crate::worlds::storybook::examples::Pages;
use crate::worlds::storybook::scene::SIZE;

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum World {
    /// Cubes, spheres and cylinders
    #[default]
    Scenes,
    /// Landscapes with animals and other things, and captions in English
    Storybook,
}

impl World {
    pub fn of(vocabulary: &AnyVocabulary) -> Self {
        if matches!(vocabulary, AnyVocabulary::Storybook(_)) { Self::Storybook } else { Self::Scenes }
    }

    /// The folder's pictures or, with none, the world's: of this size if there is one, and for a network with this
    /// alphabet if there is one.
    pub fn examples<'a>(
        self,
        folder: Option<&'a Folder>,
        size: Option<[usize; 2]>,
        alphabet: Option<Alphabet>,
    ) -> Result<Box<dyn Examples + 'a>> {
        if let Some(folder) = folder {
            let labelled = Labelled::new(folder, alphabet);
            eprintln!("{}", labelled.describe());
            return Ok(Box::new(labelled));
        }
        match self {
            Self::Scenes => {
                let [size, height] = size.unwrap_or([Scenes::USUAL.size; 2]);
                ensure!(size == height, "scenes are square: give --size one number");
                Ok(Box::new(Scenes { size, alphabet: alphabet.unwrap_or(Scenes::USUAL.alphabet) }))
            }
            Self::Storybook => {
                ensure!(size.is_none_or(|size| size == [SIZE; 2]), "the storybook is {SIZE} px: leave out --size");
                Ok(Box::new(Pages))
            }
        }
    }
}
