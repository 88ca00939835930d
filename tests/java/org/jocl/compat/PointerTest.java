package org.jocl.compat;

import static dev.ochre.testing.Checks.bytes;
import static dev.ochre.testing.Checks.direct;
import static dev.ochre.testing.Checks.ramp;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jocl.CL.*;

import dev.ochre.testing.TestDevice;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.jocl.*;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class PointerTest {
    @RegisterExtension
    final TestDevice device = new TestDevice();

    /** The bytes that the driver receives from the pointer. */
    private byte[] sent(Pointer source, int count) {
        cl_mem buffer = device.buffer(count);
        clEnqueueWriteBuffer(device.queue(), buffer, true, 0, count, source, 0, null, null);
        return device.readBytes(buffer, count);
    }

    private void queryContextInto(Pointer target) {
        clGetCommandQueueInfo(device.queue(), CL_QUEUE_CONTEXT, Sizeof.cl_context, target, null);
    }

    @Test
    void refersToTheLiveArray() {
        byte[] array = {1, 2};
        Pointer pointer = Pointer.to(array);
        array[0] = 9;

        assertThat(sent(pointer, 2)).containsExactly(9, 2);
    }

    @Test
    void everyPrimitiveArrayTravelsInNativeOrder() {
        ByteBuffer view = ByteBuffer.wrap(ramp(16)).order(ByteOrder.nativeOrder());
        List<Pointer> pointers = List.of(
                Pointer.to(new char[] {0, view.getChar(8), view.getChar(10), view.getChar(12), view.getChar(14)})
                        .withByteOffset(2),
                Pointer.to(new short[] {view.getShort(8), view.getShort(10), view.getShort(12), view.getShort(14)}),
                Pointer.to(new int[] {view.getInt(8), view.getInt(12)}),
                Pointer.to(new float[] {view.getFloat(8), view.getFloat(12)}),
                Pointer.to(new long[] {view.getLong(8)}),
                Pointer.to(new double[] {view.getDouble(8)}));

        assertThat(pointers).allSatisfy(p -> assertThat(sent(p, 8)).containsExactly(8, 9, 10, 11, 12, 13, 14, 15));
    }

    @Test
    void nullArrayIsANullPointerException() {
        assertThatThrownBy(() -> Pointer.to((float[]) null)).isInstanceOf(NullPointerException.class);
    }

    @Test
    void toIgnoresPositionAndLimit() {
        assertThat(sent(Pointer.to(direct(ramp(8)).position(2).limit(3)), 8)).isEqualTo(ramp(8));
        assertThat(sent(Pointer.to(ByteBuffer.wrap(ramp(8), 2, 1)), 8)).isEqualTo(ramp(8));
    }

    @Test
    void toStartsAtADirectSliceButAtTheWholeArrayOfAHeapSlice() {
        assertThat(sent(Pointer.to(direct(ramp(8)).slice(4, 4)), 2)).containsExactly(4, 5);
        assertThat(sent(Pointer.to(ByteBuffer.wrap(ramp(8)).slice(4, 4)), 8)).isEqualTo(ramp(8));
    }

    @Test
    void toBufferStartsAtThePositionItSaw() {
        for (ByteBuffer whole : List.of(direct(ramp(16)), ByteBuffer.wrap(ramp(16)))) {
            ByteBuffer slice = whole.slice(4, 8).position(2);
            Pointer pointer = Pointer.toBuffer(slice);

            assertThat(slice.position()).isEqualTo(2);
            slice.position(5);
            assertThat(sent(pointer, 2)).containsExactly(6, 7);
        }
    }

    @Test
    void toBufferCountsThePositionInElements() {
        ByteBuffer bytes = direct(ramp(32));
        List<Buffer> views = List.of(
                bytes.asShortBuffer().position(4),
                bytes.asIntBuffer().position(2),
                bytes.asFloatBuffer().position(2),
                bytes.asLongBuffer().position(1),
                bytes.asDoubleBuffer().position(1));

        assertThat(views)
                .allSatisfy(v -> assertThat(sent(Pointer.toBuffer(v), 2)).containsExactly(8, 9));
    }

    @Test
    void unusableArgumentsAreIllegal() {
        assertThatThrownBy(() -> Pointer.to((Buffer) null))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessage("The buffer may not be null");
        List<ThrowingCallable> calls = List.of(
                () -> Pointer.toBuffer(null),
                () -> Pointer.toBuffer(CharBuffer.allocate(4)),
                () -> Pointer.to(ByteBuffer.allocate(4).asReadOnlyBuffer()),
                () -> Pointer.to(ByteBuffer.allocate(4).asIntBuffer()),
                () -> Pointer.toBuffer(ByteBuffer.allocate(4).asIntBuffer()),
                () -> Pointer.to((NativePointerObject) null),
                () -> Pointer.to((NativePointerObject[]) null));

        assertThat(calls).allSatisfy(call -> assertThatThrownBy(call).isInstanceOf(IllegalArgumentException.class));
    }

    @Test
    void readOnlyDirectBufferIsASource() {
        assertThat(sent(Pointer.to(direct(ramp(4)).asReadOnlyBuffer()), 4)).isEqualTo(ramp(4));
    }

    @Test
    void offsetsAddUpAndMayLeaveTheRange() {
        Pointer start = Pointer.to(ramp(8));
        Pointer moved = start.withByteOffset(1000).withByteOffset(-2000).withByteOffset(1003);

        assertThat(sent(moved, 2)).containsExactly(3, 4);
        assertThat(sent(start, 2)).containsExactly(0, 1);
    }

    @Test
    void unalignedOffsetIntoWiderElementsChangesOnlyItsBytes() {
        int[] target = {-1, -1, -1};
        cl_mem zeros = device.buffer(4);

        clEnqueueReadBuffer(
                device.queue(), zeros, true, 0, 4, Pointer.to(target).withByteOffset(3), 0, null, null);

        assertThat(sent(Pointer.to(target), 12)).containsExactly(-1, -1, -1, 0, 0, 0, 0, -1, -1, -1, -1, -1);
    }

    @Test
    void handlesAreReadAtCallTimeFromTheSharedArray() {
        cl_kernel kernel = device.kernel("kernel void mark(global int *a) { a[0] = 7; }", "mark");
        cl_mem[] handles = {null, device.buffer(4)};
        Pointer second = Pointer.to(handles).withByteOffset(Sizeof.cl_mem);
        handles[1] = device.buffer(4);

        clSetKernelArg(kernel, 0, Sizeof.cl_mem, second);
        device.launch(kernel, 1);

        assertThat(device.readInts(handles[1], 1)).containsExactly(7);
    }

    @Test
    void handlesAreACArrayOfAddresses() {
        cl_mem buffer = device.buffer(4);
        ByteBuffer sent = ByteBuffer.wrap(sent(Pointer.to(null, buffer), 16)).order(ByteOrder.nativeOrder());

        assertThat(sent.getLong()).isZero();
        assertThat(sent.getLong()).isEqualTo(buffer.getNativePointer());
    }

    @Test
    void outputUpdatesAHandleInPlace() {
        cl_context context = new cl_context();
        queryContextInto(Pointer.to(context));

        assertThat(context).isEqualTo(device.context());
        assertThat(device.own(clCreateBuffer(context, 0, 4, null, null))).isNotNull();
    }

    @Test
    void outputResetsAHandleToNull() {
        cl_mem buffer = device.buffer(256);
        cl_mem part = device.own(
                clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, new cl_buffer_region(0, 4), null));
        cl_mem parent = new cl_mem();
        clGetMemObjectInfo(part, CL_MEM_ASSOCIATED_MEMOBJECT, Sizeof.cl_mem, Pointer.to(parent), null);
        assertThat(parent).isEqualTo(buffer);

        clGetMemObjectInfo(buffer, CL_MEM_ASSOCIATED_MEMOBJECT, Sizeof.cl_mem, Pointer.to(parent), null);
        assertThat(parent).isEqualTo(new cl_mem());
    }

    @Test
    void outputFillsOnlyTheNullSlotsThatReceiveAValue() {
        cl_context[] slots = new cl_context[3];
        queryContextInto(Pointer.to(slots).withByteOffset(Sizeof.cl_context));

        assertThat(slots).containsExactly(null, device.context(), null);
    }

    @Test
    void emptyPointerMeansNull() {
        long[] size = new long[1];
        clGetDeviceInfo(device.id(), CL_DEVICE_TYPE, 0, new Pointer(), size);

        assertThat(size).containsExactly(Sizeof.cl_long);
        assertThat(device.own(clCreateBuffer(device.context(), 0, 4, new Pointer(), null)))
                .isNotNull();
    }

    @Test
    void getByteBufferIsASharedBigEndianSlice() {
        byte[] array = ramp(8);
        ByteBuffer slice = Pointer.to(array).getByteBuffer(2, 4);
        slice.put(0, (byte) 42);

        assertThat(slice.order()).isEqualTo(ByteOrder.BIG_ENDIAN);
        assertThat(slice.capacity()).isEqualTo(4);
        assertThat(array[2]).isEqualTo((byte) 42);
        assertThat(bytes(Pointer.to(direct(ramp(8))).getByteBuffer(6, 2))).containsExactly(6, 7);
    }

    @Test
    void getByteBufferNeedsBytesAndARangeInsideThem() {
        assertThat(Pointer.to(new int[4]).getByteBuffer(0, 4)).isNull();
        assertThat(new Pointer().getByteBuffer(0, 4)).isNull();
        assertThatThrownBy(() -> Pointer.to(new byte[4]).getByteBuffer(2, 3))
                .isInstanceOf(IllegalArgumentException.class);
    }
}
