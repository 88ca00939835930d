//! The range arithmetic against models that cannot overflow, on seeded random input.

#[allow(dead_code)]
#[path = "../src/range.rs"]
mod range;

use fastrand::Rng;
use range::{Layout, LayoutFault};
use std::collections::BTreeSet;

const CASES: usize = 200_000;

/// Mostly small, often next to a power of two, where arithmetic wraps.
fn size(random: &mut Rng) -> usize {
    match random.u8(..4) {
        0 => 1usize.unbounded_shl(random.u32(..=64)).wrapping_add_signed(random.isize(-2..=2)),
        _ => random.usize(..12),
    }
}

#[test]
fn within_agrees_with_wide_arithmetic() {
    let (mut random, mut accepted) = (Rng::with_seed(1), 0);
    for _ in 0..CASES {
        let offset = (size(&mut random) as i64).wrapping_mul(if random.bool() { 1 } else { -1 });
        let [start, length, capacity] = [(); 3].map(|()| size(&mut random));
        let first = i128::from(offset) + start as i128;
        let fits = first >= 0 && first + length as i128 <= capacity as i128;
        let expected = fits.then(|| first as usize..first as usize + length);
        assert_eq!(range::within(offset, start, length, capacity), expected, "{offset} {start} {length} {capacity}");
        accepted += usize::from(fits);
    }
    assert!(accepted > CASES / 10 && accepted < CASES * 9 / 10);
}

#[test]
fn overlap_means_a_shared_byte() {
    let ranges = || (0..6).flat_map(|start| (start..6).map(move |end| start..end));
    for (a, b) in ranges().flat_map(|a| ranges().map(move |b| (a.clone(), b))) {
        assert_eq!(range::overlap(&a, &b), a.clone().any(|byte| b.contains(&byte)), "{a:?} {b:?}");
    }
}

/// The first byte and the end of the last row, saturating far beyond `usize`.
fn wide_bounds(origin: [usize; 3], region: [usize; 3], row: u128, slice: u128) -> (u128, u128) {
    let at =
        |x: u128, y: u128, z: u128| z.saturating_mul(slice).saturating_add(y.saturating_mul(row)).saturating_add(x);
    let ([x, y, z], [width, height, depth]) = (origin.map(|it| it as u128), region.map(|it| it as u128));
    (at(x, y, z), at(x + width, y + height - 1, z + depth - 1))
}

#[test]
fn a_layout_exists_exactly_when_its_pitches_suffice_and_its_end_fits() {
    let (mut random, mut outcomes) = (Rng::with_seed(2), BTreeSet::new());
    for _ in 0..CASES {
        let [origin, region] = [(); 2].map(|()| [(); 3].map(|()| size(&mut random)));
        let [row, slice] = [(); 2].map(|()| if random.bool() { 0 } else { size(&mut random) });
        let wide_row = if row == 0 { region[0] } else { row } as u128;
        let least_slice = wide_row * region[1] as u128;
        let wide_slice = if slice == 0 { least_slice } else { slice as u128 };
        let context = format!("{origin:?} {region:?} {row} {slice}");
        outcomes.insert(match Layout::new(origin, region, row, slice) {
            Ok(layout) => {
                assert!(wide_row >= region[0] as u128 && wide_slice >= least_slice, "{context}");
                let bounds = (layout.start() as u128, layout.start() as u128 + layout.extent() as u128);
                assert_eq!(bounds, wide_bounds(origin, region, wide_row, wide_slice), "{context}");
                assert!(bounds.1 <= usize::MAX as u128 && layout.packed_size() <= layout.extent(), "{context}");
                "fits"
            }
            Err(LayoutFault::Empty) if region.contains(&0) => "empty",
            Err(LayoutFault::RowPitch { .. }) if wide_row < region[0] as u128 => "row",
            Err(LayoutFault::SlicePitch { .. }) if wide_slice < least_slice => "slice",
            Err(LayoutFault::Overflow)
                if wide_bounds(origin, region, wide_row, wide_slice).1.max(least_slice) > usize::MAX as u128 =>
            {
                "overflow"
            }
            Err(fault) => panic!("{fault:?} for {context}"),
        });
    }
    assert_eq!(outcomes.len(), 5, "{outcomes:?}");
}

#[test]
fn rows_are_in_order_disjoint_and_fill_the_extent() {
    let mut random = Rng::with_seed(3);
    for _ in 0..CASES / 10 {
        let region = [(); 3].map(|()| random.usize(1..6));
        let row = region[0] + random.usize(..3);
        let layout = Layout::new([1, 2, 3], region, row, row * region[1] + random.usize(..3)).unwrap();
        let rows: Vec<_> = layout.rows().collect();
        assert_eq!(rows.len() * layout.row_size(), layout.packed_size());
        assert!(rows[0] == 0 && rows.windows(2).all(|pair| pair[0] + layout.row_size() <= pair[1]));
        assert_eq!(rows[rows.len() - 1] + layout.row_size(), layout.extent());
        assert!(layout.packed().rows().eq((0..layout.packed_size()).step_by(region[0])));
    }
}
