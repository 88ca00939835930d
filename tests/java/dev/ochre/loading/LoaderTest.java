package dev.ochre.loading;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ochre.testing.Fork;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jocl.CL;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@EnabledOnOs(value = OS.LINUX, disabledReason = "reads /proc/self/maps to see which file was loaded")
class LoaderTest {
    private static final Path JAR = Path.of(System.getProperty("ochre.test.jar"));
    private static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    @TempDir
    Path root;

    private Path temporary;
    private Path home;

    /** Makes a native call, and prints each copy of the library that the process has mapped. */
    public static final class Probe {
        public static void main(String[] arguments) throws IOException {
            CL.setExceptionsEnabled(true);
            CL.clGetPlatformIDs(0, null, new int[1]);
            Files.readAllLines(Path.of("/proc/self/maps")).stream()
                    .filter(line -> line.contains("libochre"))
                    .map(line -> line.substring(line.indexOf('/')))
                    .distinct()
                    .forEach(System.out::println);
        }
    }

    /** Runs the probe in three class loaders at once. */
    public static final class ThreeLoaders {
        public static void main(String[] arguments) throws Exception {
            URL[] classPath = {location(CL.class), location(Probe.class)};
            List<Thread> threads = new ArrayList<>();
            for (int i = 0; i < 3; i++) {
                ClassLoader loader = new URLClassLoader(classPath, ClassLoader.getPlatformClassLoader());
                threads.add(new Thread(() -> probe(loader)));
            }
            threads.forEach(Thread::start);
        }

        private static void probe(ClassLoader loader) {
            try {
                loader.loadClass(Probe.class.getName())
                        .getMethod("main", String[].class)
                        .invoke(null, (Object) new String[0]);
            } catch (ReflectiveOperationException e) {
                throw new LinkageError("The probe failed", e);
            }
        }

        private static URL location(Class<?> type) {
            return type.getProtectionDomain().getCodeSource().getLocation();
        }
    }

    @BeforeEach
    void makeFolders() throws IOException {
        temporary = privateFolder(root.resolve("tmp"));
        home = privateFolder(root.resolve("home"));
    }

    @Test
    void severalJvmsLoadAtOnceAndLeaveNothingBehind() {
        List<CompletableFuture<Fork.Result>> runs = IntStream.range(0, 3)
                .mapToObj(i -> CompletableFuture.supplyAsync(() -> probe().run(), job -> new Thread(job).start()))
                .toList();

        assertThat(runs)
                .allSatisfy(run -> assertThat(run.join().succeeded().stdout()).startsWith(temporary + "/"));
        assertThat(temporary).isEmptyDirectory();
    }

    @Test
    void eachClassLoaderGetsItsOwnCopy() {
        Fork.Result result = fork(ThreeLoaders.class).run().succeeded();

        assertThat(result.stderr()).isEmpty();
        assertThat(result.stdout().lines().distinct()).hasSize(3);
        assertThat(temporary).isEmptyDirectory();
    }

    @Test
    void pathsMayHaveSpacesAndAccents() throws IOException {
        Path folder = privateFolder(root.resolve("Zoë's 100% café #1"));
        Path jar = Files.copy(JAR, folder.resolve("ochre é.jar"));

        Fork.Result result = probe().classPath(jar + File.pathSeparator + System.getProperty("java.class.path"))
                .property("ochre.tmpdir", folder)
                .run();

        assertThat(result.succeeded().stdout()).startsWith(folder + "/");
    }

    @Test
    void anAccentedFolderThatTheLocaleCannotNameIsPassedOver() throws IOException {
        Fork.Result result = probe().property("java.io.tmpdir", privateFolder(root.resolve("café")))
                .environment("LC_ALL", "C")
                .run();

        assertThat(result.succeeded().stdout()).startsWith(home + "/");
    }

    @Test
    void aHalfWrittenLeftoverIsNeverLoaded() throws IOException {
        String earlier = probe().run().succeeded().stdout().replace(" (deleted)", "");
        Path leftover = Path.of(earlier.strip());
        Files.createDirectories(leftover.getParent());
        Files.writeString(leftover, "\177ELF");

        assertThat(probe().run().succeeded().stdout())
                .startsWith(temporary + "/")
                .doesNotContain(leftover.toString());
    }

