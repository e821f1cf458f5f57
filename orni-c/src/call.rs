//! What every call does at the boundary: checks its pointers, and turns failures into codes.

use alloc::boxed::Box;
use core::mem::MaybeUninit;

use crate::error::{Failure, OrniCode, OrniError, Result, message};

/// Runs the `body` of a call. No panic unwinds past here.
pub(crate) fn guard(
    error: Option<&mut MaybeUninit<OrniError>>,
    body: impl FnOnce() -> Result,
) -> OrniCode {
    #[cfg(feature = "std")]
    let body = || {
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(body)).unwrap_or_else(|payload| {
            let text = payload.downcast_ref::<String>().map(String::as_str);
            let text = text.or(payload.downcast_ref::<&str>().copied());
            Err(Failure::Panic(text.unwrap_or("it panicked").to_owned()))
        })
    };
    body().map_or_else(|failure| report(&failure, error), |()| OrniCode::Ok)
}

#[cold]
fn report(failure: &Failure, error: Option<&mut MaybeUninit<OrniError>>) -> OrniCode {
    if let Some(error) = error {
        error.write(OrniError { message: message(failure) });
    }
    failure.code()
}

/// A call whose result goes to `out`. If that is null, the `body` does not run.
pub(crate) fn answer<T>(
    out: Option<&mut MaybeUninit<T>>,
    error: Option<&mut MaybeUninit<OrniError>>,
    body: impl FnOnce() -> Result<T>,
) -> OrniCode {
    guard(error, || {
        given(out, "out")?.write(body()?);
        Ok(())
    })
}

/// A call that makes a handle, which is null after a failure.
pub(crate) fn create<T>(
    out: Option<&mut MaybeUninit<Option<Box<T>>>>,
    error: Option<&mut MaybeUninit<OrniError>>,
    body: impl FnOnce() -> Result<T>,
) -> OrniCode {
    guard(error, || {
        let handle = given(out, "out")?.write(None);
        *handle = Some(Box::new(body()?));
        Ok(())
    })
}

pub(crate) fn given<T>(pointer: Option<T>, name: &'static str) -> Result<T> {
    pointer.ok_or(Failure::Null(name))
}

pub(crate) fn finite(values: &[f64], name: &'static str) -> Result {
    values.iter().all(|value| value.is_finite()).then_some(()).ok_or(Failure::NotFinite(name))
}

/// An array of up to `most` items. An empty one may be null.
///
/// # Safety
/// Unless `items` is null or `count` is over `most`, it must point to `count` items that outlive `'a`.
pub(crate) unsafe fn array<'a, T>(
    items: *const T,
    count: usize,
    most: usize,
    name: &'static str,
) -> Result<&'a [T]> {
    // Checked before any is read, since a negative count in C arrives as an enormous one.
    orni::dynamics::OutOfRange::check(name, count as f64, [0.0, most as f64], "in number")?;
    match count {
        0 => Ok(&[]),
        _ if items.is_null() => Err(Failure::Null(name)),
        // SAFETY: the caller's promise.
        _ => Ok(unsafe { core::slice::from_raw_parts(items, count) }),
    }
}

/// The bytes of a proposer's file.
///
/// # Safety
/// As for [`array()`].
pub(crate) unsafe fn proposer_bytes<'a>(bytes: *const u8, size: usize) -> Result<&'a [u8]> {
    // SAFETY: the caller's promise.
    unsafe { array(bytes, size, MAX_PROPOSER_BYTES, "proposer") }
}

pub(crate) const MAX_PROPOSER_BYTES: usize =
    orni::data::container::HEADER_BYTES + orni::data::container::MAX_RECORD_BYTES;
