//! Helper processes, such as a solver or Python, which must not outlive pleat.

use std::io;
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;
use wait_timeout::ChildExt;

/// How often a wait looks whether it should go on.
const POLLING_INTERVAL: Duration = Duration::from_millis(50);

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

/// Waits for `child` to end. If `should_stop` says so first, the child is killed and there is no status.
pub fn wait_unless(
    mut child: Child,
    should_stop: impl Fn() -> io::Result<bool>,
) -> io::Result<Option<ExitStatus>> {
    loop {
        if let Some(status) = child.wait_timeout(POLLING_INTERVAL)? {
            return Ok(Some(status));
        }
        if should_stop()? {
            kill(child)?;
            return Ok(None);
        }
    }
}

/// Ends `child`, and waits so that it leaves no zombie.
pub fn kill(mut child: Child) -> io::Result<()> {
    child.kill()?;
    child.wait()?;
    Ok(())
}
