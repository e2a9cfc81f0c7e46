package io.eventd.core.expression;

import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.Event;
import io.eventd.core.value.JsonArrays;
import io.eventd.core.value.Value;
import java.util.function.BiFunction;
import java.util.function.IntUnaryOperator;

/** Text functions. Positions count code points from 1, or from the end if they are negative. */
final class TextFunctions {
    private TextFunctions() {}

    /** Compiles a function whose first operand is text, and whose result is null if that operand is null. */
    static ExpressionEvaluator compileTextFunction(FunctionCallContext call, BiFunction<Value, Event, Value> function) {
        CompiledExpression operand = call.getOperand(0);
        return event -> {
            Value text = operand.evaluateText(event);
            return text.isNull() ? text : function.apply(text, event);
        };
    }

    /**
     * Maps each code point separately. String's case methods take quadratic time on some letters, such as the sharp s.
     */
    static ExpressionEvaluator compileCaseMapping(IntUnaryOperator mapping, FunctionCallContext call) {
        byte[] ascii = new byte[128];
        for (int character = 0; character < ascii.length; character++) {
            ascii[character] = (byte) mapping.applyAsInt(character);
        }
        return compileTextFunction(call, (value, event) -> {
            ByteWriter text = value.utf8();
            if (!Utf8Strings.isAscii(text)) {
                int[] mapped = value.text().codePoints().map(mapping).toArray();
                return call.out().setText(new String(mapped, 0, mapped.length));
            }
            ByteWriter out = call.out().startText();
            for (int i = 0; i < text.size(); i++) {
                out.write(ascii[text.array()[i]]);
            }
            return call.out();
        });
    }

    /** Counts the elements of an array, and the code points in the text of any other value. */
    static ExpressionEvaluator compileLength(FunctionCallContext call) {
        CompiledExpression operand = call.getOperand(0);
        Value out = call.out();
        return event -> {
            Value value = operand.evaluate(event);
            if (value.isNull()) {
                return value;
            }
            return out.setLong(
                    JsonArrays.isArray(value)
                            ? JsonArrays.countElements(value)
                            : Utf8Strings.countCodePoints(
                                    operand.convertToText(value).utf8()));
        };
    }

    static ExpressionEvaluator compileTrim(FunctionCallContext call) {
        return compileTextFunction(call, (value, event) -> {
            byte[] bytes = value.utf8().array();
            int from = 0;
            int to = value.utf8().size();
            while (from < to && Character.isWhitespace(bytes[from])) {
                from++;
            }
            while (from < to && Character.isWhitespace(bytes[to - 1])) {
                to--;
            }
            return copyRange(value.utf8(), from, to, call.out());
        });
    }

    static ExpressionEvaluator compileSubstring(FunctionCallContext call) {
        CompiledExpression count = call.getOperandOrDefault(2, Integer.MAX_VALUE);
        return compileTextFunction(call, (value, event) -> {
            Value start = call.getOperand(1).evaluateNumber(event);
            Value length = count.evaluateNumber(event);
            if (start.isNull() || length.isNull()) {
                return call.out().setNull();
            }
            ByteWriter text = value.utf8();
            int position = FunctionCallContext.toInt(start);
            int from = Utf8Strings.skipCodePoints(
                    text, 0, position < 0 ? Utf8Strings.countCodePoints(text) + position : position - 1);
            return copyRange(
                    text, from, Utf8Strings.skipCodePoints(text, from, FunctionCallContext.toInt(length)), call.out());
        });
    }

    /** Compiles {@code left} if {@code atStart} is true, and otherwise {@code right}. */
    static ExpressionEvaluator compileAffix(boolean atStart, FunctionCallContext call) {
        return compileTextFunction(call, (value, event) -> {
            Value number = call.getOperand(1).evaluateNumber(event);
            if (number.isNull()) {
                return number;
            }
            ByteWriter text = value.utf8();
            int length = Utf8Strings.countCodePoints(text);
            int count = FunctionCallContext.toInt(number);
            int keptCount = count < 0 ? length + count : count;
            return atStart
                    ? copyRange(text, 0, Utf8Strings.skipCodePoints(text, 0, keptCount), call.out())
                    : copyRange(text, Utf8Strings.skipCodePoints(text, 0, length - keptCount), text.size(), call.out());
        });
    }

    static ExpressionEvaluator compileConcat(boolean skipsNulls, FunctionCallContext call) {
        CompiledExpression[] operands = call.toOperandArray();
        return event -> {
            ByteWriter out = call.out().startText();
            for (CompiledExpression operand : operands) {
                Value part = operand.evaluateText(event);
                if (!part.isNull()) {
                    Utf8Strings.append(part.utf8(), 0, part.utf8().size(), out);
                } else if (!skipsNulls) {
                    return part;
                }
            }
            return call.out();
        };
    }

    static ExpressionEvaluator compileReplace(FunctionCallContext call) {
        byte[] searchBytes = call.requireSearchBytes(1, "second argument");
        return compileTextFunction(call, (value, event) -> {
            Value replacement = call.getOperand(2).evaluateText(event);
            if (replacement.isNull()) {
                return replacement;
            }
            ByteWriter text = value.utf8();
            ByteWriter out = call.out().startText();
            for (int from = 0; from < text.size(); ) {
                int matchOffset = Utf8Strings.indexOf(text, from, searchBytes);
                Utf8Strings.append(text, from, matchOffset, out);
                if (matchOffset < text.size()) {
                    Utf8Strings.append(replacement.utf8(), 0, replacement.utf8().size(), out);
                }
                from = matchOffset + searchBytes.length;
            }
            return call.out();
        });
    }

    static ExpressionEvaluator compileSplitPart(FunctionCallContext call) {
        byte[] separator = call.requireSearchBytes(1, "separator");
        return compileTextFunction(call, (value, event) -> {
            Value number = call.getOperand(2).evaluateNumber(event);
            if (number.isNull()) {
                return number;
            }
            ByteWriter text = value.utf8();
            int partNumber = FunctionCallContext.toInt(number);
            if (partNumber < 0) {
                partNumber += countParts(text, separator) + 1;
            }
            int from = 0;
            for (int part = 1; part < partNumber && from < text.size(); part++) {
                from = Math.min(text.size(), Utf8Strings.indexOf(text, from, separator) + separator.length);
            }
            return copyRange(
                    text, from, partNumber < 1 ? from : Utf8Strings.indexOf(text, from, separator), call.out());
        });
    }

    private static int countParts(ByteWriter text, byte[] separator) {
        int parts = 1;
        for (int offset = Utf8Strings.indexOf(text, 0, separator); offset < text.size(); parts++) {
            offset = Utf8Strings.indexOf(text, offset + separator.length, separator);
        }
        return parts;
    }

    private static Value copyRange(ByteWriter text, int from, int to, Value out) {
        out.startText().write(text.array(), from, to - from);
        return out;
    }
}
