package dev.ochre.error;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ochre.error.Diagnostic.Severity;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The logs of PoCL, Intel, Oclgrind and NVIDIA are excerpts of what they wrote, apart from the Windows form. */
class BuildLogTest {
    private static List<String> parse(String log) {
        return new BuildLog("device", log)
                .diagnostics().stream().map(Diagnostic::toString).toList();
    }

    @Test
    void poclPutsTheSeverityFirst() {
        assertThat(parse("""
            error: /c/kcache/tempfile_G55VAb.cl:4:10 <Spelling=/c/kcache/tempfile_G55VAb.cl:1:21>: undeclared 'nope'
            error: ./my dir/é.h:4:10: 'gone.h' file not found
            warning: /c/kcache/tempfile_G55VAb.cl:3:13: division by zero is undefined
            Error(s) while linking:\s
            Cannot find symbol f in kernel library
            Device pthread-haswell failed to build the program
            """))
                .containsExactly(
                        "<source>:4:10: error: undeclared 'nope'",
                        "./my dir/é.h:4:10: error: 'gone.h' file not found",
                        "<source>:3:13: warning: division by zero is undefined",
                        "error: Cannot find symbol f in kernel library");
    }

    @Test
    void intelNumbersTheSource() {
        assertThat(parse("""
            Compilation started
            1:4:10: error: use of undeclared identifier 'nope'
                4 |   a[0] = BAD(1); // x.cl:1:1: error: quoted source
                  |          ^~~~~~
            1:1:21: note: expanded from macro 'BAD'
            In file included from 1:2:
            ./inc.h:4:10: fatal error: 'gone.h' file not found
            remark: <unknown>:0:0: 9 instructions in function
            JIT session error: Symbols not found: [ f ]
            """))
                .containsExactly(
                        "<source>:4:10: error: use of undeclared identifier 'nope'",
                        "<source>:1:21: note: expanded from macro 'BAD'",
                        "./inc.h:4:10: error: 'gone.h' file not found",
                        "error: Symbols not found: [ f ]");
    }

    @Test
    void oclgrindQuotesSourceWithoutAMargin() {
        assertThat(parse("""
            input.cl:5:1: error: expected expression
            error: nope;
            ^
            error: unknown argument: '-bogus'
            """))
                .containsExactly("<source>:5:1: error: expected expression", "error: unknown argument: '-bogus'");
    }

    @Test
    void nvidiaMixesItsCompilerAndItsAssembler() {
        assertThat(parse("""
            <kernel>:4:10: error: use of undeclared identifier 'nope'
              a[0] = BAD(1); // x.cl:1:1: error: quoted source
                     ^
            <kernel>:1:21: note: expanded from macro 'BAD'
            #define BAD(x) (x + nope)
                                ^
            <kernel>:3:12: warning: division by zero is undefined
              a[1] = 1 / 0;
                       ^ ~
            In file included from <kernel>:2:
            ./inc.h:4:10: fatal error: 'gone.h' file not found
            #include "gone.h"
                     ^~~~~~~~
            (): Warning: Function k is a kernel, so overriding noinline attribute. The function may be inlined when called.
            ptxas fatal   : Unresolved extern function 'f'
            ptxas error   : Entry function 'k' uses too much shared data (0x400004 bytes, 0x38c00 max)
            """))
                .containsExactly(
                        "<source>:4:10: error: use of undeclared identifier 'nope'",
                        "<source>:1:21: note: expanded from macro 'BAD'",
                        "<source>:3:12: warning: division by zero is undefined",
                        "./inc.h:4:10: error: 'gone.h' file not found",
                        "error: Unresolved extern function 'f'",
                        "error: Entry function 'k' uses too much shared data (0x400004 bytes, 0x38c00 max)");
    }

    @Test
    void nvidiasFormWithWindowsPathsAndLineEnds() {
        assertThat(parse("""
            <kernel>:3:5: warning: unused\r
            C:\\my kernels\\a.h:7: error: no\r
            ptxas fatal   : Unresolved extern function 'f'\r
            """))
                .containsExactly(
                        "<source>:3:5: warning: unused",
                        "C:\\my kernels\\a.h:7: error: no",
                        "error: Unresolved extern function 'f'");
    }

    @Test
    void linkersAndAssemblersErrorsHaveNoPlaceInTheSource() {
        assertThat(parse("""
            Linking started
            linkModules failed: Linking globals named 'k': symbol multiply defined!
            ptxas application ptx input, line 21; fatal   : Parsing error: syntax error
            ld.lld: error: undefined hidden symbol: f
            """))
                .containsExactly(
                        "error: Linking globals named 'k': symbol multiply defined!",
                        "error: Parsing error: syntax error",
                        "error: undefined hidden symbol: f");
    }

    @Test
    void nvidiasRejectedOption() {
        assertThat(parse("Error in processing command line: Don't understand command line argument \"-bogus\"!\n"))
                .containsExactly("error: Don't understand command line argument \"-bogus\"!");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "program_source",
                "<program source>",
                "/tmp/comgr-1/input/CompileSource",
                "C:\\Temp\\comgr-4f2a1c\\input\\CompileSource",
                ""
            })
    void otherVendorsNamesAreTheSource(String name) {
        assertThat(parse(name + ":3:5: error: bad")).containsExactly("<source>:3:5: error: bad");
    }

    @Test
    void amdsOlderCompilerQuotesTheFile() {
        assertThat(parse("""
            "/tmp/OCL1.tmp.cl", line 3: error: bad
            "C:\\Temp\\OCL4208T5.cl", line 4: catastrophic error: gone
            "my dir/a.h", line 5: warning: hm
            """))
                .containsExactly("<source>:3: error: bad", "<source>:4: error: gone", "my dir/a.h:5: warning: hm");
    }

    @ParameterizedTest
    @ValueSource(strings = {"src/OCLkernels.cl", "src/CompileSource", "program_source.h"})
    void usersFilesWithSimilarNamesKeepThem(String name) {
        assertThat(parse(name + ":3:5: error: bad")).containsExactly(name + ":3:5: error: bad");
    }

    @Test
    void textThatLooksLikeAPositionStaysText() {
        assertThat(new BuildLog("device", "error: a.h:2:3: b.h:4:5: warning: from #error").diagnostics())
                .containsExactly(new Diagnostic("a.h", 2, 3, Severity.ERROR, "b.h:4:5: warning: from #error"));
        assertThat(new BuildLog("device", "a.h:2:3: warning: error: b.h:4:5: hm").diagnostics())
                .containsExactly(new Diagnostic("a.h", 2, 3, Severity.WARNING, "error: b.h:4:5: hm"));
    }

    @Test
    void longLinesAndHugeNumbersAreHarmless() {
        assertThat(parse("1:".repeat(500_000) + "\na.h:99999999999999: error: x\na.h:1:1: error: "
                        + "x".repeat(100_000)))
                .hasSize(1);
    }
}
