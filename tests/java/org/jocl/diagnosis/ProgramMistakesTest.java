package org.jocl.diagnosis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jocl.CL.*;

import java.util.List;
import org.jocl.*;
import org.jocl.modern.SpirV;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class ProgramMistakesTest extends Mistakes {
    private static final String SOURCE =
            "kernel void scale(global int* a) { a[0] *= 2; } kernel void shift(global int* a) { a[0]++; }";

    @TestFactory
    List<DynamicTest> creation() {
        String[] source = {"kernel void k() {}"};
        byte[][] binary = {new byte[100]};
        return List.of(
                rejected(
                        "binaries[0] (100 bytes) is not a program for device \"…\" and this driver",
                        () -> device.own(clCreateProgramWithBinary(
                                device.context(), 1, device.ids(), new long[] {100}, binary, null, null))),
                refused(
                        CL_INVALID_VALUE,
                        "count is 0, but a program needs at least one string",
                        () -> clCreateProgramWithSource(device.context(), 0, source, null, null)),
                refused(
                        CL_INVALID_VALUE,
                        "strings has 1 elements, but the call needs 5",
                        () -> clCreateProgramWithSource(device.context(), 5, source, null, null)),
                refused(
                        CL_INVALID_VALUE,
                        "strings[0] is null",
                        () -> clCreateProgramWithSource(device.context(), 1, new String[1], null, null)),
                refused(
                        CL_INVALID_VALUE,
                        "lengths[0] is 99, but strings[0] has 18 bytes",
                        () -> clCreateProgramWithSource(device.context(), 1, source, new long[] {99}, null)),
                refused(
                        CL_INVALID_VALUE,
                        "kernel_names is \"nope\", but the devices' built-in kernels are \"…\"",
                        () -> clCreateProgramWithBuiltInKernels(device.context(), 1, device.ids(), "nope", null)));
    }

    @TestFactory
    List<DynamicTest> options() {
        device.skipOnDefect("rusticl", "its log does not say that an option is bad");
        return List.of(
                rejected(
                        "the driver rejected the options \"-DA=1 -bogus\": …-bogus…",
                        () -> clBuildProgram(unbuilt(), 0, null, "-DA=1 -bogus", null, null)),
                rejected(
                        "the driver rejected the options \"-bogus\"…",
                        () -> clCompileProgram(unbuilt(), 0, null, "-bogus", 0, null, null, null, null)),
                in("link", rejected("the driver rejected the options \"-bogus\"…", () -> link("-bogus", compiled()))));
    }

    @Test
    void errorInTheSourceIsNotBlamedOnAnOptionThatItQuotes() {
        String[] source = {"#error bad \"-DA\"\n"};
        cl_program program = device.own(clCreateProgramWithSource(device.context(), 1, source, null, null));

        assertThatThrownBy(() -> clBuildProgram(program, 0, null, "-DA", null, null))
                .hasMessageStartingWith("CL_BUILD_PROGRAM_FAILURE\nBuild log for device 0:");
    }

    @TestFactory
    List<DynamicTest> builds() {
        String noSource = "the program was not created from source or an intermediate language";
        return List.of(
                refused(
                        CL_INVALID_OPERATION,
                        "input_programs[1] has not been compiled; call clCompileProgram first",
                        () -> link(null, compiled(), unbuilt())),
                in("binary", refused(CL_INVALID_OPERATION, noSource, () -> compile(fromBinary()))),
                in("linked", refused(CL_INVALID_OPERATION, noSource, () -> compile(link(null, compiled())))));
    }

    @Test
    void programWithKernelsIsNotBuiltAgain() {
        String cause = "the program still has kernels; release them first: scale";
        cl_program program = withKernel();
        clReleaseKernel(clCreateKernel(program, "scale", null));
        clReleaseKernel(clCreateKernel(program, "shift", null));

        assertThatThrownBy(() -> build(program)).hasMessageEndingWith(cause);
        assertThatThrownBy(() -> compile(program)).hasMessageEndingWith(cause);
    }

    @Test
    void programWhoseKernelsAreReleasedCanBeBuiltAgain() {
        cl_program program = device.program(SOURCE);
        clReleaseKernel(clCreateKernel(program, "scale", null));

        build(program);

        kernel(program, "scale");
    }

    @Test
    void secondBuildOfABinaryWorksOrIsRefused() {
        cl_program program = fromBinary();
        build(program);

        assertWorksOrFailsWith("create the program anew", () -> build(program));
        kernel(program, "scale");
    }

    @Test
    void resultOfAFailedLinkCannotBeBuilt() {
        device.skipOnDefect("Oclgrind", "it ends the process on a name that is defined twice");
        cl_program[] inputs = {compiled(), compiled()};
        setExceptionsEnabled(false);
        cl_program failed = clLinkProgram(device.context(), 0, null, null, 2, inputs, null, null, null);
        setExceptionsEnabled(true);

        // Not every driver gives a program for the log.
        if (failed != null) {
            device.own(failed);
            assertThatThrownBy(() -> build(failed)).hasMessageEndingWith("create the program anew");
        }
    }

    @Test
    void linkOfAProgramWithItselfFails() {
        device.skipOnDefect("Oclgrind", "it ends the process on a name that is defined twice");
        cl_program object = compiled();

        assertThatThrownBy(() -> link(null, object, object)).isInstanceOf(CLException.class);
    }

    @Test
    void unbuiltProgramIsCalledSoWhicheverStatusTheDriverPicks() {
        String cause = "the program has not been built; call clBuildProgram first";
        Pointer sizes = Pointer.to(new long[1]);

        assertWorksOrFailsWith(cause, () -> clGetProgramInfo(unbuilt(), CL_PROGRAM_BINARY_SIZES, 8, sizes, null));
        assertWorksOrFailsWith(cause, () -> kernel(fromBinary(), "scale"));
    }

    private static void assertWorksOrFailsWith(String cause, Runnable call) {
        try {
            call.run();
        } catch (CLException failure) {
            assertThat(failure).hasMessageEndingWith(cause);
        }
    }

    @TestFactory
    List<DynamicTest> linkOfAnExecutable() {
        return List.of(refused(
                CL_INVALID_OPERATION,
                "input_programs[0] is an executable; make it with clCompileProgram, not clBuildProgram",
                () -> link(null, device.program(SOURCE))));
    }

    @TestFactory
    List<DynamicTest> missingKernels() {
        cl_program broken = device.source("#error no");
        setExceptionsEnabled(false);
        clBuildProgram(broken, 0, null, null, null, null);
        setExceptionsEnabled(true);
        return List.of(
                refused(
                        CL_INVALID_KERNEL_NAME,
                        "no kernel \"scael\"; the program has: scale, shift",
                        () -> kernel(device.program(SOURCE), "scael")),
                rejected(
                        "no kernel \"scale\"; the program has no kernels",
                        () -> kernel(device.program("int f(void) { return 1; }"), "scale")),
                refused(CL_INVALID_VALUE, "kernel_name is null", () -> kernel(unbuilt(), null)),
                in(
                        "clCreateKernel",
                        refused(
                                CL_INVALID_PROGRAM_EXECUTABLE,
                                "the program has not been built; call clBuildProgram first",
                                () -> kernel(unbuilt(), "scale"))),
                in(
                        "clCreateKernelsInProgram",
                        refused(
                                CL_INVALID_PROGRAM_EXECUTABLE,
                                "the program has not been built; call clBuildProgram first",
                                () -> clCreateKernelsInProgram(unbuilt(), 0, null, new int[1]))),
                in(
                        "clGetProgramInfo",
                        refused(
                                CL_INVALID_PROGRAM_EXECUTABLE,
                                "the program has not been built; call clBuildProgram first",
                                () -> clGetProgramInfo(
                                        unbuilt(), CL_PROGRAM_NUM_KERNELS, 8, Pointer.to(new long[1]), null))),
                refused(
                        CL_INVALID_PROGRAM_EXECUTABLE,
                        "the program failed to build; its build log says why",
                        () -> kernel(broken, "scale")),
                refused(
                        CL_INVALID_PROGRAM_EXECUTABLE,
                        "the program is compiled but not linked; call clLinkProgram",
                        () -> kernel(compiled(), "scale")),
                refused(
                        CL_INVALID_PROGRAM_EXECUTABLE,
                        "the program is a library; link it with clLinkProgram",
                        () -> kernel(link("-create-library", compiled()), "scale")));
    }

    @TestFactory
    List<DynamicTest> argumentInfo() {
        cl_kernel linked = device.own(clCreateKernel(link(null, compiled()), "scale", null));
        return List.of(rejected(
                "kernel \"scale\" is of a program that was not built directly from source",
                () -> clGetKernelArgInfo(linked, 0, CL_KERNEL_ARG_NAME, 0, null, new long[1])));
    }

    @TestFactory
    List<DynamicTest> intermediateLanguage() {
        device.assume(
                device.hasVersion(2, 2) && device.text(CL_DEVICE_IL_VERSION).contains("SPIR-V"), "SPIR-V");
        byte[] module = SpirV.scale();
        byte[] future = module.clone();
        future[6] = 9;
        Pointer value = Pointer.to(new long[1]);
        return List.of(
                rejected("il starts with 0x00000000, not with SPIR-V's 0x07230203", () -> fromIl(new byte[64])),
                rejected("il is SPIR-V_9.…, but the device has: SPIR-V_…", () -> fromIl(future)),
                rejected(
                        "the module has no specialization constant 77",
                        () -> clSetProgramSpecializationConstant(fromIl(module), 77, 4, value)),
                rejected(
                        "specialization constant 1 does not have 8 bytes",
                        () -> clSetProgramSpecializationConstant(fromIl(module), SpirV.FACTOR_ID, 8, value)),
                rejected(
                        "the program was created from source, not from SPIR-V",
                        () -> clSetProgramSpecializationConstant(unbuilt(), 1, 4, value)),
                refused(
                        CL_INVALID_VALUE,
                        "length is 99, but il has 8 bytes and a module at least 20",
                        () -> clCreateProgramWithIL(device.context(), new byte[8], 99, null)));
    }

    private cl_program unbuilt() {
        return device.source(SOURCE);
    }

    private cl_program compiled() {
        cl_program program = unbuilt();
        compile(program);
        return program;
    }

    private cl_program withKernel() {
        cl_program program = device.program(SOURCE);
        kernel(program, "scale");
        return program;
    }

    private cl_program fromBinary() {
        cl_program built = device.program(SOURCE);
        long[] size = new long[1];
        clGetProgramInfo(built, CL_PROGRAM_BINARY_SIZES, 8, Pointer.to(size), null);
        byte[][] binary = {new byte[(int) size[0]]};
        clGetProgramInfo(built, CL_PROGRAM_BINARIES, 8, Pointer.to(Pointer.to(binary[0])), null);
        return device.own(clCreateProgramWithBinary(device.context(), 1, device.ids(), size, binary, null, null));
    }

    private static void build(cl_program program) {
        clBuildProgram(program, 0, null, null, null, null);
    }

    private static void compile(cl_program program) {
        clCompileProgram(program, 0, null, null, 0, null, null, null, null);
    }

    private cl_program link(String options, cl_program... inputs) {
        return device.own(clLinkProgram(device.context(), 0, null, options, inputs.length, inputs, null, null, null));
    }

    private cl_program fromIl(byte[] module) {
        return device.own(clCreateProgramWithIL(device.context(), module, module.length, null));
    }

    private void kernel(cl_program program, String name) {
        device.own(clCreateKernel(program, name, null));
    }
}
