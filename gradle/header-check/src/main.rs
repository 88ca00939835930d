//! Writes the header of the JNI exports with cbindgen, and fails unless it agrees with `javac -h`.
//!
//! The JVM links native methods by name alone, so a wrong signature would otherwise show only as a crash.

use std::collections::BTreeSet;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> ExitCode {
    let arguments: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    let outcome = match arguments.as_slice() {
        [source, config, java_header, rust_header] => check(source, config, java_header, rust_header),
        _ => Err("usage: header-check LIB_RS CBINDGEN_TOML JAVA_HEADER OUTPUT_HEADER".into()),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn check(source: &Path, config: &Path, java_header: &Path, rust_header: &Path) -> Result<()> {
    let rust = header_of(source, config)?;
    fs::write(rust_header, &rust)?;
    let java = fs::read_to_string(java_header).map_err(|error| format!("{}: {error}", java_header.display()))?;
    compare_names(&java, &rust)?;
    compile_together(&(java + &rust), &rust_header.with_file_name("both.c"))
}

fn header_of(source: &Path, config: &Path) -> Result<String> {
    let mut header = Vec::new();
    cbindgen::Builder::new()
        .with_config(cbindgen::Config::from_file(config)?)
        .with_src(source)
        .generate()?
        .write(&mut header);
    Ok(erase_element_types(&String::from_utf8(header)?))
}

/// JNI has one type for all arrays of objects, and C has no `JObjectArray<JString>`.
fn erase_element_types(header: &str) -> String {
    let mut pieces = header.split("JObjectArray<");
    let mut erased = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        erased += "JObjectArray";
        erased += piece.split_once('>').map_or(piece, |(_, rest)| rest.trim_start_matches('>'));
    }
    erased
}

fn exports(header: &str) -> BTreeSet<&str> {
    header.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| word.starts_with("Java_")).collect()
}

fn compare_names(java: &str, rust: &str) -> Result<()> {
    let (java, rust) = (exports(java), exports(rust));
    let missing = java.difference(&rust).map(|name| format!("{name} is declared in Java but not exported by Rust"));
    let surplus = rust.difference(&java).map(|name| format!("{name} is exported by Rust but not declared in Java"));
    let problems: Vec<String> = missing.chain(surplus).collect();
    if problems.is_empty() { Ok(()) } else { Err(problems.join("\n").into()) }
}

/// A C compiler refuses two declarations of one function that differ in any type.
fn compile_together(declarations: &str, file: &Path) -> Result<()> {
    fs::write(file, declarations)?;
    let compiler = cc::Build::new()
        .cargo_metadata(false)
        .host(env!("TARGET"))
        .target(env!("TARGET"))
        .opt_level(0)
        .debug(false)
        .warnings_into_errors(true)
        .include(Path::new(env!("CARGO_MANIFEST_DIR")).join("include"))
        .try_get_compiler()?;
    let syntax_only = if compiler.is_like_msvc() { "/Zs" } else { "-fsyntax-only" };
    if compiler.to_command().arg(syntax_only).arg(file).status()?.success() {
        Ok(())
    } else {
        Err("the Rust exports and the native methods of Native.java have different signatures".into())
    }
}
