//! Options whose values are literals. The runtime judges those that are not.

use syn::{Expr, ExprLit, ExprPath, ExprUnary, Ident, Lit, LitStr, UnOp};

use crate::errors::{Errors, bail, suggest};
use crate::parse::{Kind, Options, Setting, bare, elements};
use crate::tokens::source_text;

/// A macro cannot see the runtime's own list. The runtime does not compile unless the two agree.
pub(crate) const PROVIDERS: &[&str] = &[
    "openai",
    "anthropic",
    "gemini",
    "azure",
    "openrouter",
    "deepseek",
    "groq",
    "ollama",
    "vllm",
    "llamacpp",
    "openai-responses",
    "openai-chat",
    "bedrock",
    "vertex",
    "xai",
    "mistral",
];
const EFFORTS: [&str; 6] = ["none", "low", "medium", "high", "xhigh", "max"];
const DEFAULT_MAX_DELAY: f64 = 0.25;

/// Says whether a name is that of a variable.
type Variables<'a> = &'a dyn Fn(&Ident) -> bool;

pub(super) fn check(options: &Options, variables: Variables<'_>, errors: &mut Errors) {
    for setting in &options.settings {
        errors.keep(check_setting(setting, variables));
    }
}

fn check_setting(
    Setting { name, kind, value }: &Setting,
    variables: Variables<'_>,
) -> syn::Result<()> {
    let value = bare(value);
    let literal = match value {
        Expr::Lit(ExprLit { lit, .. }) => Some(lit),
        _ => None,
    };
    match (kind, literal, number(value)) {
        (Kind::Model, Some(Lit::Str(model)), _) => model_name(model),
        (Kind::Effort, Some(Lit::Str(level)), _) => effort(level),
        (Kind::Text, Some(Lit::Str(text)), _) if text.value().trim().is_empty() => {
            bail!(text, "`{name}` is empty: say what the model is to do");
        }
        (Kind::Number, _, Some(factor)) if name == "backoff" && factor < 1.0 => {
            bail!(value, "`backoff` multiplies each pause: make it 1 or more");
        }
        (Kind::Time | Kind::Jitter, _, Some(_)) => time(value),
        (Kind::Jitter, None, None) => jitter(value),
        (Kind::Tools, None, None) => {
            elements(value).into_iter().try_for_each(|t| tool(t, variables))
        }
        (Kind::Text, Some(Lit::Str(_)), _)
        | (Kind::Flag, Some(Lit::Bool(_)), _)
        | (Kind::Count | Kind::Seed, Some(Lit::Int(_)), Some(0.0..))
        | (Kind::Number, _, Some(0.0..))
        | (_, None, None) => Ok(()),
        _ => bail!(value, "`{name}` takes {}", expected(*kind)),
    }
}

fn expected(kind: Kind) -> &'static str {
    match kind {
        Kind::Effort => "a level, such as \"low\", or an `Effort`",
        Kind::Count | Kind::Seed => "a whole number, 0 or more, such as `3`",
        Kind::Number => "a number, 0 or more, such as `1.5`",
        Kind::Time => "a number of seconds, such as `0.5`, or a `Duration`",
        Kind::Jitter => "a number of seconds, or a `(low, high)` pair of them",
        Kind::Flag => "`true` or `false`",
        Kind::Text => "a string",
        Kind::Model => "a \"provider/name\" string or a `Model`",
        Kind::Schema => "a `schemars::Schema`, such as `schemars::json_schema!({ … })`",
        Kind::Examples => "a list of pairs: `[(input, answer), …]`",
        Kind::Tools => "a list of tools: `[lookup, &more]`",
    }
}

/// The value of a numeric literal, with its sign.
fn number(expr: &Expr) -> Option<f64> {
    match bare(expr) {
        Expr::Lit(ExprLit { lit: Lit::Int(digits), .. }) => digits.base10_parse().ok(),
        Expr::Lit(ExprLit { lit: Lit::Float(digits), .. }) => digits.base10_parse().ok(),
        Expr::Unary(ExprUnary { op: UnOp::Neg(_), expr, .. }) => number(expr).map(|n| -n),
        _ => None,
    }
}

fn time(value: &Expr) -> syn::Result<()> {
    if number(value).is_some_and(|seconds| seconds < 0.0) {
        bail!(value, "a time cannot be negative: give 0 or more seconds");
    }
    Ok(())
}

fn jitter(value: &Expr) -> syn::Result<()> {
    let ends: Vec<_> = match value {
        Expr::Tuple(pair) => pair.elems.iter().collect(),
        Expr::Range(_) | Expr::Array(_) => Vec::new(),
        _ => return Ok(()),
    };
    let [low, high] = ends[..] else { bail!(value, "`jitter` takes {}", expected(Kind::Jitter)) };
    time(low).and(time(high))?;
    match (number(low), number(high)) {
        (Some(low), Some(high)) if low > high => {
            bail!(value, "`jitter` is `(low, high)`: write `({high:?}, {low:?})`");
        }
        _ => Ok(()),
    }
}

fn effort(literal: &LitStr) -> syn::Result<()> {
    let level = literal.value();
    if !EFFORTS.contains(&&*level) {
        bail!(literal, "unknown effort `{level}`; {}", suggest(&level, &EFFORTS));
    }
    Ok(())
}

fn model_name(literal: &LitStr) -> syn::Result<()> {
    let model = literal.value();
    match model.split_once('/') {
        Some((provider, name)) if !name.trim().is_empty() && name.trim() == name => {
            if PROVIDERS.contains(&provider) {
                return Ok(());
            }
            bail!(literal, "unknown provider `{provider}`; {}", suggest(provider, PROVIDERS));
        }
        _ => bail!(literal, "a model is written \"provider/name\", as in \"openai/gpt-5.6\""),
    }
}

fn tool(tool: &Expr, is_variable: Variables<'_>) -> syn::Result<()> {
    let is_value = |ExprPath { qself, path, .. }: &ExprPath| {
        qself.is_some()
            || path.segments.first().is_some_and(|first| first.ident == "Self")
            || path.get_ident().is_some_and(|name| name == "self" || is_variable(name))
    };
    match tool {
        Expr::Path(path) if is_value(path) => {
            let path = source_text(path);
            bail!(tool, "a bare path names a `#[tool]` function: for this value, write `&{path}`");
        }
        Expr::Lit(_) => bail!(tool, "name a `#[tool]` function by its path, with no quotes"),
        _ => Ok(()),
    }
}

/// For the options that one `ask!` ends up with, since either may come from elsewhere.
pub(super) fn delay_within_max(options: &Options) -> syn::Result<()> {
    let Some(Setting { value, .. }) = options.setting("delay") else { return Ok(()) };
    let stated = options.setting("max_delay");
    let max = stated.map_or(Some(DEFAULT_MAX_DELAY), |max| number(&max.value));
    match (number(value), max) {
        (Some(delay), Some(max @ 0.0..)) if delay > max => bail!(
            value,
            "`delay` is above `max_delay`, which is {max} s{}: lower it, or raise `max_delay`\n\
             these pauses come between remedies; back-off for 429s is set on the `Model`",
            if stated.is_some() { "" } else { " by default" },
        ),
        _ => Ok(()),
    }
}
