package io.eventd.bench.report;

import java.util.Collections;

/** A Markdown table. Doubles are rounded to three significant digits, and omitted cells are empty. */
public final class MarkdownTable {
    private final StringBuilder text = new StringBuilder();
    private final int columnCount;

    public MarkdownTable(String... headings) {
        columnCount = headings.length;
        addRow((Object[]) headings);
        addRow(Collections.nCopies(columnCount, "---").toArray());
    }

    public void addRow(Object... cells) {
        for (int column = 0; column < columnCount; column++) {
            Object cell = column < cells.length ? cells[column] : "";
            text.append("| ")
                    .append(cell instanceof Double number ? SampleStatistics.formatRounded(number) : cell)
                    .append(' ');
        }
        text.append("|\n");
    }

    @Override
    public String toString() {
        return text.toString();
    }
}
