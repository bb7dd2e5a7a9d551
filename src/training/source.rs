//! What a run learns from. A checkpoint records it, so that the run does not go on with something else.

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Source {
    /// `None` where the pictures are rendered.
    pub pictures: Option<Pictures>,
    /// The SHA-256 of the teacher's file, in distillation.
    pub teacher: Option<String>,
    /// The same of the model, where an adapter of it is trained.
    #[serde(default)]
    pub adapted: Option<String>,
}

/// The training pictures of a folder, wherever it lies.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pictures {
    pub count: usize,
    /// A SHA-256 of the pictures' files.
    pub contents: String,
    /// A SHA-256 of which of them have each label.
    pub labels: String,
    pub crop: bool,
    pub left_out: Vec<String>,
}

impl Source {
    /// The part of [`check`](Self::check) that need not wait for the pictures to load.
    pub fn check_models(&self, now: &Self) -> Result<()> {
        match (&self.adapted, &now.adapted) {
            (Some(_), None) => bail!("this run trains an adapter: resume it with `conjoin train` and its --adapt"),
            (None, Some(_)) => bail!("this run trains a whole model: leave out --adapt"),
            (then, now) if then != now => bail!("this run adapts another model file"),
            _ => {}
        }
        match (&self.teacher, &now.teacher) {
            (Some(_), None) => bail!("this run is a distillation: resume it with `conjoin distill` and its --teacher"),
            (None, Some(_)) => bail!("this run has no teacher: resume it with `conjoin train`"),
            (Some(then), Some(now)) if then != now => {
                bail!("this run had another teacher: its SHA-256 began {then:.12}, and this one's begins {now:.12}")
            }
            _ => Ok(()),
        }
    }

    /// Names what differs `now`.
    pub fn check(&self, now: &Self) -> Result<()> {
        self.check_models(now)?;
        let (Some(then), Some(now)) = (&self.pictures, &now.pictures) else { return Ok(()) };
        let difference = if then.count != now.count {
            format!("{} pictures, and there are now {}", then.count, now.count)
        } else if then.contents != now.contents {
            format!("other pictures: there are still {}, but some file or their order has changed", now.count)
        } else if then.labels != now.labels {
            "these pictures, but some had other labels".into()
        } else if then.crop != now.crop {
            "these pictures whole, without --crop".into()
        } else {
            return Ok(());
        };
        bail!(
            "this run was trained on {difference}. To go on with these, start a new run with --init and another --out"
        )
    }
}
