package dev.ochre;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import org.jocl.cl_mem;
import org.jspecify.annotations.Nullable;

/** Timed runs of a launch's variants, on a queue of their own and on copies of the user's memory. */
final class Trials implements AutoCloseable {
    private static final int TIMED_RUNS = 5;

    private record Copy<A>(DeviceMemory<A> original, DeviceMemory<A> scratch) {
        void refresh(CommandQueue queue) {
            queue.run(original.copyCommand(scratch));
        }
    }

    private final List<Resource<?>> owned = new ArrayList<>();
    private final List<Copy<?>> copies = new ArrayList<>();
    private final CommandQueue queue;
    private final @Nullable Object[] arguments;

    Trials(Launch launch, @Nullable Object[] given) {
        Kernel kernel = launch.kernel;
        arguments = given.clone();
        try {
            launch.awaitTurn();
            queue = own(kernel.context.newQueue(launch.queue.device(), CommandQueue.Option.PROFILING));
            IdentityHashMap<Object, DeviceMemory<?>> scratch = new IdentityHashMap<>();
            for (int i = 0; i < arguments.length; i++) {
                if (arguments[i] instanceof DeviceMemory<?> memory) {
                    arguments[i] = scratch.computeIfAbsent(memory, same -> scratchFor(memory));
                }
            }
        } catch (RuntimeException | Error failure) {
            close();
            throw failure;
        }
    }

    static void requireCopyable(Kernel kernel, @Nullable Object[] arguments) {
        if (arguments.length == 0 && !kernel.parameters().isEmpty()) {
            throw new IllegalArgumentException(
                    kernel.name() + ": tuning copies the memory that it is given, so it needs all the arguments");
        }
        for (int i = 0; i < arguments.length; i++) {
            if (arguments[i] == Kernel.KEEP || arguments[i] instanceof cl_mem) {
                throw new IllegalArgumentException(kernel.name() + ": tuning copies the memory that it is given, so"
                        + " argument " + i + " cannot be KEEP or a handle; wrap a handle as a buffer or an image");
            }
        }
    }

    /** The shortest of some runs; of fewer, if it is far behind {@code rivalNanos}. */
    long nanosOf(Launch variant, long rivalNanos) {
        Launch launch = variant.aloneOn(queue);
        run(launch); // A driver may compile for the group's size first.
        long nanos = Long.MAX_VALUE;
        for (int run = 0; run < TIMED_RUNS && (run < 2 || nanos / 2 <= rivalNanos); run++) {
            nanos = Math.min(nanos, run(launch));
        }
        return nanos;
    }

    /** Each run starts from the user's data, since a kernel's work, and even its bounds, may depend on that. */
    private long run(Launch launch) {
        copies.forEach(copy -> copy.refresh(queue));
        try (Event done = launch.submit(arguments)) {
            done.await();
            return done.duration().toNanos();
        }
    }

    private <A> DeviceMemory<A> scratchFor(DeviceMemory<A> memory) {
        memory.handle(); // A slice or a region that no kernel can take is refused, although its copy would do.
        DeviceMemory<A> scratch = own(
                memory instanceof DeviceImage<A> image
                        ? image.blankLike()
                        : memory.context.unfilledBuffer(memory.type(), memory.length()));
        copies.add(new Copy<>(memory, scratch));
        return scratch;
    }

    private <R extends Resource<?>> R own(R resource) {
        owned.add(resource);
        return resource;
    }

    /** The copies that a refused variant left in the queue must not read the user's memory any later. */
    @Override
    public void close() {
        try {
            if (!owned.isEmpty() && owned.get(0) instanceof CommandQueue made) {
                made.finish();
            }
        } finally {
            owned.forEach(Resource::close);
        }
    }
}
