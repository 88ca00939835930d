package dev.ochre.packaging;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.spi.ToolProvider;

/** Runs other programs, and returns what they printed. */
final class Commands {
    private Commands() {}

    record Outcome(int status, String output) {
        String succeeded() {
            assertThat(status).withFailMessage(() -> output).isZero();
            return output;
        }
    }

    static Outcome run(Path folder, List<String> command) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        process.getOutputStream().close();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        return new Outcome(process.waitFor(), output);
    }

    /** Runs one of the JDK's tools, which must succeed. */
    static String tool(String name, String... arguments) {
        StringWriter output = new StringWriter();
        PrintWriter writer = new PrintWriter(output, true);
        int status = ToolProvider.findFirst(name).orElseThrow().run(writer, writer, arguments);
        return new Outcome(status, output.toString()).succeeded();
    }
}
