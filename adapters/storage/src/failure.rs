use std::path::Path;

use ports::{FileError, StoreError};

/// Names the file in a failure.
pub trait At<T> {
    fn at(self, path: &Path) -> Result<T, StoreError>;
}

impl<T, E: Into<FileError>> At<T> for Result<T, E> {
    fn at(self, path: &Path) -> Result<T, StoreError> {
        self.map_err(|error| match error.into() {
            FileError::Full => StoreError::Full(path.to_owned()),
            other => invalid(path, other),
        })
    }
}

pub fn invalid(path: &Path, cause: impl ToString) -> StoreError {
    StoreError::Other { path: path.to_owned(), cause: cause.to_string() }
}
