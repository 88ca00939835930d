package dev.ochre;

import static dev.ochre.ElementType.FLOAT;
import static dev.ochre.ElementType.FLOAT3;
import static dev.ochre.ElementType.FLOAT4;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.jocl.CL.CL_INVALID_VALUE;

import dev.ochre.testing.FakeDriver;
import dev.ochre.testing.Fork;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Records as kernels' arguments, for structs that are declared from them and for a kernel's own. */
class RecordArgumentTest extends WithContext {
    @StoredAs("float3")
    record Vector(float x, float y, float z) {}

    record Tag(short kind, short rank) {}

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Particle(
            Vector at, float mass, int id, @FixedLength(2) Tag[] tags) {}

    private static final ElementType<Particle[]> PARTICLE = ElementType.of(Particle.class);
    private static final Particle SAMPLE = new Particle(
            new Vector(1, 2, 3), 4, 5, new Tag[] {new Tag((short) 6, (short) 7), new Tag((short) 8, (short) 9)});

    private static final String TAG = "typedef struct { short kind, rank; } Label;\n";
    private static final String OWN =
            TAG + "typedef struct { float3 at; float mass; int id; Label tags[2]; } Particle;\n";
    private static final String EMPTY = "kernel void k(global Particle* all, local Particle* tile, Particle one) {}";
    private static final String MOVE = """
        kernel void move(global Particle* all, local Particle* tile, Particle one, float3 by) {
            *tile = one;
            tile->at += by;
            tile->id = one.tags[1].rank;
            all[1] = *tile;
        }
        """;

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void recordsArriveInBuffersLocalMemoryAndByValue(boolean isDeclared) {
        Source source = isDeclared ? Source.of(MOVE).declare(PARTICLE) : Source.of(OWN + MOVE);
        DeviceBuffer<Particle[]> all = context.buffer(PARTICLE, 2);

        context.build(source)
                .kernel("move")
                .over(1)
                .run(all, LocalMemory.of(PARTICLE, 1), SAMPLE, new Vector(10, 20, 30));

        assertThat(all.read()[1])
                .usingRecursiveComparison()
                .isEqualTo(new Particle(new Vector(11, 22, 33), 4, 9, SAMPLE.tags));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        float mass; int id; | int id; float mass;  | Particle.mass is at byte 16, but in the kernel's struct at byte 20
        int id              | float id             | Particle.id has the type int, but in the kernel's struct float
        float3 at           | float at[3]          | Particle.at has 16 bytes, but in the kernel's struct 12
        kind, rank          | rank, kind           | Particle.tags[0].kind is at byte 24, but in the kernel's struct at byte 26
        tags[2]             | tags[1]              | Particle.tags has 8 bytes, but in the kernel's struct 4
        tags[2];            | tags[2]; int more;   | Particle has 32 bytes, but the kernel's struct has 48
        float mass; int id; | float weight, id;    | Particle.id has the type int, but in the kernel's struct float
        """)
    void differentStructIsRefusedByField(String right, String wrong, String difference) {
        Launch launch =
                context.build(OWN.replace(right, wrong) + EMPTY).kernel("k").over(1);
        DeviceBuffer<Particle[]> all = context.buffer(PARTICLE, 2);

        refuses(launch, "a buffer Particle[2]: " + difference, all, Kernel.KEEP, Kernel.KEEP);
        refuses(launch, "a local Particle[1]: " + difference, null, LocalMemory.of(PARTICLE, 1), Kernel.KEEP);
        refuses(launch, "a Particle: " + difference, null, Kernel.KEEP, SAMPLE);
    }

    @Test
    void paddedVectorsAreRefusedForAStructOfThreeFloats() {
        Program program = context.build("""
            typedef struct { float x, y, z; } Point;
            typedef struct { float3 from, to; } Line;
            kernel void point(global Point* all, local Point* tile) {}
            kernel void line(global Line* all, global float* out) { *out = all[1].from.y; }
            """);
        Launch point = program.kernel("point").over(1);
        DeviceBuffer<float[]> triples = context.buffer(FLOAT3, new float[] {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
        ElementType<Vector[]> vector = ElementType.of(Vector.class);
        String sizes = " has 16 bytes, but the kernel's struct has 12";

        refuses(point, "a buffer float3[4]: float3" + sizes, triples, Kernel.KEEP);
        refuses(point, "a buffer Vector[3]: Vector" + sizes, context.buffer(vector, 3), Kernel.KEEP);
        refuses(point, "a local Vector[3]: Vector" + sizes, null, LocalMemory.of(vector, 3));
        point.run(context.buffer(FLOAT4, 3), LocalMemory.of(FLOAT, 3));
        DeviceBuffer<float[]> out = context.buffer(FLOAT, 1);
        program.kernel("line").over(1).run(triples, out);
        assertThat(out.read()).containsExactly(7);
    }

    @Test
    void refusalForAVectorSaysWhatWouldDo() {
        record Plain(float x, float y, float z) {}
        Launch launch = context.build("kernel void k(global float3* all, float3 one, global float* flat) {}")
                .kernel("k")
                .over(1);
        String advice = "; a record is a struct unless it has @StoredAs(\"float3\")";

        refuses(launch, "a buffer Plain[1]" + advice, context.buffer(new Plain[] {new Plain(1, 2, 3)}), null, null);
        refuses(launch, "a Plain" + advice, null, new Plain(1, 2, 3), null);
        refuses(launch, "use viewAs", null, new float[3], context.buffer(FLOAT3, 1));
    }

    @Test
    void membersMayHaveOtherNamesAndShapes() {
        String own = "struct Body { float4 at; float weight; uint id; short4 tags; };\n";
        Launch launch = context.build(own + "kernel void k(global float* out, struct Body one) { *out = one.weight; }")
                .kernel("k")
                .over(1);
        DeviceBuffer<float[]> out = context.buffer(FLOAT, 1);

        launch.run(out, SAMPLE);

        assertThat(out.read()).containsExactly(4);
        refuses(launch, "(global float* out) was given a buffer Particle[1]", context.buffer(PARTICLE, 1), SAMPLE);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "struct B { int body_id; float inverse_mass; };",
                "#define ID(of) of##Id\nstruct B { int ID(body); float weight; };"
            })
    void membersAreFoundInSnakeCaseAndWhenPasted(String struct) {
        record Swapped(float inverseMass, int bodyId) {}
        record Body(int bodyId, float inverseMass) {}
        Launch launch = context.build(struct + "kernel void k(struct B body) {}")
                .kernel("k")
                .over(1);

        launch.run(new Body(1, 2));

        assertThatIllegalArgumentException()
                .isThrownBy(() -> launch.run(new Swapped(1, 2)))
                .withMessageContainingAll("Swapped.", "but in the kernel's struct at byte");
    }

    @Test
    void membersOfOtherNamesPrintNoErrors() {
        assertThat(Fork.of(PassATag.class).run().succeeded().stderr()).doesNotContain("error");
    }

    static final class PassATag {
        public static void main(String[] args) {
            try (Context context = Context.create()) {
                context.build("struct T { short a, b; }; kernel void k(struct T t) {}")
                        .kernel("k")
                        .over(1)
                        .run(new Tag((short) 1, (short) 2));
                // PoCL compiles on a thread of its own at the launch, which the exit must not overtake.
                context.queue().finish();
            }
        }
    }

    @Test
    void archiveMayBeClosedAfterTheBuild() throws IOException {
        Program program;
        try (FileSystem zip = FileSystems.newFileSystem(folder.resolve("kernels.zip"), Map.of("create", "true"))) {
            Files.writeString(zip.getPath("types.h"), OWN);
            program = context.build(Files.writeString(zip.getPath("move.cl"), "#include \"types.h\"\n" + MOVE));
        }
        DeviceBuffer<Particle[]> all = context.buffer(PARTICLE, 2);

        program.kernel("move").over(1).run(all, LocalMemory.of(PARTICLE, 1), SAMPLE, new float[3]);

        assertThat(all.read()[1].id).isEqualTo(9);
    }

    @Test
    void declaredStructRefusesAnotherRecord() {
        record Swapped(short rank, short kind) {}
        Source source = Source.of("kernel void k(Tag tag) {}").declare(PARTICLE).define("kind", "broken kind");

        refuses(
                context.build(Source.of("kernel void k(Tag tag) {}").declare(PARTICLE))
                        .kernel("k")
                        .over(1),
                "Swapped.rank is at byte 0, but in the kernel's struct at byte 2",
                new Swapped((short) 1, (short) 2));
        assertThat(context.build(source).kernelNames()).containsExactly("k");
    }

    @Test
    void headerThatChangesAfterTheBuildRefusesNothing() throws IOException {
        Path header = Files.writeString(folder.resolve("types.h"), OWN);
        Program program = context.build(Source.of("#include <types.h>\n" + MOVE).include(folder));
        Files.writeString(header, OWN.replace("kind, rank", "rank, kind"));
        DeviceBuffer<Particle[]> all = context.buffer(PARTICLE, 2);

        program.kernel("move").over(1).run(all, LocalMemory.of(PARTICLE, 1), SAMPLE, new float[3]);

        assertThat(all.read()[1].id).isEqualTo(9);
    }

    @Test
    void cachedProgramIsCheckedWithoutCompiling() {
        assertThat(FakeDriver.fork(BuildTwice.class)
                        .run(folder.resolve("cache").toString())
                        .succeeded()
                        .stdout())
                .startsWith("compiled: null");
    }

    static final class BuildTwice {
        public static void main(String[] args) {
            FakeDriver.connect();
            ProgramCache cache = ProgramCache.at(Path.of(args[0]), 1 << 30);
            Source source = Source.of(OWN.replace("int id", "float id") + EMPTY);
            try (Context context = Context.create()) {
                for (int round = 0; round < 2; round++) {
                    if (round == 1) {
                        FakeDriver.fail("clCreateProgramWithSource", 1, CL_INVALID_VALUE);
                    }
                    refuses(
                            context.build(source, cache).kernel("k").over(1),
                            "struct float",
                            null,
                            Kernel.KEEP,
                            SAMPLE);
                }
                System.out.println("compiled: " + FakeDriver.heal());
            }
        }
    }

    private static void refuses(Launch launch, String ending, Object... arguments) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> launch.run(arguments))
                .withMessageEndingWith(ending);
    }
}
