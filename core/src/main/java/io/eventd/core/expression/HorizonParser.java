package io.eventd.core.expression;

import io.eventd.core.config.CalendarDuration;
import io.eventd.core.expression.Expression.Call;
import java.util.StringJoiner;

/** Parses the duration in {@code over (last 10m)}, which has the syntax of the pipeline file's durations. */
final class HorizonParser {
    private HorizonParser() {}

    /** Consumes the tokens before the closing parenthesis, and returns {@code aggregate} with that horizon. */
    static Call parse(Expression aggregate, TokenStream tokens) {
        if (!(aggregate instanceof Call call && call.isAggregate())) {
            throw new ExpressionException("only an aggregate takes over (last ...); put it after each aggregate,"
                    + " as in round(avg(x) over (last 10m), 2)");
        }
        tokens.accept("interval");
        StringJoiner duration = new StringJoiner(" ");
        for (; tokens.hasNext() && !tokens.isAt(")"); tokens.skip()) {
            duration.add(tokens.peek().sourceText().replace("'", ""));
        }
        try {
            long millis = CalendarDuration.parsePositive(duration.toString()).toExactMillis();
            return new Call(call.name(), call.arguments(), call.filter(), millis);
        } catch (IllegalArgumentException e) {
            throw new ExpressionException("invalid duration in over (last ...): " + e.getMessage());
        }
    }
}
