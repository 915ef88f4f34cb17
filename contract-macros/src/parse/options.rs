//! The options of the attributes and of `ask!`.

use proc_macro2::{Ident, TokenStream};
use syn::{Expr, Path, parse_quote_spanned};

use super::list::{Switch, Value, elements, parse_list};
use crate::errors::Errors;

/// What an option takes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Count,
    Number,
    Time,
    Jitter,
    Flag,
    Text,
    Model,
    Schema,
    Examples,
    Tools,
}

/// The options that the runtime has a setter for, under the same name.
const SETTINGS: [(&str, Kind); 22] = [
    ("tries", Kind::Count),
    ("delay", Kind::Time),
    ("backoff", Kind::Number),
    ("jitter", Kind::Jitter),
    ("max_delay", Kind::Time),
    ("timeout", Kind::Time),
    ("token_budget", Kind::Count),
    ("post_remedy", Kind::Flag),
    ("accumulate_errors", Kind::Flag),
    ("model", Kind::Model),
    ("remedy_model", Kind::Model),
    ("prompt", Kind::Text),
    ("examples", Kind::Examples),
    ("schema", Kind::Schema),
    ("temperature", Kind::Number),
    ("seed", Kind::Count),
    ("max_tokens", Kind::Count),
    ("tools", Kind::Tools),
    ("tool_rounds", Kind::Count),
    ("tool_timeout", Kind::Time),
    ("tool_result_limit", Kind::Count),
    ("verbose", Kind::Flag),
];

/// The options that shape the generated code.
const STRUCTURAL: [&str; 6] = ["graceful", "pre", "post", "pre_remedy", "skip", "crate"];

#[derive(Clone, Default)]
pub(crate) struct Options {
    /// Every option that was given.
    pub(crate) names: Vec<Ident>,
    pub(crate) settings: Vec<Setting>,
    pub(crate) graceful: Option<Switch>,
    pub(crate) pre_remedy: Option<Switch>,
    pub(crate) pre: Vec<Expr>,
    pub(crate) post: Vec<Expr>,
    pub(crate) skip: Option<Vec<Ident>>,
    pub(crate) runtime: Option<Path>,
}

/// An option whose value is evaluated on each call.
#[derive(Clone)]
pub(crate) struct Setting {
    pub(crate) name: Ident,
    pub(crate) kind: Kind,
    pub(crate) value: Expr,
}

impl Setting {
    /// Whether it may turn out to set nothing, and so leave in force the one that it overrides.
    fn may_be_none(&self) -> bool {
        matches!(self.kind, Kind::Count | Kind::Number | Kind::Time | Kind::Jitter)
            && !matches!(self.value, Expr::Lit(_))
    }
}

/// The options of `#[tool]`.
#[derive(Default)]
pub(crate) struct ToolOptions {
    pub(crate) idempotent: bool,
    pub(crate) runtime: Option<Path>,
}

impl ToolOptions {
    pub(crate) fn parse(tokens: TokenStream, errors: &mut Errors) -> Self {
        let mut options = Self::default();
        parse_list(tokens, &["idempotent", "crate"], errors, |name, value| {
            if name == "crate" {
                options.runtime = Some(value.path(&name)?);
            } else {
                options.idempotent = value.switch(name)?.on;
            }
            Ok(())
        });
        options
    }
}

impl Options {
    /// Reads all that it can. What it cannot is noted in `errors` and left out.
    pub(crate) fn parse(tokens: TokenStream, errors: &mut Errors) -> Self {
        let mut options = Self::default();
        parse_list(tokens, &Self::known(), errors, |name, value| options.set(name, value));
        options
    }

    pub(super) fn known() -> Vec<&'static str> {
        SETTINGS.iter().map(|(name, _)| *name).chain(STRUCTURAL).collect()
    }

    /// The token that names an option, if it was given.
    pub(crate) fn name(&self, name: &str) -> Option<&Ident> {
        self.names.iter().find(|given| *given == name)
    }

    pub(crate) fn setting(&self, name: &str) -> Option<&Setting> {
        self.settings.iter().rfind(|setting| setting.name == name)
    }

    /// These options, overridden one by one. Checks add up, so that none is lost unnoticed.
    pub(crate) fn overridden_by(mut self, other: Self) -> Self {
        self.settings.retain(|setting| {
            other.setting(&setting.name.to_string()).is_none_or(Setting::may_be_none)
        });
        Self {
            names: [other.names, self.names].concat(),
            settings: [self.settings, other.settings].concat(),
            graceful: other.graceful.or(self.graceful),
            pre_remedy: other.pre_remedy.or(self.pre_remedy),
            pre: [self.pre, other.pre].concat(),
            post: [self.post, other.post].concat(),
            skip: other.skip.or(self.skip),
            runtime: other.runtime.or(self.runtime),
        }
    }

    fn set(&mut self, name: Ident, value: Value) -> syn::Result<()> {
        let key = name.to_string();
        let kind = SETTINGS.iter().find(|(known, _)| *known == key).map(|(_, kind)| *kind);
        self.names.push(name.clone());
        match (&*key, kind) {
            (_, Some(Kind::Flag)) if matches!(value, Value::None) => {
                let value = parse_quote_spanned!(name.span()=> true);
                self.settings.push(Setting { name, kind: Kind::Flag, value });
            }
            (_, Some(kind)) => {
                self.settings.push(Setting { value: value.expr(&name)?, name, kind });
            }
            ("graceful", _) => self.graceful = Some(value.switch(name)?),
            ("pre_remedy", _) => self.pre_remedy = Some(value.switch(name)?),
            ("pre", _) => self.pre = elements(&value.expr(&name)?).into_iter().cloned().collect(),
            ("post", _) => self.post = elements(&value.expr(&name)?).into_iter().cloned().collect(),
            ("skip", _) => self.skip = Some(value.names(&name)?),
            _ => self.runtime = Some(value.path(&name)?),
        }
        Ok(())
    }
}
