package dev.ochre.error;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ochre.testing.Fork;
import dev.ochre.testing.Tables;
import java.util.List;
import java.util.Map;
import jcuda.jnpp.NppStatus;
import org.jocl.CL;
import org.jocl.CLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StatusTest {
    @Test
    void coreStatusHasItsVersionAndFunctions() {
        Status status = Status.of(-71);

        assertThat(status).hasToString("CL_INVALID_SPEC_ID (-71)");
        assertThat(status.since()).contains("2.2");
        assertThat(status.extensions()).isEmpty();
        assertThat(status.functions()).containsExactly("clSetProgramSpecializationConstant");
        assertThat(status.exceptionType()).isEqualTo(InvalidSpecIdException.class);
    }

    @ParameterizedTest
    @ValueSource(strings = {"CL_INVALID_VALUE", "INVALID_VALUE", "cl_invalid_value", "Invalid_Value"})
    void nameIsFoundInAnyCaseWithOrWithoutPrefix(String name) {
        assertThat(Status.find(name)).contains(Status.of(-30));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "CL_", "INVALID", "CL_DEVICE_NAME"})
    void otherNamesAreNotFound(String name) {
        assertThat(Status.find(name)).isEmpty();
    }

    @Test
    void twoNamesOfOneCodeAreOneStatus() {
        Status status = Status.find("invalid_dx9_device_intel").orElseThrow();

        assertThat(status.name()).isEqualTo("CL_INVALID_DX9_MEDIA_ADAPTER_KHR");
        assertThat(status.aliases()).containsExactly("CL_INVALID_DX9_DEVICE_INTEL");
        assertThat(status.extensions()).containsExactly("cl_khr_dx9_media_sharing", "cl_intel_dx9_media_sharing");
    }

    @ParameterizedTest
    @ValueSource(ints = {Integer.MIN_VALUE, -20, 2, Integer.MAX_VALUE})
    void unknownCodeIsAValue(int code) {
        Status status = Status.of(code);

        assertThat(status.isKnown()).isFalse();
        assertThat(status.code()).isEqualTo(code);
        assertThat(status.name()).isEqualTo("status " + code);
        assertThat(status.exceptionType()).isEqualTo(CLException.class);
        assertThat(status).isEqualTo(Status.of(code)).hasSameHashCodeAs(Status.of(code));
    }

    @Test
    void nvidiasFaultIsKnownButHasNoOfficialName() {
        assertThat(Status.of(CL.CL_KERNEL_FAULT_NV).meaning()).contains("NVIDIA", "-9999");
        assertThat(CL.stringFor_errorCode(-9999)).isEqualTo("INVALID error code: -9999");
    }

    @Test
    void meaningsFitAfterTheColonOfAMessage() {
        assertThat(Status.values())
                .allSatisfy(status -> assertThat(status.meaning()).matches("(OpenCL|[a-z]).*[^.]"));
    }

    @Test
    void catalogueAgreesWithItsTable() throws Exception {
        List<Map<String, String>> rows = Tables.read("statuses.tsv");
        assertThat(rows).hasSizeGreaterThan(112);
        for (Map<String, String> row : rows) {
            Status status = Status.of(Integer.parseInt(row.get("code")));
            String name = row.get("name");
            assertThat(status.isKnown()).as("%s", row).isTrue();
            assertThat(status.since().orElse("")).isEqualTo(row.get("since"));
            assertThat(status.extensions()).containsAll(list(row.get("extensions")));
            assertThat(status.functions()).containsAll(list(row.get("functions")));
            if (!name.isEmpty()) {
                assertThat(Status.find(name)).contains(status);
                assertThat(CL.class.getField(name).get(null)).isEqualTo(status.code());
            }
            if (!name.isEmpty() && !row.get("origin").equals("de-facto")) {
                assertThat(CL.stringFor_errorCode(status.code())).isEqualTo(status.name());
            }
        }
    }

    private static List<String> list(String cell) {
        return cell.isEmpty() ? List.of() : List.of(cell.split(",", -1));
    }

    @Test
    void catalogueWorksWithoutTheNativeLibrary() {
        Fork.Result result = Fork.of(Lookup.class)
                .property("ochre.library", "no-such-library")
                .run();

        assertThat(result.succeeded().stdout()).isEqualToIgnoringNewLines("InvalidValueException -6 NPP_SIZE_ERROR");
    }

    static final class Lookup {
        private Lookup() {}

        public static void main(String[] args) {
            System.out.println(Status.of(-30).exceptionType().getSimpleName() + " " + NppStatus.check(-6) + " "
                    + NppStatus.stringFor(-6));
        }
    }
}
