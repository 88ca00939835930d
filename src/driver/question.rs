//! Asks the compiler about types, without a launch.
//!
//! A copy of the source is built with one more kernel for each question. The answer is that kernel's required
//! work-group size, which the compiler works out and the driver reports.

use super::{Info, Raw, Subject, cl};
use crate::error::Result;
use std::ffi::CString;
use std::fmt::Write;
use std::ptr::null_mut;

/// The scalars that need no extension.
const SCALARS: [&str; 9] = ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float"];
const WIDTHS: [&str; 6] = ["", "2", "3", "4", "8", "16"];
const HAS_QUEUES: &str = "__OPENCL_C_VERSION__ == 200 || defined(__opencl_c_device_enqueue)";

/// A type, or one of its members.
#[derive(Clone, Copy)]
pub struct Question<'t> {
    /// With a `*` in front, what that pointer type points to.
    pub type_name: &'t str,
    /// Such as `position.x` or `corners[0].x`.
    pub member: Option<&'t str>,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Answer {
    pub bytes: usize,
    /// Where a member starts; 0 for a type.
    pub offset: usize,
    /// The built-in type that it is, such as `float4` or `sampler_t`; empty for any other.
    pub stands_for: String,
}

impl Question<'_> {
    /// Drivers describe a type that has no name in words, which are not code.
    fn is_code(self) -> bool {
        let is_made_of = |text: &str, signs: &str| {
            !text.is_empty() && text.chars().all(|letter| letter.is_alphanumeric() || signs.contains(letter))
        };
        is_made_of(self.name(), "_$ []") && self.member.is_none_or(|member| is_made_of(member, "_.[]"))
    }

    fn name(&self) -> &str {
        self.type_name.strip_prefix('*').unwrap_or(self.type_name)
    }

    /// The driver's name for the type has been through the preprocessor already.
    fn undefine_words(self) -> String {
        let words = self.name().split([' ', '[', ']']).filter(|word| word.starts_with(|it: char| !it.is_numeric()));
        words.flat_map(|word| ["#undef ", word, "\n"]).collect()
    }

    /// One line.
    fn kernel(self, index: usize) -> String {
        let name = self.name();
        let whole = if name == self.type_name { name.to_owned() } else { format!("__typeof__(*({name}) 0)") };
        let (asked, offset) = match self.member {
            Some(member) => (
                format!("__typeof__(((__typeof__({whole})*) 0)->{member})"),
                format!("__builtin_offsetof({whole}, {member})"),
            ),
            None => (whole, "0".to_owned()),
        };
        // No size may be 0, and the kernel has a parameter because of `Defect::ArgumentInfoBreaksBuilds`.
        format!(
            "__kernel __attribute__((reqd_work_group_size(1 + sizeof({asked}), 1 + {offset}, \
             1 + OCHRE_NUMBER_OF({asked})))) void {}(int ochre_unused) {{}}\n",
            kernel_name(index)
        )
    }
}

/// The built-in types, each with the condition under which it exists.
fn built_in_types() -> Vec<(String, &'static str)> {
    let family = |scalar: &'static str, condition| WIDTHS.map(|width| (format!("{scalar}{width}"), condition));
    let mut types: Vec<_> = SCALARS.into_iter().flat_map(|scalar| family(scalar, "1")).collect();
    types.extend(family("double", "defined(cl_khr_fp64) || defined(__opencl_c_fp64)"));
    types.extend(family("half", "defined(cl_khr_fp16)").into_iter().skip(1));
    types.extend(["half", "signed char", "sampler_t"].map(|name| (name.to_owned(), "1")));
    types.push(("queue_t".to_owned(), HAS_QUEUES));
    types
}

fn kernel_name(index: usize) -> String {
    format!("ochre_question_{index}")
}

/// Defines `OCHRE_NUMBER_OF(T)`: 1 more than the type's index in [`built_in_types`], or else 0.
fn preamble() -> String {
    let mut text = String::from("\n\n");
    // Code that is shared with the host defines some of these away.
    for word in ["__attribute__", "__kernel", "__typeof__", "void"] {
        let _ = writeln!(text, "#undef {word}");
    }
    for extension in ["cl_khr_fp64", "cl_khr_fp16"] {
        let _ = writeln!(text, "#ifdef {extension}\n#pragma OPENCL EXTENSION {extension} : enable\n#endif");
    }
    let mut choice = String::new();
    for (index, (name, condition)) in built_in_types().iter().enumerate() {
        // Programs do define such names, as in `#define float double`.
        let word = name.split(' ').next().unwrap_or(name);
        let _ = writeln!(text, "#undef {word}\n#if {condition}");
        let _ = writeln!(text, "#define OCHRE_IS_{index}(T) __builtin_types_compatible_p(T, {name})");
        let _ = writeln!(text, "#else\n#define OCHRE_IS_{index}(T) 0\n#endif");
        let _ = write!(choice, "OCHRE_IS_{index}(T) ? {} : ", index + 1);
    }
    let _ = writeln!(text, "#define OCHRE_NUMBER_OF(T) ({choice}0)");
    text
}

