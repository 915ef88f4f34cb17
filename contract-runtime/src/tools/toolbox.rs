use std::collections::HashSet;
use std::sync::Arc;

use super::Tool;
use crate::Seal;
use crate::model::ToolSpec;

/// What an entry of `tools = […]` may be: a [`Tool`], a `Vec` or slice of them, or an `Option`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tool, or a list of tools",
    note = "mark an async fn with `#[tool]`, or make one from a closure with `tools::from_fn`"
)]
pub trait IntoTools<'a> {
    #[doc(hidden)]
    fn add_to(self, toolbox: Toolbox<'a>, _: Seal) -> Toolbox<'a>;
}

#[diagnostic::do_not_recommend]
impl<'a, T: Tool + 'a> IntoTools<'a> for T {
    fn add_to(self, mut toolbox: Toolbox<'a>, _: Seal) -> Toolbox<'a> {
        toolbox.0.push(Arc::new(self));
        toolbox
    }
}

macro_rules! for_lists {
    ($($list:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<'a, 'list: 'a, T: Tool + 'list> IntoTools<'a> for $list {
            fn add_to(self, toolbox: Toolbox<'a>, _: Seal) -> Toolbox<'a> {
                self.into_iter().fold(toolbox, Toolbox::with)
            }
        }
    )*};
}

for_lists!(Vec<T>, &'list Vec<T>, &'list [T], &'list &'list Vec<T>, &'list &'list [T], Option<T>);

/// The tools of one `ask!`.
#[derive(Clone, Default)]
pub struct Toolbox<'a>(Vec<Arc<dyn Tool + 'a>>);

impl<'a> Toolbox<'a> {
    /// No tools yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a tool, or a list of them.
    #[must_use]
    pub fn with(self, tools: impl IntoTools<'a>) -> Self {
        tools.add_to(self, Seal)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn find(&self, name: &str) -> Option<&dyn Tool> {
        self.0.iter().find(|tool| &*tool.spec().name == name).map(|tool| &**tool as &dyn Tool)
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|tool| &*tool.spec().name)
    }

    /// What to declare to a model, or why no provider would take it.
    pub(crate) fn specs(&self) -> Result<Vec<ToolSpec>, String> {
        let mut names = HashSet::new();
        let checked = self.0.iter().map(|tool| {
            let name = &*tool.spec().name;
            let defect = if !ToolSpec::is_valid_name(name) {
                Some("its name must be 1 to 64 ASCII letters, digits, `_` or `-`")
            } else if !names.insert(name) {
                Some("another tool has the same name")
            } else {
                tool.defect()
            };
            match defect {
                Some(defect) => Err(format!("the tool {name:?} cannot be offered: {defect}")),
                None => Ok(tool.spec().clone()),
            }
        });
        checked.collect()
    }
}
