//! Downloads the files of a public model from the Hugging Face Hub, each once.
//!
//! A plain GET serves. The `hf-hub` crate needs headers on a partial answer that mirrors leave out.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::files;

/// More than the largest model that can be imported.
const MAX_BYTES: usize = 520_000_000;
const TIMEOUT_SECONDS: u64 = 3600;
/// The Hub redirects to signed URLs of several kilobytes.
const MAX_HEADER_BYTES: usize = 1 << 16;

pub struct Repository {
    url: String,
    /// Where its files are kept.
    pub folder: PathBuf,
}

impl Repository {
    /// `None` unless `source` has the form `owner/name`, and is neither on disk nor named like a file.
    pub fn named(source: &str) -> Option<Self> {
        let is_letter = |letter: char| letter.is_ascii_alphanumeric() || "-_.".contains(letter);
        let is_word = |word: &str| word.starts_with(char::is_alphanumeric) && word.chars().all(is_letter);
        let ((owner, name), path) = (source.split_once('/')?, Path::new(source));
        let is_file = path.exists() || ["safetensors", "json"].iter().any(|ending| files::has_extension(path, ending));
        let endpoint = std::env::var("HF_ENDPOINT").unwrap_or("https://huggingface.co".into());
        let usual_home = || std::env::home_dir().unwrap_or_default().join(".cache/huggingface");
        let home = std::env::var_os("HF_HOME").map_or_else(usual_home, PathBuf::from);
        (is_word(owner) && is_word(name) && !is_file).then(|| Self {
            url: format!("{}/{source}/resolve/main", endpoint.trim_end_matches('/')),
            folder: home.join("conjoin").join(source),
        })
    }

    /// Puts a file in the folder, and says whether the repository has it.
    pub fn fetch(&self, name: &str) -> Result<bool> {
        let url = format!("{}/{name}", self.url);
        let cannot = || format!("it is not on disk, and {url} cannot be downloaded");
        let request = minreq::get(&url).with_timeout(TIMEOUT_SECONDS).with_max_headers_size(MAX_HEADER_BYTES);
        let response = request.send_lazy().with_context(cannot)?;
        let status = response.status_code;
        if status == 404 {
            return Ok(false);
        }
        ensure!(status == 200, "{}: the server answered {status}; is it the name of a public model?", cannot());
        let length = response.headers.iter().find(|(name, _)| name.eq_ignore_ascii_case("content-length"));
        let length = length.and_then(|(_, length)| length.parse::<usize>().ok());
        ensure!(length.is_none_or(|length| length <= MAX_BYTES), "{name} is over the limit of 520 MB");
        if let Some(megabytes @ 1..) = length.map(|length| length / 1_000_000) {
            eprintln!("downloading {megabytes} MB to {}", self.folder.display());
        }
        let mut bytes = Vec::new();
        response.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes).with_context(cannot)?;
        ensure!(length.map_or(bytes.len() <= MAX_BYTES, |length| length == bytes.len()), "{} whole", cannot());
        files::write(&self.folder.join(name), &bytes)?;
        Ok(true)
    }
}
