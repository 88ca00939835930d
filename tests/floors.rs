//! The import graph of `src/`: each module uses only the floors below it, and no files import each other.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// Objects refer to each other and own what is attached to them, so their states are one recursive type.
const RECURSIVE: &str = "handle";
const VENDORS: [&str; 7] = ["pocl", "oclgrind", "nvidia", "intel", "rusticl", "mesa", "amd"];

type Graph = BTreeMap<String, BTreeSet<String>>;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn sources(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] }).collect()
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap().to_str().unwrap().to_owned()
}

/// The module directly below the crate that the file is part of.
fn module_of(path: &Path) -> String {
    stem(Path::new(path.strip_prefix(root().join("src")).unwrap().iter().next().unwrap()))
}

fn code_of(path: &Path) -> String {
    let text = fs::read_to_string(path).unwrap();
    text.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
}

fn first_word(text: &str) -> String {
    text.trim_start().chars().take_while(|&letter| letter.is_alphanumeric() || letter == '_').collect()
}

/// The names that follow `prefix`, also where braces list several.
fn names_after(prefix: &str, code: &str) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for (at, _) in code.match_indices(prefix) {
        let rest = &code[at + prefix.len()..];
        names.insert(first_word(rest));
        let mut depth = 0;
        for (index, letter) in rest.char_indices() {
            depth += i32::from(letter == '{') - i32::from(letter == '}');
            if depth == 0 {
                break;
            }
            if depth == 1 && matches!(letter, '{' | ',') {
                names.insert(first_word(&rest[index + 1..]));
            }
        }
    }
    names.remove("");
    names
}

/// Each module's height, from the rows of the manual's table that name files in `src/`.
fn floors() -> BTreeMap<String, usize> {
    let manual = fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let rows = manual.lines().rev().filter(|line| line.starts_with("| `src/"));
    let modules = |row: &str| names_after("`src/", row.split('|').nth(1).unwrap());
    rows.enumerate().flat_map(|(height, row)| modules(row).into_iter().map(move |name| (name, height))).collect()
}

/// The nodes that lie on a cycle or lead to one.
fn tangled(mut graph: Graph) -> Vec<String> {
    loop {
        let nodes: BTreeSet<_> = graph.keys().cloned().collect();
        graph.retain(|node, uses| uses.iter().any(|used| used != node && nodes.contains(used)));
        if graph.len() == nodes.len() {
            return graph.into_keys().collect();
        }
    }
}

/// Which of a folder's files each one uses, by name or through what `mod.rs` exports.
fn files_of(folder: &Path) -> Graph {
    let files: Vec<_> = sources(folder).into_iter().filter(|path| stem(path) != "mod").collect();
    let exports = code_of(&folder.join("mod.rs"));
    let mut homes = BTreeMap::new();
    for file in files.iter().map(|path| stem(path)) {
        homes.extend(names_after(&format!("use {file}::"), &exports).into_iter().map(|name| (name, file.clone())));
    }
    homes.extend(files.iter().map(|path| (stem(path), stem(path))));
    let uses = |path: &PathBuf| {
        let code = code_of(path);
        let names = [names_after("super::", &code), names_after(&format!("crate::{}::", stem(folder)), &code)];
        (stem(path), names.iter().flatten().filter_map(|name| homes.get(name).cloned()).collect())
    };
    files.iter().map(uses).collect()
}

#[test]
fn each_module_uses_only_the_floors_below_it() {
    let floors = floors();
    let mut faults = Vec::new();
    for path in sources(&root().join("src")).iter().filter(|path| stem(path) != "lib") {
        let module = module_of(path);
        let height = floors.get(&module).unwrap_or_else(|| panic!("docs/architecture.md has no floor for {module}"));
        for used in names_after("crate::", &code_of(path)) {
            if used != module && floors.get(&used).is_none_or(|other| other >= height) {
                faults.push(format!("{} uses {used}", path.display()));
            }
        }
    }
    assert_eq!(faults, [""; 0]);
}

#[test]
fn no_files_of_a_module_import_each_other() {
    for folder in fs::read_dir(root().join("src")).unwrap().map(|entry| entry.unwrap().path()) {
        if folder.is_dir() && stem(&folder) != RECURSIVE {
            assert_eq!(tangled(files_of(&folder)), [""; 0], "in {}", folder.display());
        }
    }
}

#[test]
fn the_scan_finds_a_cycle_where_there_is_one() {
    assert!(tangled(files_of(&root().join("src").join(RECURSIVE))).contains(&"object".to_owned()));
    let names = names_after("crate::", "use crate::{a::{b, c}, d};\nlet e = crate::f::g();");
    assert_eq!(Vec::from_iter(names), ["a", "d", "f"]);
}

/// The vendors in a text, also within names. Those of the specification, such as `clMemFreeINTEL`, do not count.
fn vendors_in(text: &str) -> Vec<&'static str> {
    let names = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let mut words = String::new();
    for name in names.filter(|name| !name.starts_with("cl") && !name.starts_with("CL_") && !name.ends_with("INTEL")) {
        let mut was_lower = false;
        for letter in name.chars().chain([' ']) {
            if was_lower && letter.is_uppercase() {
                words.push(' ');
            }
            was_lower = letter.is_lowercase();
            words.push(if letter == '_' { ' ' } else { letter });
        }
    }
    let words = words.to_lowercase().replace("po cl", "pocl");
    VENDORS.into_iter().filter(|vendor| words.split(' ').any(|word| word == *vendor)).collect()
}

#[test]
fn only_the_driver_module_names_a_vendor() {
    assert_eq!(vendors_in("PoCL's IS_NVIDIA or Driver::IntelCpu"), ["pocl", "nvidia", "intel"]);
    for path in sources(&root().join("src")).iter().filter(|path| module_of(path) != "driver") {
        assert_eq!(vendors_in(&fs::read_to_string(path).unwrap()), [""; 0], "in {}", path.display());
    }
}
