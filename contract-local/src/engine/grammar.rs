//! Keeps the model to tokens that can continue a valid answer.
//!
//! The runtime checks every answer itself, so where llguidance gives up, the constraint is loosened
//! and the call goes on.

use std::collections::VecDeque;

use contract_runtime::Shape;
use llguidance::api::TopLevelGrammar;
use llguidance::toktrie::{InferenceCapabilities, TokEnv};
use llguidance::{JsonCompileOptions, Matcher, ParserFactory};
use serde_json::Value;

use super::sampler::Sampler;
use super::schema;
use crate::error::BoxError;

/// How many compiled grammars are kept.
const CAPACITY: usize = 32;

/// The grammars of recent shapes, the latest first.
pub(super) struct Grammars {
    factory: ParserFactory,
    /// The key is the schema's text, because `Value`'s equality ignores the order of fields.
    recent: VecDeque<(String, Option<Matcher>)>,
}

impl Grammars {
    pub(super) fn new(vocabulary: &TokEnv) -> Result<Self, BoxError> {
        // Slices speed up masks at a cost in loading, and few tokens need a mask here.
        let mut factory = ParserFactory::new(vocabulary, InferenceCapabilities::default(), &[])?;
        factory.quiet();
        Ok(Self { factory, recent: VecDeque::new() })
    }

    pub(super) fn constraint(&mut self, shape: Option<&Shape>) -> Constraint {
        let Some(schema) = shape.map(Shape::schema) else { return Constraint(None) };
        let key = schema.to_string();
        let known = self.recent.iter().position(|(known, _)| *known == key);
        let entry = known.and_then(|index| self.recent.remove(index)).unwrap_or_else(|| {
            (key, schema::candidates(schema).into_iter().find_map(|schema| self.compile(schema)))
        });
        // A plain clone would share, and so keep growing, the cached lexer's tables.
        let matcher = entry.1.as_ref().map(Matcher::deep_clone);
        self.recent.truncate(CAPACITY - 1);
        self.recent.push_front(entry);
        Constraint(matcher)
    }

    fn compile(&self, mut schema: Value) -> Option<Matcher> {
        // At most one space after a separator, and none elsewhere, so whitespace cannot run on.
        let options = JsonCompileOptions {
            item_separator: ", ?".into(),
            key_separator: ": ?".into(),
            whitespace_flexible: false,
            lenient: true,
            ..JsonCompileOptions::default()
        };
        schema.as_object_mut()?.insert("x-guidance".into(), serde_json::to_value(options).ok()?);
        let parser = self.factory.create_parser(TopLevelGrammar::from_json_schema(schema));
        Some(Matcher::new(parser)).filter(|matcher| !matcher.is_error())
    }
}

/// One reply's place in its grammar, if it has one.
pub(super) struct Constraint(Option<Matcher>);

impl Constraint {
    /// Picks the next token, and moves past it. `None` if no score is a number.
    pub(super) fn choose(&mut self, scores: &[f32], sampler: &mut Sampler) -> Option<u32> {
        let wanted = sampler.pick(scores, |_| true)?;
        let Some(matcher) = &mut self.0 else { return Some(wanted) };
        // Trying one token is far cheaper than masking all of them, and drawing again only when it
        // fails gives the same distribution.
        if matcher.try_consume_tokens(&[wanted]).is_ok_and(|consumed| consumed == 1) {
            return Some(wanted);
        }
        let mask = matcher.compute_mask().ok();
        let allowed = mask.and_then(|mask| sampler.pick(scores, |token| mask.is_allowed(token)));
        allowed.filter(|&token| matcher.consume_token(token).is_ok()).or_else(|| {
            self.0 = None;
            Some(wanted)
        })
    }

    /// Whether the answer is whole and nothing may follow it.
    pub(super) fn is_complete(&self) -> bool {
        self.0.as_ref().is_some_and(Matcher::is_stopped)
    }
}
