use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use crate::LoadError;
use crate::files::is_plain_name;

/// `owner/name` or `owner/name@revision`, with parts that are safe in a path and in a URL.
pub(super) struct Repository {
    id: String,
    pub(super) revision: String,
}

impl Repository {
    /// Its place in the cache. No part holds a `+` or an `@`, so no two repositories share one.
    pub(super) fn folder(&self) -> PathBuf {
        format!("{}@{}", self.id.replace('/', "+"), self.revision).into()
    }
}

impl FromStr for Repository {
    type Err = LoadError;

    fn from_str(text: &str) -> Result<Self, LoadError> {
        let (id, revision) = text.split_once('@').unwrap_or((text, "main"));
        if id.splitn(2, '/').chain([revision]).all(is_plain_name) {
            Ok(Self { id: id.to_owned(), revision: revision.to_owned() })
        } else {
            Err(LoadError::Config(format!(
                "{text:?} is not a repository: write `owner/name` or `owner/name@revision`, \
                 or use `LocalModel::from_folder` for a folder"
            )))
        }
    }
}

impl fmt::Display for Repository {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.id)
    }
}
