//! What generated code calls. It is not part of the public API, and may change in any release.
//!
//! Most traits here only restate a bound, so that the compiler's message names the fix.

mod answer;
mod ask_macro;
mod checks;
mod doc;
mod fields;
mod hooks;
mod input;
mod mending;
mod options;
mod tool;

pub use answer::{Optional, Returns, answer, from_option, optional, returned, start};
pub use checks::{Inferred, awaiting, call, checking};
pub use fields::Parameters;
pub use hooks::{NoHooks, absent, act_failed, acted, copied};
pub use input::{Sending, example, examples, prompt, send};
pub use mending::{Mending, Record};
pub use options::{count, jitter, model, number, options, schema, seconds, text};
pub use tool::{Declared, DeclaredTool, borrow_each, by_path, tool_output};

pub use crate::call::Call;
pub use crate::check::Verdict;
pub use crate::prompt::Arguments;
pub use crate::report::Phase;
pub use crate::tools::{Tool, Toolbox};
pub use crate::{Error, Result};
