package jcuda.jnpp;

import static jcuda.jnpp.NppStatus.*;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.ochre.internal.ExceptionSwitch;
import dev.ochre.testing.Tables;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class NppStatusTest {
    @AfterEach
    void restoreTheDefault() {
        ExceptionSwitch.set(false);
    }

    @Test
    void everyConstantHasTheTablesNumberAndIsNamedByItsFirstRow() throws Exception {
        List<Map<String, String>> rows = Tables.read("npp-statuses.tsv");
        assertThat(NppStatus.class.getFields()).hasSameSizeAs(rows).hasSize(70);
        Map<Integer, String> firstNames = new HashMap<>();
        for (Map<String, String> row : rows) {
            int code = Integer.parseInt(row.get("code"));
            firstNames.putIfAbsent(code, row.get("name"));
            assertThat(NppStatus.class.getField(row.get("name")).get(null)).isEqualTo(code);
            assertThat(stringFor(code)).isEqualTo(firstNames.get(code));
        }
    }

    @Test
    void numbersAreThoseAfterNvidiasRenumbering() {
        assertThat(List.of(NPP_ERROR, NPP_INVALID_HOST_POINTER_ERROR, NPP_NOT_SUPPORTED_MODE_ERROR))
                .containsExactly(-2, -1032, -9999);
    }

    @Test
    void unknownStatusIsNamedByItsNumber() {
        assertThat(stringFor(-12345)).isEqualTo("INVALID NppStatus: -12345");
    }

    @Test
    void signTellsErrorsFromWarnings() {
        assertThat(List.of(-1, 0, 1)).map(NppStatus::isError).containsExactly(true, false, false);
        assertThat(List.of(-1, 0, 1)).map(NppStatus::isWarning).containsExactly(false, false, true);
    }

    @Test
    void errorIsReturnedWithExceptionsOff() {
        assertThat(check(NPP_SIZE_ERROR)).isEqualTo(-6);
    }

    @Test
    void onlyErrorsThrowWithExceptionsOn() {
        ExceptionSwitch.set(true);

        assertThat(check(NPP_SUCCESS)).isZero();
        assertThat(check(NPP_DOUBLE_SIZE_WARNING)).isEqualTo(35);
        assertThatExceptionOfType(NppException.class)
                .isThrownBy(() -> check(NPP_SIZE_ERROR))
                .withMessage("NPP_SIZE_ERROR")
                .returns(-6, NppException::getStatus);
    }
}
