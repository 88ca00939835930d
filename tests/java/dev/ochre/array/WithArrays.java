package dev.ochre.array;

import dev.ochre.Context;
import dev.ochre.Device;
import dev.ochre.testing.TestDevice;
import java.util.List;
import org.jocl.CL;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;

/** One context for all tests of a class, so that they share its programs: compiling is most of their time. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class WithArrays {
    TestDevice device;
    Context context;
    /** Enough for several chunks; on a simulator and a CPU, of several tiles each. */
    int many;

    @BeforeAll
    void openContext() {
        device = TestDevice.open();
        CL.setExceptionsEnabled(false);
        context = newContext();
        many = isSimulator() ? 2_503 : 100_003;
    }

    @AfterAll
    void closeContext() {
        context.close();
        device.close();
    }

    /** A simulator runs the kernels of a GPU, and is slow, so it gets small groups and few of them. */
    Context newContext() {
        Context made = Context.create(Device.wrap(device.id()));
        if (isSimulator()) {
            made.attachment(
                    Engine.class,
                    it -> new Engine(
                            it, new Geometry(64, 4, 4, 1, 2, it.device().localMemoryBytes())));
        }
        return made;
    }

    boolean isSimulator() {
        return Device.wrap(device.id()).types().size() > 1;
    }

    List<Integer> lengths() {
        return isSimulator() ? List.of(0, 1, 33, many) : List.of(0, 1, 2, 31, 33, 1000, 4096, 4097, many);
    }

    int builds() {
        return Engine.of(context).programs.builds();
    }
}
