package io.eventd.core.expression;

import io.eventd.core.Limits;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.core.value.Value;
import java.util.Arrays;

/** Functions that look for one text in another. Both may be fields. */
final class TextSearchFunctions {
    /** The cost of the longest constant search text in the longest event. */
    private static final long MAX_COMPARED_BYTES = (long) FunctionCallContext.MAX_SEARCH_BYTES * Limits.MAX_EVENT_BYTES;

    private TextSearchFunctions() {}

    /** Compiles {@code starts_with} if {@code atStart} is true, and otherwise {@code ends_with}. */
    static ExpressionEvaluator compileAffixTest(boolean atStart, FunctionCallContext call) {
        CompiledExpression affixOperand = call.getOperand(1);
        return TextFunctions.compileTextFunction(call, (value, event) -> {
            Value affix = affixOperand.evaluateText(event);
            if (affix.isNull()) {
                return affix;
            }
            ByteWriter text = value.utf8();
            int length = affix.utf8().size();
            int from = atStart ? 0 : text.size() - length;
            return call.out()
                    .setBoolean(length <= text.size()
                            && Arrays.equals(
                                    text.array(),
                                    from,
                                    from + length,
                                    affix.utf8().array(),
                                    0,
                                    length));
        });
    }

    /** {@code position(search in text from start)}. */
    static ExpressionEvaluator compilePosition(FunctionCallContext call) {
        CompiledExpression textOperand = call.getOperand(1);
        CompiledExpression startOperand = call.getOperandOrDefault(2, 1);
        return TextFunctions.compileTextFunction(call, (search, event) -> {
            Value text = textOperand.evaluateText(event);
            Value start = startOperand.evaluateNumber(event);
            return text.isNull() || start.isNull()
                    ? call.out().setNull()
                    : call.out().setLong(findPosition(search.utf8(), text.utf8(), FunctionCallContext.toInt(start)));
        });
    }

    private static int findPosition(ByteWriter search, ByteWriter text, int start) {
        if ((long) search.size() * (text.size() - search.size()) > MAX_COMPARED_BYTES) {
            throw new RejectedException(
                    RejectionReason.TOO_LARGE,
                    "position cannot search for " + search.size() + " bytes in a text of " + text.size() + " bytes");
        }
        int offset = Utf8Strings.skipCodePoints(text, 0, start - 1);
        if (search.size() > 0) {
            offset = Utf8Strings.indexOf(text, offset, search.array(), search.size());
            if (offset == text.size()) {
                return 0;
            }
        }
        return Utf8Strings.countCodePoints(text, offset) + 1;
    }
}
