//! A function with a body or without, which `syn::ItemFn` cannot hold.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::visit::Visit;
use syn::{Attribute, FnArg, Pat, PatType, ReturnType, Signature, Token, Type, Visibility};

#[derive(Clone)]
pub(crate) struct Function {
    pub(crate) attrs: Vec<Attribute>,
    pub(crate) vis: Visibility,
    pub(crate) sig: Signature,
    /// Left as tokens, so that a half-typed body still expands.
    pub(crate) body: Option<TokenStream>,
    /// Of the body's braces, or of the `;` in their place.
    pub(crate) end: Span,
    /// The output of the boxed future that `#[async_trait]` has made it return, if it has.
    pub(crate) boxed: Option<Type>,
    /// The type that it is a method of, if the attribute can see that.
    pub(crate) owner: Option<Ident>,
    /// The trait that its block implements, likewise.
    pub(crate) of_trait: Option<syn::Path>,
}

/// A name that a parameter binds. A pattern may bind none, or several.
#[derive(Clone)]
pub(crate) struct Argument {
    pub(crate) name: Ident,
    /// Unknown inside a pattern.
    pub(crate) ty: Option<Type>,
    pub(crate) is_mut: bool,
}

impl Parse for Function {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let attrs = input.call(Attribute::parse_outer)?;
        let (vis, sig) = (input.parse()?, input.parse()?);
        let (body, end) = match input.parse()? {
            TokenTree::Group(group) => (Some(braced(&group)), group.span()),
            TokenTree::Punct(semicolon) if semicolon.as_char() == ';' => (None, semicolon.span()),
            other => return Err(syn::Error::new(other.span(), "expected a body or `;`")),
        };
        Ok(Self { attrs, vis, sig, body, end, boxed: None, owner: None, of_trait: None })
    }
}

/// What is between the braces, which a `$body:block` wraps in an invisible group.
fn braced(group: &Group) -> TokenStream {
    match (group.delimiter(), group.stream().into_iter().next()) {
        (Delimiter::None, Some(TokenTree::Group(inner))) => braced(&inner),
        _ => group.stream(),
    }
}

impl ToTokens for Function {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { attrs, vis, sig, .. } = self;
        tokens.extend(quote!(#(#attrs)* #vis #sig));
        match &self.body {
            Some(body) => syn::token::Brace(self.end).surround(tokens, |t| body.to_tokens(t)),
            None => Token![;](self.end).to_tokens(tokens),
        }
    }
}

impl Function {
    pub(crate) fn name(&self) -> String {
        self.sig.ident.unraw().to_string()
    }

    /// Its name in errors, reports and statistics, where one `forward` must be told from another.
    pub(crate) fn full_name(&self) -> String {
        match &self.owner {
            Some(owner) => format!("{}::{}", owner.unraw(), self.name()),
            None => self.name(),
        }
    }

    pub(crate) fn is_forward(&self) -> bool {
        self.sig.ident == "forward"
    }

    pub(crate) fn is_async(&self) -> bool {
        self.sig.asyncness.is_some() || self.boxed.is_some()
    }

    /// The return type, as the user declared it.
    pub(crate) fn output(&self) -> Option<&Type> {
        match &self.sig.output {
            ReturnType::Default => None,
            ReturnType::Type(_, output) => Some(self.boxed.as_ref().unwrap_or(output)),
        }
    }

    /// All but the receiver.
    pub(crate) fn parameters(&self) -> impl Iterator<Item = &PatType> {
        self.sig.inputs.iter().filter_map(|input| match input {
            FnArg::Typed(parameter) => Some(parameter),
            FnArg::Receiver(_) => None,
        })
    }

    pub(crate) fn parameters_mut(&mut self) -> impl Iterator<Item = &mut PatType> {
        self.sig.inputs.iter_mut().filter_map(|input| match input {
            FnArg::Typed(parameter) => Some(parameter),
            FnArg::Receiver(_) => None,
        })
    }

    pub(crate) fn arguments(&self) -> Vec<Argument> {
        self.parameters().flat_map(Argument::all_in).collect()
    }
}

impl Argument {
    fn all_in(parameter: &PatType) -> Vec<Self> {
        struct Bindings(Vec<Argument>);
        impl Visit<'_> for Bindings {
            fn visit_pat_ident(&mut self, pat: &syn::PatIdent) {
                let is_mut = pat.mutability.is_some();
                self.0.push(Argument { name: pat.ident.clone(), ty: None, is_mut });
            }
        }
        let mut bindings = Bindings(Vec::new());
        bindings.visit_pat(&parameter.pat);
        if let (Pat::Ident(syn::PatIdent { by_ref: None, .. }), [whole]) =
            (&*parameter.pat, &mut *bindings.0)
        {
            whole.ty = Some(ungrouped(&parameter.ty).clone());
        }
        bindings.0
    }

    /// Its name as the model sees it.
    pub(crate) fn label(&self) -> String {
        self.name.unraw().to_string()
    }

    pub(crate) fn is_reference(&self) -> bool {
        matches!(self.ty, Some(Type::Reference(_)))
    }
}

/// `ty` without parentheses, or the invisible group around a `$t:ty`.
pub(crate) fn ungrouped(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => ungrouped(&group.elem),
        Type::Paren(paren) => ungrouped(&paren.elem),
        _ => ty,
    }
}

/// The `Name` and the `T` of a `path::Name<T, ..>`.
pub(crate) fn type_argument(ty: &Type) -> Option<(&Ident, &Type)> {
    let Type::Path(path) = ungrouped(ty) else { return None };
    let last = path.path.segments.last()?;
    let syn::PathArguments::AngleBracketed(arguments) = &last.arguments else { return None };
    arguments.args.iter().find_map(|argument| match argument {
        syn::GenericArgument::Type(ty) => Some((&last.ident, ungrouped(ty))),
        _ => None,
    })
}
