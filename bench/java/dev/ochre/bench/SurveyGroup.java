package dev.ochre.bench;

import dev.ochre.bench.Contender.Cell;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Each way in which the object API moves or makes memory, against its best form in {@code org.jocl}. */
final class SurveyGroup {
    private record Pair(String title, String work, String best) {}

    private static final List<Pair> PAIRS = List.of(
            new Pair("`write(array)`", "write", "clWriteArray"),
            new Pair("`readInto(array)`", "readInto", "clReadArray"),
            new Pair("`read()`", "read", "clReadNew"),
            new Pair("`write`, heap buffer", "writeHeap", "clWriteArray"),
            new Pair("`readInto`, heap buffer", "readHeap", "clReadArray"),
            new Pair("`write`, direct buffer", "writeDirect", "clWriteDirect"),
            new Pair("`readInto`, direct buffer", "readDirect", "clReadDirect"),
            new Pair("`writeAsync(array)`", "writeAsync", "clWriteArray"),
            new Pair("`readIntoAsync(array)`", "readIntoAsync", "clReadArray"),
            new Pair("`readAsync()`", "readAsync", "clReadNew"),
            new Pair("`writeAsync`, direct buffer", "writeAsyncDirect", "clWriteDirect"),
            new Pair("`readIntoAsync`, direct buffer", "readAsyncDirect", "clReadDirect"),
            new Pair("`writeAsync`, host buffer", "writeAsyncHost", "clWriteHost"),
            new Pair("`readIntoAsync`, host buffer", "readAsyncHost", "clReadHost"),
            new Pair("The same, by its `future()`", "readByFuture", "clReadHost"),
            new Pair("`get`", "get", "clGet"),
            new Pair("`set`", "set", "clSet"),
            new Pair("`map` and close", "map", "clMap"),
            new Pair("`copyTo`", "copyTo", "clCopy"),
            new Pair("`copyAsync`", "copyAsync", "clCopy"),
            new Pair("`copyTo` another context", "copyAcross", "clCopyAcross"),
            new Pair("`fill`", "fill", "clFill"),
            new Pair("`buffer(array)`", "bufferOfArray", "clOfArray"),
            new Pair("`buffer`, of a direct buffer", "bufferOfDirect", "clOfDirect"),
            new Pair("`buffer(type, length)`", "bufferOfZeros", "clOfZeros"),
            new Pair("`unfilledBuffer`", "unfilledBuffer", "clUnfilled"),
            new Pair("A pool's `buffer`", "pooledBuffer", "clUnfilled"),
            new Pair("`hostBuffer`", "hostBuffer", "clHost"),
            new Pair("An image's `write`", "writeImage", "clWriteImage"),
            new Pair("An image's `readInto`", "readImage", "clReadImage"),
            new Pair("An image's `write`, direct buffer", "writeImageDirect", "clWriteImageDirect"),
            new Pair("An image's `readInto`, direct buffer", "readImageDirect", "clReadImageDirect"),
            new Pair("A region's `write`", "writeRegion", "clWriteImagePart"),
            new Pair("A region's `readInto`", "readRegion", "clReadImagePart"),
            new Pair("An image's `get`", "getPixel", "clReadImagePixel"),
            new Pair("An image's `set`", "setPixel", "clWriteImagePixel"),
            new Pair("An image's `writeAsync`", "writeImageAsync", "clWriteImage"),
            new Pair("An image's `readIntoAsync`", "readImageAsync", "clReadImage"),
            new Pair("An image's `fill`", "fillImage", "clFillImage"),
            new Pair("`copyTo`, image to buffer", "imageToBuffer", "clImageToBuffer"),
            new Pair("`copyTo`, buffer to image", "bufferToImage", "clBufferToImage"),
            new Pair("`copyTo`, image to image", "imageToImage", "clImageToImage"),
            new Pair("`image`", "emptyImage", "clEmptyImage"),
            new Pair("`image`, of a direct buffer", "imageOfDirect", "clImageOfDirect"),
            new Pair("`BufferedImages.upload`", "upload", "clImageOfPicture"),
            new Pair("`download`", "download", "clImageToPicture"),
            new Pair("`uploadGrey16`", "uploadGrey", "clImageOfGrey"),
            new Pair("`downloadGrey16`", "downloadGrey", "clImageToGrey"));

    private SurveyGroup() {}

    static void survey(Bench bench) {
        Contender ochre = bench.contenders.java(
                "Ochre", "ochre", List.of("-Xmx2g", "-Djava.awt.headless=true"), "ArrayWorker", "survey");
        List<Integer> sizes = bench.options.smoke ? List.of(4 << 10) : List.of(4 << 10, 1 << 20, 64 << 20);
        List<Pair> pairs = PAIRS.stream()
                .filter(pair -> bench.contenders.device.images() || !pair.best.contains("Image"))
                .toList();
        List<Cell> cells = new ArrayList<>();
        for (int bytes : sizes) {
            pairs.forEach(pair -> cells.addAll(List.of(ochre.on(pair.work, bytes), ochre.on(pair.best, bytes))));
        }
        // The cells share one JVM and most of their code, so each needs little warming.
        Samples samples = bench.measure(cells, 15, 70);

        Report report = bench.report;
        report.table(
                "The object API against `org.jocl`",
                "Its time over that of the best `org.jocl` form, each awaited. New memory is used once and released.",
                sizes.stream().map(Format::size).collect(Collectors.joining(" | ", "Method | ", "")));
        for (Pair pair : pairs) {
            List<String> row = new ArrayList<>(List.of(pair.title));
            for (int bytes : sizes) {
                row.add(report.atMost(samples.ratio(ochre.on(pair.work, bytes), ochre.on(pair.best, bytes)), 2));
            }
            report.row(row.toArray(String[]::new));
        }
    }
}
