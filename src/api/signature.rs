//! Tells the object API what a kernel takes and holds, and takes the declarations that its cache has stored.

use super::prelude::*;
use crate::handle::{Class, Declaration, Kernel, MARK, Parameter, Program};
use crate::protocol::{Scalar, Takes, parameter_fact, parameter_text};

fn facts_of(parameter: &Parameter) -> [jint; parameter_fact::COUNT] {
    let mut facts = [0; parameter_fact::COUNT];
    facts[parameter_fact::TAKES] = match parameter.class {
        Class::Buffer => Takes::Buffer,
        Class::Local => Takes::Local,
        Class::Image(_) | Class::ImageOrPipe => Takes::Image,
        Class::Pipe => Takes::Pipe,
        Class::Sampler => Takes::Sampler,
        Class::Queue => Takes::Queue,
        Class::Value(_) => Takes::Value,
        Class::Opaque => Takes::Anything,
    } as jint;
    facts[parameter_fact::SCALAR] = parameter.built_in.map_or(Scalar::None, |built_in| built_in.scalar) as jint;
    facts[parameter_fact::WIDTH] = parameter.built_in.map_or(1, |built_in| built_in.width) as jint;
    facts[parameter_fact::IS_UNSIGNED] = parameter.built_in.is_some_and(|built_in| built_in.is_unsigned).into();
    if let Class::Image(Some(image_type)) = parameter.class {
        facts[parameter_fact::IMAGE_TYPE] = image_type as jint;
    }
    facts[parameter_fact::ADDRESS_SPACE] = parameter.declaration.as_ref().map_or(0, |it| it.space as jint);
    facts
}

fn texts_of(parameter: &Parameter) -> [String; parameter_text::COUNT] {
    let mut texts: [String; parameter_text::COUNT] = Default::default();
    texts[parameter_text::DECLARATION] = parameter.text();
    if let Some(declaration) = &parameter.declaration {
        texts[parameter_text::TYPE_NAME] = declaration.type_name.clone();
        texts[parameter_text::NAME] = declaration.name.clone();
    }
    texts
}

/// Fills `facts`, and gives the texts as a `String[]`, or null after a failure.
#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_describeKernel(
    env: EnvUnowned,
    _: JClass,
    kernel: jlong,
    facts: JIntArray,
) -> jobject {
    guard_quiet(env, "describeKernel", |java| {
        let kernel = Ref::<Kernel>::resolve("kernel", kernel)?;
        let parameters = &kernel.signature.parameters;
        java.store_ints(&facts, &parameters.iter().flat_map(facts_of).collect::<Vec<_>>());
        let texts: Vec<_> = parameters.iter().flat_map(texts_of).collect();
        java.new_strings(texts.iter().map(String::as_str))
    })
}

/// Gives the marked size of the local memory that the kernel's arguments ask for, or a status.
#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_localArgumentBytes(
    env: EnvUnowned,
    _: JClass,
    kernel: jlong,
) -> jlong {
    guard_value(env, "localArgumentBytes", |_| {
        let kernel = Ref::<Kernel>::resolve("kernel", kernel)?;
        let bytes = kernel.arguments.lock().local_bytes();
        Ok(MARK | bytes.min(MARK as u64 - 1) as jlong)
    })
}

/// The three arrays have an element for each parameter of the program's kernel `name`.
#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_declareKernel(
    env: EnvUnowned,
    _: JClass,
    program: jlong,
    name: JByteArray,
    spaces: JIntArray,
    type_names: JObjectArray,
    names: JObjectArray,
) -> jint {
    guard(env, "declareKernel", |java| {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let (program, count) = (Ref::<Program>::resolve("program", program)?, java.int_count(&spaces));
        let spaces = java.ints("spaces", &spaces, count)?;
        let type_names = java.byte_arrays("type_names", &type_names, count)?;
        let names = java.byte_arrays("names", &names, count)?;
        let declaration = |index: usize| Declaration {
            space: spaces[index] as u32,
            has_access: None,
            type_name: text(&type_names[index]),
            name: text(&names[index]),
        };
        // An entry has empty names for a kernel that the driver said nothing of.
        if type_names.iter().all(|type_name| !type_name.is_empty()) {
            let kernel = text(&java.bytes(&name).unwrap_or_default());
            program.declared.lock().insert(kernel, (0..count).map(declaration).collect());
        }
        Ok(())
    })
}
