//! Work on raw tokens, which, unlike a syntax tree, reaches inside macros and half-typed code.

use proc_macro2::{Delimiter, Group, Ident, Spacing, Span, TokenStream, TokenTree};
use quote::ToTokens;

/// The span for generated code that errors should blame on `node`. Lints pass over such code, and
/// its variables neither see nor hide the user's.
pub(crate) fn blame(node: impl ToTokens) -> Span {
    let first = node.into_token_stream().into_iter().next();
    first.map_or_else(Span::mixed_site, |token| Span::mixed_site().located_at(token.span()))
}

/// The same variable, blamed elsewhere.
pub(crate) fn located(name: &Ident, span: Span) -> Ident {
    let mut located = name.clone();
    located.set_span(name.span().located_at(span));
    located
}

/// A group like `group`, around other tokens.
pub(crate) fn refill(group: &Group, tokens: TokenStream) -> TokenTree {
    // The compiler ignores the invisible group around a `$e:expr` once a macro has handled it.
    let binds_loosely = || {
        use syn::Expr::{Binary, Cast, Range, Unary};
        matches!(syn::parse2(tokens.clone()), Ok(Binary(_) | Cast(_) | Range(_) | Unary(_)))
    };
    let (delimiter, span) = match group.delimiter() {
        Delimiter::None if binds_loosely() => (Delimiter::Parenthesis, blame(group)),
        delimiter => (delimiter, group.span()),
    };
    let mut group = Group::new(delimiter, tokens);
    group.set_span(span);
    group.into()
}

/// Replaces each token, at any depth, for which `replacement` gives something.
pub(crate) fn replace(
    tokens: TokenStream,
    replacement: &impl Fn(&TokenTree) -> Option<TokenStream>,
) -> TokenStream {
    let replaced = tokens.into_iter().map(|token| match &token {
        TokenTree::Group(group) => refill(group, replace(group.stream(), replacement)).into(),
        _ => replacement(&token).unwrap_or_else(|| token.into()),
    });
    replaced.collect()
}

pub(crate) fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == word)
}

pub(crate) fn is_punct(token: &TokenTree, punct: char) -> bool {
    matches!(token, TokenTree::Punct(found) if found.as_char() == punct)
}

/// Whether these words and marks come one after another, at any depth.
pub(crate) fn mentions(node: impl ToTokens, phrase: &[&str]) -> bool {
    let tokens: Vec<_> = node.into_token_stream().into_iter().collect();
    let spells = |(token, word): (&TokenTree, &&str)| match token {
        TokenTree::Punct(punct) => word.chars().eq([punct.as_char()]),
        _ => is_word(token, word),
    };
    tokens.windows(phrase.len()).any(|window| window.iter().zip(phrase).all(spells))
        || tokens.iter().any(|t| matches!(t, TokenTree::Group(g) if mentions(g.stream(), phrase)))
}

/// `node` on one line, spaced as the user wrote it. `stringify!` would give `| p | f(& p)`.
pub(crate) fn source_text(node: impl ToTokens) -> String {
    let mut text = SourceText::default();
    text.write_all(node.into_token_stream());
    text.text
}

#[derive(Default)]
struct SourceText {
    text: String,
    /// The line and column at which the last token ended, unless no space may follow it.
    end: Option<(usize, usize)>,
}

impl SourceText {
    fn write_all(&mut self, tokens: TokenStream) {
        for token in tokens {
            match &token {
                TokenTree::Group(group) => self.write_group(group),
                _ => self.write(&token.to_string(), token.span()),
            }
            if matches!(token, TokenTree::Punct(punct) if punct.spacing() == Spacing::Joint) {
                self.end = None;
            }
        }
    }

    fn write_group(&mut self, group: &Group) {
        let (open, close) = match group.delimiter() {
            Delimiter::Parenthesis => ("(", ")"),
            Delimiter::Bracket => ("[", "]"),
            Delimiter::Brace => ("{", "}"),
            Delimiter::None => return self.write_all(group.stream()),
        };
        let span = group.span().unwrap();
        self.write(open, span.start().into());
        self.end = self.end.filter(|_| open == "{");
        self.write_all(group.stream());
        self.write(close, span.end().into());
    }

    fn write(&mut self, token: &str, span: Span) {
        // This `unwrap` gives the compiler's own span, which a macro always has.
        let (start, end) = (span.unwrap().start(), span.unwrap().end());
        let apart = self.end.is_some_and(|end| end != (start.line(), start.column()));
        if apart && !matches!(token, "." | "," | ")" | "]") {
            self.text.push(' ');
        }
        self.text.push_str(token);
        self.end = Some((end.line(), end.column()));
    }
}
