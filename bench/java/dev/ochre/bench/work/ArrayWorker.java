package dev.ochre.bench.work;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntFunction;

/**
 * Times work on whole arrays, in the loop that {@code cupy/arrays.py} has too. It takes microseconds at least, so it needs
 * none of JMH's care. The argument is {@code device}, {@code streams} or {@code survey}.
 */
public final class ArrayWorker {
    private ArrayWorker() {}

    public static void main(String[] arguments) throws IOException {
        IntFunction<Map<String, Runnable>> workloads = switch (arguments[0]) {
            case "device" -> DeviceWork::of;
            case "survey" -> SurveyWork::of;
            default -> StreamWork::of;
        };
        Map<Integer, Map<String, Runnable>> byLength = new HashMap<>();
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = requests.readLine(); line != null; line = requests.readLine()) {
            String[] request = line.split(" ", 4);
            int length = Integer.parseInt(request[1]) / Float.BYTES;
            Runnable work = byLength.computeIfAbsent(length, workloads::apply).get(request[0]);
            System.out.println("= " + nanoseconds(work, Long.parseLong(request[3])));
        }
    }

    private static double nanoseconds(Runnable work, long millis) {
        long start = System.nanoTime();
        long runs = 0;
        long elapsed = 0;
        while (elapsed < millis * 1_000_000) {
            work.run();
            runs++;
            elapsed = System.nanoTime() - start;
        }
        return (double) elapsed / (double) runs;
    }
}
