package dev.ochre;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.spi.ToolProvider;

/** Compiles Java that a test has written, against the jar. */
final class Javac {
    static final String JAR = System.getProperty("ochre.test.jar");

    private Javac() {}

    /** Gives the folder of the classes. {@code files} maps each name to its text. */
    static Path compile(Path folder, Map<String, String> files) throws IOException {
        Path classes = folder.resolve("classes");
        String path = files.containsKey("module-info.java") ? "--module-path" : "--class-path";
        List<String> arguments = new ArrayList<>(List.of("-proc:none", path, JAR, "-d", classes.toString()));
        for (Map.Entry<String, String> file : files.entrySet()) {
            arguments.add(Files.writeString(folder.resolve(file.getKey()), file.getValue())
                    .toString());
        }
        StringWriter messages = new StringWriter();
        PrintWriter writer = new PrintWriter(messages);
        int status =
                ToolProvider.findFirst("javac").orElseThrow().run(writer, writer, arguments.toArray(String[]::new));
        assertThat(status).withFailMessage(messages::toString).isZero();
        return classes;
    }
}
