//! Flags, enumerations and property lists that are wrong whatever the call.

use crate::names;

/// A property list's keys and values.
pub type Pairs = Vec<(u64, u64)>;

pub fn unknown_bits(name: &str, group: &str, bits: u64) -> Option<String> {
    let unknown = names::unknown_bits(group, bits);
    (unknown != 0).then(|| format!("{name} has the bits {unknown:#x}, which are not {group}"))
}

pub fn unknown_value(name: &str, group: &str, value: u64) -> Option<String> {
    (!names::is_known(group, value)).then(|| format!("{name} is {value:#x}, which is not a {group}"))
}

/// Explains a rejected list whose keys are in `groups`: a key that is there twice, or is not in the registry.
pub fn properties(groups: &[&str], pairs: &[(u64, u64)]) -> Option<String> {
    let find = |key| names::find(|group| groups.contains(&group), key);
    let mut keys: Vec<_> = pairs.iter().map(|&(key, _)| key).collect();
    if let Some(key) = keys.iter().find(|&&key| find(key).is_none()) {
        return Some(format!("properties has the key {key:#x}, which is not a known {}", groups[0]));
    }
    keys.sort_unstable();
    let twice = keys.windows(2).find(|pair| pair[0] == pair[1])?[0];
    Some(format!("properties has {} twice", find(twice)?.name))
}

/// For a status that blames the list and nothing else.
pub fn rejected_properties(groups: &[&str], pairs: &[(u64, u64)]) -> Option<String> {
    properties(groups, pairs).or_else(|| {
        let describe = |&(key, value): &(u64, u64)| {
            let key = names::find(|group| groups.contains(&group), key)?;
            Some(format!("{} = {value:#x} (from {})", key.name, key.provider))
        };
        let listed: Vec<_> = pairs.iter().filter_map(describe).collect();
        (!listed.is_empty()).then(|| format!("the driver does not accept the properties {}", listed.join(", ")))
    })
}
