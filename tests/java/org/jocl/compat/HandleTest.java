package org.jocl.compat;

import static dev.ochre.testing.Checks.ramp;
import static dev.ochre.testing.TestDevice.image2d;
import static dev.ochre.testing.TestDevice.number;
import static dev.ochre.testing.TestDevice.rgba8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import dev.ochre.testing.Await;
import dev.ochre.testing.TestDevice;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jocl.*;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HandleTest {
    @RegisterExtension
    final TestDevice device = TestDevice.withOwnContext();

    @ParameterizedTest
    @ValueSource(
            classes = {
                cl_platform_id.class,
                cl_device_id.class,
                cl_context.class,
                cl_command_queue.class,
                cl_mem.class,
                cl_sampler.class,
                cl_program.class,
                cl_kernel.class,
                cl_event.class
            })
    void newHandleIsNull(Class<? extends NativePointerObject> kind) throws ReflectiveOperationException {
        NativePointerObject blank = kind.getConstructor().newInstance();

        assertThat(kind).isFinal();
        assertThat(blank.getNativePointer()).isZero();
        assertThat(blank).isEqualTo(kind.getConstructor().newInstance()).isNotEqualTo(new Pointer());
        assertThat(blank).hasToString(kind.getSimpleName() + "[0x0]");
    }

    @Test
    void addressPrintsInHexAndOutlivesRelease() {
        cl_mem buffer = clCreateBuffer(device.context(), 0, 4, null, null);
        long address = buffer.getNativePointer();
        clReleaseMemObject(buffer);

        assertThat(buffer.getNativePointer()).isEqualTo(address).isNotZero();
        assertThat(buffer).hasToString("cl_mem[0x" + Long.toHexString(address) + "]");
    }

    @Test
    void equalHandlesShareOneReferenceCount() {
        cl_context queried = new cl_context();
        clGetCommandQueueInfo(device.queue(), CL_QUEUE_CONTEXT, Sizeof.cl_context, Pointer.to(queried), null);
        TestDevice.Query count = (s, p, r) -> clGetContextInfo(queried, CL_CONTEXT_REFERENCE_COUNT, s, p, r);
        long before = number(count);

        assertThat(queried).isEqualTo(device.context()).hasSameHashCodeAs(device.context());
        clRetainContext(queried);
        assertThat(number(count)).isEqualTo(before + 1);
        clReleaseContext(device.context());
        assertThat(number(count)).isEqualTo(before);
    }

    @Test
    void pointersAreEqualByContentsOffsetAndElements() {
        cl_mem buffer = device.buffer(4);
        Pointer ints = Pointer.to(new int[] {1, 2});

        assertThat(ints)
                .isEqualTo(Pointer.to(new int[] {1, 2}))
                .hasSameHashCodeAs(Pointer.to(new int[] {1, 2}))
                .isEqualTo(Pointer.to(IntBuffer.wrap(new int[] {1, 2})))
                .isNotEqualTo(Pointer.to(new int[] {1, 3}))
                .isNotEqualTo(ints.withByteOffset(4));
        assertThat(Pointer.to(ByteBuffer.wrap(new byte[] {9, 1}).position(1))).isEqualTo(Pointer.to(new byte[] {1}));
        assertThat(Pointer.to(buffer))
                .isEqualTo(Pointer.to(new cl_mem[] {buffer}))
                .hasSameHashCodeAs(Pointer.to(new cl_mem[] {buffer}))
                .isNotEqualTo(Pointer.to(device.buffer(4)));
    }

    @Test
    void pointersPrintWhatTheyPointTo() {
        assertThat(new Pointer()).hasToString("NativePointerObject[nativePointer=0x0,byteOffset=0]");
        assertThat(Pointer.to(new int[2]).withByteOffset(4))
                .hasToString("NativePointerObject[buffer=" + IntBuffer.allocate(2) + ",byteOffset=4]");
        assertThat(Pointer.to(new cl_mem())).hasToString("NativePointerObject[pointers=[cl_mem[0x0]],byteOffset=0]");
    }

    @Test
    void structsHaveIdentityAndPrintTheirFields() {
        assertThat(rgba8())
                .isNotEqualTo(rgba8())
                .hasToString("cl_image_format[image_channel_order=CL_RGBA,image_channel_data_type=CL_UNSIGNED_INT8]");
        assertThat(new cl_buffer_region(1, 2))
                .isNotEqualTo(new cl_buffer_region(1, 2))
                .hasToString("cl_buffer_region[origin=1,size=2]");
        assertThat(image2d(4, 3))
                .isNotEqualTo(image2d(4, 3))
                .hasToString(
                        "cl_image_desc[image_type=CL_MEM_OBJECT_IMAGE2D,image_width=4,image_height=3,image_depth=0,"
                            + "image_array_size=0,image_row_pitch=0,image_slice_pitch=0,num_mip_levels=0,num_samples=0,"
                            + "buffer=null]");
    }

    @Test
    void collectionReleasesNothing() {
        cl_mem parent = device.buffer(ramp(4));
        cl_mem part = clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, new cl_buffer_region(0, 4), null);
        AtomicBoolean destroyed = new AtomicBoolean();
        clSetMemObjectDestructorCallback(part, (memory, data) -> destroyed.set(true), null);
        WeakReference<cl_mem> handle = new WeakReference<>(part);
        long[] address = {part.getNativePointer()};
        part = null;

        Await.collected(handle);

        cl_kernel kernel = device.kernel("kernel void mark(global int *a) { a[0] = 7; }", "mark");
        clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(address));
        device.launch(kernel, 1);
        assertThat(device.readInts(parent, 1)).containsExactly(7);
        assertThat(destroyed).isFalse();
    }

    @Test
    void threeElementVectorsHaveTheSizeOfFour() {
        assertThat(Sizeof.cl_float3).isEqualTo(Sizeof.cl_float4).isEqualTo(16);
        assertThat(Sizeof.cl_char3).isEqualTo(4);
        assertThat(List.of(Sizeof.size_t, Sizeof.cl_mem, Sizeof.cl_event))
                .containsOnly(Integer.getInteger("sun.arch.data.model") / 8);
    }
}
