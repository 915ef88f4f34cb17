//! Doc comments, as an expression for their text.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Attribute, Expr, ExprLit, Lit, Meta};

use super::bare;

pub(crate) struct Doc(Vec<Piece>);

enum Piece {
    Line(String),
    /// Such as `include_str!(..)`, whose text only the compiler knows.
    Macro(TokenStream),
}

impl Doc {
    pub(crate) fn of(attrs: &[Attribute]) -> Self {
        let mut pieces = Vec::new();
        for attr in attrs.iter().filter(|attr| attr.path().is_ident("doc")) {
            let Meta::NameValue(doc) = &attr.meta else { continue };
            match bare(&doc.value) {
                Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => {
                    pieces.extend(lines(&text.value()));
                }
                other => pieces.push(Piece::Macro(other.to_token_stream())),
            }
        }
        unindent(&mut pieces);
        Self(pieces)
    }

    /// Whether nothing comes before the sections, meant for programmers, that the runtime cuts off.
    pub(crate) fn is_blank(&self) -> bool {
        let first =
            self.0.iter().find(|piece| !matches!(piece, Piece::Line(line) if line.is_empty()));
        match first {
            None => true,
            Some(Piece::Macro(_)) => false,
            Some(Piece::Line(line)) => line.strip_prefix('#').is_some_and(|heading| {
                let title = heading.trim_start_matches('#').trim();
                matches!(title, "Errors" | "Panics" | "Examples" | "Example" | "Safety")
            }),
        }
    }
}

/// The lines of one comment, without the column of stars that may edge a `/** */`.
fn lines(comment: &str) -> Vec<Piece> {
    let lines: Vec<_> = comment.split('\n').map(str::trim_end).collect();
    let starred =
        lines.iter().skip(1).all(|line| line.is_empty() || line.trim_start().starts_with('*'));
    let text = lines.iter().enumerate().map(|(number, line)| {
        line.trim_start().strip_prefix('*').filter(|_| starred && number > 0).unwrap_or(line)
    });
    text.map(|line| Piece::Line(line.to_owned())).collect()
}

/// Removes the indentation that all lines share, as rustdoc does.
fn unindent(pieces: &mut [Piece]) {
    let lines = pieces.iter_mut().filter_map(|piece| match piece {
        Piece::Line(line) if !line.is_empty() => Some(line),
        _ => None,
    });
    let lines: Vec<_> = lines.collect();
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let shared = lines.iter().map(|line| indent(line)).min().unwrap_or(0);
    for line in lines {
        line.drain(..shared);
    }
}

impl ToTokens for Doc {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let pieces = self.0.iter().map(|piece| match piece {
            Piece::Line(line) => line.to_token_stream(),
            Piece::Macro(text) => text.clone(),
        });
        tokens.extend(quote!(::core::concat!(#(#pieces, "\n"),*)));
    }
}
