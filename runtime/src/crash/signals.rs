//! Catches the signals of a hard death, and then lets each take the course that it would have.

use std::ffi::{c_int, c_void};
use std::mem::{transmute, zeroed};
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Once, OnceLock};
use std::time::Duration;

use libc::{SA_SIGINFO, SIG_DFL, SIG_IGN, SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, siginfo_t};

use super::calls::Evidence;
use super::stage::Stage;
use super::{dump, print, stack};
use crate::failure::panics;
use crate::recorder::file::{Death, State};
use crate::recorder::store::{Store, set_state};
use crate::recorder::{clock, thread};
use crate::stderr::{is_pending, without_write_signals};

/// In the order of `file::CAUSES`, which has a stack overflow first.
const SIGNALS: [c_int; 5] = [SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT];
/// A fault so near the stack pointer is an overflow.
const STACK_REACH: usize = 64 << 10;
/// The `si_code` of a fault in memory that is mapped but protected, on every Unix.
const SEGV_ACCERR: c_int = 2;

/// What each signal did before.
static PREVIOUS: OnceLock<[libc::sigaction; SIGNALS.len()]> = OnceLock::new();
static PRINTS: AtomicBool = AtomicBool::new(false);
static PAGE_BYTES: OnceLock<usize> = OnceLock::new();
/// The program has survived a signal, so its own handler is asked first from now on.
static RECOVERS: AtomicBool = AtomicBool::new(false);
static STAGE: Stage = Stage::new(|| std::thread::sleep(Duration::from_millis(1)));

/// Sets the handlers, or has that done before the next annotated call if std has yet to start:
/// std gives threads a stack for signals only if it finds no handler.
pub fn arm(prints: bool) {
    PRINTS.store(prints, Relaxed);
    if action(SIGSEGV).sa_sigaction == SIG_DFL {
        // Under the tool, an annotated allocator may be called before std starts too.
        thread::ON_FIRST_CALL.get_or_init(|| {
            || {
                if !cfg!(diagnose_tool) || action(SIGSEGV).sa_sigaction != SIG_DFL {
                    arm_once();
                }
            }
        });
    } else {
        arm_once();
    }
}

/// The process is exiting, so no signal has ended it.
pub fn outlived() {
    if STAGE.has_returned() {
        retract();
    }
}

fn arm_once() {
    static ARMED: Once = Once::new();
    ARMED.call_once(|| {
        // SAFETY: it only reads a setting.
        PAGE_BYTES.get_or_init(|| unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize);
        let previous = PREVIOUS.get_or_init(|| SIGNALS.map(action));
        SIGNALS.into_iter().zip(previous).for_each(|(signal, previous)| catch(signal, previous));
    });
}

/// The handler runs with the mask that the earlier one asked for.
fn catch(signal: c_int, previous: &libc::sigaction) {
    if previous.sa_sigaction != SIG_IGN {
        let mut ours = *previous;
        ours.sa_sigaction = handle as *const () as usize;
        ours.sa_flags |= SA_SIGINFO | libc::SA_ONSTACK;
        set_action(signal, &ours);
    }
}

