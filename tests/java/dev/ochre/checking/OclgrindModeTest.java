package dev.ochre.checking;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ochre.Context;
import dev.ochre.DeviceBuffer;
import dev.ochre.Program;
import dev.ochre.error.FindingException;
import dev.ochre.testing.Fork;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OclgrindModeTest {
    private static final String SOURCE = """
        kernel void outside(global int* data, int at) { data[at] = 1; }
        kernel void in_local(global int* data, int at) { local int few[4]; volatile local int* p = few; p[at] = 1; }
        kernel void in_private(global int* data, int at) { int few[4] = {0}; volatile int* p = few; data[0] = p[at]; }
        kernel void race(global int* data, int at) { data[2] = get_global_id(0); }
        kernel void diverge(global int* data, int at) { if (get_local_id(0) == 0) barrier(CLK_GLOBAL_MEM_FENCE); }
        kernel void sound(global int* data, int at) { data[get_global_id(0)] = at; }
        """;

    @Test
    void itsFindingsBecomeTheSameExceptionsWithALine(@TempDir Path temporary) {
        Assumptions.assumeTrue(
                Stream.of(System.getenv("PATH").split(File.pathSeparator))
                        .anyMatch(folder -> Files.exists(Path.of(folder, "oclgrind"))),
                "Oclgrind is not installed");

        Fork.Result run = Fork.of(Mistaken.class)
                .property("ochre.check", "oclgrind")
                .environment("TMPDIR", temporary)
                .run()
                .succeeded();

        List<String> lines = run.stdout().lines().toList();
        assertThat(lines).hasSize(14);
        assertThat(lines.subList(0, 7))
                .satisfiesExactly(
                        line -> assertThat(line).contains("Oclgrind"),
                        line -> assertThat(line)
                                .isEqualTo("StrayWriteException 1 kernel \"outside\" wrote element 9 of argument 0"
                                        + " (global int* data), which has 4 elements, at line 1"),
                        line -> assertThat(line)
                                .startsWith(
                                        "StrayWriteException 2 kernel \"in_local\": invalid write of size 4 at local"
                                                + " memory"),
                        line -> assertThat(line)
                                .startsWith(
                                        "StrayReadException 3 kernel \"in_private\": invalid read of size 4 at private"
                                                + " memory"),
                        line -> assertThat(line)
                                .startsWith("DataRaceException 4 kernel \"race\": write-write data race")
                                .contains("index 2 of argument 0"),
                        line -> assertThat(line).startsWith("BarrierDivergenceException 5 kernel \"diverge\""),
                        line -> assertThat(line).isEqualTo("sound"));
        assertThat(lines.subList(7, 14)).as("in a second context").isEqualTo(lines.subList(0, 7));
        assertThat(temporary).isEmptyDirectory();
    }

    @Test
    void withoutOclgrindItSaysWhatToInstall(@TempDir Path empty) {
        Fork.Result run = Fork.of(Mistaken.class)
                .property("ochre.check", "oclgrind")
                .environment("PATH", empty)
                .run();

        assertThat(run.exitCode()).isNotZero();
        assertThat(run.stderr()).contains("needs Oclgrind", "apt install oclgrind");
    }

    static final class Mistaken {
        private Mistaken() {}

        public static void main(String[] arguments) {
            try (Context first = Context.create();
                    Context second = Context.create()) {
                List.of(first, second).forEach(Mistaken::launchAll);
            }
        }

        private static void launchAll(Context context) {
            System.out.println(context.device().name());
            Program program = context.build(SOURCE);
            DeviceBuffer<int[]> data = context.buffer(new int[4]);
            for (String name : List.of("outside", "in_local", "in_private", "race", "diverge", "sound")) {
                int items = name.equals("outside") || name.startsWith("in_") ? 1 : 4;
                try {
                    program.kernel(name).over(items).local(items).run(data, 9);
                    System.out.println(name);
                } catch (FindingException found) {
                    System.out.println(found.getClass().getSimpleName() + " "
                            + found.getFinding().line() + " " + found.getMessage());
                }
            }
        }
    }
}
