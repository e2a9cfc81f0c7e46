package io.eventd.core.expression;

import io.eventd.core.bytes.BytesDictionary;
import io.eventd.core.value.Value;
import io.eventd.core.value.Value.Kind;
import java.util.function.BiPredicate;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** The operators and functions that compare their operands, by the rules of {@link OperandComparator}. */
final class ComparisonFunctions {
    private ComparisonFunctions() {}

    static ExpressionEvaluator compileEquality(boolean expected, FunctionCallContext call) {
        OperandComparator comparator = new OperandComparator(call);
        return compileNullPropagating(call, (a, b) -> comparator.areEqual(0, a, 1, b) == expected);
    }

    static ExpressionEvaluator compileIsDistinct(FunctionCallContext call) {
        OperandComparator comparator = new OperandComparator(call);
        return event -> call.out()
                .setBoolean(!comparator.areEqual(
                        0,
                        call.getOperand(0).evaluate(event),
                        1,
                        call.getOperand(1).evaluate(event)));
    }

    static ExpressionEvaluator compileNullIf(FunctionCallContext call) {
        OperandComparator comparator = new OperandComparator(call);
        return event -> {
            Value value = call.getOperand(0).evaluate(event);
            return comparator.areEqual(0, value, 1, call.getOperand(1).evaluate(event))
                    ? call.out().setNull()
                    : value;
        };
    }

    /** The operands are the subject, pairs of a candidate and a result, and the else result. */
    static ExpressionEvaluator compileSimpleCase(FunctionCallContext call) {
        OperandComparator comparator = new OperandComparator(call);
        CompiledExpression[] operands = call.toOperandArray();
        int elseIndex = operands.length - 1;
        return event -> {
            Value subject = operands[0].evaluate(event);
            for (int i = 1; i < elseIndex && !subject.isNull(); i += 2) {
                if (comparator.areEqual(0, subject, i, operands[i].evaluate(event))) {
                    return operands[i + 1].evaluate(event);
                }
            }
            return operands[elseIndex].evaluate(event);
        };
    }

    /** Constant texts other than timestamps are held in a hash table, so a text lookup takes constant time. */
    static ExpressionEvaluator compileIn(FunctionCallContext call) {
        OperandComparator comparator = new OperandComparator(call);
        BytesDictionary constantTexts = new BytesDictionary();
        CompiledExpression[] operands = call.toOperandArray();
        int[] allCandidateIndexes = IntStream.range(1, operands.length).toArray();
        int[] unhashedCandidateIndexes = IntStream.of(allCandidateIndexes)
                .filter(index -> !comparator.isPlainTextConstant(index))
                .toArray();
        IntStream.of(allCandidateIndexes)
                .filter(comparator::isPlainTextConstant)
                .forEach(index -> constantTexts.add(
                        operands[index].evaluate(FunctionCallContext.NO_EVENT).utf8()));
        CompiledExpression first = call.getOperand(0);
        Value out = call.out();
        return event -> {
            Value subject = first.evaluate(event);
            if (subject.isNull()) {
                return subject;
            }
            boolean isText = subject.kind() == Kind.TEXT;
            if (isText
                    && constantTexts.indexOf(
                                    subject.utf8().array(), 0, subject.utf8().size())
                            >= 0) {
                return out.setBoolean(true);
            }
            boolean unknown = false;
            for (int index : isText ? unhashedCandidateIndexes : allCandidateIndexes) {
                Value value = operands[index].evaluate(event);
                if (comparator.areEqual(0, subject, index, value)) {
                    return out.setBoolean(true);
                }
                unknown |= value.isNull();
            }
            return unknown ? out.setNull() : out.setBoolean(false);
        };
    }

    static ExpressionEvaluator compileOrdering(IntPredicate comparisonTest, FunctionCallContext call) {
        OperandComparator comparator = new OperandComparator(call);
        return compileNullPropagating(call, (a, b) -> comparisonTest.test(comparator.compare(0, a, 1, b)));
    }

    static ExpressionEvaluator compileBetween(FunctionCallContext call) {
        OperandComparator comparator = new OperandComparator(call);
        CompiledExpression[] operands = call.toOperandArray();
        return event -> {
            Value subject = operands[0].evaluate(event);
            if (subject.isNull()) {
                return subject;
            }
            Value low = operands[1].evaluate(event);
            Value high = operands[2].evaluate(event);
            if ((!low.isNull() && comparator.compare(0, subject, 1, low) < 0)
                    || (!high.isNull() && comparator.compare(0, subject, 2, high) > 0)) {
                return call.out().setBoolean(false);
            }
            return low.isNull() || high.isNull()
                    ? call.out().setNull()
                    : call.out().setBoolean(true);
        };
    }

    private static ExpressionEvaluator compileNullPropagating(
            FunctionCallContext call, BiPredicate<Value, Value> test) {
        CompiledExpression first = call.getOperand(0);
        CompiledExpression second = call.getOperand(1);
        Value out = call.out();
        return event -> {
            Value a = first.evaluate(event);
            Value b = second.evaluate(event);
            return a.isNull() || b.isNull() ? out.setNull() : out.setBoolean(test.test(a, b));
        };
    }
}
