//! A shape as a model reads it: TypeScript's types, with JSON's quotes and commas.

mod conditions;
mod notes;

use super::Shape;
use super::graph::Names;
use super::node::{Count, Field, Kind, List, Literal, NodeId, Object, Others, Selection, Union};
use crate::excerpt;

/// A description stops listing at about this many bytes, and is cut at twice as many characters.
const BRIEF: usize = 800;

impl Shape {
    /// One node on one line of bounded length, without docs or what lies deep within it.
    pub(crate) fn describe(&self, id: NodeId) -> String {
        Writer::new(self, &Names::new(), true).brief(|writer| writer.node(id))
    }

    /// The values that a union's tag may have, as briefly.
    pub(crate) fn describe_tags(&self, union: &Union) -> String {
        Writer::new(self, &Names::new(), true).brief(|writer| writer.tags(union))
    }
}

/// The root's type, and then a line for each type that has a name.
pub(super) fn full(shape: &Shape) -> String {
    let names = shape.names();
    let mut writer = Writer::new(shape, &names, false);
    writer.node(shape.root());
    for (&id, name) in &names {
        writer.new_line();
        writer.out.extend(["type ", name, " = "]);
        writer.definition(id);
    }
    writer.end_line();
    writer.out
}

struct Writer<'a> {
    shape: &'a Shape,
    names: &'a Names,
    is_brief: bool,
    out: String,
    /// The docs of what is on the current line, which go at its end.
    docs: Vec<&'a str>,
    indent: usize,
    /// How many lists and objects are open.
    depth: usize,
}

/// One of an object's members.
enum Member<'a> {
    Field(&'a Field),
    Entry(Vec<String>, NodeId),
}

impl<'a> Writer<'a> {
    fn new(shape: &'a Shape, names: &'a Names, is_brief: bool) -> Self {
        Self { shape, names, is_brief, out: String::new(), docs: Vec::new(), indent: 0, depth: 0 }
    }

    fn brief(mut self, write: impl FnOnce(&mut Self)) -> String {
        write(&mut self);
        excerpt(&self.out, 2 * BRIEF)
    }

    fn node(&mut self, id: NodeId) {
        match self.names.get(&id) {
            Some(name) => self.out += name,
            None => self.definition(id),
        }
    }

    fn definition(&mut self, id: NodeId) {
        let node = self.shape.node(id);
        self.docs.extend(node.doc.as_deref());
        let (word, notes) = match &node.kind {
            Kind::Any => ("any", Vec::new()),
            Kind::Never => ("never", Vec::new()),
            Kind::Null => ("null", Vec::new()),
            Kind::Boolean => ("boolean", Vec::new()),
            Kind::Number(numeric) => {
                let notes = notes::numeric(numeric, self.is_brief && self.depth == 0);
                (if numeric.integer { "integer" } else { "number" }, notes)
            }
            Kind::String(text) => ("string", notes::text(text)),
            Kind::List(_) if self.is_brief && self.depth > 1 => ("array", Vec::new()),
            Kind::Object(_) if self.is_brief && self.depth > 0 => ("object", Vec::new()),
            Kind::List(list) => ("", self.list(list, self.has_inner_docs(id))),
            Kind::Object(object) => ("", self.object(object, self.has_inner_docs(id))),
            Kind::Union(union) => (
                "",
                self.union(
                    union,
                    self.has_inner_docs(id),
                    !self.is_brief && !node.conditions.is_empty(),
                ),
            ),
            Kind::Literals(literals) => {
                self.choices(&literals.values, self.has_inner_docs(id), Self::literal);
                ("", Vec::new())
            }
        };
        self.out += word;
        self.notes(&notes);
        // A condition that is broken has a violation of its own.
        if !self.is_brief {
            node.conditions.iter().for_each(|&condition| self.condition(condition));
        }
    }

    fn notes(&mut self, notes: &[String]) {
        if !notes.is_empty() {
            self.out.extend([" (", &notes.join(", "), ")"]);
        }
    }

    fn literal(&mut self, literal: &'a Literal) {
        self.docs.extend(literal.doc.as_deref());
        self.out += &notes::json(&literal.value);
    }

    fn list(&mut self, list: &'a List, is_tall: bool) -> Vec<String> {
        let fixed = list.prefix.len();
        let mut length = list.length;
        if fixed == 0 {
            self.items(list.rest);
        } else {
            let rest = length.max.is_none_or(|max| max > fixed).then_some(None);
            let items: Vec<_> = list.prefix.iter().map(Some).chain(rest).collect();
            self.enclose(["[", "]"], &items, is_tall, |this, item| {
                if let Some(&id) = *item {
                    this.node(id);
                } else {
                    this.out += "...";
                    this.items(list.rest);
                }
            });
            // A tuple shows its length, unless it could be taken for a list.
            if fixed > 1 && length.min == fixed && length.max == Some(fixed) {
                length = Count::default();
            }
        }
        notes::count(length, "item")
            .into_iter()
            .chain(list.unique.then(|| "unique".into()))
            .collect()
    }

    /// Any number of items: `word[]`, `(more words)[]`, or `[{…}]`, which looks like its JSON.
    fn items(&mut self, id: NodeId) {
        let start = self.out.len();
        self.out += "(";
        self.depth += 1;
        self.node(id);
        self.depth -= 1;
        let item = &self.out[start + 1..];
        let [open, close] = match self.shape.node(id).kind {
            Kind::Object(_) if item.starts_with('{') => ["[", "]"],
            _ if item.contains(' ') => ["(", ")[]"],
            _ => ["", "[]"],
        };
        self.out.replace_range(start..=start, open);
        self.out += close;
    }

