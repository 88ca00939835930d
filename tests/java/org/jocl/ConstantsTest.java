package org.jocl;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import dev.ochre.testing.Fork;
import dev.ochre.testing.Tables;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.jar.JarFile;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ConstantsTest {
    /**
     * Defines JOCL's classes without their static initialisers, which would load its native library and OpenCL. Constants
     * and {@code stringFor_*} need neither.
     */
    private static final class JoclLoader extends ClassLoader {
        JoclLoader() {
            super(getPlatformClassLoader());
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            try (JarFile jar = new JarFile(System.getProperty("ochre.test.jocl"))) {
                byte[] original = jar.getInputStream(jar.getEntry(name.replace('.', '/') + ".class"))
                        .readAllBytes();
                // A name of the same length keeps the class file valid.
                byte[] bytes = new String(original, ISO_8859_1)
                        .replace("<clinit>", "neverRun")
                        .getBytes(ISO_8859_1);
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }

    private static Class<?> jocls(Class<?> ours) throws ClassNotFoundException {
        return new JoclLoader().loadClass(ours.getName());
    }

    @Test
    void joclsConstantsKeepTheirTypesAndValues() throws Exception {
        assertThat(jocls(CL.class).getFields()).hasSizeGreaterThan(400);
        for (Class<?> type : List.of(CL.class, Sizeof.class)) {
            for (Field original : jocls(type).getFields()) {
                // The sizes that its initialiser sets are those of pointers.
                boolean isPointerSize = type == Sizeof.class && original.getInt(null) == 0;
                assertThat(type.getField(original.getName()).get(null))
                        .as(original.getName())
                        .isEqualTo(isPointerSize ? Sizeof.POINTER : original.get(null));
            }
        }
    }

    @Test
    void joclsNamesStayAndOnlyTrueOnesAreAdded() throws Exception {
        List<Method> originals = Stream.of(jocls(CL.class).getMethods())
                .filter(method -> method.getName().startsWith("stringFor_"))
                .toList();
        assertThat(originals).hasSizeGreaterThan(40);
        Set<Long> inputs = inputs();
        for (Method original : originals) {
            Method ours = CL.class.getMethod(original.getName(), original.getParameterTypes());
            for (long input : inputs) {
                Object argument = original.getParameterTypes()[0] == long.class ? (Object) input : (Object) (int) input;
                String expected = (String) original.invoke(null, argument);
                String actual = (String) ours.invoke(null, argument);
                if (!actual.equals(expected)) {
                    assertThat(onlyAddsNames(expected, actual, ((Number) argument).longValue()))
                            .as("%s(%s) is \"%s\", and JOCL's \"%s\"", ours.getName(), argument, actual, expected)
                            .isTrue();
                }
            }
        }
    }

    /** Every constant and its neighbours, every bit, and every combination of the low bits. */
    private static Set<Long> inputs() throws IllegalAccessException {
        Set<Long> inputs = new TreeSet<>();
        for (Field field : CL.class.getFields()) {
            if (field.get(null) instanceof Number value) {
                inputs.addAll(List.of(value.longValue() - 1, value.longValue(), value.longValue() + 1));
            }
        }
        LongStream.range(0, Long.SIZE).forEach(bit -> inputs.add(1L << bit));
        LongStream.range(0, 1024).forEach(inputs::add);
        return inputs;
    }

    /** Whether our text differs only by naming the value, or some bits of it, that JOCL has no name for. */
    private static boolean onlyAddsNames(String jocls, String ours, long value) throws ReflectiveOperationException {
        if (jocls.startsWith("INVALID")) {
            return constant(ours) == value;
        }
        List<String> kept = new ArrayList<>();
        for (String name : ours.split(" ", -1)) {
            if (List.of(jocls.split(" ", -1)).contains(name)) {
                kept.add(name);
            } else if ((constant(name) & value) == 0) {
                return false;
            }
        }
        return String.join(" ", kept).equals(jocls);
    }

    private static long constant(String name) throws ReflectiveOperationException {
        return CL.class.getField(name).getLong(null);
    }

    @Test
    void everyConstantTakenFromTheRegistryExists() throws IOException {
        List<String> names = Tables.read("registry-constants.tsv").stream()
                .map(row -> row.get("name"))
                .toList();

        assertThat(names).hasSizeGreaterThan(700);
        assertThat(CL.class.getFields()).extracting(Field::getName).containsAll(names);
    }

    @Test
    void newerConstantsFollowJoclsTypes() {
        assertThat(List.<Object>of(
                        CL_DEVICE_IL_VERSION,
                        CL_DEVICE_WARP_SIZE_NV,
                        CL_DEVICE_BOARD_NAME_AMD,
                        CL_MEM_KERNEL_READ_AND_WRITE,
                        CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL,
                        CL_M_PI,
                        CL_M_PI_F,
                        CL_NAN))
                .containsExactly(0x105B, 0x4003, 0x4038, 1L << 12, 2L, Math.PI, (float) Math.PI, Float.NaN);
    }

    @Test
    void newerValuesHaveNames() {
        assertThat(stringFor_errorCode(-71)).isEqualTo("CL_INVALID_SPEC_ID");
        assertThat(stringFor_cl_device_info(0x105B)).isEqualTo("CL_DEVICE_IL_VERSION");
        assertThat(stringFor_cl_device_info(0x4003)).isEqualTo("CL_DEVICE_WARP_SIZE_NV");
        assertThat(stringFor_cl_command_type(0x120E)).isEqualTo("CL_COMMAND_SVM_MIGRATE_MEM");
        assertThat(stringFor_cl_mem_flags(CL_MEM_READ_WRITE | CL_MEM_KERNEL_READ_AND_WRITE))
                .isEqualTo("CL_MEM_READ_WRITE CL_MEM_KERNEL_READ_AND_WRITE ");
    }

    @Test
    void newGroupsFollowJoclsForms() {
        assertThat(stringFor_cl_device_atomic_capabilities(0)).isEqualTo("(none)");
        assertThat(stringFor_cl_device_atomic_capabilities(3))
                .isEqualTo("CL_DEVICE_ATOMIC_ORDER_RELAXED CL_DEVICE_ATOMIC_ORDER_ACQ_REL ");
        assertThat(stringFor_cl_kernel_sub_group_info(7)).isEqualTo("INVALID cl_kernel_sub_group_info: 7");
    }

    @Test
    void joclsDeprecationsStay() {
        assertThat(CL.class.getFields())
                .filteredOn(field -> field.isAnnotationPresent(Deprecated.class))
                .extracting(Field::getName)
                .containsExactlyInAnyOrder("CL_DEVICE_QUEUE_PROPERTIES", "CL_DEVICE_HOST_UNIFIED_MEMORY");
    }

    static final class Namer {
        public static void main(String[] arguments) {
            System.out.print(stringFor_errorCode(CL_INVALID_VALUE));
        }
    }

    @Test
    void namesWorkWithoutTheNativeLibrary() {
        Fork namer = Fork.of(Namer.class).property("ochre.library", "no-such-library");

        assertThat(namer.run().succeeded().stdout()).isEqualTo("CL_INVALID_VALUE");
    }

    @Test
    void pointersAndHandlesHaveTheSizeOfThisJvms() {
        assertThat(List.of(Sizeof.POINTER, Sizeof.size_t, Sizeof.cl_mem, Sizeof.cl_event))
                .containsOnly(Integer.getInteger("sun.arch.data.model") / 8);
    }
}
