package org.jocl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import dev.ochre.testing.Fork;
import dev.ochre.testing.Reference;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class ConstantsTest {
    @Test
    void joclsConstantsKeepTheirTypesAndValues() throws Exception {
        List<MatchResult> constants = Pattern.compile("(org.jocl.\\w+): public static final (\\w+) (\\w+) = (.*);")
                .matcher(Files.readString(Reference.file("jocl-2.0.6-api.txt")))
                .results()
                .toList();
        assertThat(constants).hasSizeGreaterThan(500);
        for (MatchResult constant : constants) {
            Field field = Class.forName(constant.group(1)).getField(constant.group(3));
            String text = constant.group(4);
            Object expected = switch (constant.group(2)) {
                case "boolean" -> Boolean.valueOf(text);
                case "int" -> Integer.valueOf(text);
                case "long" -> Long.valueOf(text.replace("l", ""));
                case "float" -> Float.valueOf(text);
                default -> Double.valueOf(text);
            };
            assertThat(field.get(null)).as(field.getName()).isEqualTo(expected);
        }
    }

    @Test
    void joclsStringsStayAsRecorded() throws Exception {
        Map<String, Method> methods = new HashMap<>();
        for (Method method : CL.class.getMethods()) {
            methods.put(method.getName(), method);
        }
        List<Map<String, String>> recorded = Reference.table("jocl-2.0.6-strings.tsv");
        assertThat(recorded).hasSizeGreaterThan(500);
        for (Map<String, String> row : recorded) {
            Method method = methods.get(row.get("method"));
            Object text = method.getParameterTypes()[0] == long.class
                    ? method.invoke(null, Long.parseLong(row.get("input")))
                    : method.invoke(null, Integer.parseInt(row.get("input")));
            assertThat("\"" + text + "\"").as("%s", row).isEqualTo(row.get("output"));
        }
    }

    @Test
    void everyCoreAndKhrConstantOfTheRegistryExists() throws Exception {
        List<String> names = Pattern.compile(
                        "(?s)<feature .*?</feature>|<extension name=\"cl_khr_[^>]*[^/]>.*?</extension>")
                .matcher(Files.readString(Reference.file("cl.xml")).replaceAll("(?s)<!--.*?-->", ""))
                .results()
                .flatMap(block -> Pattern.compile("<enum name=\"(\\w+)\"")
                        .matcher(block.group())
                        .results())
                .map(constant -> constant.group(1))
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
