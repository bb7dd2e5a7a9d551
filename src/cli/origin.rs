//! What a model's card records of the command that wrote it.

use std::path::{Path, is_separator};

use crate::networks::Origin;

pub const COMMIT: &str = match option_env!("CONJOIN_COMMIT") {
    Some(commit) => commit,
    None => env!("CARGO_PKG_VERSION"),
};

pub fn of_this_run() -> Origin {
    let arguments = std::env::args_os().skip(1).map(|argument| without_folders(&argument.to_string_lossy()));
    Origin {
        commit: COMMIT.into(),
        command: ["conjoin".into()].into_iter().chain(arguments).collect::<Vec<_>>().join(" "),
    }
}

/// Model files get published, and a path can give away its owner's name. So only its last part is kept.
fn without_folders(argument: &str) -> String {
    match argument.split_once('=') {
        Some((option, value)) if option.starts_with("--") => format!("{option}={}", without_folders(value)),
        _ if argument.contains(is_separator) => {
            Path::new(argument).file_name().map_or(".".into(), |name| name.to_string_lossy().into())
        }
        _ => argument.into(),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_folder_is_recorded() {
        let typed = ["--bits", "6", "/people/me/pets/", "--out=../me/pets.safetensors", "/people/me/.."];
        assert_eq!(typed.map(super::without_folders), ["--bits", "6", "pets", "--out=pets.safetensors", "."]);
    }
}
