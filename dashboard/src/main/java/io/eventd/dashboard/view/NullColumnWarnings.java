package io.eventd.dashboard.view;

import io.eventd.core.config.Metric;
import io.eventd.core.config.NamedExpression;
import io.eventd.dashboard.query.LabeledRow;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds the {@code by} fields and values that are null in every row, as they are if they read a misspelled field. */
final class NullColumnWarnings {
    private NullColumnWarnings() {}

    static List<String> listWarnings(Metric metric, List<LabeledRow> rows) {
        if (rows.isEmpty()) {
            return List.of();
        }
        Stream<String> nullFields = IntStream.range(0, metric.by().size())
                .filter(index -> rows.stream()
                        .allMatch(row ->
                                index < row.fields().size() && row.fields().get(index) == null))
                .mapToObj(metric.by()::get);
        Stream<String> nullValues = metric.values().stream()
                .map(NamedExpression::name)
                .filter(name -> rows.stream()
                        .allMatch(row -> row.row().payload().path(name).isNull()));
        return Stream.concat(nullFields, nullValues)
                .map(
                        name -> "`" + name
                                + "` is null in every row shown. A field may be misspelled; `eventd check` lists those that no event has.")
                .toList();
    }
}
