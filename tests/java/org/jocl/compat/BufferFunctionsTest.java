package org.jocl.compat;

import static dev.ochre.testing.Checks.bytes;
import static dev.ochre.testing.Checks.direct;
import static dev.ochre.testing.Checks.ramp;
import static dev.ochre.testing.Checks.xyz;
import static dev.ochre.testing.TestDevice.number;
import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import dev.ochre.testing.TestDevice;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.jocl.*;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BufferFunctionsTest {
    @RegisterExtension
    final TestDevice device = new TestDevice();

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void writeAndReadHonourOffsets(boolean blocking) {
        cl_mem buffer = device.buffer(8);
        ByteBuffer target = direct(6);

        clEnqueueWriteBuffer(
                device.queue(),
                buffer,
                blocking,
                2,
                4,
                Pointer.to(direct(ramp(8))).withByteOffset(1),
                0,
                null,
                null);
        clEnqueueReadBuffer(
                device.queue(), buffer, blocking, 3, 4, Pointer.to(target).withByteOffset(1), 0, null, null);
        clFinish(device.queue());

        assertThat(bytes(target)).containsExactly(0, 2, 3, 4, 0, 0);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 4099, 300_001, 9_000_001})
    void largeArraysRoundTripWithAnEvent(int length) {
        byte[] source = new byte[length];
        new Random(length).nextBytes(source);
        byte[] target = new byte[length];
        cl_mem buffer = device.buffer(length);
        cl_event written = new cl_event();
        cl_event read = new cl_event();

        clEnqueueWriteBuffer(device.queue(), buffer, true, 0, length, Pointer.to(source), 0, null, written);
        clEnqueueReadBuffer(
                device.queue(), buffer, true, 0, length, Pointer.to(target), 1, new cl_event[] {written}, read);

        assertThat(Arrays.mismatch(source, target)).isEqualTo(-1);
        assertThat(number((s, p, r) -> clGetEventInfo(written, CL_EVENT_COMMAND_TYPE, s, p, r)))
                .isEqualTo(CL_COMMAND_WRITE_BUFFER);
        assertThat(number((s, p, r) -> clGetEventInfo(read, CL_EVENT_COMMAND_TYPE, s, p, r)))
                .isEqualTo(CL_COMMAND_READ_BUFFER);
        device.own(written);
        device.own(read);
    }

    @Test
    void rectanglesLeaveTheBytesBetweenRowsAlone() {
        cl_mem buffer = device.buffer(12);
        byte[] target = {9, 9, 9, 9, 9, 9};

        clEnqueueWriteBufferRect(
                device.queue(),
                buffer,
                true,
                xyz(1, 1, 0),
                xyz(2, 0, 0),
                xyz(2, 2, 1),
                4,
                0,
                5,
                0,
                Pointer.to(ramp(9)),
                0,
                null,
                null);
        clEnqueueReadBufferRect(
                device.queue(),
                buffer,
                true,
                xyz(1, 1, 0),
                xyz(1, 0, 0),
                xyz(2, 2, 1),
                4,
                0,
                3,
                0,
                Pointer.to(target),
                0,
                null,
                null);

        assertThat(device.readBytes(buffer, 12)).containsExactly(0, 0, 0, 0, 0, 2, 3, 0, 0, 7, 8, 0);
        assertThat(target).containsExactly(9, 2, 3, 9, 7, 8);
    }

    @Test
    void copiesAndFillsChangeTheirRange() {
        cl_mem source = device.buffer(ramp(12));
        cl_mem target = device.buffer(12);

        clEnqueueCopyBuffer(device.queue(), source, target, 5, 1, 2, 0, null, null);
        clEnqueueFillBuffer(device.queue(), target, Pointer.to(new byte[] {7, 8}), 2, 4, 4, 0, null, null);
        clEnqueueCopyBufferRect(
                device.queue(), source, target, xyz(1, 1, 0), xyz(0, 4, 0), xyz(1, 2, 1), 4, 0, 2, 0, 0, null, null);

        assertThat(device.readBytes(target, 12)).containsExactly(0, 5, 6, 0, 7, 8, 7, 8, 5, 0, 9, 0);
    }

    @Test
    void writesThroughAMappingReachTheBuffer() {
        cl_mem buffer = device.buffer(ramp(4));
        cl_event mappedEvent = device.own(new cl_event());
        ByteBuffer mapped = clEnqueueMapBuffer(
                device.queue(), buffer, false, CL_MAP_READ | CL_MAP_WRITE, 1, 2, 0, null, mappedEvent, null);
        clWaitForEvents(1, new cl_event[] {mappedEvent});

        mapped.put(0, (byte) (mapped.get(1) + 40));
        clEnqueueUnmapMemObject(device.queue(), buffer, mapped, 0, null, null);

        assertThat(device.readBytes(buffer, 4)).containsExactly(0, 42, 2, 3);
    }

    @Test
    @SuppressWarnings("deprecation")
    void subBufferTakesItsRegionInEitherForm() {
        int origin = (int) device.number(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
        cl_mem buffer = device.buffer(ramp(origin + 8));
        List<cl_mem> parts = List.of(
                clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, new cl_buffer_region(origin, 4), null),
                clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, Pointer.to(new long[] {origin, 4}), null));

        assertThat(parts).allSatisfy(part -> {
            assertThat(device.readBytes(device.own(part), 2)).containsExactly(origin, origin + 1);
            assertThat(number((s, p, r) -> clGetMemObjectInfo(part, CL_MEM_OFFSET, s, p, r)))
                    .isEqualTo(origin);
        });
    }

    @ParameterizedTest
    @ValueSource(longs = {CL_MEM_READ_ONLY, CL_MEM_ALLOC_HOST_PTR, CL_MEM_COPY_HOST_PTR, CL_MEM_USE_HOST_PTR})
    void flagsReadBackAsGiven(long flag) {
        long flags = flag == CL_MEM_READ_ONLY ? flag : flag | CL_MEM_READ_WRITE;
        Pointer host =
                flag == CL_MEM_COPY_HOST_PTR || flag == CL_MEM_USE_HOST_PTR ? Pointer.to(new byte[1 << 20]) : null;
        cl_mem buffer = device.own(clCreateBuffer(device.context(), flags, 1 << 20, host, null));

        assertThat(number((s, p, r) -> clGetMemObjectInfo(buffer, CL_MEM_FLAGS, s, p, r)))
                .isEqualTo(flags);
    }

    @Test
    void migrationKeepsTheContents() {
        cl_mem[] buffers = {device.buffer(ramp(4)), device.buffer(4)};
        clEnqueueMigrateMemObjects(device.queue(), 2, buffers, CL_MIGRATE_MEM_OBJECT_HOST, 0, null, null);

        assertThat(device.readBytes(buffers[0], 4)).isEqualTo(ramp(4));
    }

    @Test
    void pipeCarriesPacketsBetweenKernels() {
        device.assume(device.hasPipes(), "pipes");
        String source = """
            kernel void put(write_only pipe int p) { int v = 42; write_pipe(p, &v); }
            kernel void take(read_only pipe int p, global int *out) { int v; read_pipe(p, &v); out[0] = v; }\
            """;
        cl_program program = device.source(source);
        clBuildProgram(program, 0, null, "-cl-std=CL2.0", null, null);
        cl_mem pipe = device.own(clCreatePipe(device.context(), 0, 4, 16, null, null));
        cl_mem out = device.buffer(4);
        cl_kernel put = device.own(clCreateKernel(program, "put", null));
        cl_kernel take = device.own(clCreateKernel(program, "take", null));
        clSetKernelArg(put, 0, Sizeof.cl_mem, Pointer.to(pipe));
        clSetKernelArg(take, 0, Sizeof.cl_mem, Pointer.to(pipe));
        clSetKernelArg(take, 1, Sizeof.cl_mem, Pointer.to(out));

        device.launch(put, 1);
        device.launch(take, 1);

        assertThat(device.readInts(out, 1)).containsExactly(42);
        assertThat(number((s, p, r) -> clGetPipeInfo(pipe, CL_PIPE_PACKET_SIZE, s, p, r)))
                .isEqualTo(4);
    }
}
