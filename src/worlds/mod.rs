//! What pictures are about. Each world has its vocabulary, its training pictures and its judge.

pub mod labels;
#[cfg(feature = "cpu")]
pub mod mixtures;
pub mod scenes;
pub mod storybook;

use crate::vocabulary::Vocabulary;

macro_rules! vocabularies {
    ($($kind:ident($vocabulary:ty),)*) => {
        /// A vocabulary of any kind, as a model file holds it.
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(tag = "kind", rename_all = "lowercase")]
        #[cfg_attr(test, derive(ts_rs::TS), ts(rename = "Vocabulary"))]
        pub enum AnyVocabulary {
            $($kind($vocabulary),)*
        }

        impl std::ops::Deref for AnyVocabulary {
            type Target = dyn Vocabulary;

            fn deref(&self) -> &Self::Target {
                match self {
                    $(Self::$kind(vocabulary) => vocabulary,)*
                }
            }
        }

        $(impl From<$vocabulary> for AnyVocabulary {
            fn from(vocabulary: $vocabulary) -> Self {
                Self::$kind(vocabulary)
            }
        })*
    };
}

vocabularies! {
    Labels(labels::vocabulary::Labels),
    Scenes(scenes::naming::Scenes),
    Storybook(storybook::vocabulary::Storybook),
}
