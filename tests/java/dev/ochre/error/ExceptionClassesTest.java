package dev.ochre.error;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ochre.internal.Exceptions;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.ObjectStreamField;
import java.util.List;
import org.jocl.CL;
import org.jocl.CLException;
import org.junit.jupiter.api.Test;

class ExceptionClassesTest {
    private static final String[] NONE = {};

    @Test
    void everyErrorHasItsOwnSerialisableClass() throws Exception {
        List<Status> errors =
                Status.values().stream().filter(status -> status.code() < 0).toList();
        assertThat(errors)
                .hasSizeGreaterThan(100)
                .extracting(Status::exceptionType)
                .doesNotHaveDuplicates();
        for (Status status : errors) {
            Class<? extends CLException> type = status.exceptionType();
            StatusException thrown =
                    (StatusException) copy(Exceptions.create(status.code(), "why", "clFinish", NONE, NONE));

            assertThat(thrown).isExactlyInstanceOf(type).hasMessage("why");
            assertThat(thrown.getFunction()).isEqualTo("clFinish");
            assertThat(thrown.getStatus())
                    .isEqualTo(status.code())
                    .isEqualTo(type.getField("CODE").get(null));
            assertThat(thrown.getStatusName())
                    .isEqualTo(status.name())
                    .isEqualTo(type.getField("NAME").get(null));
        }
    }

    @Test
    void classesAreNamedAfterTheirStatus() {
        assertThat(MemObjectAllocationFailureException.CODE).isEqualTo(-4);
        assertThat(InvalidArgIndexException.NAME).isEqualTo("CL_INVALID_ARG_INDEX");
        assertThat(PlatformNotFoundKhrException.CODE).isEqualTo(-1001);
    }

    @Test
    void unknownCodeIsPlainAndKeepsItsFunction() throws Exception {
        CLException thrown = copy(Exceptions.create(-777, "why", "clFlush", NONE, NONE));

        assertThat(thrown).isExactlyInstanceOf(CLException.class);
        assertThat(thrown.getStatus()).isEqualTo(-777);
        assertThat(thrown.getFunction()).isEqualTo("clFlush");
    }

    @Test
    void failedSvmAllocationIsNotAMissingDevice() {
        assertThat(Exceptions.create(-1, "why", "clSVMAlloc", NONE, NONE)).isExactlyInstanceOf(CLException.class);
    }

    @Test
    void logsSurviveSerialisation() throws Exception {
        String[] logs = {"<kernel>:2:3: error: no", "input.cl:2:3: error: no\ninput.cl:4:1: warning: hm"};
        ProgramFailureException thrown = (ProgramFailureException)
                copy(Exceptions.create(-11, "why", "clBuildProgram", new String[] {"a", "b"}, logs));

        assertThat(thrown.getLogs()).containsExactly(new BuildLog("a", logs[0]), new BuildLog("b", logs[1]));
        assertThat(thrown.getDiagnostics())
                .map(Diagnostic::toString)
                .containsExactly("<source>:2:3: error: no", "<source>:4:1: warning: hm");
    }

    @Test
    void constructorsWithoutAStatusUseJoclsInternalError() {
        assertThat(new CLException("why").getStatus()).isEqualTo(CL.CL_JOCL_INTERNAL_ERROR);
        assertThat(new CLException("why", new Error()).getStatus()).isEqualTo(-16384);
    }

    @Test
    void serialFieldsAreJocls() {
        ObjectStreamClass form = ObjectStreamClass.lookup(CLException.class);

        assertThat(form.getSerialVersionUID()).isEqualTo(1587809813906124159L);
        assertThat(form.getFields()).extracting(ObjectStreamField::toString).containsExactly("I status");
    }

    /** JOCL's jar wrote the file: an exception with status -30 and a cause, then the string "after". */
    @Test
    void exceptionWrittenByJoclIsRead() throws Exception {
        try (ObjectInputStream in =
                new ObjectInputStream(getClass().getResourceAsStream("written-by-jocl-2.0.6.ser"))) {
            CLException read = (CLException) in.readObject();

            assertThat(read).hasMessage("CL_INVALID_VALUE").hasRootCauseMessage("cause");
            assertThat(read.getStatus()).isEqualTo(-30);
            assertThat(read.getFunction()).isNull();
            assertThat(in.readObject()).isEqualTo("after");
        }
    }

    private static CLException copy(CLException original) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(original);
        }
        try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray()))) {
            return (CLException) in.readObject();
        }
    }
}
