//! The start of the crate in which polyc wraps a program's crates. One build of it serves both processors: the
//! functions that it declares are supplied when its LLVM IR is finished for each.
#![no_std]
#![allow(warnings)]

use core::fmt::{self, Write};
use core::panic::PanicInfo;

/// Ends the cell. It takes the context, the file's name, the line, the column and the message.
type Fail = unsafe extern "C" fn(*const u8, *const u8, usize, u32, u32, *const u8, usize) -> !;

extern "C" {
    fn poly_rust_is_on_cpu() -> bool;
    /// Notes the first argument of the entry that is running, which `poly_rust_context` then gives.
    fn poly_rust_enter(context: *const u8);
    fn poly_rust_context() -> *const u8;
    /// The GPU's `Fail`. On the CPU, the context starts with one.
    fn poly_rust_fail(
        context: *const u8,
        file: *const u8,
        file_size: usize,
        line: u32,
        column: u32,
        message: *const u8,
        message_size: usize,
    ) -> !;
}

struct Message {
    bytes: [u8; 1024],
    size: usize,
}

impl Write for Message {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let end = self.size + text.len();
        self.bytes.get_mut(self.size..end).ok_or(fmt::Error)?.copy_from_slice(text.as_bytes());
        self.size = end;
        Ok(())
    }
}

#[panic_handler]
fn panic(info: &PanicInfo) -> ! {
    let (file, line, column) = info.location().map_or(("", 0, 0), |at| (at.file(), at.line(), at.column()));
    unsafe {
        let context = poly_rust_context();
        if poly_rust_is_on_cpu() {
            let mut message = Message { bytes: [0; 1024], size: 0 };
            let _ = write!(message, "{}", info.message());
            let fail = *context.cast::<Fail>();
            fail(context, file.as_ptr(), file.len(), line, column, message.bytes.as_ptr(), message.size)
        }
        // Formatting calls through pointers, which would cost the whole kernel registers and a stack.
        let message = info.message().as_str().unwrap_or("");
        poly_rust_fail(context, file.as_ptr(), file.len(), line, column, message.as_ptr(), message.len())
    }
}
