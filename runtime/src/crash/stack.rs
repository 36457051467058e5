//! The machine stack. The one that std gives a handler has only a few kilobytes to spare.

use std::ffi::c_void;

/// The stack pointer of the code that the signal interrupted, where we know how to read it.
///
/// # Safety
///
/// `context` is null, or what the system passed to a handler.
pub unsafe fn interrupted_at(context: *mut c_void) -> Option<usize> {
    cfg_select! {
        all(any(target_os = "linux", target_os = "macos"), any(target_arch = "x86_64", target_arch = "aarch64")) => {
            // SAFETY: the system passes a `ucontext_t`, whose pointers are valid during the handler.
            let pointer = unsafe {
                let machine = &context.cast::<libc::ucontext_t>().as_ref()?.uc_mcontext;
                cfg_select! {
                    all(target_os = "linux", target_arch = "x86_64") => machine.gregs[libc::REG_RSP as usize],
                    target_os = "linux" => machine.sp,
                    target_arch = "x86_64" => (**machine).__ss.__rsp,
                    _ => (**machine).__ss.__sp,
                }
            };
            Some(pointer as usize)
        }
        _ => {
            let _ = context;
            None
        }
    }
}

/// Runs `work` with room to spare. On other processors than these two, it does not run.
///
/// # Safety
///
/// No other thread is in this function, and all signals are blocked.
pub unsafe fn on_spare_stack(mut work: &mut dyn FnMut()) {
    /// It is never touched before a crash, so it takes no memory.
    static mut SPARE: [u128; 32 << 10] = [0; _];

    extern "C" fn run(work: *mut &mut dyn FnMut()) {
        // SAFETY: the pointer is to the parameter of the function around this one.
        unsafe { (*work)() };
    }

    let (top, work) = ((&raw mut SPARE).wrapping_add(1), &raw mut work);
    // SAFETY: `top` is the aligned end of memory that only this thread uses. The old stack pointer
    // waits in a register that callees preserve, and `run` does not unwind.
    #[allow(unused_unsafe, reason = "other processors have no assembly here")]
    unsafe {
        cfg_select! {
            target_arch = "x86_64" => std::arch::asm!(
                "mov r12, rsp", "mov rsp, {top}", "call {run}", "mov rsp, r12",
                top = in(reg) top, run = sym run, in("rdi") work, out("r12") _, clobber_abi("C"),
            ),
            target_arch = "aarch64" => std::arch::asm!(
                "mov x20, sp", "mov sp, {top}", "bl {run}", "mov sp, x20",
                top = in(reg) top, run = sym run, in("x0") work, out("x20") _, clobber_abi("C"),
            ),
            _ => _ = (top, work, run),
        }
    }
}
