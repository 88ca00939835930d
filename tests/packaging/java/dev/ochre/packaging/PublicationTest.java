package dev.ochre.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code ./dev consumers} published: to a local repository, and signed to a {@code file:} URL. */
class PublicationTest {
    static final Path SCRATCH = Path.of(System.getProperty("ochre.test.scratch"));
    static final String VERSION = System.getProperty("ochre.test.version");

    static Path published(String repository, String ending) {
        return SCRATCH.resolve(repository + "/dev/ochre/ochre/" + VERSION + "/ochre-" + VERSION + ending);
    }

    @ParameterizedTest
    @ValueSource(strings = {".jar", "-sources.jar", "-javadoc.jar", ".pom", ".module"})
    void eachFileIsInstalledAndIsSignedWhenPublished(String ending) throws Exception {
        assertThat(published("local", ending)).isNotEmptyFile();

        String file = published("remote", ending).toString();
        List<String> verify = List.of("gpgv", "--keyring", SCRATCH + "/key.gpg", file + ".asc", file);
        assertThat(Commands.run(SCRATCH, verify).succeeded()).contains("Good signature");
    }

    @Test
    void thePomIsCompleteAndHasNoDependencies() {
        assertThat(published("remote", ".pom"))
                .content()
                .contains("<name>Ochre", "<description>", "<name>MIT", "<developer>", "<scm>")
                .contains("<url>https://example.org/ochre</url>")
                .doesNotContain("<dependency>");
    }

    @Test
    void theJarCarriesItsLicences() throws IOException {
        assertThat(entry(".jar", "META-INF/LICENSE")).startsWith("MIT License");
        assertThat(entry(".jar", "META-INF/THIRD-PARTY.txt"))
                .contains("\njni ", "\nopencl3 ", "\nthiserror ", "Apache License", "Permission is hereby granted");
    }

    @Test
    void sourcesAndJavadocCoverGeneratedClasses() throws IOException {
        assertThat(entry("-sources.jar", "org/jocl/CL.java")).contains("clCreateBuffer");
        assertThat(entry("-javadoc.jar", "jocl/org/jocl/CL.html")).contains("clCreateBuffer");
        assertThat(entry("-javadoc.jar", "element-list")).doesNotContain("internal");
    }

    private static String entry(String ending, String name) throws IOException {
        try (FileSystem jar = FileSystems.newFileSystem(published("local", ending))) {
            return Files.readString(jar.getPath(name));
        }
    }
}
