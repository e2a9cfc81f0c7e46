package io.eventd.chaos.report;

import io.eventd.chaos.invariant.ProgressSample;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** Maps a run's faults and samples onto the report's time axis. Positions are percentages of a chart's size. */
final class TimelineChart {
    private static final int MAX_TICKS = 12;
    private static final int SAMPLES_PER_RATE = 8;
    private static final long[] TICK_SECONDS = {5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 21_600, 86_400};

    private final List<ProgressSample> samples;
    private final long startMillis;
    private final long lengthMillis;

    private record Point(long atMillis, double value) {}

    TimelineChart(List<ProgressSample> samples) {
        this.samples = samples;
        startMillis = samples.isEmpty() ? 0 : samples.getFirst().atMillis();
        lengthMillis = samples.size() < 2 ? 1 : samples.getLast().atMillis() - startMillis;
    }

    String formatPosition(long atMillis) {
        return formatWidth(atMillis - startMillis);
    }

    String formatWidth(long millis) {
        return formatPercent((double) millis / lengthMillis);
    }

    String formatElapsedTime(long atMillis) {
        long seconds = (atMillis - startMillis) / 1000;
        return String.format(Locale.ROOT, "%d:%02d", seconds / 60, seconds % 60);
    }

    List<Map<String, String>> createTicks() {
        long stepMillis = LongStream.of(TICK_SECONDS)
                .map(seconds -> seconds * 1000)
                .filter(step -> lengthMillis / step < MAX_TICKS)
                .findFirst()
                .orElse(lengthMillis);
        return LongStream.iterate(startMillis, at -> at <= startMillis + lengthMillis, at -> at + stepMillis)
                .mapToObj(at -> Map.of("x", formatPosition(at), "label", formatElapsedTime(at)))
                .toList();
    }

    Map<String, String> createLagChart() {
        List<Point> points = samples.stream()
                .map(sample -> new Point(sample.atMillis(), (double) sample.lag()))
                .toList();
        return createChart("Lag", "events sent whose results are not yet committed", points, false);
    }

    /** Results arrive in a burst at each checkpoint, so the rate is averaged over about two seconds. */
    Map<String, String> createWriteRateChart() {
        List<Point> points = new ArrayList<>();
        for (int index = SAMPLES_PER_RATE; index < samples.size(); index++) {
            ProgressSample from = samples.get(index - SAMPLES_PER_RATE);
            ProgressSample to = samples.get(index);
            points.add(new Point(
                    to.atMillis(), (to.writeCount() - from.writeCount()) * 1000.0 / (to.atMillis() - from.atMillis())));
        }
        return createChart("Results", "writes to Redis per second, on a square-root scale", points, true);
    }

    /** @param squareRootScale keeps the steady rate visible beside that of a rebuild, which is 100 times greater */
    private Map<String, String> createChart(String title, String unit, List<Point> points, boolean squareRootScale) {
        double maxValue =
                Math.max(1, points.stream().mapToDouble(Point::value).max().orElse(0));
        double exponent = squareRootScale ? 0.5 : 1;
        String line = points.stream()
                .map(point -> formatPosition(point.atMillis()) + ","
                        + formatPercent(1 - Math.pow(point.value() / maxValue, exponent)))
                .collect(Collectors.joining(" "));
        return Map.of(
                "title", title,
                "unit", unit,
                "line", line,
                "maxLabel", String.format(Locale.ROOT, "%,.0f", maxValue),
                "middleLabel", String.format(Locale.ROOT, "%,.0f", maxValue * Math.pow(0.5, 1 / exponent)));
    }

    private static String formatPercent(double fraction) {
        return String.format(Locale.ROOT, "%.2f", 100 * fraction);
    }
}
