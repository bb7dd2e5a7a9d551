//! `conjoin feed`

use anyhow::Result;

use super::data::World;
use super::images::ImageArguments;
use super::{models, origin};
use crate::training::feed::feed;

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
    let (file, _) = models::load_file(&model)?;
    let architecture = &file.card.architecture;
    let (size, vocabulary) = (Some([architecture.width, architecture.height]), &file.card.vocabulary);
    let (folder, _) = images.to_train_on(size, Some(vocabulary))?.unzip();
    let data = &*World::of(vocabulary).examples(folder.as_ref(), size, Some(architecture.alphabet))?;
    feed(data, file, seed, origin::COMMIT, &mut std::io::stdout().lock())
}
