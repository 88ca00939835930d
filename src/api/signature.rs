//! Tells the object API what a kernel takes and holds, and takes the declarations that its cache has stored.

use super::prelude::*;
use crate::driver::question::{Answer, Compilation, Question};
use crate::handle::{Class, Declaration, Kernel, MARK, Parameter, Program};
use crate::protocol::{Scalar, Takes, member_fact, parameter_fact, parameter_text};
use std::sync::Arc;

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
    let bytes = if let Class::Value(bytes) = parameter.class { bytes } else { parameter.element_bytes() };
    facts[parameter_fact::BYTES] = bytes.and_then(|bytes| bytes.try_into().ok()).unwrap_or(0);
    facts
}

fn texts_of(parameter: &Parameter) -> [String; parameter_text::COUNT] {
    let mut texts: [String; parameter_text::COUNT] = Default::default();
    texts[parameter_text::DECLARATION] = parameter.text();
    if let Some(declaration) = &parameter.declaration {
        texts[parameter_text::TYPE_NAME] = declaration.type_name.clone();
        texts[parameter_text::NAME] = declaration.name.clone();
    }
    if let Some(answer) = &parameter.answer {
        let asked = parameter.declaration.as_ref().and_then(Declaration::unknown_type);
        texts[parameter_text::ASKED_TYPE] = asked.unwrap_or_default();
        texts[parameter_text::STANDS_FOR] = answer.stands_for.clone();
    }
    texts
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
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

/// Takes what the compiler once said about the program's types. The three arrays have an element for each.
#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_declareTypes(
    env: EnvUnowned,
    _: JClass,
    program: jlong,
    sizes: JIntArray,
    names: JObjectArray,
    meanings: JObjectArray,
) -> jint {
    guard(env, "declareTypes", |java| {
        let (program, count) = (Ref::<Program>::resolve("program", program)?, java.int_count(&sizes));
        let sizes = java.ints("sizes", &sizes, count)?;
        let names = java.byte_arrays("names", &names, count)?;
        let meanings = java.byte_arrays("meanings", &meanings, count)?;
        let answer =
            |index: usize| Answer { bytes: sizes[index] as usize, offset: 0, stands_for: text(&meanings[index]) };
        let types = (0..count).map(|index| (text(&names[index]), answer(index)));
        *program.known_types.lock() = Some(Arc::new(types.collect()));
        Ok(())
    })
}

/// Asks about the types of a program that has been linked from `object` alone, whose headers are still there.
#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_learnTypes(
    env: EnvUnowned,
    _: JClass,
    program: jlong,
    object: jlong,
) -> jint {
    guard(env, "learnTypes", |_| {
        let (program, object) = (Ref::<Program>::resolve("program", program)?, Ref::resolve("object", object)?);
        if program.known_types.lock().is_none() {
            program.learn_types(&object);
        }
        Ok(())
    })
}

/// Whether a cache should keep compiled objects instead of executables.
#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_cachesObjects(_: EnvUnowned, _: JClass, context: jlong) -> jboolean {
    Ref::<Context>::find(context).is_some_and(|context| {
        let platform = context.platform();
        // With the second defect, an object is compiled without its signatures.
        platform.has(Defect::CompilesKernelsForBinaries) && !platform.has(Defect::ArgumentInfoBreaksBuilds)
    })
}

/// Compiles `source` to find the members of the struct `type_name`. Fills `facts`, and gives the built-in type of each
/// member as a `String[]`, or null after a failure.
#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_describeMembers(
    env: EnvUnowned,
    _: JClass,
    context: jlong,
    source: JByteArray,
    options: JByteArray,
    type_name: JByteArray,
    members: JObjectArray,
    facts: JIntArray,
) -> jobject {
    guard_quiet(env, "describeMembers", |java| {
        let context = Ref::<Context>::resolve("context", context)?;
        let members = java.byte_arrays("members", &members, java.int_count(&facts) / member_fact::COUNT)?;
        let members: Vec<_> = members.iter().map(|member| text(member)).collect();
        let type_name = &text(&java.bytes(&type_name).unwrap_or_default());
        let questions: Vec<_> = members.iter().map(|member| Question { type_name, member: Some(member) }).collect();
        let compilation = Compilation {
            context: context.raw(),
            devices: context.devices.iter().map(|device| device.raw()).collect(),
            source: java.bytes(&source).unwrap_or_default(),
            options: java.bytes(&options).unwrap_or_default(),
        };
        // SAFETY: the context is pinned, and with it its devices.
        let answers = unsafe { compilation.ask(&questions) }?;
        let facts_of = |answer: &Option<Answer>| {
            let mut facts = [0; member_fact::COUNT];
            if let Some(answer) = answer {
                facts[member_fact::OFFSET] = answer.offset as jint;
                facts[member_fact::BYTES] = answer.bytes as jint;
            }
            facts
        };
        java.store_ints(&facts, &answers.iter().flat_map(facts_of).collect::<Vec<_>>());
        java.new_strings(answers.iter().map(|answer| answer.as_ref().map_or("", |answer| &answer.stands_for)))
    })
}
