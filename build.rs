//! Turns the tables in `data/` into the names and meanings that messages use.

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

fn main() -> Result<()> {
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
