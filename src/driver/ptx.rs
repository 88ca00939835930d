//! Reads kernels' parameters from PTX, the text that NVIDIA's driver gives as a program's binary.
//!
//! With `-cl-kernel-arg-info` the text ends in numbered lists. Each starts with what it lists, and a kernel's own
//! list refers to the others:
//!
//! ```text
//! .metadata 0 { "cl_kernel_arg_type", "float*", "int" }
//! .metadata 1 { "cl_kernel_arg_info", "scale", .b32 2, .metadata_index 0 }
//! ```

use std::collections::HashMap;

/// One parameter, in the words of OpenCL C.
#[derive(Debug, PartialEq, Eq)]
pub struct Parameter<'t> {
    /// `global`, `constant`, `local`, or another word for a value.
    pub space: &'t str,
    /// `read_only`, `write_only`, `read_write` or `none`.
    pub access: &'t str,
    pub qualifiers: &'t str,
    pub type_name: &'t str,
    pub name: &'t str,
}

/// Whether a build log is that of the step after the compiler, which leaves the text behind when it fails.
pub fn is_assembler_log(log: &str) -> bool {
    log.contains("ptxas")
}

struct List<'t> {
    strings: Vec<&'t str>,
    references: Vec<&'t str>,
}

fn lists(ptx: &str) -> HashMap<&str, List<'_>> {
    let Some((_, section)) = ptx.split_once("\n.metadata_section") else { return HashMap::new() };
    let mut lists = HashMap::new();
    for (number, body) in section.split("\n.metadata ").skip(1).filter_map(|list| list.split_once(" {")) {
        let items = || body.lines().map(|line| line.trim().trim_end_matches(','));
        let strings = items().filter_map(|item| item.strip_prefix('"')?.strip_suffix('"')).collect();
        let references = items().filter_map(|item| item.strip_prefix(".metadata_index ")).collect();
        lists.insert(number, List { strings, references });
    }
    lists
}

fn parameters<'t>(kernel: &List<'t>, lists: &HashMap<&str, List<'t>>) -> Option<Vec<Parameter<'t>>> {
    let column = |title: &str| {
        let mut own = kernel.references.iter().filter_map(|number| lists.get(number)?.strings.split_first());
        own.find(|(first, _)| **first == title).map(|(_, values)| values)
    };
    let parameter = |index: usize| {
        let cell = |title| column(title)?.get(index).copied();
        Some(Parameter {
            space: cell("cl_kernel_arg_addr_space")?,
            access: cell("cl_kernel_arg_access_qual")?,
            qualifiers: cell("cl_kernel_arg_type_qual")?,
            type_name: cell("cl_kernel_arg_type")?,
            name: cell("cl_kernel_arg_name")?,
        })
    };
    (0..column("cl_kernel_arg_type")?.len()).map(parameter).collect()
}

/// The kernels that the text describes in full, by name.
pub fn kernels(ptx: &str) -> HashMap<&str, Vec<Parameter<'_>>> {
    let lists = lists(ptx);
    let mut kernels = HashMap::new();
    for list in lists.values() {
        if let ["cl_kernel_arg_info", name] = list.strings[..]
            && let Some(parameters) = parameters(list, &lists)
        {
            kernels.insert(name, parameters);
        }
    }
    kernels
}
