//! Names of OpenCL's constants, for messages, from `data/registry-constants.tsv`.
//!
//! A group is the type that the registry files a constant under, such as `cl_mem_flags`.

pub struct Constant {
    pub group: &'static str,
    value: i64,
    pub name: &'static str,
    /// An OpenCL version or an extension.
    pub provider: &'static str,
}

/// Core constants come first, so theirs is the name that is found.
static CONSTANTS: &[Constant] = include!(concat!(env!("OUT_DIR"), "/constants.rs"));

pub fn find(is_group: impl Fn(&str) -> bool, value: u64) -> Option<&'static Constant> {
    CONSTANTS.iter().find(|constant| constant.value as u64 == value && is_group(constant.group))
}

pub fn is_known(group: &str, value: impl Into<u64>) -> bool {
    find(|own| own == group, value.into()).is_some()
}

/// The constant's name, or else its number.
pub fn value(group: &str, value: impl Into<u64>) -> String {
    let value = value.into();
    find(|own| own == group, value).map_or_else(|| format!("{value:#x}"), |constant| constant.name.to_owned())
}

fn each_bit(bits: u64) -> impl Iterator<Item = u64> {
    (0..u64::BITS).map(|position| 1 << position).filter(move |bit| bits & bit != 0)
}

pub fn unknown_bits(group: &str, bits: u64) -> u64 {
    each_bit(bits).filter(|&bit| !is_known(group, bit)).sum()
}

/// Such as `CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR`.
pub fn bits(group: &str, bits: u64) -> String {
    let unknown = unknown_bits(group, bits);
    let mut words: Vec<_> = each_bit(bits & !unknown).map(|bit| value(group, bit)).collect();
    if unknown != 0 {
        words.push(format!("{unknown:#x}"));
    }
    if words.is_empty() { "0".to_owned() } else { words.join(" | ") }
}

/// Such as `CL_RGBA with CL_FLOAT`.
pub fn image_format([order, data_type]: [u32; 2]) -> String {
    format!("{} with {}", value("cl_channel_order", order), value("cl_channel_type", data_type))
}
