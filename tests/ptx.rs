//! The reader of PTX, on the binary that NVIDIA's driver 580 gave for `kernel void s(global float *a, int b)`.

#[allow(dead_code)]
#[path = "../src/driver/ptx.rs"]
mod ptx;

use ptx::Parameter;

const BINARY: &str = include_str!("resources/nvidia/scale.ptx");

#[test]
fn a_kernel_has_its_parameters_in_order() {
    let parameter = |space, type_name, name| Parameter { space, access: "none", qualifiers: "", type_name, name };
    let expected = vec![parameter("global", "float*", "a"), parameter("unknown", "int", "b")];
    assert_eq!(ptx::kernels(BINARY), [("s", expected)].into());
}

#[test]
fn a_kernel_that_is_described_in_part_is_left_out() {
    assert!(ptx::kernels(&BINARY.replace("\"a\",", "")).is_empty());
    assert!(ptx::kernels(&BINARY.replace(".metadata_index 4", ".metadata_index 9")).is_empty());
    let whole = ptx::kernels(BINARY);
    for end in 0..BINARY.len() {
        let found = ptx::kernels(&BINARY[..end]);
        assert!(found.is_empty() || found == whole, "cut at {end}");
    }
}
