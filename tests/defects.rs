//! The table of drivers' defects, against the manual and against real platforms' names.

#[allow(dead_code)]
#[path = "../src/driver/defects.rs"]
mod defects;

use defects::{Defect, Defects, Driver, MANUAL};

fn label(driver: Driver) -> &'static str {
    match driver {
        Driver::Pocl => "PoCL",
        Driver::OldPocl => "PoCL 3.1",
        Driver::NewPocl => "PoCL 7.1",
        Driver::IntelCpu => "Intel",
        Driver::Oclgrind => "Oclgrind",
        Driver::Nvidia => "NVIDIA",
        Driver::Rusticl => "rusticl",
    }
}

#[test]
fn the_manual_lists_each_defect_and_no_other() {
    let row = |(drivers, description, remedy): &(&[Driver], &str, &str)| {
        let drivers: Vec<_> = drivers.iter().copied().map(label).collect();
        format!("| {} | {description} | {remedy} |", drivers.join(", "))
    };
    let expected: Vec<_> = MANUAL.iter().map(row).collect();
    let page = include_str!("../docs/drivers.md");
    let table = page.lines().skip_while(|line| !line.starts_with("| Driver | Defect |")).skip(2);
    let listed: Vec<_> = table.take_while(|line| line.starts_with('|')).collect();

    assert!(listed == expected, "the rows of docs/drivers.md must be:\n{}", expected.join("\n"));
}

#[test]
fn a_platform_has_its_own_drivers_defects_alone() {
    let old = Defects::of("Portable Computing Language", "OpenCL 3.0 PoCL 3.1+debian  Linux, None+Asserts");
    let new = Defects::of("Portable Computing Language", "OpenCL 3.0 PoCL 7.1  Linux, Release");
    assert!(old.has(Defect::ConfusesMappings) && new.has(Defect::ConfusesMappings));
    assert!(old.has(Defect::UsesFreedFailedEvents) && !new.has(Defect::UsesFreedFailedEvents));
    assert!(!old.has(Defect::HangsAtExit));

    assert!(Defects::of("Intel(R) OpenCL", "OpenCL 3.1 LINUX").has(Defect::HangsAtExit));
    assert!(!Defects::of("Intel(R) OpenCL Graphics", "OpenCL 3.0 ").has(Defect::HangsAtExit));
}
