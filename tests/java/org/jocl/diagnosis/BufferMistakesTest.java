package org.jocl.diagnosis;

import static dev.ochre.testing.Checks.direct;
import static dev.ochre.testing.Checks.xyz;
import static org.jocl.CL.*;

import java.util.List;
import org.jocl.*;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

class BufferMistakesTest extends Mistakes {
    @TestFactory
    List<DynamicTest> firstUseOfAnOversizedBuffer() {
        String cause = "… 1125899906842624 bytes, but the device allows at most …";
        cl_command_queue queue = device.queue();
        cl_mem small = device.buffer(64);
        long[] zero = xyz(0, 0, 0);
        long[] region = xyz(4, 1, 1);
        return List.of(
                in("copy", rejected(cause, () -> {
                    clEnqueueCopyBuffer(queue, buffer(0, 1L << 50, null), small, 0, 0, 4, 0, null, null);
                })),
                in("rectangle", rejected(cause, () -> {
                    cl_mem huge = buffer(0, 1L << 50, null);
                    clEnqueueCopyBufferRect(queue, huge, small, zero, zero, region, 0, 0, 0, 0, 0, null, null);
                })));
    }

    @TestFactory
    List<DynamicTest> creation() {
        long limit = device.number(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
        Pointer host = Pointer.to(new byte[64]);
        return List.of(
                rejected(
                        "… 1125899906842624 bytes, but the device allows at most " + limit
                                + " (CL_DEVICE_MAX_MEM_ALLOC_SIZE)",
                        // Some drivers allocate at first use.
                        () -> device.readBytes(buffer(0, 1L << 50, null), 4)),
                rejected(
                        "flags has CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY, which exclude each other",
                        () -> buffer(CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 64, null)),
                rejected(
                        "flags has CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS, which exclude each other",
                        () -> buffer(CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS, 64, null)),
                rejected(
                        "flags has the bits 0x200000000000, which are not cl_mem_flags",
                        () -> buffer(UNKNOWN_BIT, 64, null)),
                rejected(
                        "flags has CL_MEM_SVM_ATOMICS, which a buffer cannot have",
                        () -> buffer(CL_MEM_SVM_ATOMICS, 64, null)),
                in("clCreateBuffer", refused(CL_INVALID_BUFFER_SIZE, "size is 0", () -> buffer(0, 0, null))),
                refused(
                        CL_INVALID_VALUE,
                        "flags has CL_MEM_USE_HOST_PTR, which excludes CL_MEM_COPY_HOST_PTR and CL_MEM_ALLOC_HOST_PTR",
                        () -> buffer(CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, 64, host)),
                refused(
                        CL_INVALID_HOST_PTR,
                        "host_ptr is given, but flags has neither CL_MEM_USE_HOST_PTR nor CL_MEM_COPY_HOST_PTR",
                        () -> buffer(0, 64, host)),
                refused(
                        CL_INVALID_HOST_PTR,
                        "flags has CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR, but host_ptr is null",
                        () -> buffer(CL_MEM_COPY_HOST_PTR, 64, null)),
                refused(
                        CL_INVALID_HOST_PTR,
                        "host_ptr has 64 bytes left, but the new object needs 65",
                        () -> buffer(CL_MEM_COPY_HOST_PTR, 65, host)));
    }

    @TestFactory
    List<DynamicTest> properties() {
        device.assumeVersion(3, 0);
        return List.of(
                rejected(
                        "properties has the key 0x7777, which is not a known cl_mem_properties",
                        () -> bufferWith(UNKNOWN_KEY, 1)),
                refused(
                        CL_INVALID_DEVICE,
                        "properties lists 0x2a, which is not a live device",
                        () -> bufferWith(CL_MEM_DEVICE_HANDLE_LIST_KHR, 42)));
    }

    @TestFactory
    List<DynamicTest> subBuffers() {
        cl_mem parent = buffer(CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY, 1024, null);
        long alignment = device.number(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
        return List.of(
                rejected(
                        "origin 4 is not a multiple of " + alignment + " bytes (CL_DEVICE_MEM_BASE_ADDR_ALIGN)",
                        () -> slice(parent, 0, 4, 8)),
                rejected(
                        "flags has CL_MEM_READ_WRITE, but the parent has CL_MEM_READ_ONLY",
                        () -> slice(parent, CL_MEM_READ_WRITE, 0, 8)),
                rejected(
                        "flags has CL_MEM_HOST_WRITE_ONLY, but the parent has CL_MEM_HOST_READ_ONLY",
                        () -> slice(parent, CL_MEM_HOST_WRITE_ONLY, 0, 8)),
                rejected(
                        "flags has CL_MEM_ALLOC_HOST_PTR, which a sub-buffer cannot have",
                        () -> slice(parent, CL_MEM_ALLOC_HOST_PTR, 0, 8)),
                refused(
                        CL_INVALID_VALUE,
                        "buffer has 1024 bytes, but the call needs 8 bytes at offset 1024",
                        () -> slice(parent, 0, 1024, 8)),
                refused(CL_INVALID_VALUE, "origin is negative (-128)", () -> slice(parent, 0, -128, 8)),
                in("clCreateSubBuffer", refused(CL_INVALID_BUFFER_SIZE, "size is 0", () -> slice(parent, 0, 0, 0))),
                refused(
                        CL_INVALID_MEM_OBJECT,
                        "buffer is made from another buffer, so it cannot have sub-buffers",
                        () -> slice(slice(parent, 0, 0, 16), 0, 0, 8)),
                refused(
                        CL_INVALID_VALUE,
                        "buffer_create_type is 0x1, not CL_BUFFER_CREATE_TYPE_REGION",
                        () -> clCreateSubBuffer(parent, 0, 1, new cl_buffer_region(0, 8), null)));
    }

    @TestFactory
    List<DynamicTest> transfers() {
        cl_mem buffer = device.buffer(256);
        cl_mem foreign = device.own(clCreateBuffer(device.newContext(), 0, 256, null, null));
        Pointer host = Pointer.to(new byte[512]);
        return List.of(
                in(
                        "clEnqueueReadBuffer",
                        rejected("the size is 0, which this driver does not accept", () -> read(buffer, 0, 0, host))),
                in(
                        "clEnqueueCopyBuffer",
                        rejected(
                                "the size is 0, which this driver does not accept",
                                () -> clEnqueueCopyBuffer(
                                        device.queue(), buffer, device.buffer(8), 0, 0, 0, 0, null, null))),
                refused(
                        CL_INVALID_VALUE,
                        "ptr has 64 bytes left, but the read needs 256",
                        () -> read(buffer, 0, 256, Pointer.to(new float[16]))),
                refused(
                        CL_INVALID_VALUE,
                        "ptr has the byte offset -4, outside its 512 bytes",
                        () -> read(buffer, 0, 8, host.withByteOffset(-4))),
                refused(
                        CL_INVALID_VALUE,
                        "ptr is read-only, but the read would be stored in it",
                        () -> read(buffer, 0, 8, Pointer.to(direct(8).asReadOnlyBuffer()))),
                refused(
                        CL_INVALID_VALUE,
                        "ptr points to handles, which only a query for handles may fill",
                        () -> read(buffer, 0, 8, Pointer.to(new cl_mem()))),
                refused(
                        CL_INVALID_VALUE,
                        "buffer has 256 bytes, but the call needs 200 bytes at offset 100",
                        () -> read(buffer, 100, 200, host)),
                refused(CL_INVALID_VALUE, "offset is negative (-1)", () -> read(buffer, -1, 8, host)),
                refused(
                        CL_INVALID_CONTEXT,
                        "buffer and command_queue belong to different contexts",
                        () -> read(foreign, 0, 8, host)),
                refused(
                        CL_INVALID_OPERATION,
                        "buffer was created with CL_MEM_HOST_WRITE_ONLY, so the host cannot read it",
                        () -> read(buffer(CL_MEM_HOST_WRITE_ONLY, 8, null), 0, 8, host)),
                refused(
                        CL_MEM_COPY_OVERLAP,
                        "the source (bytes 0..16) and the destination (bytes 8..24) overlap in one buffer",
                        () -> clEnqueueCopyBuffer(device.queue(), buffer, buffer, 0, 8, 16, 0, null, null)),
                rejected(
                        "flags has the bits 0x200000000000, which are not cl_mem_migration_flags",
                        () -> clEnqueueMigrateMemObjects(
                                device.queue(), 1, new cl_mem[] {buffer}, UNKNOWN_BIT, 0, null, null)),
                refused(
                        CL_INVALID_CONTEXT,
                        "mem_objects[1] and command_queue belong to different contexts",
                        () -> clEnqueueMigrateMemObjects(
                                device.queue(), 2, new cl_mem[] {buffer, foreign}, 0, 0, null, null)));
    }

    @TestFactory
    List<DynamicTest> rectangles() {
        cl_mem buffer = device.buffer(1024);
        return List.of(
                rejected(
                        "the regions of size [8, 2, 1] at [0, 0, 0] and [4, 1, 0] overlap in one buffer",
                        () -> copyRect(buffer, xyz(4, 1, 0), xyz(8, 2, 1), 16, 16)),
                rejected(
                        "within one buffer the pitches must agree, but the source has [16, 32] and the destination"
                                + " [32, 64]",
                        () -> copyRect(buffer, xyz(0, 8, 0), xyz(8, 2, 1), 16, 32)),
                refused(
                        CL_INVALID_VALUE,
                        "region [8, 0, 1] has a 0; an unused dimension is 1",
                        () -> copyRect(buffer, xyz(0, 8, 0), xyz(8, 0, 1), 16, 16)),
                refused(
                        CL_INVALID_VALUE,
                        "src_row_pitch is 4, but a row has 8 bytes",
                        () -> copyRect(buffer, xyz(0, 8, 0), xyz(8, 2, 1), 4, 16)),
                refused(
                        CL_INVALID_VALUE,
                        "src_row_pitch (-4) or src_slice_pitch (0) is negative",
                        () -> copyRect(buffer, xyz(0, 8, 0), xyz(8, 2, 1), -4, 16)),
                refused(
                        CL_INVALID_VALUE,
                        "origin … overflow with dst_row_pitch 16 and dst_slice_pitch 0",
                        () -> copyRect(buffer, xyz(0, Long.MAX_VALUE, 0), xyz(8, 2, 1), 16, 16)),
                refused(
                        CL_INVALID_VALUE,
                        "region has 2 elements, but the call needs 3",
                        () -> copyRect(buffer, xyz(0, 8, 0), new long[] {8, 2}, 16, 16)));
    }

    @TestFactory
    List<DynamicTest> fillsAndMaps() {
        cl_mem buffer = device.buffer(64);
        Pointer pattern = Pointer.to(new int[4]);
        return List.of(
                refused(
                        CL_INVALID_VALUE,
                        "pattern_size is 3, not one of 1, 2, 4, 8, 16, 32, 64 and 128",
                        () -> clEnqueueFillBuffer(device.queue(), buffer, pattern, 3, 0, 6, 0, null, null)),
                refused(
                        CL_INVALID_VALUE,
                        "offset (2) is not a multiple of pattern_size (4)",
                        () -> clEnqueueFillBuffer(device.queue(), buffer, pattern, 4, 2, 8, 0, null, null)),
                refused(
                        CL_INVALID_VALUE,
                        "the map flags 0x5 are neither …",
                        () -> map(buffer, CL_MAP_READ | CL_MAP_WRITE_INVALIDATE_REGION, 8)),
                refused(CL_INVALID_VALUE, "cb is 0", () -> map(buffer, CL_MAP_READ, 0)),
                refused(
                        CL_INVALID_VALUE,
                        "a ByteBuffer cannot hold 4294967312 bytes; map at most 2147483647 at a time",
                        () -> map(buffer, CL_MAP_READ, (4L << 30) + 16)),
                refused(
                        CL_INVALID_VALUE,
                        "mapped_ptr is not an open mapping of memobj",
                        () -> clEnqueueUnmapMemObject(device.queue(), buffer, direct(8), 0, null, null)),
                refused(
                        CL_INVALID_MEM_OBJECT,
                        "pipe is a buffer, not a pipe",
                        () -> clGetPipeInfo(buffer, CL_PIPE_PACKET_SIZE, 4, pattern, null)));
    }

    @TestFactory
    List<DynamicTest> pipes() {
        device.assume(device.hasPipes(), "pipes");
        long limit = device.number(CL_DEVICE_PIPE_MAX_PACKET_SIZE);
        return List.of(
                rejected(
                        "pipe_packet_size is 1073741824, but the device allows at most " + limit,
                        () -> device.own(clCreatePipe(device.context(), 0, 1 << 30, 1, null, null))),
                rejected(
                        "flags has CL_MEM_READ_ONLY, which a pipe cannot have",
                        () -> device.own(clCreatePipe(device.context(), CL_MEM_READ_ONLY, 4, 1, null, null))),
                rejected(
                        "properties must be empty: OpenCL defines none for pipes",
                        () -> device.own(clCreatePipe(
                                device.context(),
                                0,
                                4,
                                1,
                                with(new cl_pipe_properties(), cl_pipe_properties::addProperty, UNKNOWN_KEY, 1),
                                null))),
                refused(
                        CL_INVALID_PIPE_SIZE,
                        "pipe_packet_size (0) and pipe_max_packets (1) must be positive",
                        () -> clCreatePipe(device.context(), 0, 0, 1, null, null)));
    }

    @TestFactory
    List<DynamicTest> sharedVirtualMemory() {
        Pointer block = device.svm(64);
        return List.of(
                in(
                        "clSVMAlloc",
                        rejected(
                                "size is 1125899906842624 bytes, but the device allows at most …",
                                () -> allocate(CL_MEM_READ_WRITE, 1L << 50, 0))),
                rejected(
                        "flags has CL_MEM_SVM_ATOMICS without CL_MEM_SVM_FINE_GRAIN_BUFFER",
                        () -> allocate(CL_MEM_SVM_ATOMICS, 64, 0)),
                rejected(
                        "flags has CL_MEM_COPY_HOST_PTR, which shared virtual memory cannot have",
                        () -> allocate(CL_MEM_COPY_HOST_PTR, 64, 0)),
                rejected(
                        "the driver refused 64 bytes with flags CL_MEM_READ_WRITE and alignment 1048576",
                        () -> allocate(CL_MEM_READ_WRITE, 64, 1 << 20)),
                rejected(
                        "size (64) must be positive, and alignment (3) 0 or a power of two",
                        () -> allocate(CL_MEM_READ_WRITE, 64, 3)),
                refused(
                        CL_MEM_COPY_OVERLAP,
                        "dst_ptr and src_ptr are 8 bytes apart, so 16 bytes overlap",
                        () -> clEnqueueSVMMemcpy(
                                device.queue(), true, block, block.withByteOffset(8), 16, 0, null, null)),
                refused(
                        CL_INVALID_VALUE,
                        "svm_ptr is not shared memory of this context",
                        () -> clEnqueueSVMMap(
                                device.queue(), true, CL_MAP_READ, Pointer.to(new byte[8]), 8, 0, null, null)),
                refused(
                        CL_INVALID_VALUE,
                        "… points into a block, not to its start",
                        () -> clEnqueueSVMFree(
                                device.queue(), 1, new Pointer[] {block.withByteOffset(8)}, null, null, 0, null, null)),
                refused(
                        CL_INVALID_VALUE,
                        "svm_pointers has one block twice",
                        () -> clEnqueueSVMFree(
                                device.queue(), 2, new Pointer[] {block, block}, null, null, 0, null, null)));
    }

    @TestFactory
    List<DynamicTest> unifiedSharedMemory() {
        device.assumeExtension("cl_intel_unified_shared_memory");
        return List.of(
                in(
                        "clHostMemAllocINTEL",
                        rejected(
                                "size is 1125899906842624 bytes, but the device allows at most …",
                                () -> allocateUnified(1L << 50, 0))),
                rejected(
                        "properties has the key 0x7777, which is not a known cl_mem_properties_intel",
                        () -> allocateUnified(64, 0, UNKNOWN_KEY, 1)),
                refused(CL_INVALID_VALUE, "alignment is 3, not 0 or a power of two", () -> allocateUnified(64, 3)));
    }

    private cl_mem buffer(long flags, long size, Pointer host) {
        return device.own(clCreateBuffer(device.context(), flags, size, host, null));
    }

    private void bufferWith(long... words) {
        device.own(clCreateBufferWithProperties(
                device.context(),
                with(new cl_mem_properties(), cl_mem_properties::addProperty, words),
                0,
                64,
                null,
                null));
    }

    private cl_mem slice(cl_mem parent, long flags, long origin, long size) {
        return device.own(clCreateSubBuffer(
                parent, flags, CL_BUFFER_CREATE_TYPE_REGION, new cl_buffer_region(origin, size), null));
    }

    private void read(cl_mem buffer, long offset, long size, Pointer host) {
        clEnqueueReadBuffer(device.queue(), buffer, true, offset, size, host, 0, null, null);
    }

    private void copyRect(cl_mem buffer, long[] to, long[] region, long fromPitch, long toPitch) {
        clEnqueueCopyBufferRect(
                device.queue(), buffer, buffer, xyz(0, 0, 0), to, region, fromPitch, 0, toPitch, 0, 0, null, null);
    }

    private void map(cl_mem buffer, long flags, long size) {
        clEnqueueMapBuffer(device.queue(), buffer, true, flags, 0, size, 0, null, null, null);
    }

    private void allocate(long flags, long size, int alignment) {
        clSVMFree(device.context(), clSVMAlloc(device.context(), flags, size, alignment));
    }

    private void allocateUnified(long size, int alignment, long... words) {
        cl_mem_properties_intel properties =
                with(new cl_mem_properties_intel(), cl_mem_properties_intel::addProperty, words);
        clMemFreeINTEL(device.context(), clHostMemAllocINTEL(device.context(), properties, size, alignment, null));
    }
}
