package dev.ochre;

import static dev.ochre.ElementType.DOUBLE;
import static dev.ochre.ElementType.FLOAT;
import static dev.ochre.ElementType.FLOAT2;
import static dev.ochre.ElementType.FLOAT3;
import static dev.ochre.ElementType.FLOAT4;
import static dev.ochre.ElementType.HALF;
import static dev.ochre.ElementType.INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.jocl.CL.CL_INVALID_ARG_SIZE;
import static org.jocl.CL.CL_INVALID_VALUE;
import static org.jocl.CL.clSetKernelArg;

import dev.ochre.testing.FakeDriver;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jocl.Pointer;
import org.jocl.cl_kernel;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A typedef is checked like the type that it stands for, and a struct by its size. */
class SignatureTest extends WithContext {
    private static final String TYPES = """
        typedef float real;
        typedef real scale;
        typedef uchar4 pixel;
        typedef global const float3* points;
        typedef struct { float3 at; int id; } Body;
        struct Hidden;
        """;

    private static final String KERNELS = """
        kernel void twice(global real* out, scale value) { *out = 2 * value; }
        kernel void body(global int* out, Body body) { *out = body.id; }
        kernel void kinds(constant Body* a, local real* b, pixel c, points d, global struct Hidden* e, global void* f) {}
        """;

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"text", "header", "stored", "loaded"})
    void kernelTellsItsParameters(String way) throws IOException {
        Path headers = Files.createDirectory(folder.resolve("my headers"));
        Path header = Files.writeString(headers.resolve("types.h"), TYPES);
        Source source = way.equals("text")
                ? Source.of(TYPES + KERNELS)
                : Source.of("#include <types.h>\n" + KERNELS).include(headers).options("-Werror");
        ProgramCache cache = ProgramCache.at(folder.resolve("cache"), 1 << 30);
        if (way.equals("loaded")) {
            context.build(source, cache);
        }
        Program program = way.endsWith("ed") ? context.build(source, cache) : context.build(source);
        Files.writeString(header, TYPES.replace("float real", "int real"));

        assertThat(program.isFromCache()).isEqualTo(way.equals("loaded"));
        assertThat(program.kernel("kinds").parameters())
                .map(it -> it.name() + " " + it.kind() + " " + it.elementBytes().orElse(0) + " "
                        + it.elementType().map(ElementType::openClName).orElse("-"))
                .containsExactly(
                        "a CONSTANT 32 -",
                        "b LOCAL 4 float",
                        "c VALUE 4 uchar4",
                        "d GLOBAL 16 float3",
                        "e GLOBAL 0 -",
                        "f GLOBAL 0 -");
        assertThat(program.kernel("twice").parameters().get(0))
                .returns("real*", Parameter::typeName)
                .hasToString("global real* out");
    }

    @Test
    void typedefTakesWhatItsTypeTakes() {
        Launch twice = context.build(TYPES + KERNELS).kernel("twice").over(1);
        DeviceBuffer<float[]> out = context.buffer(FLOAT, 1);

        twice.run(out, 2);

        assertThat(out.read()).containsExactly(4);
        refuses(twice, "(scale value) was given a Double; scale is float", out, 2.0);
        refuses(twice, "(global real* out) was given a buffer double[1]; real is float", context.buffer(DOUBLE, 1), 2f);
    }

    @ParameterizedTest
    @ValueSource(strings = {"__attribute__(x)", "__kernel", "void int", "float double", "real int"})
    void laterMacrosDoNotHideATypedef(String macro) {
        Kernel kernel = context.build("typedef float real; kernel void k(real r) {}\n#define " + macro)
                .kernel("k");

        assertThat(kernel.parameters().get(0).elementType()).contains(FLOAT);
    }

    @Test
    void typedefAlsoTakesItsBytes() {
        Launch launch = context.build("typedef float3 V; kernel void k(global float* out, V v) { *out = v.z; }")
                .kernel("k")
                .over(1);
        DeviceBuffer<float[]> out = context.buffer(FLOAT, 1);

        launch.run(out, new float[] {1, 2, 3, 0});
        assertThat(out.read()).containsExactly(3);
        launch.run(out, ByteBuffer.allocate(16).order(ByteOrder.nativeOrder()).putFloat(8, 5));
        assertThat(out.read()).containsExactly(5);
        refuses(launch, "an int[4]; V is float3", out, new int[4]);
        refuses(launch, "before filling it; V is float3", out, ByteBuffer.allocate(16));
    }

    @Test
    void integerIsTakenForAFloatWhenItIsExact() {
        device.assumeExtension("cl_khr_fp64");
        Launch both = context.build("kernel void k(global double* out, float f, double d) { out[0] = f; out[1] = d; }")
                .kernel("k")
                .over(1);
        DeviceBuffer<double[]> out = context.buffer(DOUBLE, 2);

        for (long value : new long[] {0, -3, (1 << 24) - 1, (1 << 24) + 2, Long.MIN_VALUE}) {
            both.run(out, value, value);
            assertThat(out.read()).containsExactly((double) value, (double) value);
        }
        refuses(both, "an Integer of 16777217, which it cannot hold exactly", out, (1 << 24) + 1, 0);
        refuses(both, "a Long of 9007199254740993, which it cannot hold exactly", out, 0, (1L << 53) + 1);
        refuses(both, "a Long of 9223372036854775807, which it cannot hold exactly", out, Long.MAX_VALUE, 0);
        refuses(both, "was given a Character", out, 'a', 0);
    }

    @Test
    void halvesAreGivenAsFloatsOrBits() {
        device.assumeExtension("cl_khr_fp16");
        Launch sum = context.build("""
            #pragma OPENCL EXTENSION cl_khr_fp16 : enable
            kernel void k(global half* out, half a, half2 b) { *out = a + b.x + b.y; }
            """).kernel("k").over(1);
        DeviceBuffer<float[]> out = context.buffer(HALF, 1);

        for (Object two : new Object[] {2, 2f, Half.fromFloat(2)}) {
            sum.run(out, two, new float[] {0.5f, 0.25f});
            assertThat(out.read()).containsExactly(2.75f);
        }
        refuses(sum, "an Integer of 2049, which it cannot hold exactly", out, 2049, new short[2]);
    }

    @Test
    void structIsCheckedByItsSize() {
        Program program = context.build(TYPES + KERNELS);
        Launch body = program.kernel("body").over(1);
        DeviceBuffer<int[]> out = context.buffer(INT, 1);

        body.run(out, ByteBuffer.allocate(32).order(ByteOrder.nativeOrder()).putInt(16, 3));

        assertThat(out.read()).containsExactly(3);
        refuses(body, "was given an int[4] of 16 bytes, but the struct has 32", out, new int[4]);
        refuses(body, "was given an Integer of 4 bytes, but the struct has 32", out, 3);
        refuses(
                body,
                "a ByteBuffer in BIG_ENDIAN order; call order(ByteOrder.nativeOrder()) before filling it",
                out,
                ByteBuffer.allocate(32));
        refuses(
                program.kernel("kinds").over(1),
                "a buffer float[4], which is less than one struct of 32 bytes",
                context.buffer(FLOAT, 4),
                LocalMemory.of(FLOAT, 1),
                new byte[4],
                null,
                null,
                null);
    }

    @Test
    void cApiIsCheckedAlike() {
        cl_kernel body = device.kernel(TYPES + KERNELS, "body");

        assertThat(clSetKernelArg(body, 1, 16, Pointer.to(new int[8]))).isEqualTo(CL_INVALID_ARG_SIZE);
        assertThat(clSetKernelArg(body, 1, 32, Pointer.to(new int[8]))).isZero();
    }

    @Test
    void vectorBuffersSuitTheirOwnTypeAndScalars() {
        Launch both = context.build("kernel void k(global float* a, global float4* b) { *a = b[1].x; }")
                .kernel("k")
                .over(1);
        DeviceBuffer<float[]> out = context.buffer(FLOAT2, 1);
        DeviceBuffer<float[]> points = context.buffer(FLOAT3, 2);
        points.write(new float[] {1, 2, 3, 4, 5, 6});

        both.run(out, points);

        assertThat(out.read()).containsExactly(4, 0);
        refuses(
                both,
                "float3[2], whose vectors take the room of four; if the kernel allows for that, use viewAs",
                points,
                context.buffer(FLOAT4, 2));
        refuses(both, "(global float4* b) was given a buffer float2[1]", out, out);
        refuses(both, "(global float4* b) was given a buffer int4[2]", out, context.buffer(INT.vector(4), 2));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "typedef sampler_t lookup;\n#define picture image2d_t",
                "typedef image2d_t picture;\n#define lookup sampler_t"
            })
    void objectBehindATypedefWorksOrIsRefused(String types) {
        device.assumeImages();
        Launch read = context.build(types + """

            kernel void k(global float* out, picture in, lookup sampler) { *out = read_imagef(in, sampler, (int2) 0).x; }
            """).kernel("k").over(1);
        DeviceBuffer<float[]> out = context.buffer(FLOAT, 1);
        DeviceImage<byte[]> image = context.image(ImageFormat.RGBA8, 1, 1);
        image.write(new byte[] {-1, 0, 0, 0});
        Sampler sampler = context.sampler(Sampler.Coordinates.PIXELS, Sampler.Edge.CLAMP, Sampler.Filter.NEAREST);

        assertThatIllegalArgumentException().isThrownBy(() -> read.run(out, image, 12345L));
        if (device.driver().contains("PoCL")) {
            assertThat(catchThrowable(() -> read.run(out, image, sampler))).hasMessageContaining("behind a typedef");
        } else {
            read.run(out, image, sampler);
            assertThat(out.read()).containsExactly(1);
        }
    }

    @Test
    void onlyAProgramWithATypedefIsCompiledTwice() {
        assertThat(FakeDriver.fork(CountBuilds.class).run().succeeded().stdout().lines())
                .containsExactly("plain: false", "typedef: true");
    }

    /** Arms a failure for the second build. */
    static final class CountBuilds {
        public static void main(String[] args) {
            FakeDriver.connect();
            try (Context context = Context.create()) {
                FakeDriver.fail("clBuildProgram", 2, CL_INVALID_VALUE);
                context.build(TYPES + SET).kernel("set");
                System.out.println("plain: " + (FakeDriver.heal() != null));

                FakeDriver.fail("clBuildProgram", 2, CL_INVALID_VALUE);
                context.build(TYPES + KERNELS).kernel("twice");
                System.out.println("typedef: " + (FakeDriver.heal() != null));
            }
        }
    }

    private static void refuses(Launch launch, String ending, Object... arguments) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> launch.run(arguments))
                .withMessageEndingWith(ending);
    }
}
