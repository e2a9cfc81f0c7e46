package io.eventd.cli.terminal;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jline.utils.WCWidth;

/** Aligns columns, with numbers right-aligned. Rows are formatted one page at a time, so that memory stays bounded. */
public final class TableFormatter {
    private static final int PAGE_ROWS = 5000;
    private static final Pattern NUMBER = Pattern.compile("-?[0-9][0-9,.]*|null|-|");

    private final List<String> header;
    private final Consumer<String> out;
    private final List<List<String>> rows = new ArrayList<>();

    public TableFormatter(List<String> header, Consumer<String> out) {
        this.header =
                header.stream().map(DisplayFormats::escapeControlCharacters).toList();
        this.out = out;
    }

    public void addRow(List<String> cells) {
        rows.add(cells.stream().map(DisplayFormats::escapeControlCharacters).toList());
        if (rows.size() == PAGE_ROWS) {
            flush();
        }
    }

    public void flush() {
        if (rows.isEmpty()) {
            return;
        }
        List<Column> columns = new ArrayList<>();
        for (int i = 0; i < header.size(); i++) {
            int width = measureDisplayWidth(header.get(i));
            boolean numeric = true;
            for (List<String> row : rows) {
                width = Math.max(width, measureDisplayWidth(row.get(i)));
                numeric &= NUMBER.matcher(row.get(i)).matches();
            }
            columns.add(new Column(width, numeric));
        }
        printRow(header, columns);
        rows.forEach(row -> printRow(row, columns));
        rows.clear();
    }

    private void printRow(List<String> cells, List<Column> columns) {
        StringBuilder line = new StringBuilder();
        for (int i = 0; i < columns.size(); i++) {
            String cell = cells.get(i);
            String padding = " ".repeat(columns.get(i).width() - measureDisplayWidth(cell));
            line.append("  ").append(columns.get(i).numeric() ? padding + cell : cell + padding);
        }
        out.accept(line.toString().stripTrailing());
    }

    private static int measureDisplayWidth(String cell) {
        return cell.codePoints().map(c -> Math.max(0, WCWidth.wcwidth(c))).sum();
    }

    private record Column(int width, boolean numeric) {}
}
