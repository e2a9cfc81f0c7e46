package io.eventd.core.expression;

import io.eventd.core.expression.Expression.Call;
import io.eventd.core.expression.Expression.Field;
import io.eventd.core.expression.Expression.Literal;
import io.eventd.core.expression.Expression.Operation;
import java.util.List;
import java.util.stream.Stream;

/** Finds the calendar computations that name no zone, and therefore use {@code time.zone}. */
public final class DefaultZoneUse {
    private DefaultZoneUse() {}

    /** Returns false on a syntax error. Parsing a timestamp that has no offset does not count as a use. */
    public static boolean usesDefaultZone(String text) {
        Expression expression = Field.tryParse(text);
        return expression != null && usesDefaultZone(expression);
    }

    private static boolean usesDefaultZone(Expression expression) {
        return switch (expression) {
            case Literal literal -> false;
            case Field field -> false;
            case Operation operation ->
                addsCalendarInterval(operation)
                        || operation.operands().stream().anyMatch(DefaultZoneUse::usesDefaultZone);
            case Call call ->
                omitsZone(call)
                        || Stream.concat(call.arguments().stream(), Stream.ofNullable(call.filter()))
                                .anyMatch(DefaultZoneUse::usesDefaultZone);
        };
    }

    private static boolean addsCalendarInterval(Operation operation) {
        return operation.operator() == Operator.ADD_INTERVAL
                && !operation.operands().stream().skip(2).limit(2).allMatch(Literal.of(0)::equals);
    }

    private static boolean omitsZone(Call call) {
        int argumentCount = call.arguments().size();
        return switch (call.name()) {
            case "to_date", "date_format" -> argumentCount < 3;
            case "extract" -> argumentCount == 2 && !hasUnit(call, List.of("epoch", "millisecond"));
            case "date_trunc" -> argumentCount == 2 && !hasUnit(call, List.of("millisecond", "second", "minute"));
            case "timestampadd", "timestampdiff" ->
                argumentCount == 3 && hasUnit(call, List.of("day", "week", "month", "quarter", "year"));
            case "minute", "hour", "day", "dayofweek", "dayofyear", "week", "month", "quarter", "year" ->
                argumentCount == 1;
            default -> false;
        };
    }

    private static boolean hasUnit(Call call, List<String> units) {
        return call.arguments().getFirst() instanceof Literal unit && units.contains(unit.text());
    }
}
