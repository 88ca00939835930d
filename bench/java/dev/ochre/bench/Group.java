package dev.ochre.bench;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;

/** What can be asked for on the command line, in the order of a whole run. */
enum Group {
    ARGUMENTS(CallGroups::arguments),
    COMMANDS(CallGroups::commands),
    TRANSFERS(TransferGroups::transfers),
    SWEEP(TransferGroups::sweep),
    TYPES(TransferGroups::types),
    CLIFFS(CliffGroup::cliffs),
    SURVEY(SurveyGroup::survey),
    BUILDS(BuildGroups::builds),
    ARRAYS(ArrayGroup::arrays),
    THREADS(CallGroups::threads),
    LIVE(CallGroups::live),
    FAILING(CallGroups::failing),
    CHECKS(CheckGroups::checks),
    BESIDE(BesideGroup::beside),
    ALLOCATION(FootprintGroups::allocation),
    STARTUP(FootprintGroups::startup),
    SOAK(FootprintGroups::soak);

    @SuppressWarnings("ImmutableEnumChecker") // References to static methods have no state.
    private final Consumer<Bench> body;

    Group(Consumer<Bench> body) {
        this.body = body;
    }

    static List<String> names() {
        return Arrays.stream(values()).map(Group::toString).toList();
    }

    static Group named(String name) {
        int index = names().indexOf(name);
        if (index < 0) {
            throw new IllegalArgumentException("unknown group " + name);
        }
        return values()[index];
    }

    void run(Bench bench) {
        body.accept(bench);
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
