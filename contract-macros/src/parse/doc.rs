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

    /// Whether it plainly holds nothing but sections for programmers, which the runtime leaves out.
    pub(crate) fn is_blank(&self) -> bool {
        let mut is_for_programmers = false;
        let mut in_code = false;
        for piece in &self.0 {
            let Piece::Line(line) = piece else { return false };
            in_code ^= line.starts_with("```");
            if !in_code && line.starts_with('#') {
                let title = line.trim_start_matches('#').trim();
                is_for_programmers =
                    matches!(title, "Errors" | "Panics" | "Examples" | "Example" | "Safety");
            }
            if !is_for_programmers && !line.is_empty() {
                return false;
            }
        }
        true
    }
}

/// The lines of one comment, without the column of stars that may edge a `/** */`.
fn lines(comment: &str) -> Vec<Piece> {
    let lines: Vec<_> = comment.split('\n').map(str::trim_end).collect();
    let starred =
        lines.iter().skip(1).all(|line| line.is_empty() || line.trim_start().starts_with('*'));
    let text =
        lines.iter().enumerate().map(|(number, line)| match line.trim_start().strip_prefix('*') {
            Some(text) if starred && number > 0 => text,
            _ => line,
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