    @ParameterizedTest
    @CsvSource({"noexec, failed to map segment", "ro, Read-only file system"})
    void anUnusableMountIsPassedOverOrExplained(String mountOption, String reason) throws Exception {
        assumeTrue(
                run("sh", "-c", "unshare -rm mount -t tmpfs tmpfs \"$0\"", temporary.toString())
                                .exitCode()
                        == 0,
                "unshare cannot make a mount namespace here");

        assertThat(probeOnMount(mountOption, "java.io.tmpdir").succeeded().stdout())
                .startsWith(home + "/");
        assertThat(probeOnMount(mountOption, "ochre.tmpdir").output())
                .contains("UnsatisfiedLinkError", temporary + ": ", reason, "-Dochre.tmpdir=FOLDER");
        assertThat(home).isEmptyDirectory();
    }

    @Test
    void aFolderThatOthersCanRenameIsRefused() throws IOException {
        Path inner = privateFolder(temporary.resolve("inner"));
        Path link = Files.createSymbolicLink(home.resolve("link"), inner);
        Files.setAttribute(temporary, "unix:mode", 0777);

        assertThat(probe().property("ochre.tmpdir", link).run().stderr())
                .contains("UnsatisfiedLinkError", temporary + " is writable by other users and not sticky");
        assertThat(inner).isEmptyDirectory();

        Files.setAttribute(temporary, "unix:mode", 01777);
        assertThat(probe().property("ochre.tmpdir", link).run().succeeded().stdout())
                .startsWith(inner + "/");
    }

    @Test
    void aFolderOfAnotherUserIsRefused() throws IOException {
        assumeTrue(Files.getAttribute(temporary, "unix:uid").equals(0), "only root can give a folder away");
        Files.setAttribute(temporary, "unix:uid", 12345);

        assertThat(probe().property("ochre.tmpdir", temporary).run().stderr())
                .contains("UnsatisfiedLinkError", temporary + " belongs to another user");
    }

    @Test
    void aNamedLibraryIsLoadedWhereItIs() throws IOException {
        Path library = home.resolve("libochre.so");
        try (FileSystem jar = FileSystems.newFileSystem(JAR)) {
            String host = "linux-" + System.getProperty("os.arch").replace("amd64", "x86_64");
            Files.copy(jar.getPath("dev/ochre/internal/native", host, "libochre.so"), library);
        }

        Fork.Result result =
                probe().directory(home).property("ochre.library", "libochre.so").run();

        assertThat(result.succeeded().stdout().lines()).containsExactly(library.toString());
    }

    @Test
    void aNamedLibraryHasNoFallback() {
        assertThat(probe().property("ochre.library", "/absent/libochre.so")
                        .run()
                        .stderr())
                .contains("UnsatisfiedLinkError: Cannot load -Dochre.library=/absent/libochre.so");
    }

    @Test
    void anUnsupportedPlatformIsToldTheSupportedOnes() {
        assertThat(probe().property("os.arch", "riscv64").run().stderr())
                .contains("UnsatisfiedLinkError: Ochre has no native library for linux-riscv64")
                .contains("linux-x86_64, linux-aarch64, macos-aarch64, macos-x86_64, windows-x86_64")
                .contains("this jar holds linux-");
    }

    @Test
    @Tag("jdk22")
    void runningTheJarPrintsNoWarning() throws Exception {
        assertThat(run(JAVA, "-jar", JAR.toString(), "devices").succeeded().output())
                .isNotBlank()
                .doesNotContain("WARNING");
    }

    private Fork probe() {
        return fork(Probe.class);
    }

    private Fork fork(Class<?> main) {
        return Fork.of(main).property("java.io.tmpdir", temporary).property("user.home", home);
    }

    /** Runs the probe with a file system of its own on the temporary folder, which the property names. */
    private Fork.Result probeOnMount(String mountOption, String property) throws Exception {
        String script = "mount -t tmpfs -o \"$0\" tmpfs \"$1\" && shift && exec \"$@\"";
        List<String> command = new ArrayList<>(List.of("unshare", "-rm", "sh", "-c", script));
        command.addAll(List.of(mountOption, temporary.toString(), JAVA, "--enable-native-access=ALL-UNNAMED"));
        command.addAll(List.of("-D" + property + "=" + temporary, "-Duser.home=" + home));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), Probe.class.getName()));
        return run(command.toArray(String[]::new));
    }

    private static Fork.Result run(String... command) throws Exception {
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        return new Fork.Result(process.waitFor(), output, "");
    }

    private static Path privateFolder(Path path) throws IOException {
        return Files.createDirectory(
                path, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    }
}
