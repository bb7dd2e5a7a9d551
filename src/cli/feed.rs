//! `conjoin feed`

use anyhow::Result;

use super::images::ImageArguments;
use super::rendered::World;
use super::{models, origin};
use crate::training::examples::Examples;
use crate::training::feed::feed;
use crate::worlds::labels::examples::Labelled;

#[derive(clap::Args)]
pub struct Arguments {
    /// The model that is to learn from them
    #[arg(long, value_name = "NAME|FILE")]
    model: String,
    #[command(flatten)]
    images: ImageArguments,
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

pub fn run(Arguments { model, images, seed }: Arguments) -> Result<()> {
    let file = models::load_file(&model)?;
    let architecture = &file.card.architecture;
    let folder = images.to_train_on(Some([architecture.width, architecture.height]), Some(&file.card.vocabulary))?;
    let labelled = folder.as_ref().map(|(folder, _)| Labelled::new(folder, Some(architecture.alphabet)));
    let (size, world) = ([architecture.width, architecture.height], World::of(&file.card.vocabulary));
    let data: &dyn Examples = match &labelled {
        Some(labelled) => labelled,
        None => &*world.examples(Some(size), Some(architecture.alphabet))?,
    };
    feed(data, file, seed, origin::COMMIT, &mut std::io::stdout().lock())
}
