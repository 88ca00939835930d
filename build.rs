//! Turns `data/statuses.tsv` into the status names and meanings that messages use.

use std::{collections::HashSet, env, fmt::Write, fs, path::Path};

const TABLE: &str = "data/statuses.tsv";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed={TABLE}");
    let mut seen = HashSet::new();
    let mut rows = String::from("&[\n");
    for line in fs::read_to_string(TABLE)?.lines().skip(1) {
        let [code, name, meaning, ..] = line.split('\t').collect::<Vec<_>>()[..] else {
            return Err(format!("{TABLE}: too few columns in {line:?}").into());
        };
        // The first row of a code holds its main name.
        if seen.insert(code.parse::<i32>()?) {
            writeln!(rows, "({code}, {name:?}, {meaning:?}),")?;
        }
    }
    rows.push(']');
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("statuses.rs"), rows)?)
}
