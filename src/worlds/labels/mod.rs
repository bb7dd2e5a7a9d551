//! A user's own pictures, with labels that are each true or false of a whole picture.

pub mod attributes;
pub mod folder;
