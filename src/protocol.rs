//! The numbers that Java and Rust must agree on, from `data/protocol.tsv`.

// Some are for Java to read, and never come from it.
#![allow(dead_code)]

macro_rules! from_java {
    ($group:ident { $($variant:ident = $value:literal,)+ }) => {
        impl $group {
            #[inline]
            pub fn from_java(code: impl Into<i64>) -> Self {
                match code.into() {
                    $($value => Self::$variant,)+
                    _ => unreachable!("Java has the same table"),
                }
            }
        }
    };
}

include!(concat!(env!("OUT_DIR"), "/protocol.rs"));
