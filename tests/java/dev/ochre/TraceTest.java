package dev.ochre;

import static dev.ochre.ElementType.INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.jocl.CL.CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
import static org.jocl.CL.CL_QUEUE_PROFILING_ENABLE;
import static org.jocl.CL.CL_QUEUE_PROPERTIES;
import static org.jocl.CL.CL_QUEUE_PROPERTIES_ARRAY;
import static org.jocl.CL.clCreateCommandQueueWithProperties;
import static org.jocl.CL.clEnqueueReadBuffer;
import static org.jocl.CL.clEnqueueWriteBuffer;
import static org.jocl.CL.clGetCommandQueueInfo;
import static org.jocl.CL.clSetKernelArg;

import com.google.gson.GsonBuilder;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.Strictness;
import dev.ochre.testing.Fork;
import dev.ochre.testing.TestDevice;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_command_queue;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;
import org.jocl.cl_queue_properties;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class TraceTest {
    @TempDir
    Path folder;

    @RegisterExtension
    final TestDevice device = new TestDevice();

    @BeforeEach
    void needsThreads() {
        device.skipOnDefect("Oclgrind", "it is not thread-safe");
    }

    /** Knows nothing of tracing or the object API, and asks for neither profiling nor events. */
    static final class Unchanged {
        public static void main(String[] args) {
            try (TestDevice device = TestDevice.open()) {
                cl_mem buffer = device.buffer(400);
                cl_kernel set = device.kernel(WithContext.SET, "set");
                clSetKernelArg(set, 0, Sizeof.cl_mem, Pointer.to(buffer));
                clSetKernelArg(set, 1, Sizeof.cl_int, Pointer.to(new int[] {7}));
                clEnqueueWriteBuffer(device.queue(), buffer, true, 0, 400, Pointer.to(new int[100]), 0, null, null);
                for (int i = 0; i < 3; i++) {
                    device.launch(set, 100);
                }
                System.out.println("result " + device.readInts(buffer, 50)[49]);

                for (cl_command_queue queue : List.of(device.queue(), device.newQueue(CL_QUEUE_PROFILING_ENABLE))) {
                    System.out.println("properties "
                            + TestDevice.number((size, value, out) ->
                                    clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, size, value, out)));
                }
            }
        }
    }

    @Test
    void unchangedProgramGetsATimelineAndASummary() throws IOException {
        Path file = folder.resolve("my trace.json");
        Fork.Result result =
                Fork.of(Unchanged.class).property("ochre.trace", file).run().succeeded();

        assertThat(result.stdout().lines()).containsExactly("result 7", "properties 0", "properties 2");
        JsonObject trace = parse(file);
        List<JsonObject> slices = slices(trace);
        assertThat(slices)
                .map(slice -> slice.get("name").getAsString())
                .containsExactly("clEnqueueWriteBuffer", "set", "set", "set", "clEnqueueReadBuffer");
        assertThat(slices.get(0).getAsJsonObject("args").get("bytes").getAsLong())
                .isEqualTo(400);
        assertThat(slices.get(4).getAsJsonObject("args").get("bytes").getAsLong())
                .isEqualTo(200);
        assertThat(slices)
                .map(slice -> slice.get("ts").getAsDouble())
                .isSorted()
                .allMatch(start -> start > 0);

        JsonObject row = summaryOf(trace, "set");
        double microseconds = slices.subList(1, 4).stream()
                .mapToDouble(slice -> slice.get("dur").getAsDouble())
                .sum();
        assertThat(row.get("count").getAsInt()).isEqualTo(3);
        assertThat(row.get("totalNs").getAsDouble()).isPositive().isCloseTo(1000 * microseconds, within(1.0));
        assertThat(result.stderr()).contains(file.toString()).containsPattern("\n +3 [ .0-9]+ set\n");
    }

    static final class OddRanges {
        public static void main(String[] args) {
            try (Context context = Context.create()) {
                Kernel idle = context.build("kernel void idle(int unused) {}").kernel("idle");
                idle.over(10_007).run(0);
                idle.over(1031, 3).run(0);
                idle.over(10_007).local(1).run(0);
                idle.covering(10_007).run(0);
                idle.over(1031, 32).run(0);
                idle.over(7).run(0);
                context.queue().finish();
            }
        }
    }

    @Test
    void summaryPointsOutRangesThatForceTinyGroups() throws IOException {
        Path file = folder.resolve("trace.json");
        Fork.Result result =
                Fork.of(OddRanges.class).property("ochre.trace", file).run().succeeded();

        assertThat(result.stderr()).contains("idle: the range of 2 of its launches allows only tiny work-groups");
        assertThat(summaryOf(parse(file), "idle").get("tinyGroups").getAsInt()).isEqualTo(2);
    }

    static final class ManyLaunches {
        public static void main(String[] args) {
            try (Context context = Context.create()) {
                Launch set = context.build(WithContext.SET).kernel("set").over(1);
                DeviceBuffer<int[]> out = context.buffer(INT, 1);
                CommandQueue other = context.newQueue();
                UserEvent gate = context.userEvent();
                set.after(gate).run(out, 0);
                for (int i = 1; i < Integer.parseInt(args[0]); i++) {
                    set.run(out, i);
                }
                gate.complete();
                context.queue().finish();
                // Not readAsync, which on a GPU adds the commands that map and unmap its host memory.
                int[] result = new int[1];
                clEnqueueReadBuffer(other.handle(), out.handle(), true, 0, 4, Pointer.to(result), 0, null, null);
                System.out.println("result " + result[0]);
            }
        }
    }

    @Test
    void eachQueueHasATrack() throws IOException {
        Fork.Result result = Fork.of(ManyLaunches.class)
                .property("ochre.trace", folder.resolve("%p.json"))
                .run("2000")
                .succeeded();

        assertThat(result.stdout()).contains("result 1999");
        assertThat(folder.toFile().list()).singleElement().asString().matches("[0-9]+\\.json");
        JsonObject trace = parse(folder.toFile().listFiles()[0].toPath());
        assertThat(summaryOf(trace, "set").get("count").getAsInt()).isEqualTo(2000);
        assertThat(slices(trace).stream().map(slice -> slice.get("tid")).distinct())
                .hasSizeGreaterThanOrEqualTo(3);
    }

    @Test
    void commandsBeyondTheBoundStillRunAndAreCounted() throws IOException {
        Path file = folder.resolve("out.json");
        Fork.Result result = Fork.of(ManyLaunches.class)
                .property("ochre.trace", file)
                .run("100500")
                .succeeded();

        JsonObject trace = parse(file);
        int timed = trace.getAsJsonArray("summary").asList().stream()
                .mapToInt(row -> row.getAsJsonObject().get("count").getAsInt())
                .sum();
        int untimed = trace.get("untimedCommands").getAsInt();
        assertThat(result.stdout()).contains("result 100499");
        assertThat(untimed).isGreaterThanOrEqualTo(500);
        assertThat(timed + untimed).as("the launches, a fill and a read").isEqualTo(100_502);
        assertThat(result.stderr()).contains("Not timed");
    }

    /** Prints what queues made from property lists say of themselves, and uses them. */
    static final class PropertyLists {
        public static void main(String[] args) {
            try (TestDevice device = TestDevice.open()) {
                cl_queue_properties outOfOrder = new cl_queue_properties();
                outOfOrder.addProperty(CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
                for (cl_queue_properties list : Arrays.asList(null, new cl_queue_properties(), outOfOrder)) {
                    cl_command_queue queue =
                            device.own(clCreateCommandQueueWithProperties(device.context(), device.id(), list, null));
                    for (int name : new int[] {CL_QUEUE_PROPERTIES, CL_QUEUE_PROPERTIES_ARRAY}) {
                        TestDevice.Query query =
                                (size, value, out) -> clGetCommandQueueInfo(queue, name, size, value, out);
                        System.out.println(Arrays.toString(query.bytes()));
                    }
                    clEnqueueReadBuffer(queue, device.buffer(4), true, 0, 4, Pointer.to(new int[1]), 0, null, null);
                }
            }
        }
    }

    @Test
    void propertyListsReadBackAsWithoutTracing() throws IOException {
        device.skipOnDefect("NVIDIA", "an empty property list reads back without its terminator");
        device.assumeVersion(3, 0);
        Path file = folder.resolve("out.json");

        assertThat(Fork.of(PropertyLists.class)
                        .property("ochre.trace", file)
                        .run()
                        .succeeded()
                        .stdout())
                .isEqualTo(Fork.of(PropertyLists.class).run().succeeded().stdout());
        assertThat(slices(parse(file))).hasSize(3);
    }

    @Test
    void unwritableFileCostsOnlyAMessage() {
        Fork.Result result = Fork.of(Unchanged.class)
                .property("ochre.trace", folder.resolve("absent/out.json"))
                .run()
                .succeeded();

        assertThat(result.stdout()).contains("result 7");
        assertThat(result.stderr()).contains("no trace", "absent");
    }

    private static JsonObject parse(Path file) throws IOException {
        return new GsonBuilder()
                .setStrictness(Strictness.STRICT)
                .create()
                .fromJson(Files.readString(file), JsonObject.class);
    }

    private static List<JsonObject> slices(JsonObject trace) {
        return where(trace, "traceEvents", "ph", "X");
    }

    private static JsonObject summaryOf(JsonObject trace, String name) {
        return where(trace, "summary", "name", name).get(0);
    }

    private static List<JsonObject> where(JsonObject trace, String list, String key, String value) {
        return trace.getAsJsonArray(list).asList().stream()
                .map(JsonElement::getAsJsonObject)
                .filter(entry -> entry.get(key).getAsString().equals(value))
                .toList();
    }
}
