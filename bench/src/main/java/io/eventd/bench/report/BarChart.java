package io.eventd.bench.report;

import java.util.List;

/** Horizontal bars of ratios, as SVG, with a line at 1. Labels are constants and are not escaped. */
public final class BarChart {
    private static final int WIDTH = 640;
    private static final int LABEL_WIDTH = 150;
    private static final int MAX_BAR_LENGTH = 400;
    private static final int ROW_HEIGHT = 18;
    private static final int TITLE_HEIGHT = 30;

    public record Bar(String label, double ratio, String ratioText) {}

    private BarChart() {}

    public static String renderSvg(String title, List<Bar> bars) {
        double unitLength =
                MAX_BAR_LENGTH / bars.stream().mapToDouble(Bar::ratio).reduce(1, Math::max);
        StringBuilder body = new StringBuilder(formatText(8, ROW_HEIGHT, "font-size=\"14\"", title));
        int y = TITLE_HEIGHT;
        for (Bar bar : bars) {
            y += ROW_HEIGHT;
            int length = (int) Math.ceil(bar.ratio() * unitLength);
            body.append(formatText(LABEL_WIDTH - 6, y, "text-anchor=\"end\"", bar.label()))
                    .append("<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"13\" fill=\"#1f6feb\"/>\n"
                            .formatted(LABEL_WIDTH, y - 11, length))
                    .append(formatText(LABEL_WIDTH + length + 6, y, "", bar.ratioText()));
        }
        body.append("<path d=\"M%d %dV%d\" stroke=\"#9aa4af\"/>\n"
                .formatted(LABEL_WIDTH + Math.round(unitLength), TITLE_HEIGHT, y + 8));
        return """
                <svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="12">
                <rect width="100%%" height="100%%" fill="white"/>
                %s</svg>
                """.formatted(WIDTH, y + ROW_HEIGHT, body);
    }

    private static String formatText(int x, int y, String attributes, String text) {
        return "<text x=\"%d\" y=\"%d\" %s>%s</text>\n".formatted(x, y, attributes, text);
    }
}
