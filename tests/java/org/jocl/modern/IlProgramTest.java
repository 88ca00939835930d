package org.jocl.modern;

import static dev.ochre.testing.Checks.*;
import static org.assertj.core.api.Assertions.*;
import static org.jocl.CL.*;

import dev.ochre.testing.TestDevice;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.jocl.*;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("modern")
class IlProgramTest {
    @RegisterExtension
    final TestDevice device = new TestDevice();

    private byte[] module;

    @BeforeEach
    void assemble() {
        device.assume(
                device.hasVersion(2, 1) && device.text(CL_DEVICE_IL_VERSION).contains("SPIR-V"), "SPIR-V");
        module = SpirV.scale();
    }

    private cl_program program() {
        return device.own(clCreateProgramWithIL(device.context(), module, module.length, null));
    }

    private cl_kernel build(cl_program program) {
        clBuildProgram(program, 0, null, null, null, null);
        return device.own(clCreateKernel(program, "scale", null));
    }

    private int[] run(cl_program program) {
        cl_kernel kernel = build(program);
        cl_mem data = device.buffer(new int[] {1, 2, 3});
        clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(data));
        device.launch(kernel, 3);
        return device.readInts(data, 3);
    }

    @Test
    void moduleRuns() {
        assertThat(run(program())).containsExactly(3, 6, 9);
    }

    @Test
    void moduleRunsThroughTheExtension() {
        device.assumeExtension("cl_khr_il_program");
        int[] status = {-1};

        cl_program program = device.own(clCreateProgramWithILKHR(device.context(), module, module.length, status));

        assertThat(status).containsExactly(CL_SUCCESS);
        assertThat(run(program)).containsExactly(3, 6, 9);
    }

    @Test
    void onlyTheStatedLengthIsTheModule() {
        byte[] padded = Arrays.copyOf(module, module.length + 12);
        cl_program program = device.own(clCreateProgramWithIL(device.context(), padded, module.length, null));

        TestDevice.Query il =
                (size, value, returned) -> clGetProgramInfo(program, CL_PROGRAM_IL, size, value, returned);

        assertThat(il.bytes()).isEqualTo(module);
    }

    @Test
    void specialisationConstantIsCopiedAndTakesEffect() {
        device.assumeVersion(2, 2);
        cl_program program = program();
        int[] factor = {0, 7};

        clSetProgramSpecializationConstant(
                program, SpirV.FACTOR_ID, 4, Pointer.to(factor).withByteOffset(4));
        factor[1] = 100;

        assertThat(run(program)).containsExactly(7, 14, 21);
    }

    @Test
    void wrongSpecialisationConstantsAreRefused() {
        device.assumeVersion(2, 2);
        cl_program program = program();
        Pointer seven = Pointer.to(new long[] {7});

        assertFails(CL_INVALID_SPEC_ID, () -> clSetProgramSpecializationConstant(program, 99, 4, seven));
        assertFails(CL_INVALID_VALUE, () -> clSetProgramSpecializationConstant(program, SpirV.FACTOR_ID, 8, seven));
        assertFails(CL_INVALID_VALUE, () -> clSetProgramSpecializationConstant(program, SpirV.FACTOR_ID, -4, seven));
        assertFails(CL_INVALID_VALUE, () -> clSetProgramSpecializationConstant(program, SpirV.FACTOR_ID, 4, null));
        assertFails(
                        CL_INVALID_VALUE,
                        () -> clSetProgramSpecializationConstant(program, SpirV.FACTOR_ID, 4, Pointer.to(new short[1])))
                .hasMessageContaining("spec_value has 2 bytes left");
        assertThat(run(program)).containsExactly(3, 6, 9);
    }

    @Test
    void programFromSourceHasNoSpecialisationConstants() {
        device.assumeVersion(2, 2);
        cl_program program = device.program("kernel void nothing() {}");

        assertFails(
                CL_INVALID_PROGRAM, () -> clSetProgramSpecializationConstant(program, 1, 4, Pointer.to(new int[1])));
    }

    @Test
    void wrongLengthsAreRefused() {
        for (long length : new long[] {module.length + 1, Long.MAX_VALUE, -1, 0, 3}) {
            assertFails(CL_INVALID_VALUE, () -> clCreateProgramWithIL(device.context(), module, length, null))
                    .hasMessageContaining("length is " + length);
        }
        assertFails(CL_INVALID_VALUE, () -> clCreateProgramWithIL(device.context(), null, module.length, null));
    }

    @Test
    void sourceTextIsNoModule() {
        byte[] text = "kernel void scale(global int* x) {}\n".getBytes(StandardCharsets.UTF_8);

        assertFails(CL_INVALID_VALUE, () -> clCreateProgramWithIL(device.context(), text, text.length, null));
    }

    @Test
    void bufferArgumentOfAModuleIsChecked() {
        cl_kernel kernel = build(program());

        assertFails(CL_INVALID_MEM_OBJECT, () -> clSetKernelArg(kernel, 0, 8, Pointer.to(new long[] {12345})));
    }

    @Test
    void releasedProgramIsRefused() {
        cl_program program = program();
        clReleaseProgram(program);

        assertFails(
                CL_INVALID_PROGRAM, () -> clSetProgramSpecializationConstant(program, 1, 4, Pointer.to(new int[1])));
    }
}
