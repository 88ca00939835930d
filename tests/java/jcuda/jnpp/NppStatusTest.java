package jcuda.jnpp;

import static jcuda.jnpp.NppStatus.*;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.ochre.internal.ExceptionSwitch;
import dev.ochre.testing.Reference;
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
    void everyConstantHasNvidiasNumberAndAName() throws Exception {
        List<Map<String, String>> rows = Reference.table("npp-status.tsv");
        assertThat(NppStatus.class.getFields()).hasSameSizeAs(rows);
        for (Map<String, String> row : rows) {
            int value = Integer.parseInt(row.get("value"));
            assertThat(NppStatus.class.getField(row.get("name")).get(null)).isEqualTo(value);
            assertThat(stringFor(value)).isEqualTo(row.get(row.get("alias_of").isEmpty() ? "name" : "alias_of"));
        }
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
