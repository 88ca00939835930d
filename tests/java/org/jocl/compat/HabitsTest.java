package org.jocl.compat;

import static dev.ochre.testing.Checks.assertFails;
import static dev.ochre.testing.Checks.bytes;
import static dev.ochre.testing.Checks.direct;
import static dev.ochre.testing.Checks.ramp;
import static dev.ochre.testing.Checks.xyz;
import static dev.ochre.testing.TestDevice.image2d;
import static dev.ochre.testing.TestDevice.rgba8;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import dev.ochre.testing.TestDevice;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jocl.*;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Programs for JOCL give less memory than they say, where what lies beyond it does not matter to them. */
class HabitsTest {
    @RegisterExtension
    final TestDevice device = new TestDevice();

    @Test
    void sizeIsQueriedIntoAnInt() {
        int[] value = {-1};
        long[] size = new long[1];

        clGetDeviceInfo(device.id(), CL_DEVICE_MAX_WORK_GROUP_SIZE, Sizeof.size_t, Pointer.to(value), size);

        assertThat((long) value[0]).isEqualTo(device.number(CL_DEVICE_MAX_WORK_GROUP_SIZE));
        assertThat(size).containsExactly(Sizeof.size_t);
    }

    @Test
    void nothingIsWrittenPastAShortTarget() {
        ByteBuffer whole = direct(ramp(8));

        clGetMemObjectInfo(
                device.buffer(0x0302),
                CL_MEM_SIZE,
                Sizeof.size_t,
                Pointer.to(whole.slice(0, 4)).withByteOffset(2),
                null);

        assertThat(bytes(whole)).containsExactly(0, 1, 2, 3, 4, 5, 6, 7);
        clGetMemObjectInfo(device.buffer(9), CL_MEM_SIZE, Sizeof.size_t, Pointer.to(whole.slice(0, 2)), null);
        assertThat(bytes(whole)).containsExactly(9, 0, 2, 3, 4, 5, 6, 7);
    }

    @Test
    void textNeedsNoRoomForItsNul() {
        String name = device.text(CL_DEVICE_NAME);
        byte[] text = new byte[name.getBytes(UTF_8).length];

        clGetDeviceInfo(device.id(), CL_DEVICE_NAME, text.length + 1, Pointer.to(text), null);

        assertThat(text).asString(UTF_8).isEqualTo(name);
    }

    @Test
    void answerThatWouldLoseBitsIsRefusedWhole() {
        byte[] target = {-1};

        assertFails(
                        CL_INVALID_VALUE,
                        () -> clGetMemObjectInfo(
                                device.buffer(257), CL_MEM_SIZE, Sizeof.size_t, Pointer.to(target), null))
                .hasMessageEndingWith("param_value has 1 bytes left, but the answer needs 8");
        assertThat(target).containsExactly(-1);
    }

    @ParameterizedTest
    @CsvSource({
        "uchar3, 1, 4",
        "short3, 2, 4",
        "float3, 4, 4",
        "long3, 8, 4",
        "point, 4, 4",
        "uchar3, 1, 3",
        "float3, 4, 3"
    })
    void vectorOfThreeIsAnArgumentWithoutItsPadding(String type, int elementSize, int elementsInSize) {
        cl_kernel kernel = device.kernel(
                "typedef int3 point; kernel void k(global %1$s* a, %1$s v) { *a = v; }".formatted(type), "k");
        cl_mem data = device.buffer(4 * elementSize);
        byte[] elements = Arrays.copyOfRange(ramp(25), 1, 1 + 3 * elementSize);

        clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(data));
        clSetKernelArg(kernel, 1, (long) elementsInSize * elementSize, Pointer.to(elements));
        device.launch(kernel, 1);

        assertThat(device.readBytes(data, elements.length)).isEqualTo(elements);
    }

    @Test
    void otherShortArgumentsAreRefused() {
        cl_kernel kernel = device.kernel("kernel void k(float4 four, float3 three, int one) {}", "k");

        assertFails(CL_INVALID_ARG_SIZE, () -> clSetKernelArg(kernel, 0, Sizeof.cl_float4, Pointer.to(new float[3])));
        assertFails(CL_INVALID_ARG_SIZE, () -> clSetKernelArg(kernel, 1, Sizeof.cl_float3, Pointer.to(new float[2])));
        assertFails(CL_INVALID_ARG_SIZE, () -> clSetKernelArg(kernel, 1, 14, Pointer.to(new float[3])));
        assertFails(CL_INVALID_ARG_SIZE, () -> clSetKernelArg(kernel, 2, Sizeof.cl_int, Pointer.to(new byte[3])));
    }

    @Test
    void vectorOfThreeIsAPatternWithZerosForPadding() {
        cl_mem data = device.buffer(ramp(32));

        clEnqueueFillBuffer(
                device.queue(), data, Pointer.to(new int[] {1, 2, 3}), Sizeof.cl_int3, 0, 32, 0, null, null);

        assertThat(device.readInts(data, 8)).containsExactly(1, 2, 3, 0, 1, 2, 3, 0);
        assertFails(
                CL_INVALID_VALUE,
                () -> clEnqueueFillBuffer(
                        device.queue(), data, Pointer.to(new int[2]), Sizeof.cl_int3, 0, 32, 0, null, null));
    }

    @Test
    void vectorOfThreeFillsSharedMemory() {
        Pointer block = device.svm(16);
        short[] contents = new short[8];

        clEnqueueSVMMemFill(
                device.queue(), block, Pointer.to(new short[] {1, 2, 3}), Sizeof.cl_short3, 16, 0, null, null);

        clEnqueueSVMMemcpy(device.queue(), true, Pointer.to(contents), block, 16, 0, null, null);
        assertThat(contents).containsExactly(1, 2, 3, 0, 1, 2, 3, 0);
    }

    @Test
    void colorNeedsNoFourthComponent() {
        device.assumeImages();

        assertThat(filledPixel(CL_RGBA, 1, 2, 3)).containsExactly(1, 2, 3, 0);
        assertFails(CL_INVALID_VALUE, () -> filledPixel(CL_RGBA, 1, 2));
    }

    @Test
    void colorNeedsOnlyTheChannelsOfItsImage() {
        device.assumeImages();

        assertThat(filledPixel(CL_R, 5)).startsWith(5);
    }

    private byte[] filledPixel(int order, int... color) {
        cl_image_format format = rgba8();
        format.image_channel_order = order;
        cl_mem image = device.own(clCreateImage(
                device.context(), CL_MEM_COPY_HOST_PTR, format, image2d(1, 1), Pointer.to(new int[] {-1}), null));
        byte[] pixel = new byte[4];
        clEnqueueFillImage(device.queue(), image, Pointer.to(color), xyz(0, 0, 0), xyz(1, 1, 1), 0, null, null);
        clEnqueueReadImage(
                device.queue(), image, true, xyz(0, 0, 0), xyz(1, 1, 1), 0, 0, Pointer.to(pixel), 0, null, null);
        return pixel;
    }
}
