package org.jocl.fuzz;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import dev.ochre.testing.TestDevice;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.jocl.*;

/**
 * The objects of one episode. Commands go to one in-order queue at a time, so the model can apply each as it is
 * enqueued, and check its results when the queue has finished.
 */
final class World {
    static final int LARGE = 5 << 20;
    private static final long[] WILD = {
        -1, 0, 1, -8, 1L << 31, 1L << 32, (1L << 32) + 4, 1L << 62, Long.MAX_VALUE, Long.MIN_VALUE
    };

    final TestDevice device;
    final Judge judge;
    final List<Memory> buffers = new ArrayList<>();
    final List<Memory> images = new ArrayList<>();
    final List<Memory> blocks = new ArrayList<>();
    final List<cl_event> events = new ArrayList<>();
    final List<cl_event> gates = new ArrayList<>();

    /** Views of mappings and SVM that were given back. */
    final Map<Memory, ByteBuffer> oldViews = new LinkedHashMap<>();

    private final SplittableRandom random;
    private final List<Runnable> checks = new ArrayList<>();
    private final List<cl_command_queue> queues;
    private final cl_command_queue staleQueue;
    private final cl_event staleEvent;
    private cl_command_queue queue;

    World(TestDevice device, long seed) {
        this.device = device;
        random = new SplittableRandom(seed);
        judge = new Judge(random.split());
        queue = device.queue();
        queues = List.of(queue, device.newQueue(CL_QUEUE_PROFILING_ENABLE));
        staleQueue = device.newQueue(0);
        clReleaseCommandQueue(staleQueue);
        staleEvent = clCreateUserEvent(device.context(), null);
        clSetUserEventStatus(staleEvent, CL_COMPLETE);
        clReleaseEvent(staleEvent);
    }

    boolean oneIn(int n) {
        return random.nextInt(n) == 0;
    }

    int below(long limit) {
        return limit <= 0 ? 0 : random.nextInt((int) limit);
    }

    <T> T pick(List<T> items) {
        return items.get(below(items.size()));
    }

    byte[] bytes(int count) {
        byte[] bytes = new byte[count];
        random.nextBytes(bytes);
        return bytes;
    }

    /** The value; now and then one beside it, or one that overflows. */
    long mostly(long value) {
        if (!oneIn(40)) {
            return value;
        }
        return oneIn(2) ? value + below(9) - 4 : WILD[below(WILD.length)];
    }

    /** An offset into the memory, often 0. */
    int offsetIn(Memory memory) {
        return oneIn(3) ? 0 : below(memory.size);
    }

    /** From 1 to the limit, often the limit. */
    int upTo(long limit) {
        return oneIn(3) ? (int) Math.max(1, limit) : 1 + below(limit);
    }

    /** Mostly a live object; sometimes a released one, or none. */
    Memory any(List<Memory> pool) {
        boolean live = !oneIn(20);
        List<Memory> candidates =
                pool.stream().filter(m -> m.live() == live && !m.lingers()).toList();
        return candidates.isEmpty() || oneIn(60) ? Memory.absent(oneIn(2)) : pick(candidates);
    }

    /** Whether there is room for another. Forgets the oldest released ones. */
    boolean hasRoom(List<Memory> pool) {
        if (pool.size() > 24) {
            pool.stream().filter(m -> !m.live()).findFirst().ifPresent(pool::remove);
        }
        return pool.stream().filter(Memory::live).count() < 8;
    }

    /** The arguments that every enqueue has. */
    final class Command {
        cl_command_queue queue = World.this.queue;
        int count;
        cl_event[] waits;
        final cl_event event = oneIn(4) ? new cl_event() : null;
        final boolean blocking;
        private boolean valid = true;

        private Command(boolean blocking) {
            this.blocking = blocking;
            if (!events.isEmpty() && oneIn(4)) {
                waits = Stream.generate(() -> pick(!gates.isEmpty() && oneIn(2) ? gates : events))
                        .limit(1 + below(3))
                        .toArray(cl_event[]::new);
                count = upTo(waits.length);
            }
            if (oneIn(40)) {
                valid = false;
                switch (below(6)) {
                    case 0 -> queue = oneIn(2) ? null : new cl_command_queue();
                    case 1 -> queue = staleQueue;
                    case 2 -> count = waits == null ? 1 : waits.length + 1;
                    case 3 -> count = -1;
                    default -> {
                        waits = new cl_event[] {pick(Arrays.asList(staleEvent, new cl_event(), null))};
                        count = 1;
                    }
                }
            }
        }

        boolean enqueue(Verdict verdict, IntSupplier call, Object... description) {
            return keep(judge.call(verdict.and(valid), call, description, this));
        }

        ByteBuffer map(Verdict verdict, Function<int[], ByteBuffer> call, Object... description) {
            ByteBuffer view = judge.create(verdict.and(valid), call, description, this);
            keep(view != null);
            return view;
        }

        private boolean keep(boolean succeeded) {
            if (event != null) {
                assertThat(event.getNativePointer() != 0)
                        .as("an event was returned")
                        .isEqualTo(succeeded);
                if (succeeded) {
                    events.add(event);
                }
            }
            return succeeded;
        }

        /** Checks the host memory once the command can no longer touch it. */
        void verify(Host host, boolean succeeded) {
            if (blocking || !succeeded) {
                host.verify();
            } else {
                checks.add(host::verify);
            }
        }

        @Override
        public String toString() {
            return (blocking ? "blocking, " : "") + (valid ? "" : "bad queue or list, ") + count + " waits"
                    + (event == null ? "" : ", event");
        }
    }

    Command command(boolean blocking) {
        if (blocking) {
            openGates();
        }
        return new Command(blocking);
    }

    cl_command_queue queue() {
        return queue;
    }

    void openGates() {
        for (cl_event gate : gates) {
            judge.call(Verdict.VALID, () -> clSetUserEventStatus(gate, CL_COMPLETE), "open gate");
            events.add(gate);
        }
        gates.clear();
    }

    void finish() {
        openGates();
        judge.call(Verdict.VALID, () -> clFinish(queue), "finish");
        checks.forEach(Runnable::run);
        checks.clear();
        queue = pick(queues);
    }

    /** Compares a completed mapping with the model, and maybe writes through it. */
    void use(ByteBuffer view, Memory memory, long offset, long size, boolean write) {
        byte[] seen = new byte[view.capacity()];
        view.get(0, seen);
        Judge.assertSame(seen, memory.slice(offset, size), memory);
        if (write) {
            byte[] news = bytes(upTo(size));
            view.put(0, news);
            memory.copyFrom(offset, news, 0, news.length);
        }
    }
}
