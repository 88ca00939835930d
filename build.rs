//! Turns the tables in `data/` into the names that messages use, and the numbers that Java shares.

use std::{collections::HashSet, env, fmt::Write, fs, path::Path};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Writes a Rust slice, to which `entry` adds what it wants of each row of the tables.
fn generate(output: &str, tables: &[&str], mut entry: impl FnMut(&mut String, [&str; 5]) -> Result<()>) -> Result<()> {
    let mut slice = String::from("&[\n");
    for table in tables {
        println!("cargo::rerun-if-changed={table}");
        for line in fs::read_to_string(table)?.lines().skip(1) {
            let cells = line.split('\t').collect::<Vec<_>>();
            entry(&mut slice, *cells.first_chunk().ok_or_else(|| format!("{table}: too few columns in {line:?}"))?)?;
        }
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join(output), slice + "]")?)
}

fn camel_case(name: &str) -> String {
    name.split('_').map(|word| word[..1].to_owned() + &word[1..].to_lowercase()).collect()
}

fn snake_case(name: &str) -> String {
    let parts = name.char_indices().map(|(at, letter)| match letter {
        'A'..='Z' if at > 0 => format!("_{letter}"),
        _ => letter.to_string(),
    });
    parts.collect::<String>().to_lowercase()
}

/// Each group's first row describes it, and the others are its members.
fn protocol() -> Result<()> {
    const TABLE: &str = "data/protocol.tsv";
    println!("cargo::rerun-if-changed={TABLE}");
    let (table, mut code) = (fs::read_to_string(TABLE)?, String::new());
    let rows: Vec<Vec<_>> = table.lines().skip(1).map(|line| line.split('\t').collect()).collect();
    for rows in rows.chunk_by(|one, next| one[0] == next[0]) {
        let [group, kind, _, _, meaning] = rows[0][..] else { return Err(format!("{TABLE}: {:?}", rows[0]).into()) };
        let members = rows[1..].iter().map(|row| (row[2], row[3]));
        writeln!(code, "#[doc = {meaning:?}]")?;
        if kind == "enum" {
            let variants: String = members.map(|(name, value)| format!("{} = {value}, ", camel_case(name))).collect();
            writeln!(code, "#[derive(Clone, Copy, Debug, PartialEq, Eq)] pub enum {group} {{ {variants}}}")?;
            writeln!(code, "from_java!({group} {{ {variants}}});")?;
        } else {
            let kind = if kind == "index" { "usize" } else { "i64" };
            let constants: String =
                members.map(|(name, value)| format!("pub const {name}: {kind} = {value}; ")).collect();
            writeln!(code, "pub mod {} {{ {constants}}}", snake_case(group))?;
        }
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("protocol.rs"), code)?)
}

fn main() -> Result<()> {
    protocol()?;
    let mut seen = HashSet::new();
    generate("statuses.rs", &["data/statuses.tsv"], |slice, [code, name, meaning, ..]| {
        // The first row of a code holds its main name.
        if seen.insert(code.parse::<i32>()?) {
            writeln!(slice, "({code}, {name:?}, {meaning:?}),")?;
        }
        Ok(())
    })?;
    generate("constants.rs", &["data/registry-constants.tsv"], |slice, [name, _, value, groups, provider]| {
        for group in groups.split(',').filter(|group| !group.is_empty()) {
            writeln!(
                slice,
                "Constant {{ group: {group:?}, value: {value}, name: {name:?}, provider: {provider:?} }},"
            )?;
        }
        Ok(())
    })
}
