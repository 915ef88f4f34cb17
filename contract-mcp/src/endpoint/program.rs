use std::ffi::OsString;
use std::path::PathBuf;
use std::{fmt, io};

use rmcp::transport::TokioChildProcess;
use tokio::process::Command;

use crate::request_error::RequestError;

/// What programs need in order to run at all. Anything else might be a key.
const INHERITED: &[&str] = if cfg!(windows) {
    &[
        "APPDATA",
        "COMSPEC",
        "LOCALAPPDATA",
        "PATH",
        "PATHEXT",
        "PROGRAMFILES",
        "SYSTEMDRIVE",
        "SYSTEMROOT",
        "TEMP",
        "USERNAME",
        "USERPROFILE",
    ]
} else {
    &[
        "HOME",
        "LANG",
        "LOGNAME",
        "NODE_EXTRA_CA_CERTS",
        "PATH",
        "SHELL",
        "SSL_CERT_DIR",
        "SSL_CERT_FILE",
        "TERM",
        "TMPDIR",
        "USER",
    ]
};

/// A server that runs as a child process, and is started again if it exits.
///
/// It inherits only basic variables, such as `PATH` and `HOME`, so it cannot read your API keys
/// from its environment. It shares your stderr, and ends when its last tool is dropped.
#[derive(Clone)]
#[must_use]
pub struct Program {
    path: PathBuf,
    arguments: Vec<OsString>,
    variables: Vec<(OsString, OsString)>,
    folder: Option<PathBuf>,
}

impl Program {
    /// The executable at this path, or of this name on `PATH`. No shell is involved.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), arguments: Vec::new(), variables: Vec::new(), folder: None }
    }

    /// Adds arguments.
    pub fn args(mut self, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.arguments.extend(arguments.into_iter().map(Into::into));
        self
    }

    /// Sets a variable in its environment.
    pub fn env(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.variables.push((name.into(), value.into()));
        self
    }

    /// Sets its working directory.
    pub fn current_dir(self, folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()), ..self }
    }

    pub(super) fn name(&self) -> String {
        self.path.display().to_string()
    }

    pub(crate) fn spawn(&self) -> Result<TokioChildProcess, RequestError> {
        let inherited = INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
        let mut command = Command::new(&self.path);
        command.args(&self.arguments).env_clear().envs(inherited).envs(self.variables.clone());
        // rmcp stops the child from a task, which never runs if the runtime is shutting down.
        command.kill_on_drop(true);
        if let Some(folder) = &self.folder {
            command.current_dir(folder);
        }
        TokioChildProcess::new(command).map_err(|error| {
            let reason = format!("it cannot be started: {error}");
            match error.kind() {
                io::ErrorKind::NotFound | io::ErrorKind::PermissionDenied => {
                    RequestError::Refused(reason)
                }
                _ => RequestError::Unsent(reason),
            }
        })
    }
}

impl fmt::Debug for Program {
    // Arguments and variables often hold tokens.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program").field("path", &self.path).finish_non_exhaustive()
    }
}
