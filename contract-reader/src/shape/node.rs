//! The compiled form of a schema: a graph with no `$ref`, `allOf` or list of types left in it.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::OnceLock;

use serde_json::{Number, Value};

use super::pattern::Pattern;
use super::types::Types;

/// A node's place in its [`Shape`](super::Shape). Recursive types make cycles, but every cycle
/// passes through a list or an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct NodeId(pub(super) usize);

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub(crate) kind: Kind,
    pub(crate) doc: Option<String>,
    /// The type's name, where the schema gives one.
    pub(crate) name: Option<String>,
    pub(crate) conditions: Vec<Condition>,
    /// The types that JSON Schema lets pass though `kind` lacks them: `{"minimum": 1}` asks for a
    /// number, but rules out no string. That counts where the node is a test, as in an `if`.
    pub(crate) implicit: Types,
}

/// A rule for a whole value, which is checked once the value fits its node's kind.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Condition {
    Also(NodeId),
    Not(NodeId),
    If {
        test: NodeId,
        then: Option<NodeId>,
        otherwise: Option<NodeId>,
    },
    /// If the value is a list, so many of its items fit `item`.
    Contains {
        item: NodeId,
        count: Count,
    },
}

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    Any,
    Never,
    Null,
    Boolean,
    Number(Numeric),
    String(Text),
    /// `enum` and `const`. A union of nothing but constants is folded into one of these.
    Literals(Literals),
    List(List),
    Object(Object),
    Union(Union),
}

/// Bounds include those of the Rust type, such as `uint32`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Numeric {
    pub(crate) integer: bool,
    pub(crate) min: Option<Bound>,
    pub(crate) max: Option<Bound>,
    pub(crate) multiples_of: Vec<Number>,
    /// From `not`, as the zero of a `NonZeroI32`.
    pub(crate) excluded: Vec<Number>,
    /// For a decimal type, what it takes as a string. It is given its numbers that way.
    pub(crate) numeral: Option<Pattern>,
}

#[derive(Clone, Debug)]
pub(crate) struct Bound {
    pub(crate) limit: Number,
    pub(crate) exclusive: bool,
    /// It is only the range of the Rust type, which a prompt need not spell out.
    pub(crate) implied: bool,
}

/// How many characters, items or keys there may be.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Count {
    pub(crate) min: usize,
    pub(crate) max: Option<usize>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Text {
    pub(crate) length: Count,
    pub(crate) patterns: Vec<Pattern>,
    pub(crate) format: Option<Format>,
    /// From `not`.
    pub(crate) excluded: Vec<String>,
    /// It is the string that a decimal type takes.
    pub(crate) is_numeral: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Format {
    pub(crate) name: String,
    /// `None` if it is only an annotation.
    pub(crate) check: Option<fn(&str) -> bool>,
}

/// Names by what is left of them without case and separators, or `None` where two are then alike.
/// The reader fills it in when it first meets a name in another style.
pub(crate) type Styles = OnceLock<HashMap<String, Option<String>>>;

#[derive(Clone, Debug, Default)]
pub(crate) struct Literals {
    pub(crate) values: Vec<Literal>,
    /// The position in `values` of each one that is a string.
    pub(crate) strings: HashMap<String, usize>,
    pub(crate) styles: Styles,
}

#[derive(Clone, Debug)]
pub(crate) struct Literal {
    pub(crate) value: Value,
    pub(crate) doc: Option<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct List {
    /// A tuple's items.
    pub(crate) prefix: Vec<NodeId>,
    /// Every item after those.
    pub(crate) rest: NodeId,
    pub(crate) length: Count,
    pub(crate) unique: bool,
}

/// A struct, a map, or a struct with a map flattened into it.
#[derive(Clone, Debug)]
pub(crate) struct Object {
    /// In declared order.
    pub(crate) fields: Vec<Field>,
    /// The position in `fields` of each name.
    pub(crate) names: HashMap<String, usize>,
    pub(crate) styles: Styles,
    /// `patternProperties`, for keys that are not fields. A map with integer keys has one.
    pub(crate) patterned: Vec<(Pattern, NodeId)>,
    pub(crate) others: Others,
    /// `propertyNames`: what every key must be.
    pub(crate) keys: Option<NodeId>,
    pub(crate) size: Count,
}

#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub(crate) name: String,
    pub(crate) node: NodeId,
    pub(crate) required: bool,
    /// It is a Rust type's, and optional without a default. So are the fields of a struct in a
    /// flattened `Option`, which the schema does not set apart.
    pub(crate) may_be_flattened: bool,
    pub(crate) doc: Option<String>,
    pub(crate) default: Option<Value>,
}

/// What becomes of a key that is neither a field nor matched by a pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Others {
    /// A struct's default.
    Ignored,
    Denied,
    /// A map's entries. A bare `{"type": "object"}` holds `Any`.
    Hold(NodeId),
}

