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
mod options;
mod pre_remedy;
mod providers;
mod tool;

pub use answer::{Optional, Returns, answer, from_option, optional, returned, start};
pub use checks::{Inferred, awaiting, call, checking};
pub use fields::Parameters;
pub use hooks::{NoHooks, absent, act_failed, acted, copied};
pub use input::{example, examples, prompt, send, send_acted};
pub use options::{model, options, schema, text};
pub use pre_remedy::{ArgumentValues, PreRemedy};
pub use tool::{Declared, DeclaredTool, borrow_each, by_path, tool_output};

pub use crate::call::Call;
pub use crate::check::Verdict;
pub use crate::options::value::{count, effort, jitter, number, seconds};
pub use crate::prompt::Arguments;
pub use crate::report::Phase;
pub use crate::tools::{Tool, Toolbox};
pub use crate::{Error, Result};
