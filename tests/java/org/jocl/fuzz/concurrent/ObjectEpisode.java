package org.jocl.fuzz.concurrent;

import dev.ochre.*;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jocl.fuzz.Journal;

/** A program on the object API. Its threads share the default queue, another queue, a kernel, a pool and some data. */
final class ObjectEpisode {
    /** A queue, with a name for the journal. */
    record Line(String name, CommandQueue queue, boolean inOrder) {
        @Override
        public String toString() {
            return inOrder ? name : name + " (out of order)";
        }
    }

    /** A buffer, and the model of what it holds once the commands enqueued so far have run. */
    record Data(String name, DeviceBuffer<byte[]> buffer, ByteBuffer model) {
        int size() {
            return model.limit();
        }

        byte[] snapshot() {
            byte[] contents = new byte[size()];
            model.get(0, contents);
            return contents;
        }

        @Override
        public String toString() {
            return name;
        }
    }

    final Driver driver;
    final Context context;
    final Scale scale;
    final Line defaultLine;
    final List<Data> readByAll = new ArrayList<>();
    private final Dice dice;

    ObjectEpisode(Driver driver, Dice dice) {
        this.driver = driver;
        this.dice = dice;
        context = Context.wrap(driver.context);
        scale = Scale.pick(dice);
        defaultLine = new Line("default", context.queue(), true);
    }

    void play() {
        Kernel kernel = Program.wrap(context, driver.program).kernel(Driver.KERNEL);
        BufferPool pool = context.newPool(dice.size(2 * Dice.LARGEST));
        Line sharedLine = newLine("shared", driver.pickOutOfOrder(dice));
        readByAll.add(newData("b0"));
        readByAll.add(newData("b1"));
        List<Runnable> threads = new ArrayList<>();
        for (int left = dice.between(2, 8); left > 0; left--) {
            Line own = newLine("q" + threads.size(), driver.pickOutOfOrder(dice));
            ObjectChain chain = new ObjectChain(this, dice.split(), List.of(defaultLine, own, sharedLine));
            threads.add(new ObjectThread(this, chain, newData("own" + threads.size()), kernel, pool));
        }
        Crew.runTogether(threads);
        Crew.awaitErrands();
        Journal.note("close", "the context, and with it the rest");
        context.close();
    }

    Line newLine(String name, boolean outOfOrder) {
        Journal.note("newQueue", name, outOfOrder);
        CommandQueue queue = outOfOrder ? context.newQueue(CommandQueue.Option.OUT_OF_ORDER) : context.newQueue();
        return new Line(name, queue, !outOfOrder);
    }

    private Data newData(String name) {
        byte[] contents = dice.bytes(scale.bufferSize(dice));
        Journal.note("buffer", name, contents.length);
        return new Data(name, context.buffer(contents), ByteBuffer.wrap(contents));
    }
}
