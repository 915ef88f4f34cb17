//! The options of the attributes and of `ask!`.

use darling::FromMeta;
use darling::ast::NestedMeta;
use proc_macro2::{Ident, TokenStream};
use syn::{Expr, Path};

use super::list::{List, name_of, parse_list};
use super::value::{Assigned, Flag, Skip, Switch, elements};
use crate::errors::Errors;

/// What an option takes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Count,
    Number,
    Time,
    Jitter,
    Seed,
    Effort,
    Flag,
    Text,
    Model,
    Schema,
    Examples,
    Tools,
}

/// The options of the runtime's `Policy`, which does not compile unless it has the same ones.
pub(crate) const POLICY: &[(&str, Kind)] = &[
    ("tries", Kind::Count),
    ("delay", Kind::Time),
    ("backoff", Kind::Number),
    ("jitter", Kind::Jitter),
    ("max_delay", Kind::Time),
    ("timeout", Kind::Time),
    ("token_budget", Kind::Count),
    ("tool_rounds", Kind::Count),
    ("tool_timeout", Kind::Time),
    ("tool_result_limit", Kind::Count),
    ("prompt", Kind::Text),
    ("temperature", Kind::Number),
    ("seed", Kind::Seed),
    ("max_tokens", Kind::Count),
    ("effort", Kind::Effort),
];

/// The other options that the runtime has a setter for, under the same name.
const OTHER_SETTINGS: &[(&str, Kind)] = &[
    ("model", Kind::Model),
    ("remedy_model", Kind::Model),
    ("examples", Kind::Examples),
    ("schema", Kind::Schema),
    ("tools", Kind::Tools),
    ("post_remedy", Kind::Flag),
    ("accumulate_errors", Kind::Flag),
    ("verbose", Kind::Flag),
];

/// The options as they are written. Those with a field of their own shape the generated code.
#[derive(Default, FromMeta)]
struct Written {
    graceful: Option<Flag>,
    pre: Option<Assigned>,
    post: Option<Assigned>,
    pre_remedy: Option<Flag>,
    skip: Option<Skip>,
    #[darling(rename = "crate")]
    runtime: Option<Assigned>,
    #[darling(flatten)]
    settings: Settings,
}

impl Written {
    const FIELDS: [&str; 6] = ["graceful", "pre", "post", "pre_remedy", "skip", "crate"];
}

/// The entries that are in the two tables, in the order written, which is that of evaluation.
#[derive(Default)]
struct Settings(Vec<Setting>);

impl FromMeta for Settings {
    fn from_list(entries: &[NestedMeta]) -> darling::Result<Self> {
        let mut errors = darling::Error::accumulator();
        let settings = entries.iter().filter_map(|it| errors.handle(Setting::from_nested_meta(it)));
        let settings = Self(settings.collect());
        errors.finish_with(settings)
    }
}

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

impl FromMeta for Setting {
    fn from_meta(meta: &syn::Meta) -> darling::Result<Self> {
        let name = name_of(meta)?;
        let row = POLICY.iter().chain(OTHER_SETTINGS).find(|(known, _)| name == known);
        let &(_, kind) = row.ok_or_else(|| darling::Error::unknown_field_path(meta.path()))?;
        let value = match kind {
            Kind::Flag => Flag::from_meta(meta)?.value,
            _ => Assigned::from_meta(meta)?.0,
        };
        Ok(Self { name, kind, value })
    }
}

impl Setting {
    /// Whether it may turn out to set nothing, and so leave in force the one that it overrides.
    fn may_be_none(&self) -> bool {
        use Kind::{Count, Effort, Jitter, Number, Seed, Time};
        matches!(self.kind, Count | Number | Time | Jitter | Seed | Effort)
            && !matches!(self.value, Expr::Lit(_))
    }
}

/// The options of `#[tool]`.
pub(crate) struct ToolOptions {
    pub(crate) idempotent: bool,
    pub(crate) runtime: Option<Path>,
}

impl ToolOptions {
    pub(crate) fn parse(tokens: TokenStream, errors: &mut Errors) -> Self {
        #[derive(Default, FromMeta)]
        struct WrittenOnTool {
            idempotent: Option<Flag>,
            #[darling(rename = "crate")]
            runtime: Option<Assigned>,
        }
        let written: WrittenOnTool = parse_list(tokens, &["idempotent", "crate"], errors).options;
        let idempotent = written.idempotent.and_then(|flag| errors.keep(flag.into_switch()));
        Self {
            idempotent: idempotent.is_some_and(|switch| switch.on),
            runtime: written.runtime.and_then(|path| errors.keep(path.into_path())),
        }
    }
}

impl Options {
    /// Reads all that it can. What it cannot is noted in `errors` and left out.
    pub(crate) fn parse(tokens: TokenStream, errors: &mut Errors) -> Self {
        let List { options: written, names } =
            parse_list::<Written>(tokens, &Self::known(), errors);
        let checks = |list: Option<Assigned>| match list {
            Some(Assigned(list)) => elements(&list).into_iter().cloned().collect(),
            None => Vec::new(),
        };
        Self {
            names,
            settings: written.settings.0,
            graceful: written.graceful.and_then(|flag| errors.keep(flag.into_switch())),
            pre_remedy: written.pre_remedy.and_then(|flag| errors.keep(flag.into_switch())),
            pre: checks(written.pre),
            post: checks(written.post),
            skip: written.skip.map(|skip| skip.0),
            runtime: written.runtime.and_then(|path| errors.keep(path.into_path())),
        }
    }

    pub(super) fn known() -> Vec<&'static str> {
        let settings = POLICY.iter().chain(OTHER_SETTINGS).map(|(name, _)| *name);
        settings.chain(Written::FIELDS).collect()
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
}
