package io.eventd.core.expression;

import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.bytes.BytesDictionary;
import io.eventd.core.event.Event;
import io.eventd.core.time.TimeZoneParser;
import io.eventd.core.value.Value;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The optional zone argument of a time function, which evaluates to an object that is created once for each zone. */
interface ZoneOperand<T> {
    /** Returns null if the argument is null. */
    @Nullable
    T evaluate(Event event);

    static ZoneOperand<ZoneId> of(FunctionCallContext call, int index) {
        return of(call, index, zone -> zone);
    }

    /** The zone is {@code time.zone} if the call has no operand at {@code index}. */
    static <T> ZoneOperand<T> of(FunctionCallContext call, int index, Function<ZoneId, T> factory) {
        if (index < call.operandCount() && !call.getOperand(index).isConstant()) {
            return new Variable<>(call.getOperand(index), factory);
        }
        T constant = factory.apply(
                index < call.operandCount()
                        ? parseConstant(call.requireConstantText(index, "zone"))
                        : call.time().zone());
        return event -> constant;
    }

    private static ZoneId parseConstant(Value name) {
        try {
            return TimeZoneParser.parse(name.text());
        } catch (IllegalArgumentException e) {
            throw new ExpressionException(String.valueOf(e.getMessage()));
        }
    }

    /** A zone that each event names. Unknown names are cached too, because a search for one reads every zone's name. */
    final class Variable<T> implements ZoneOperand<T> {
        private static final int MAX_NAME_BYTES = 64;
        private static final int MAX_CACHED_NAMES = 1024;

        private final CompiledExpression operand;
        private final Function<ZoneId, T> factory;
        private final BytesDictionary names = new BytesDictionary();
        private final List<Optional<T>> resultsByNameIndex = new ArrayList<>();

        private Variable(CompiledExpression operand, Function<ZoneId, T> factory) {
            this.operand = operand;
            this.factory = factory;
        }

        @Override
        public @Nullable T evaluate(Event event) {
            Value name = operand.evaluateText(event);
            if (name.isNull()) {
                return null;
            }
            Optional<T> result = name.utf8().size() > MAX_NAME_BYTES ? Optional.empty() : findResult(name);
            if (result.isEmpty()) {
                throw operand.createTypeError(name, "a time zone");
            }
            return result.get();
        }

        private Optional<T> findResult(Value name) {
            ByteWriter text = name.utf8();
            int index = names.indexOf(text.array(), 0, text.size());
            if (index >= 0) {
                return resultsByNameIndex.get(index);
            }
            if (names.size() == MAX_CACHED_NAMES) {
                names.clear();
                resultsByNameIndex.clear();
            }
            names.add(text);
            resultsByNameIndex.add(TimeZoneParser.find(name.text()).map(factory));
            return resultsByNameIndex.getLast();
        }
    }
}
