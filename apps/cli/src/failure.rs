use std::io;
use std::process::ExitCode;

use ports::EngineError;

use crate::output::note;

#[derive(Debug)]
pub enum Failure {
    Error(EngineError),
    Interrupted,
    /// Whoever read the output has gone, as `head` does.
    Unheard,
}

impl Failure {
    pub fn usage(message: impl Into<String>) -> Self {
        Self::Error(EngineError::usage(message))
    }

    pub fn report(self) -> ExitCode {
        match self {
            Self::Error(EngineError { kind, message }) => {
                note(format_args!("magi: {message}"));
                present::exit_code(kind)
            }
            Self::Interrupted => {
                note("magi: interrupted");
                ExitCode::from(130)
            }
            Self::Unheard => ExitCode::FAILURE,
        }
    }
}

impl From<EngineError> for Failure {
    fn from(error: EngineError) -> Self {
        Self::Error(error)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::Unheard,
            _ => Self::Error(EngineError::failed(error.to_string())),
        }
    }
}