unsafe extern "C" fn handle(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
    let Some(index) = SIGNALS.iter().position(|known| *known == signal) else { return };
    let Some([.., of_abort]) = PREVIOUS.get() else { return };
    let Some(previous) = PREVIOUS.get().map(|all| &all[index]) else { return };
    // SAFETY: the system, or a later handler, passes these as it got them.
    let ((code, address), pointer) = unsafe {
        let details = info.as_ref().map_or((0, 0), |info| (info.si_code, info.si_addr().addr()));
        (details, stack::interrupted_at(context))
    };
    // Linux gives signals that were sent codes up to 0, and the BSDs codes above 0x10000.
    let is_fault = signal != SIGABRT && (1..0x10000).contains(&code);
    let is_in_ring = || thread::ring().is_some_and(|ring| ring.holds(address));
    if is_fault && signal == SIGBUS && is_in_ring() && detach_page(address) {
        return;
    }
    let is_overflow =
        is_fault && index < 2 && pointer.is_some_and(|it| it.abs_diff(address) < STACK_REACH);
    let cause = if is_overflow { 0 } else { index as u8 + 1 };
    if previous.sa_sigaction == SIG_DFL {
        report(cause);
        set_action(signal, previous);
        if !is_fault {
            // SAFETY: the signal now does what it would have. A fault comes again by itself.
            unsafe { libc::raise(signal) };
        }
        return;
    }

    // Collectors and sandboxes protect pages so as to handle the faults. Other handlers may not
    // return, so the report comes before them.
    let is_protected = is_fault && signal == SIGSEGV && code == SEGV_ACCERR;
    let has_reported = (is_overflow || !is_protected && !RECOVERS.load(Relaxed)) && report(cause);
    // std answers an overflow with an abort, and its stack has no room for a second handler.
    let stands_down = has_reported && signal != SIGABRT && is_ours(SIGABRT);
    if stands_down {
        set_action(SIGABRT, of_abort);
    }
    // SAFETY: the flags tell the type of the function, which was set to handle this signal.
    unsafe {
        if previous.sa_flags & SA_SIGINFO == 0 {
            transmute::<usize, extern "C" fn(c_int)>(previous.sa_sigaction)(signal);
        } else {
            type Detailed = extern "C" fn(c_int, *mut siginfo_t, *mut c_void);
            transmute::<usize, Detailed>(previous.sa_sigaction)(signal, info, context);
        }
    }
    let comes_again = action(signal).sa_sigaction == SIG_DFL && (is_fault || is_pending(signal));
    if comes_again || signal == SIGABRT {
        report(cause);
        STAGE.note_return();
    } else if has_reported {
        RECOVERS.store(true, Relaxed);
        retract();
        if stands_down {
            catch(SIGABRT, of_abort);
        }
    }
}

/// Tells whether it did: only the first of several threads does, and the others wait for it.
#[inline(never)]
fn report(cause: u8) -> bool {
    // SAFETY: the stage admits one thread, and signals are blocked.
    let work = || unsafe { stack::on_spare_stack(&mut || without_write_signals(|| tell(cause))) };
    undisturbed(&mut || STAGE.report(work))
}

fn tell(cause: u8) {
    if panics::has_reported_its_end() {
        return set_state(State::Reported);
    }
    let ticks = Store::current().map_or(0, |_| clock::now());
    let (death, mut evidence) =
        (Death { cause, ticks, thread: thread::name().owner }, Evidence::EMPTY);
    evidence.gather();
    set_state(if dump::write(death, &evidence) { State::Reported } else { State::Died(death) });
    if PRINTS.load(Relaxed) {
        print::report(death, &evidence);
    }
}

#[inline(never)]
fn retract() {
    let take_back = || {
        dump::remove();
        set_state(State::Running);
        PRINTS.load(Relaxed).then(print::retract);
    };
    // SAFETY: the stage admits one thread, and signals are blocked.
    let work = || unsafe { stack::on_spare_stack(&mut || without_write_signals(take_back)) };
    undisturbed(&mut || STAGE.retract(work));
}

/// A file that was cut short, or a disk that is full after all, costs calls and not the program.
fn detach_page(address: usize) -> bool {
    let Some(&bytes) = PAGE_BYTES.get() else { return false };
    let page = std::ptr::without_provenance_mut(address - address % bytes);
    let flags = libc::MAP_PRIVATE | libc::MAP_ANON | libc::MAP_FIXED;
    // SAFETY: the page is part of a ring's own mapping, for which zeros are valid.
    unsafe { libc::mmap(page, bytes, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) == page }
}

/// Runs `work` with all signals blocked.
fn undisturbed(work: &mut dyn FnMut() -> bool) -> bool {
    let _errno = crate::errno::keep();
    // SAFETY: zeros are a valid set, and the calls only use the sets that they are given.
    unsafe {
        let [mut all, mut before] = zeroed::<[libc::sigset_t; 2]>();
        libc::sigfillset(&raw mut all);
        libc::pthread_sigmask(libc::SIG_SETMASK, &raw const all, &raw mut before);
        let outcome = work();
        libc::pthread_sigmask(libc::SIG_SETMASK, &raw const before, null_mut());
        outcome
    }
}

fn is_ours(signal: c_int) -> bool {
    action(signal).sa_sigaction == handle as *const () as usize
}

fn action(signal: c_int) -> libc::sigaction {
    // SAFETY: zeros are a valid action, and the call only fills it in.
    unsafe {
        let mut action = zeroed();
        libc::sigaction(signal, null(), &raw mut action);
        action
    }
}

fn set_action(signal: c_int, action: &libc::sigaction) {
    // SAFETY: each action is one that the process had, ours, or to ignore the signal.
    unsafe { libc::sigaction(signal, action, null_mut()) };
}
