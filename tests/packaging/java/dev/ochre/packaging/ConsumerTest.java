package dev.ochre.packaging;

import static dev.ochre.packaging.PublicationTest.SCRATCH;
import static dev.ochre.packaging.PublicationTest.VERSION;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.osgi.framework.Bundle;

/** Builds and runs the projects of tests/packaging/consumers, outside the checkout, on the installed artifact. */
class ConsumerTest {
    private static final String OCHRE =
            PublicationTest.published("local", ".jar").toString();
    private static final String JOCL = System.getProperty("ochre.test.jocl");
    private static final String REPOSITORY = "-Dmaven.repo.local=" + SCRATCH.resolve("local");
    private static final String[] JOCL_PROGRAM_OUTPUT = {
        "squares [1, 4, 9, 16]", "callback ran", "dev.ochre.error.InvalidKernelNameException -46"
    };

    @TempDir
    Path project;

    @BeforeEach
    void copyTheProjects() throws IOException {
        Path consumers = Path.of("tests/packaging/consumers");
        try (Stream<Path> files = Files.walk(consumers)) {
            for (Path file : files.skip(1).toList()) {
                Files.copy(file, project.resolve(consumers.relativize(file)));
            }
        }
    }

    @Test
    void mavenBuildsAShadedJarWithKotlin() throws Exception {
        Commands.run(project, List.of("mvn", "--batch-mode", "-q", REPOSITORY, "-Dochre.version=" + VERSION, "package"))
                .succeeded();

        assertThat(java("-cp", classPath("target/classes", OCHRE), "app.Squares"))
                .contains(JOCL_PROGRAM_OUTPUT);
        assertThat(java("-jar", "target/consumer-1.jar")).contains(JOCL_PROGRAM_OUTPUT);
        assertThat(java("-cp", "target/consumer-1.jar", "app.MainKt")).contains("Kotlin: [2, 4, 6] -46");
    }

    @Test
    void gradleBuildsJavaAndScala() throws Exception {
        assertThat(gradle("runJava", "runScala").succeeded())
                .contains(JOCL_PROGRAM_OUTPUT)
                .contains("Scala: List(2, 4, 6) -46");
    }

    @Test
    void gradleRefusesOchreBesideJocl() throws Exception {
        Commands.Outcome outcome = gradle("compileJava", "-PwithJocl");

        assertThat(outcome.status()).isNotZero();
        assertThat(outcome.output()).contains("conflict on capability 'org.jocl:jocl:2.0.6'");
    }

    @Test
    void aModuleThatRequiresJoclRunsWithJavaBaseAlone() throws Exception {
        Path module = Files.writeString(project.resolve("module-info.java"), "module app { requires jocl; }");
        compile("--module-path", OCHRE, module.toString(), source("src/main/java/app/Squares.java"));

        assertThat(java("-p", classPath("out", OCHRE), "--limit-modules", "app", "-m", "app/app.Squares"))
                .contains(JOCL_PROGRAM_OUTPUT);
    }

    @Test
    void theModuleRunsItsCommandLine() throws Exception {
        assertThat(java("-p", OCHRE, "-m", "jocl", "explain", "-46")).contains("CL_INVALID_KERNEL_NAME");
        assertThat(java("-p", OCHRE, "-m", "jocl", "devices")).isEqualTo(java("-jar", OCHRE, "devices"));
    }

    @Test
    void anOsgiBundleImportsBothApis() throws Exception {
        compile("-cp", OCHRE, source("src/main/java/app/Squares.java"), source("osgi/Doubles.java"));
        Commands.tool("jar", "cfm", source("app.jar"), source("osgi/MANIFEST.MF"), "-C", source("out"), ".");
        String launcher = classPath(locationOf(InFelix.class), locationOf(Bundle.class));

        assertThat(java("-cp", launcher, InFelix.class.getName(), OCHRE, "app.jar", "app.Squares", "app.Doubles"))
                .contains("bundle dev.ochre " + VERSION.replaceFirst("-", "."), "doubles [2, 4, 6]")
                .contains(JOCL_PROGRAM_OUTPUT);
    }

    @Test
    void aClassCompiledAgainstJoclRunsUnchanged() throws Exception {
        compile("-cp", JOCL, source("src/main/java/app/Squares.java"));

        assertThat(java("-cp", classPath("out", OCHRE), "app.Squares")).contains(JOCL_PROGRAM_OUTPUT);
    }

    /** It loads through LibUtils, and its native code reads and writes the private fields of handles. */
    @Test
    void joclBlastRunsUnchanged() throws Exception {
        assumeTrue(System.getProperty("os.arch").matches("amd64|x86_64"), "JOCLBlast is built for x86-64 only");
        String blast = System.getProperty("ochre.test.joclBlast");
        compile("-cp", classPath(JOCL, blast), source("src/main/java/app/Squares.java"), source("blast/Axpy.java"));

        assertThat(java("-cp", classPath("out", OCHRE, blast), "app.Axpy")).contains("axpy [12.0, 24.0, 36.0]");
    }

    private void compile(String... arguments) {
        Commands.tool(
                "javac",
                Stream.concat(Stream.of("-d", source("out")), Stream.of(arguments))
                        .toArray(String[]::new));
    }

    private String source(String path) {
        return project.resolve(path).toString();
    }

    private String java(String... arguments) throws Exception {
        return run(
                        List.of(Path.of(System.getProperty("java.home"), "bin", "java")
                                .toString()),
                        arguments)
                .succeeded();
    }

    private Commands.Outcome gradle(String... arguments) throws Exception {
        String gradle = System.getProperty("ochre.test.gradle");
        return run(List.of(gradle, "--no-daemon", "--quiet", REPOSITORY, "-PochreVersion=" + VERSION), arguments);
    }

    private Commands.Outcome run(List<String> command, String... arguments) throws Exception {
        return Commands.run(
                project, Stream.concat(command.stream(), Stream.of(arguments)).toList());
    }

    private static String locationOf(Class<?> type) throws URISyntaxException {
        return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI())
                .toString();
    }

    private static String classPath(String... entries) {
        return String.join(File.pathSeparator, entries);
    }
}
