//! The function table against `opencl3`, which reaches the same driver by its own way.

#![allow(dead_code, unused_imports, unused_macros)]

#[macro_use]
#[path = "../src/error.rs"]
mod error;
#[macro_use]
#[path = "../src/driver/mod.rs"]
mod driver;
#[path = "../src/status.rs"]
mod status;

use driver::{At, DeviceFacts, Direction, Info, OwnedQueue, Subject, cl};
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::Device;
use opencl3::memory::{Buffer, ClMem};

fn first_device() -> Device {
    let platforms = opencl3::platform::get_platforms().expect("a driver is installed");
    Device::new(platforms[0].get_devices(cl::CL_DEVICE_TYPE_ALL).unwrap()[0])
}

/// One test, since not every driver is thread-safe.
#[test]
fn both_clients_see_the_same_device_and_the_same_bytes() {
    let device = first_device();
    // SAFETY: a root device is valid for ever.
    let facts = DeviceFacts::ask(unsafe { Info::new(Subject::Device(device.id())) }).unwrap();
    assert_eq!(facts.name, device.name().unwrap());
    assert_eq!(facts.local_memory, device.local_mem_size().unwrap());
    assert_eq!(facts.has_images, device.image_support().unwrap());

    let context = Context::from_device(&device).unwrap();
    let (mut written, mut read) = (*b"ochre", [0u8; 5]);
    // SAFETY: the handles outlive their use, both transfers block, and the range lies within the buffer.
    unsafe {
        let buffer = Buffer::<u8>::create(&context, cl::CL_MEM_READ_WRITE, 8, std::ptr::null_mut()).unwrap();
        let ours = OwnedQueue::new(context.get(), device.id()).unwrap();
        let write = |at: At| at.transfer(Direction::FromHost, buffer.get(), 3, 5, written.as_mut_ptr().cast());
        At::bare(ours.raw()).with_event(write).and_then(|event| event.wait()).unwrap();
        let theirs = CommandQueue::create_default(&context, 0).unwrap();
        theirs.enqueue_read_buffer(&buffer, cl::CL_TRUE, 3, &mut read, &[]).unwrap();
    }
    assert_eq!(read, written);
}
