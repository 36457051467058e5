//! Tells when a thread's stack is too nearly used up for a formatter of the user's to go deeper.

use std::cell::Cell;

/// Enough for several levels of `Debug` in a build without optimisation.
const RESERVE: usize = 8 << 10;

thread_local! {
    static END: Cell<Option<usize>> = const { Cell::new(None) };
}

/// The address that this thread's stack grows down to, or 0 if that is not known.
#[derive(Clone, Copy)]
pub struct StackEnd(usize);

impl StackEnd {
    #[inline]
    pub fn of_this_thread() -> Self {
        let end = END.get().unwrap_or_else(|| ask_the_system().unwrap_or(0));
        END.set(Some(end));
        Self(end)
    }

    /// Never so on another stack, such as a coroutine's.
    #[inline]
    pub fn is_near(self) -> bool {
        let here = 0_u8;
        (&raw const here).addr().wrapping_sub(self.0) < RESERVE
    }
}

#[cold]
fn ask_the_system() -> Option<usize> {
    cfg_select! {
        miri => None,
        any(target_os = "linux", target_os = "android") => {
            let mut attributes = std::mem::MaybeUninit::uninit();
            let (attributes, mut end, mut size) = (attributes.as_mut_ptr(), std::ptr::null_mut(), 0);
            // SAFETY: the attributes are read and destroyed only once the first call has filled them.
            unsafe {
                (libc::pthread_getattr_np(libc::pthread_self(), attributes) == 0).then(|| {
                    libc::pthread_attr_getstack(attributes, &mut end, &mut size);
                    libc::pthread_attr_destroy(attributes);
                    end.addr()
                })
            }
        }
        target_vendor = "apple" => {
            // SAFETY: both calls only read the record of the running thread.
            unsafe {
                let start = libc::pthread_get_stackaddr_np(libc::pthread_self()).addr();
                start.checked_sub(libc::pthread_get_stacksize_np(libc::pthread_self()))
            }
        }
        windows => {
            /// The guard pages, and what std sets aside to report an overflow.
            const UNUSABLE: usize = 32 << 10;
            #[link(name = "kernel32")]
            unsafe extern "system" {
                safe fn GetCurrentThreadStackLimits(low: &mut usize, high: &mut usize);
            }
            let (mut low, mut high) = (0, 0);
            GetCurrentThreadStackLimits(&mut low, &mut high);
            Some(low + UNUSABLE)
        }
        _ => None,
    }
}