    fn object(&mut self, object: &'a Object, is_tall: bool) -> Vec<String> {
        let mut members: Vec<_> = object.fields.iter().map(Member::Field).collect();
        let patterned = object.patterned.iter();
        members.extend(patterned.map(|(keys, id)| Member::Entry(vec![notes::pattern(keys)], *id)));
        if let Others::Hold(id) = object.others {
            members.push(Member::Entry(Vec::new(), id));
        }
        self.enclose(["{", "}"], &members, is_tall, |this, member| match member {
            Member::Field(field) => this.field(field),
            Member::Entry(notes, id) => {
                this.out += "[key: ";
                match object.keys {
                    Some(keys) => this.node(keys),
                    None => this.out += "string",
                }
                this.notes(notes);
                this.out += "]: ";
                this.node(*id);
            }
        });
        notes::count(object.size, "key").into_iter().collect()
    }

    fn field(&mut self, field: &'a Field) {
        self.docs.extend(field.doc.as_deref());
        self.out += &notes::string(&field.name);
        self.out += if field.required { ": " } else { "?: " };
        self.node(field.node);
        if let Some(default) = field.default.as_ref().filter(|default| !default.is_null()) {
            self.out.extend([" = ", &notes::json(default)]);
        }
    }

    fn union(&mut self, union: &'a Union, is_tall: bool, has_conditions: bool) -> Vec<String> {
        if self.is_brief
            && let Some(tag) = &union.tag
        {
            // Whole variants would crowd out the later ones' names.
            self.out.extend(["{", &notes::string(&tag.field), ": "]);
            self.tags(union);
            self.out += ", and that variant's fields}";
            return Vec::new();
        }
        // An `Option` needs no line for its null, unless that would follow a variant.
        let kinds = union.branches.iter().map(|&id| &self.shape.node(id).kind);
        let is_option = matches!(
            kinds.take(3).collect::<Vec<_>>()[..],
            [some, Kind::Null] if !matches!(some, Kind::Literals(_) | Kind::Union(_))
        );
        let is_exclusive = union.selection == Selection::Exclusive;
        if is_exclusive || has_conditions {
            self.out += "(";
        }
        self.choices(&union.branches, is_tall && !is_option, |this, &id| this.node(id));
        if is_exclusive || has_conditions {
            self.out += ")";
        }
        if is_exclusive { vec!["fitting only one of these".into()] } else { Vec::new() }
    }

    fn tags(&mut self, union: &'a Union) {
        let Some(tag) = &union.tag else { return };
        self.choices(&union.branches, false, |this, &branch| {
            if let Kind::Object(object) = &this.shape.node(branch).kind
                && let Some(field) = object.field(&tag.field)
            {
                this.node(field.node);
            }
        });
    }

    fn choices<T>(&mut self, all: &'a [T], is_tall: bool, write: impl Fn(&mut Self, &'a T)) {
        // The variants of a nested union line up with those around them.
        let is_nested = self.out.ends_with("| ");
        let indent = usize::from(is_tall && !is_nested);
        self.indent += indent;
        for (i, choice) in all.iter().enumerate() {
            if is_tall && (i > 0 || !is_nested) {
                self.new_line();
                self.out += "| ";
            } else if i > 0 {
                self.out += " | ";
            }
            if self.gives_up(all.len() - i) {
                break;
            }
            write(self, choice);
        }
        self.indent -= indent;
    }

    /// Members between brackets and commas, each on its own line if `is_tall`.
    fn enclose<T>(
        &mut self,
        [open, close]: [&str; 2],
        members: &[T],
        is_tall: bool,
        write: impl Fn(&mut Self, &T),
    ) {
        self.out += open;
        self.depth += 1;
        self.indent += usize::from(is_tall);
        for (i, member) in members.iter().enumerate() {
            self.out.extend((i > 0).then_some(", "));
            if is_tall {
                self.new_line();
            }
            if self.gives_up(members.len() - i) {
                break;
            }
            write(self, member);
        }
        self.depth -= 1;
        if is_tall {
            self.indent -= 1;
            self.new_line();
        }
        self.out += close;
    }

    /// Whether a description is long enough, in which case this counts what is left out.
    fn gives_up(&mut self, left: usize) -> bool {
        let is_full = self.is_brief && self.out.len() > BRIEF;
        if is_full {
            self.out.extend(["… ", &left.to_string(), " more"]);
        }
        is_full
    }

    /// Whether any part of a node has docs, so that the parts need lines of their own.
    fn has_inner_docs(&self, id: NodeId) -> bool {
        let node = self.shape.node(id);
        let has_own = || match &node.kind {
            Kind::Literals(literals) => literals.values.iter().any(|one| one.doc.is_some()),
            Kind::Object(object) => object.fields.iter().any(|field| field.doc.is_some()),
            _ => false,
        };
        let has_docs = |id| self.shape.node(id).doc.is_some() || self.has_inner_docs(id);
        let mut inlined = node.children().filter(|child| !self.names.contains_key(child));
        !self.is_brief && (has_own() || inlined.any(has_docs))
    }

    fn end_line(&mut self) {
        self.out.truncate(self.out.trim_end_matches(' ').len());
        for doc in self.docs.drain(..) {
            self.out.extend([" // ", &notes::comment(doc)]);
        }
    }

    fn new_line(&mut self) {
        self.end_line();
        if !self.out.is_empty() && !self.out.ends_with('\n') {
            self.out.push('\n');
        }
        self.out.extend(std::iter::repeat_n(' ', self.indent));
    }
}
