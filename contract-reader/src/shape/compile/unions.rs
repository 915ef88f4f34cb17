//! Simplifies unions once all their branches are built, and finds what tells the branches apart.

use std::collections::{HashMap, HashSet};

use super::{BYTES_PER_VALUE, Compiler, MAX_NESTING, weigh};
use crate::shape::SchemaError;
use crate::shape::node::{
    Kind, Likeness, Literal, Literals, NodeId, Object, Others, Selection, Styles, Tag, Union,
};
use crate::shape::types::Types;

/// What is known of a node that is settled.
#[derive(Clone, Copy)]
struct Settled {
    types: Types,
    /// How many unions lie within one another, from here down.
    height: usize,
}

impl Compiler<'_> {
    pub(super) fn settle_unions(&mut self) -> Result<(), SchemaError> {
        let mut settled = HashMap::new();
        for id in (0..self.nodes.len()).map(NodeId) {
            if matches!(self.kind(id), Kind::Union(_)) {
                self.settle(id, MAX_NESTING, &mut settled)?;
            }
        }
        Ok(())
    }

    fn kind(&self, id: NodeId) -> &Kind {
        &self.nodes[id.0].kind
    }

    /// Whether the node is a list of constants, and no more.
    fn is_literal(&self, id: NodeId) -> bool {
        matches!(self.kind(id), Kind::Literals(_)) && self.nodes[id.0].conditions.is_empty()
    }

    fn is_impossible(&self, id: NodeId) -> bool {
        let is_never = |id| matches!(self.kind(id), Kind::Never);
        match self.kind(id) {
            Kind::Object(object) => object.fields.iter().any(|f| f.required && is_never(f.node)),
            _ => is_never(id),
        }
    }

    fn settle(
        &mut self,
        id: NodeId,
        room: usize,
        settled: &mut HashMap<NodeId, Settled>,
    ) -> Result<Settled, SchemaError> {
        let known = settled.get(&id).copied();
        if known.map_or(1, |known| known.height) > room {
            let problem = format!("has more than {MAX_NESTING} unions within one another");
            return Err(SchemaError::whole(&problem));
        }
        if let Some(known) = known {
            return Ok(known);
        }
        let mut result = Settled { types: Types::NONE, height: 0 };
        match self.kind(id) {
            Kind::Union(union) => {
                let mut union = union.clone();
                for &branch in &union.branches {
                    let Settled { types, height } = self.settle(branch, room - 1, settled)?;
                    result.types = result.types | types;
                    result.height = result.height.max(height + 1);
                }
                union.branches.retain(|branch| settled[branch].types != Types::NONE);
                self.nodes[id.0].kind = self.simplify(union, settled)?;
            }
            _ if self.is_impossible(id) => {}
            Kind::Never => {}
            Kind::Any => result.types = Types::ALL,
            Kind::Null => result.types = Types::NULL,
            Kind::Boolean => result.types = Types::BOOLEAN,
            Kind::Number(_) => result.types = Types::NUMBER,
            Kind::String(_) => result.types = Types::STRING,
            Kind::Literals(literals) => result.types = types_of(literals),
            Kind::List(_) => result.types = Types::ARRAY,
            Kind::Object(_) => result.types = Types::OBJECT,
        }
        settled.insert(id, result);
        Ok(result)
    }

    fn simplify(
        &mut self,
        mut union: Union,
        settled: &mut HashMap<NodeId, Settled>,
    ) -> Result<Kind, SchemaError> {
        if union.branches.is_empty() {
            return Ok(Kind::Never);
        }
        if let Some(literals) = self.fold_literals(&union)? {
            let first = union.branches.iter().position(|&id| self.is_literal(id)).unwrap_or(0);
            union.branches.retain(|&id| !self.is_literal(id));
            if union.branches.is_empty() {
                return Ok(Kind::Literals(literals));
            }
            let types = types_of(&literals);
            let folded = self.add(Kind::Literals(literals));
            settled.insert(folded, Settled { types, height: 0 });
            union.branches.insert(first, folded);
        }

        let mut objects = Vec::new();
        let (mut taken, mut overlap) = (Types::NONE, false);
        for &branch in &union.branches {
            if let Kind::Object(object) = self.kind(branch) {
                objects.push((branch, object));
            } else {
                overlap |= taken.meets(settled[&branch].types);
                taken = taken | settled[&branch].types;
            }
        }
        let mut steps = 0;
        let tag = self.tag(&objects, &mut steps);
        overlap |= !objects.is_empty() && taken.meets(Types::OBJECT);
        if union.is_untagged() && !overlap {
            steps += objects.iter().map(|(_, object)| object.fields.len()).sum::<usize>();
            union.selection = Selection::Untagged(likeness(&objects));
        }
        overlap |= objects.len() > 1 && tag.is_none() && !are_keyed(&objects);
        if union.selection == Selection::Exclusive && !overlap {
            union.selection = Selection::Disjoint;
        }
        if objects.len() == union.branches.len() {
            union.tag = tag;
        }
        self.spend(steps)?;
        Ok(Kind::Union(union))
    }

    /// The constants of all branches as one list, if that changes nothing but their form.
    fn fold_literals(&mut self, union: &Union) -> Result<Option<Literals>, SchemaError> {
        let lists: Vec<_> =
            union.branches.iter().copied().filter(|&id| self.is_literal(id)).collect();
        if lists.len() < 2 && lists.len() < union.branches.len() {
            return Ok(None);
        }
        let mut all = Vec::new();
        for id in lists {
            let node = &self.nodes[id.0];
            let Kind::Literals(Literals { values, .. }) = &node.kind else { continue };
            let mut steps = 0;
            for (i, Literal { value, doc }) in values.iter().enumerate() {
                let doc = doc.as_ref().or(node.doc.as_ref().filter(|_| i == 0)).cloned();
                steps += weigh(value)? + doc.as_ref().map_or(0, String::len) / BYTES_PER_VALUE;
                all.push(Literal { value: value.clone(), doc });
            }
            self.spend(steps)?;
        }
        // A constant that is in two branches of a `oneOf` is not allowed. Equal numbers have equal
        // floats; of arrays and objects we assume the worst.
        let mut seen = HashSet::new();
        let distinct = all.iter().all(|Literal { value, .. }| {
            let key = value.as_f64().map_or_else(|| value.to_string(), |n| (n + 0.0).to_string());
            !value.is_array() && !value.is_object() && seen.insert(key)
        });
        Ok((distinct || union.selection != Selection::Exclusive).then(|| all.into_iter().collect()))
    }

    /// A required field that holds different strings in each of `objects`.
    fn tag(&self, objects: &[(NodeId, &Object)], steps: &mut usize) -> Option<Tag> {
        let (_, first) = objects.first()?;
        first.fields.iter().find_map(|candidate| {
            let mut branches = HashMap::new();
            for &(id, object) in objects {
                *steps += 1;
                let field = object.field(&candidate.name).filter(|field| field.required)?;
                let Kind::Literals(literals) = self.kind(field.node) else { return None };
                for literal in &literals.values {
                    *steps += 1;
                    let repeated =
                        branches.insert(literal.value.as_str()?.to_owned(), id).is_some();
                    if repeated || *steps > self.steps {
                        return None;
                    }
                }
            }
            Some(Tag { field: candidate.name.clone(), branches, styles: Styles::new() })
        })
    }
}

fn types_of(literals: &Literals) -> Types {
    literals.values.iter().fold(Types::NONE, |all, literal| all | Types::of(&literal.value))
}

/// That of an untagged enum whose only variants of one JSON type are `objects`.
fn likeness(objects: &[(NodeId, &Object)]) -> Likeness {
    if objects.len() < 2 {
        return Likeness::None;
    }
    let mut owners = HashMap::<_, usize>::new();
    for field in objects.iter().flat_map(|(_, object)| &object.fields) {
        *owners.entry(&field.name).or_default() += 1;
    }
    let stands_out = |object: &Object| {
        object.entries().next().is_none()
            && object.fields.iter().any(|field| field.required && owners[&field.name] == 1)
    };
    if objects.iter().all(|(_, object)| stands_out(object)) {
        Likeness::Slight
    } else {
        Likeness::Close
    }
}

/// Whether each object has one key, which no other has, as in an externally tagged enum.
fn are_keyed(objects: &[(NodeId, &Object)]) -> bool {
    let mut keys = HashSet::new();
    objects.iter().all(|(_, object)| {
        let closed = object.others == Others::Denied && object.patterned.is_empty();
        closed && matches!(&object.fields[..], [only] if only.required && keys.insert(&only.name))
    })
}
