//! The options of the attribute and of `ask!`.

use proc_macro2::{Ident, TokenStream};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Expr, ExprLit, Lit, Path, Token, parse_quote_spanned};

use crate::errors::{Errors, bail, suggest};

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

#[derive(Clone)]
pub(crate) struct Switch {
    pub(crate) name: Ident,
    pub(crate) on: bool,
}

impl Options {
    /// Reads all that it can. What it cannot is noted in `errors` and left out.
    pub(crate) fn parse(tokens: TokenStream, errors: &mut Errors) -> Self {
        let mut options = Self::default();
        let parser = |input: ParseStream<'_>| {
            while !input.is_empty() {
                let (name, value) = entry(input)?;
                errors.keep(options.set(name, value));
            }
            Ok(())
        };
        let parsed = parser.parse2(tokens);
        errors.keep(parsed);
        options
    }

    /// The token that names an option, if it was given.
    pub(crate) fn name(&self, name: &str) -> Option<&Ident> {
        self.names.iter().find(|given| *given == name)
    }

    pub(crate) fn setting(&self, name: &str) -> Option<&Setting> {
        self.settings.iter().find(|setting| setting.name == name)
    }

    /// These options, overridden one by one. Checks add up, so that none is lost unnoticed.
    pub(crate) fn overridden_by(mut self, other: Self) -> Self {
        self.settings.retain(|setting| other.name(&setting.name.to_string()).is_none());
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
        if kind.is_none() && !STRUCTURAL.contains(&&*key) {
            let known: Vec<_> = SETTINGS.iter().map(|(name, _)| *name).chain(STRUCTURAL).collect();
            bail!(name, "unknown option `{key}`; {}", suggest(&key, &known));
        }
        if self.name(&key).is_some() {
            match &*key {
                "pre" | "post" | "tools" => {
                    bail!(name, "`{key}` is given twice; write one list: `{key} = [a, b]`")
                }
                _ => bail!(name, "`{key}` is given twice; remove one"),
            }
        }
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

/// What follows an option's name.
enum Value {
    None,
    Assigned(Box<Expr>),
    Parenthesized(TokenStream),
}

fn entry(input: ParseStream<'_>) -> syn::Result<(Ident, Value)> {
    let name = Ident::parse_any(input)
        .map_err(|error| syn::Error::new(error.span(), "expected an option, as in `tries = 3`"))?;
    let value = if input.parse::<Option<Token![=]>>()?.is_some() {
        if input.is_empty() || input.peek(Token![,]) {
            bail!(&name, "`{name}` needs a value after its `=`");
        }
        Value::Assigned(input.parse()?)
    } else if input.peek(syn::token::Paren) {
        let inside;
        syn::parenthesized!(inside in input);
        Value::Parenthesized(inside.parse()?)
    } else {
        Value::None
    };
    if !input.is_empty() && input.parse::<Option<Token![,]>>()?.is_none() {
        return Err(input.error("options are written `name = value`, with commas between them"));
    }
    Ok((name, value))
}

impl Value {
    fn expr(self, name: &Ident) -> syn::Result<Expr> {
        match self {
            Self::Assigned(value) => Ok(*value),
            _ => bail!(name, "`{name}` needs a value: write `{name} = …`"),
        }
    }

    fn switch(self, name: Ident) -> syn::Result<Switch> {
        if matches!(self, Self::None) {
            return Ok(Switch { name, on: true });
        }
        match bare(&self.expr(&name)?) {
            Expr::Lit(ExprLit { lit: Lit::Bool(on), .. }) => Ok(Switch { name, on: on.value }),
            other => bail!(other, "`{name}` changes the generated code: write `true` or `false`"),
        }
    }

    fn names(self, name: &Ident) -> syn::Result<Vec<Ident>> {
        const USAGE: &str = "`skip` takes the names of arguments: write `skip(a, b)`";
        let Self::Parenthesized(names) = self else { bail!(name, "{USAGE}") };
        match Punctuated::<Ident, Token![,]>::parse_terminated.parse2(names) {
            Ok(names) => Ok(names.into_iter().collect()),
            Err(error) => Err(syn::Error::new(error.span(), USAGE)),
        }
    }

    fn path(self, name: &Ident) -> syn::Result<Path> {
        match bare(&self.expr(name)?) {
            Expr::Path(path) => Ok(path.path.clone()),
            other => bail!(other, "`crate` takes a path, with no quotes: `crate = my_runtime`"),
        }
    }
}

/// `expr` without parentheses, or the invisible group around a `$e:expr`.
pub(crate) fn bare(expr: &Expr) -> &Expr {
    match expr {
        Expr::Group(group) => bare(&group.expr),
        Expr::Paren(paren) => bare(&paren.expr),
        _ => expr,
    }
}

/// The elements of a `[..]`. Anything else is a list of one.
pub(crate) fn elements(list: &Expr) -> Vec<&Expr> {
    match bare(list) {
        Expr::Array(list) => list.elems.iter().map(bare).collect(),
        one => vec![one],
    }
}
