//! `[random]`: values that are drawn by the seed, and stand as `$name` in the rest of the file.

use robsim_base::units;
use robsim_base::{Diagnostic, Faults, Rng};
use robsim_formats::toml_file::{Field, Node};

/// The document with the values put in, and each that is a word or a number, by its name.
pub(super) fn resolve(mut document: Node, faults: &Faults) -> (Node, Vec<(String, String)>) {
    let Some(table) = document.get("random").cloned() else { return (document, Vec::new()) };
    let quiet = Faults::default();
    let seed = document.get("seed").and_then(|own| own.named("seed", &quiet).whole_number()).unwrap_or(0);
    let mut drawn: Vec<(String, Node)> = Vec::new();
    for (field, _) in table.named("random", faults).entries().unwrap_or_default() {
        let own = filled(field, &drawn);
        let Some(value) = draw(&own.named(field.key(), faults), Rng::new(seed, &format!("random/{}", field.key())))
        else {
            continue;
        };
        let parts = Some(value.named("", faults)).filter(Field::is_table).and_then(|own| own.entries());
        let parts = parts.into_iter().flatten().map(|own| (own.0.key().to_owned(), own.0.with_arguments(&[])));
        let all: Vec<(String, Node)> = parts.chain([(field.key().to_owned(), value.clone())]).collect();
        drawn.retain(|own| all.iter().all(|other| other.0 != own.0));
        drawn.extend(all);
    }
    // The rules are to find out what was drawn, and a sub-task's `$` is for its parameters.
    document.change_entries(&[], &mut |key, mut node| {
        match &*key.to_lowercase() {
            "random" | "tasks" => {}
            "executive" => node.change_entries(&[], &mut |key, own| {
                let is_text = ["rules", "domain"].contains(&&*key.to_lowercase());
                vec![(key.into(), if is_text { own } else { filled(own.named(key, faults), &drawn) })]
            }),
            _ => node = filled(node.named(key, faults), &drawn),
        }
        vec![(key.into(), node)]
    });
    (document, drawn.iter().filter_map(|(name, own)| Some((name.clone(), words(&own.named(name, &quiet))?))).collect())
}

fn filled(field: Field, drawn: &[(String, Node)]) -> Node {
    field
        .with_arguments(&drawn.iter().map(|(name, own)| (&**name, own.named(name, field.faults()))).collect::<Vec<_>>())
}

fn words(field: &Field) -> Option<String> {
    if !field.is_list() {
        return field.as_word();
    }
    let all = field.list()?.iter().map(words).collect::<Option<Vec<String>>>()?;
    (!all.is_empty()).then(|| format!("[{}]", all.join(", ")))
}

/// Any other value stands for itself, so that `--set` can pin a draw.
fn draw(field: &Field, mut random: Rng) -> Option<Node> {
    let is_draw = |own: &Field| ["one_of", "between"].iter().any(|key| own.key().eq_ignore_ascii_case(key));
    if !field.is_table() || !field.entries()?.iter().any(|own| is_draw(&own.0)) {
        return Some(field.with_arguments(&[]));
    }
    let (kind, values) = field.table(&["one_of", "between"])?.exactly_one(&["one_of", "between"])?;
    let items = values.list()?;
    let ([lower, upper], unit) = match (kind, &items[..]) {
        ("one_of", []) => return values.refuse(Diagnostic::error("`one_of` lists nothing")),
        ("one_of", _) => return Some(items[random.index(items.len())].with_arguments(&[])),
        (_, &[first, second]) => in_one_unit([first, second])?,
        _ => return values.refuse(Diagnostic::error("`between` needs two values")),
    };
    let value: f64 = format!("{:.5e}", random.between(lower, upper)).parse().ok()?;
    Node::of_texts([(String::new(), format!("{value} {unit}").trim_end().into())].into_iter(), field.location())
        .get("")
        .cloned()
}

/// Both in the first unit that either has, and that unit.
pub(super) fn in_one_unit(both: [Field; 2]) -> Option<([f64; 2], String)> {
    let split = |own: &Field| own.take(units::number_and_unit(&own.as_word()?));
    let given = [split(&both[0])?, split(&both[1])?];
    let unit = given.iter().map(|own| own.1.clone()).find(|own| !own.is_empty()).unwrap_or_default();
    let value = |index: usize| both[index].take(units::number_in(&both[index].as_word()?, &unit));
    Some(([value(0)?, value(1)?], unit))
}
