package io.eventd.core.expression;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.core.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Regular expression functions, on RE2/J. One search is linear in the text, but a replacement searches again after each
 * match, so each call also has a step limit.
 */
final class RegexFunctions {
    private static final int MAX_PATTERN_LENGTH = 2000;
    private static final long MAX_ESTIMATED_INSTRUCTIONS = 500_000;

    /** Bounds the stack depth: the matcher may recurse once per instruction. */
    private static final int MAX_INSTRUCTIONS = 2500;

    private static final long MAX_STEPS = 50_000_000;
    private static final Pattern COUNTED_REPETITION = Pattern.compile("(\\)|\\\\E)?\\{(?:\\d+,)?0*(\\d{1,4}),?\\}");
    private static final Pattern REPLACEMENT_PART = Pattern.compile("(?s)[$\\\\](\\d)|\\\\(.)|.");

    /** Literal text if {@code group} is negative, otherwise a group reference. */
    private record ReplacementPart(String text, int group) {}

    private interface MatchFunction {
        /** @param firstMatch null if the pattern does not match */
        Value computeResult(String text, @Nullable Matcher firstMatch);
    }

    private final Pattern pattern;
    private final RequiredLiteral requiredLiteral;

    private RegexFunctions(FunctionCallContext call) {
        String patternText = call.requireConstantText(1, "pattern").text();
        if (patternText.length() > MAX_PATTERN_LENGTH
                || estimateMaxInstructions(patternText) > MAX_ESTIMATED_INSTRUCTIONS) {
            throw createTooLargeError(call);
        }
        try {
            pattern = Pattern.compile(patternText);
        } catch (PatternSyntaxException e) {
            throw new ExpressionException("the pattern of %s is not RE2 syntax: %s at %s"
                    .formatted(call.functionName(), e.getDescription(), e.getPattern()));
        }
        if (pattern.programSize() > MAX_INSTRUCTIONS) {
            throw createTooLargeError(call);
        }
        requiredLiteral = RequiredLiteral.extractFrom(patternText);
    }

    private static ExpressionException createTooLargeError(FunctionCallContext call) {
        return new ExpressionException("the pattern of " + call.functionName() + " is too long, or repeats too much");
    }

    static ExpressionEvaluator compileLike(FunctionCallContext call) {
        RegexFunctions regex = new RegexFunctions(call);
        return regex.compileSearch(call, (text, matcher) -> call.out().setBoolean(matcher != null));
    }

    static ExpressionEvaluator compileExtract(FunctionCallContext call) {
        RegexFunctions regex = new RegexFunctions(call);
        CompiledExpression groupOperand = call.getOperandOrDefault(2, Math.min(1, regex.pattern.groupCount()));
        groupOperand.requireConstant("the group of " + call.functionName());
        int group = regex.requireGroup(
                FunctionCallContext.toInt(groupOperand.evaluateNumber(FunctionCallContext.NO_EVENT)));
        return regex.compileSearch(call, (text, matcher) -> {
            String found = matcher == null ? null : matcher.group(group);
            return found == null ? call.out().setNull() : call.out().setText(found);
        });
    }

    static ExpressionEvaluator compileReplace(FunctionCallContext call) {
        RegexFunctions regex = new RegexFunctions(call);
        List<ReplacementPart> parts = regex.parseReplacement(
                call.requireConstantText(2, "replacement").text());
        return regex.compileSearch(call, (text, firstMatch) -> {
            StringBuilder out = new StringBuilder();
            int copiedThrough = 0;
            for (Matcher matcher = firstMatch; matcher != null; matcher = matcher.find() ? matcher : null) {
                if (matcher.start() < text.length() && Character.isLowSurrogate(text.charAt(matcher.start()))) {
                    // After an empty match RE2/J advances by one char, which can split a surrogate pair.
                    continue;
                }
                out.append(text, copiedThrough, matcher.start());
                for (ReplacementPart part : parts) {
                    String partText = part.group() < 0 ? part.text() : matcher.group(part.group());
                    Utf8Strings.checkMaxLength(
                            out.append(partText == null ? "" : partText).length());
                }
                copiedThrough = matcher.end();
            }
            return call.out()
                    .setText(out.append(text, copiedThrough, text.length()).toString());
        });
    }

    private List<ReplacementPart> parseReplacement(String replacement) {
        List<ReplacementPart> parts = new ArrayList<>();
        for (Matcher part = REPLACEMENT_PART.matcher(replacement); part.find(); ) {
            parts.add(
                    part.group(1) != null
                            ? new ReplacementPart("", requireGroup(Integer.parseInt(part.group(1))))
                            : new ReplacementPart(Objects.requireNonNullElse(part.group(2), part.group()), -1));
        }
        return parts;
    }

    private int requireGroup(int group) {
        if (group < 0 || group > pattern.groupCount()) {
            throw new ExpressionException("the pattern has no group " + group);
        }
        return group;
    }

    /** A text that lacks the required literal is cheap to reject, so it is not cached. */
    private ExpressionEvaluator compileSearch(FunctionCallContext call, MatchFunction function) {
        TextResultCache cache = new TextResultCache(value -> {
            String text = value.text();
            Matcher matcher = pattern.matcher(new ReadLimitedText(text, MAX_STEPS / pattern.programSize()));
            return function.computeResult(text, matcher.find(requiredLiteral.findSearchStart(text)) ? matcher : null);
        });
        return TextFunctions.compileTextFunction(call, (value, event) -> {
            String text = value.text();
            return requiredLiteral.findSearchStart(text) == RequiredLiteral.NO_MATCH
                    ? function.computeResult(text, null)
                    : cache.computeResult(value);
        });
    }

    /**
     * An upper bound on the program size. RE2/J unrolls counted repetitions without limit, and nested ones multiply.
     */
    private static double estimateMaxInstructions(String patternText) {
        double groupRepetitionProduct = 1;
        int maxAtomRepetitions = 1;
        for (Matcher repetition = COUNTED_REPETITION.matcher(patternText); repetition.find(); ) {
            int count = Math.max(1, Integer.parseInt(repetition.group(2)));
            if (repetition.group(1) != null) {
                groupRepetitionProduct *= count;
            } else {
                maxAtomRepetitions = Math.max(maxAtomRepetitions, count);
            }
        }
        return groupRepetitionProduct * maxAtomRepetitions * patternText.length();
    }

    /** Rejects the event after {@code maxReads} character reads. */
    private static final class ReadLimitedText implements CharSequence {
        private final String text;
        private long remainingReads;

        ReadLimitedText(String text, long maxReads) {
            this.text = text;
            this.remainingReads = maxReads;
        }

        @Override
        public char charAt(int index) {
            if (--remainingReads < 0) {
                throw new RejectedException(
                        RejectionReason.TOO_LARGE,
                        "a regular expression takes too long on " + text.length() + " characters");
            }
            return text.charAt(index);
        }

        @Override
        public int length() {
            return text.length();
        }

        @Override
        public CharSequence subSequence(int start, int end) {
            return text.substring(start, end);
        }

        @Override
        public String toString() {
            return text;
        }
    }
}
