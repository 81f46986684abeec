//! Starts a helper process that does not outlive pleat.

use std::io;
use std::process::{Child, Command};

/// The caller's thread has to wait for the child: Linux ends it when that thread ends, however that happens.
pub fn spawn(command: &mut Command) -> io::Result<Child> {
    #[cfg(target_os = "linux")]
    {
        use std::os::unix::process::CommandExt;
        // SAFETY: between `fork` and `exec` this makes one system call, and allocates nothing.
        unsafe {
            command.pre_exec(
                || match libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL) {
                    0 => Ok(()),
                    _ => Err(io::Error::last_os_error()),
                },
            );
        }
    }
    command.spawn()
}
