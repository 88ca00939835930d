package org.jocl;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ochre.testing.Fork;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The field that programs written for JOCL read by reflection, before their first call. */
class NativeLibraryLoadedTest {
    static final class Reader {
        public static void main(String[] arguments) throws ReflectiveOperationException {
            Field field = Class.forName("org.jocl.CL").getDeclaredField("nativeLibraryLoaded");
            field.setAccessible(true);
            System.out.print(Modifier.toString(field.getModifiers()) + " " + field.get(null));
        }
    }

    @Test
    void isTrueOnceTheClassIsInitialised() {
        assertThat(Fork.of(Reader.class).run().succeeded().stdout()).isEqualTo("static true");
    }

    @Test
    void isFalseIfTheLibraryCannotBeLoaded(@TempDir Path folder) {
        Fork reader = Fork.of(Reader.class).property("ochre.library", folder.resolve("absent"));

        assertThat(reader.run().succeeded().stdout()).isEqualTo("static false");
    }
}
