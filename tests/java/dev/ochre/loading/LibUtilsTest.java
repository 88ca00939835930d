package dev.ochre.loading;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ochre.testing.Fork;
import org.jocl.LibUtils;
import org.junit.jupiter.api.Test;

/** Loading from a resource is tested with the real JOCLBlast, in tests/packaging. */
class LibUtilsTest {
    /** Prints the names for each pair of {@code os.name} and {@code os.arch}. */
    public static final class Names {
        public static void main(String[] pairs) {
            for (String pair : pairs) {
                System.setProperty("os.name", pair.substring(0, pair.indexOf('/')));
                System.setProperty("os.arch", pair.substring(pair.indexOf('/') + 1));
                System.out.println(LibUtils.createLibraryFileName(LibUtils.createPlatformLibraryName("a")));
            }
        }
    }

    @Test
    void namesAreJocls() {
        Fork.Result result = Fork.of(Names.class)
                .run(
                        "Linux/amd64",
                        "Linux/armv7l",
                        "Linux/ppc64le",
                        "Mac OS X/aarch64",
                        "Windows 11/x86",
                        "SunOS/sparcv9",
                        "AIX/s390x");

        assertThat(result.succeeded().stdout().lines())
                .containsExactly(
                        "liba-linux-x86_64.so",
                        "liba-linux-arm.so",
                        "liba-linux-ppc_64.so",
                        "liba-apple-arm64.dylib",
                        "a-windows-x86.dll",
                        "liba-sun-sparc.so",
                        "a-unknown-unknown.");
    }

    @Test
    void aMissingLibraryDescribesBothAttempts() {
        assertThatThrownBy(() -> LibUtils.loadLibrary("absent"))
                .isInstanceOf(UnsatisfiedLinkError.class)
                .hasMessageContaining("no absent in java.library.path")
                .hasMessageContaining("no resource /lib/" + LibUtils.createLibraryFileName("absent"));
    }
}
