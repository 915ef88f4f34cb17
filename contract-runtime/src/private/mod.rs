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
mod tool;

pub use answer::{Optional, Returns, answer, from_option, optional, returned, start};
pub use checks::{call, checking, judge};

pub use fields::Parameters;
pub use hooks::{NoHooks, act_failed, acted, copied, no_act, no_post, no_pre};
pub use input::{example, examples, model, options, prompt, schema, send, send_acted, text};
pub use mending::{Mending, Record};
pub use tool::{Declared, DeclaredTool, borrow_each, tool_output, unmarked};

pub use crate::call::Call;
pub use crate::check::Verdict;

pub use crate::prompt::Arguments;
pub use crate::report::Phase;
pub use crate::tools::Toolbox;
pub use crate::{Error, Result};
