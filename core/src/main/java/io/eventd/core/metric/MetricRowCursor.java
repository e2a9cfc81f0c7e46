package io.eventd.core.metric;

import io.eventd.core.event.Event;
import io.eventd.core.stream.RowCursor;
import java.util.List;

/** Iterates over the rows of one event that satisfy a metric's {@code where}, path by path, and numbers them. */
public final class MetricRowCursor implements RowCursor {
    private final MetricPath[] paths;
    private int pathIndex;
    private int rowCount;

    public MetricRowCursor(List<MetricPath> paths) {
        this.paths = paths.toArray(MetricPath[]::new);
    }

    @Override
    public void rewind() {
        pathIndex = 0;
        rowCount = 0;
        paths[0].rows().cursor().rewind();
    }

    @Override
    public boolean advance(Event event) {
        while (true) {
            MetricPath path = paths[pathIndex];
            if (path.rows().cursor().advance(event)) {
                if (path.metric().matches(event)) {
                    event.rowIndex = rowCount++;
                    return true;
                }
            } else if (pathIndex + 1 < paths.length) {
                paths[++pathIndex].rows().cursor().rewind();
            } else {
                return false;
            }
        }
    }

    /** Evaluates the event without aggregating it, and returns true if the metric would aggregate one of its rows. */
    public boolean evaluateRows(Event event) {
        boolean hasRow = false;
        for (rewind(); advance(event); hasRow = true) {
            metric().evaluate(event, metric().createRow());
        }
        return hasRow;
    }

    /** The metric as compiled for the current row's path. */
    public CompiledMetric metric() {
        return paths[pathIndex].metric();
    }
}
