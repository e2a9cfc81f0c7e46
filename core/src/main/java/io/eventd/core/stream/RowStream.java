package io.eventd.core.stream;

import io.eventd.core.event.FieldPath;
import io.eventd.core.expression.ExpressionCompiler;
import io.eventd.core.expression.ExpressionEvaluator;

/** One compiled chain of stateless steps. Not thread-safe. */
public final class RowStream {
    final RowScope scope;
    final RowVersion rowVersion;
    private final boolean unnested;
    private final RowCursor cursor;
    private final ExpressionCompiler compiler;

    RowStream(RowScope scope, RowVersion rowVersion, boolean unnested, RowCursor cursor, ExpressionCompiler compiler) {
        this.scope = scope;
        this.rowVersion = rowVersion;
        this.unnested = unnested;
        this.cursor = cursor;
        this.compiler = compiler;
    }

    public RowCursor cursor() {
        return cursor;
    }

    /** Compiles expressions that read the cursor's current row. All must be compiled before the first event. */
    public ExpressionCompiler compiler() {
        return compiler;
    }

    /** Like a field of {@link #compiler()}, but {@code path} may be empty. */
    public ExpressionEvaluator resolvePath(FieldPath path) {
        return scope.resolvePath(path);
    }

    /** Returns true if an event can be several rows. */
    public boolean isUnnested() {
        return unnested;
    }

    /** Returns true if each event is exactly one row, so that a consumer need not use the cursor. */
    public boolean isOneRowPerEvent() {
        return cursor instanceof SingleRowCursor;
    }
}
