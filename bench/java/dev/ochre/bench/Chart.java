package dev.ochre.bench;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Bandwidth against size as SVG: panels side by side, on one scale, with the same lines in each. */
final class Chart {
    private static final int LEFT = 50;
    private static final int TOP = 60;
    private static final int WIDTH = 420;
    private static final int HEIGHT = 260;
    private static final int PANEL = LEFT + WIDTH + 30;
    private static final int GRID_LINES = 5;
    private static final List<String> STROKES = List.of(
            "stroke='#444' stroke-width='2'",
            "stroke='#444' stroke-width='1.5' stroke-dasharray='2 3'",
            "stroke='#cc7722' stroke-width='3'",
            "stroke='#1f6fb2' stroke-width='2'",
            "stroke='#cc7722' stroke-width='1.5' stroke-dasharray='6 4'",
            "stroke='#1f6fb2' stroke-width='1.5' stroke-dasharray='6 4'");

    @SuppressWarnings("ArrayRecordComponent") // Lines are never compared.
    private record Line(String title, double[] rates) {}

    private final String device;
    private final List<Integer> sizes;
    private final Map<String, List<Line>> panels = new LinkedHashMap<>();
    private final List<String> svg = new ArrayList<>();

    Chart(String device, List<Integer> sizes) {
        this.device = device;
        this.sizes = sizes;
    }

    void add(String panel, String title, double[] gigabytesPerSecond) {
        panels.computeIfAbsent(panel, unused -> new ArrayList<>()).add(new Line(title, gigabytesPerSecond));
    }

    List<String> draw() {
        double highest = panels.values().stream()
                .flatMap(List::stream)
                .flatMapToDouble(line -> Arrays.stream(line.rates()))
                .max()
                .orElseThrow();
        double step = Math.ceil(highest / GRID_LINES);
        svg.add("<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %s %s' font-family='sans-serif' font-size='12'>"
                .formatted(panels.size() * PANEL, TOP + HEIGHT + 80));
        svg.add("<rect width='100%' height='100%' fill='white'/>");
        text(LEFT, 22, "font-size='15' font-weight='bold'", "Ochre and C on " + device);
        int left = LEFT;
        for (Map.Entry<String, List<Line>> panel : panels.entrySet()) {
            axes(left, panel.getKey() + ", GB/s", step);
            for (int i = 0; i < panel.getValue().size(); i++) {
                plot(left, panel.getValue().get(i), STROKES.get(i), step * GRID_LINES);
            }
            left += PANEL;
        }
        legend(panels.values().iterator().next());
        svg.add("</svg>");
        return svg;
    }

    private void axes(int left, String title, double step) {
        text(left, TOP - 12, "font-weight='bold'", title);
        for (int i = 0; i <= GRID_LINES; i++) {
            int y = TOP + HEIGHT - i * HEIGHT / GRID_LINES;
            rule(left, y, WIDTH, "stroke='#ddd'");
            text(left - 8, y + 4, "text-anchor='end'", String.valueOf((long) (i * step)));
        }
        int every = (sizes.size() + 9) / 10;
        for (int i = 0; i < sizes.size(); i += every) {
            text(left + x(i), TOP + HEIGHT + 18, "text-anchor='middle' font-size='10'", Format.size(sizes.get(i)));
        }
    }

    private void plot(int left, Line line, String stroke, double top) {
        String points = IntStream.range(0, sizes.size())
                .mapToObj(i ->
                        String.format(Locale.ROOT, "%d,%.1f", left + x(i), TOP + HEIGHT * (1 - line.rates()[i] / top)))
                .collect(Collectors.joining(" "));
        svg.add("<polyline fill='none' " + stroke + " points='" + points + "'/>");
    }

    private void legend(List<Line> lines) {
        int left = LEFT;
        for (int i = 0; i < lines.size(); i++) {
            String title = lines.get(i).title();
            rule(left, TOP + HEIGHT + 50, 28, STROKES.get(i));
            text(left + 34, TOP + HEIGHT + 54, "", title);
            left += 62 + 6 * title.length();
        }
    }

    /** The axis of sizes is logarithmic. */
    private int x(int index) {
        double span = Math.log((double) sizes.get(sizes.size() - 1) / sizes.get(0));
        return span == 0 ? 0 : (int) Math.round(WIDTH * Math.log((double) sizes.get(index) / sizes.get(0)) / span);
    }

    private void rule(int x, int y, int length, String stroke) {
        svg.add("<path d='M%s %sh%s' %s/>".formatted(x, y, length, stroke));
    }

    private void text(int x, int y, String attributes, String text) {
        String escaped = text.replace("&", "&amp;").replace("<", "&lt;");
        svg.add("<text x='%s' y='%s' %s>%s</text>".formatted(x, y, attributes, escaped));
    }
}
