//! The last error of the system, which the program may be about to read.

/// Puts it back when the result is dropped. It goes before our calls to the system.
#[must_use]
pub fn keep() -> impl Sized {
    cfg_select! {
        any(unix, windows) => {
            struct Kept(::errno::Errno);

            impl Drop for Kept {
                fn drop(&mut self) {
                    ::errno::set_errno(self.0);
                }
            }

            Kept(::errno::errno())
        }
        _ => {}
    }
}