/// `anyOf`, `oneOf` or a list of types. `Option<T>` is a union of `T` and `Null`.
#[derive(Clone, Debug)]
pub(crate) struct Union {
    pub(crate) branches: Vec<NodeId>,
    pub(crate) selection: Selection,
    pub(crate) tag: Option<Tag>,
}

/// Which of a union's branches a value is read by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Selection {
    /// Any that it fits.
    Any,
    /// A `oneOf` whose branches may overlap: a value that fits two of them fits none.
    Exclusive,
    /// A `oneOf` whose branches cannot overlap, but for their [`implicit`](Node::implicit) types.
    Disjoint,
    /// An untagged enum, of which serde takes the first variant that it can.
    Untagged(Likeness),
    /// The branches are a numeral in a string, a number and perhaps null.
    Decimal,
}

/// How alike the variants of an untagged enum are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Likeness {
    /// Each takes another JSON type, as in `One(String) | Many(Vec<String>)`.
    None,
    /// Several are structs, and each of those requires a field that no other has. Serde comes to the
    /// right one, though it may read far into the others first.
    Slight,
    /// A value may do for two of them.
    Close,
}

/// Every branch is an object, and this required field holds a different string in each.
#[derive(Clone, Debug)]
pub(crate) struct Tag {
    pub(crate) field: String,
    pub(crate) branches: HashMap<String, NodeId>,
    pub(crate) styles: Styles,
}

impl From<Kind> for Node {
    fn from(kind: Kind) -> Self {
        Self { kind, doc: None, name: None, conditions: Vec::new(), implicit: Types::NONE }
    }
}

impl FromIterator<Literal> for Literals {
    /// Keeps the first of equal strings.
    fn from_iter<I: IntoIterator<Item = Literal>>(literals: I) -> Self {
        let mut all = Self::default();
        for literal in literals {
            if let Value::String(text) = &literal.value {
                let Entry::Vacant(entry) = all.strings.entry(text.clone()) else { continue };
                entry.insert(all.values.len());
            }
            all.values.push(literal);
        }
        all
    }
}

impl Kind {
    pub(crate) fn as_object(&self) -> Option<&Object> {
        if let Self::Object(object) = self { Some(object) } else { None }
    }
}

impl Union {
    pub(super) fn new(branches: Vec<NodeId>, selection: Selection) -> Self {
        Self { branches, selection, tag: None }
    }

    pub(crate) fn has_like_variants(&self) -> bool {
        matches!(self.selection, Selection::Untagged(Likeness::Slight | Likeness::Close))
    }

    pub(crate) fn is_untagged(&self) -> bool {
        matches!(self.selection, Selection::Untagged(_))
    }
}

impl Field {
    pub(super) fn required(name: &str, node: NodeId) -> Self {
        let name = name.to_owned();
        Self { name, node, required: true, may_be_flattened: false, doc: None, default: None }
    }
}

impl List {
    pub(crate) fn item(&self, index: usize) -> NodeId {
        self.prefix.get(index).copied().unwrap_or(self.rest)
    }
}

impl Bound {
    /// Whether a model should hear of it: the range of a `u8` matters, that of an `i64` does not.
    pub(super) fn is_notable(&self) -> bool {
        !self.implied || self.limit.as_i64().is_some_and(|limit| limit.unsigned_abs() < 1 << 16)
    }
}

impl Object {
    /// An object with these fields, whose names differ, and no rule for its keys.
    pub(super) fn new(fields: Vec<Field>, others: Others) -> Self {
        let names = fields.iter().enumerate().map(|(i, field)| (field.name.clone(), i)).collect();
        Self {
            fields,
            names,
            styles: Styles::new(),
            patterned: Vec::new(),
            others,
            keys: None,
            size: Count::default(),
        }
    }

    pub(crate) fn field(&self, name: &str) -> Option<&Field> {
        self.fields.get(*self.names.get(name)?)
    }

    /// What `key` holds, as a field or as an entry of a map.
    pub(crate) fn member(&self, key: &str) -> Option<NodeId> {
        if let Some(field) = self.field(key) {
            return Some(field.node);
        }
        let patterned = self.patterned.iter().find(|(pattern, _)| pattern.matches(key));
        patterned.map(|&(_, id)| id).or(self.others.held())
    }
}

pub(super) fn add(nodes: &mut Vec<Node>, kind: Kind) -> NodeId {
    nodes.push(kind.into());
    NodeId(nodes.len() - 1)
}
