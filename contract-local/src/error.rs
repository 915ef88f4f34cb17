use std::path::{Path, PathBuf};

pub(crate) type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// Why a model could not be downloaded or loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// A repository's name or a setting cannot work.
    #[error("{0}")]
    Config(String),
    /// The model needs something that this crate does not implement.
    #[error("unsupported model: {0}")]
    Unsupported(String),
    /// A file did not arrive whole. Nothing of the model is left in the cache.
    #[error("cannot download `{file}` of `{repository}`")]
    Download {
        /// The repository, as it was asked for.
        repository: String,
        /// The file's name in it.
        file: String,
        /// What went wrong.
        source: BoxError,
    },
    /// A file or folder is missing, unwritable or malformed.
    #[error("cannot use `{}`", path.display())]
    File {
        /// Where it is.
        path: PathBuf,
        /// What is wrong with it.
        source: BoxError,
    },
}

/// Names the file that an error is about.
pub(crate) trait AtPath<T> {
    fn at(self, path: &Path) -> Result<T, LoadError>;
}

impl<T, E: Into<BoxError>> AtPath<T> for Result<T, E> {
    fn at(self, path: &Path) -> Result<T, LoadError> {
        self.map_err(|error| LoadError::File { path: path.to_owned(), source: error.into() })
    }
}