fn line_breaks(text: &[u8]) -> usize {
    let ends_line = |at: usize| text[at] == b'\n' || text[at] == b'\r' && text.get(at + 1) != Some(&b'\n');
    (0..text.len()).filter(|&at| ends_line(at)).count()
}

struct OwnedProgram(Raw);

impl Drop for OwnedProgram {
    fn drop(&mut self) {
        // SAFETY: the reference is ours.
        let _ = unsafe { call!(clReleaseProgram(self.0)) };
    }
}

enum Outcome {
    Answered(Vec<Option<Answer>>),
    /// For each question, whether the log has an error in its line: the type is incomplete, or lacks the member.
    Failed(Vec<bool>),
}

/// What is compiled, and for which devices.
pub struct Compilation {
    pub context: Raw,
    pub devices: Vec<Raw>,
    pub source: Vec<u8>,
    pub options: Vec<u8>,
}

impl Compilation {
    /// An answer for each question; none where the compiler refuses it, or where the devices disagree.
    ///
    /// # Safety
    /// The context and its devices must be valid.
    pub unsafe fn ask(&self, questions: &[Question]) -> Result<Vec<Option<Answer>>> {
        let mut answers = vec![None; questions.len()];
        let mut open: Vec<_> = questions.iter().copied().enumerate().filter(|(_, it)| it.is_code()).collect();
        while !open.is_empty() {
            // SAFETY: passed on to the caller.
            match unsafe { self.attempt(&open) }? {
                Outcome::Answered(found) => {
                    open.iter().zip(found).for_each(|(&(index, _), answer)| answers[index] = answer);
                    break;
                }
                Outcome::Failed(blamed) if blamed.contains(&true) => {
                    open = open.into_iter().zip(blamed).filter_map(|(it, blamed)| (!blamed).then_some(it)).collect();
                }
                Outcome::Failed(_) => break,
            }
        }
        Ok(answers)
    }

    /// # Safety
    /// As for [`Self::ask`].
    unsafe fn attempt(&self, questions: &[(usize, Question)]) -> Result<Outcome> {
        let mut source = [&self.source, preamble().as_bytes()].concat();
        source.extend(questions.iter().flat_map(|(_, question)| question.undefine_words().into_bytes()));
        // Some logs follow `#line` and others do not, so it states the true number.
        let first_line = line_breaks(&source) + 2;
        source.extend(format!("#line {first_line}\n").bytes());
        source.extend(questions.iter().flat_map(|&(index, question)| question.kernel(index).into_bytes()));
        let (mut start, length) = (source.as_ptr().cast(), source.len());
        // Under `-Werror`, a warning about the added code would fail the build.
        let options = CString::new([b"-w ", &self.options[..]].concat()).unwrap_or_default();
        let (count, devices) = (self.devices.len() as u32, self.devices.as_ptr());
        // SAFETY: the caller vouches for the context and the devices, the source has its length, and the copy is ours.
        unsafe {
            let copy = OwnedProgram(create!(clCreateProgramWithSource(self.context, 1, &raw mut start, &length))?);
            match call!(clBuildProgram(copy.0, count, devices, options.as_ptr(), None, null_mut())) {
                Ok(()) => {
                    let answers = questions.iter().map(|&(index, _)| self.answer(&copy, index));
                    answers.collect::<Result<_>>().map(Outcome::Answered)
                }
                Err(error) if error.status() == Some(cl::CL_BUILD_PROGRAM_FAILURE) => {
                    let log =
                        |&device| Info::new(Subject::Build { program: copy.0, device }).text(cl::CL_PROGRAM_BUILD_LOG);
                    let log = self.devices.iter().map(log).collect::<Result<Vec<_>>>()?.join("\n");
                    let errors: String = log.lines().filter(|line| line.contains("error")).collect();
                    let lines = first_line..first_line + questions.len();
                    Ok(Outcome::Failed(lines.map(|line| errors.contains(&format!(":{line}:"))).collect()))
                }
                Err(error) => Err(error),
            }
        }
    }

    /// # Safety
    /// As for [`Self::ask`].
    unsafe fn answer(&self, copy: &OwnedProgram, index: usize) -> Result<Option<Answer>> {
        let name = CString::new(kernel_name(index)).expect("it has no NUL");
        // SAFETY: the caller vouches for the devices, and the kernel is ours until its release.
        let sizes: Vec<Vec<usize>> = unsafe {
            let kernel = create!(clCreateKernel(copy.0, name.as_ptr()))?;
            let ask =
                |&device| Info::new(Subject::WorkGroup { kernel, device }).list(cl::CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
            let sizes = self.devices.iter().map(ask).collect::<Result<_>>();
            call!(clReleaseKernel(kernel)).and(sizes)?
        };
        let Some(&[bytes @ (1..), offset @ (1..), number @ (1..)]) = sizes.first().map(Vec::as_slice) else {
            return Ok(None);
        };
        let built_in = number.checked_sub(2).and_then(|index| built_in_types().into_iter().nth(index));
        let stands_for = built_in.map(|(name, _)| name.replace("signed ", "")).unwrap_or_default();
        let is_agreed = sizes.iter().all(|other| *other == sizes[0]);
        Ok(is_agreed.then_some(Answer { bytes: bytes - 1, offset: offset - 1, stands_for }))
    }
}
