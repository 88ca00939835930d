//! What a signal's context says and allows, by processor.

use libc::ucontext_t;

pub const CAN_STEP: bool = cfg!(target_arch = "x86_64");

#[cfg(target_arch = "x86_64")]
pub fn is_write(context: &ucontext_t) -> bool {
    const WRITE_IN_ERROR_CODE: i64 = 2;
    context.uc_mcontext.gregs[libc::REG_ERR as usize] & WRITE_IN_ERROR_CODE != 0
}

/// Has the interrupted thread raise `SIGTRAP` after each instruction, or no longer.
#[cfg(target_arch = "x86_64")]
pub fn set_stepping(context: &mut ucontext_t, steps: bool) {
    const TRAP_FLAG: i64 = 0x100;
    let flags = &mut context.uc_mcontext.gregs[libc::REG_EFL as usize];
    *flags = if steps { *flags | TRAP_FLAG } else { *flags & !TRAP_FLAG };
}

/// Linux puts the fault's syndrome among the records that follow the registers (`asm/sigcontext.h`). Without it, the
/// access counts as a write, since opening a page only for reading could repeat the fault for ever.
#[cfg(target_arch = "aarch64")]
pub fn is_write(context: &ucontext_t) -> bool {
    const RECORDS_AT: usize = 288;
    const RECORD_WORDS: usize = 4096 / 4;
    const SYNDROME: u32 = 0x4553_5201;
    const WRITE_NOT_READ: u32 = 1 << 6;
    // SAFETY: `mcontext_t` ends with these 4096 bytes, which are aligned to 16.
    let mut records: &[u32] = unsafe {
        std::slice::from_raw_parts((&raw const context.uc_mcontext).byte_add(RECORDS_AT).cast(), RECORD_WORDS)
    };
    loop {
        match *records {
            [SYNDROME, _, syndrome, ..] => return syndrome & WRITE_NOT_READ != 0,
            [kind, bytes, ..] if kind != 0 && bytes >= 4 => {
                records = records.get(bytes as usize / 4..).unwrap_or_default()
            }
            _ => return true,
        }
    }
}

#[cfg(target_arch = "aarch64")]
pub fn set_stepping(_: &mut ucontext_t, _: bool) {}
