package io.eventd.core.expression;

import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.regex.Pattern;

/** {@code date_format(t, 'pattern', zone)}. */
final class DateFormatFunction {
    /** English names with the week rules of Great Britain, which are those of ISO 8601 and of {@code week}. */
    private static final Locale ENGLISH_WITH_ISO_WEEKS = Locale.forLanguageTag("en-u-rg-gbzzzz");

    private static final Pattern QUOTED_TEXT = Pattern.compile("'[^']*+'");
    private static final Pattern FOREIGN_FIELD = Pattern.compile("%[a-zA-Z]|HH24|HH12|MI");
    private static final Pattern FRACTION_FIELD = Pattern.compile("[SnNA]");

    private DateFormatFunction() {}

    static ExpressionEvaluator compile(FunctionCallContext call) {
        String pattern = call.requireConstantText(1, "pattern").text();
        String fields = QUOTED_TEXT.matcher(pattern).replaceAll("");
        DateTimeFormatter formatter = createFormatter(pattern, fields);
        return new ZonedTimeEvaluator(
                TimeFunctions.compileTimeOperand(call, 0),
                ZoneOperand.of(call, 2),
                FRACTION_FIELD.matcher(fields).find(),
                (time, out) -> out.setText(formatter.format(time)));
    }

    /** Patterns of PostgreSQL and MySQL are often valid here, but Y is the week's year, and D the day of the year. */
    private static DateTimeFormatter createFormatter(String pattern, String fields) {
        if (FOREIGN_FIELD.matcher(fields).find()
                || (fields.contains("Y") && !fields.contains("w"))
                || (fields.contains("D") && fields.contains("M"))) {
            throw createPatternError("it is in the syntax of another SQL dialect");
        }
        // A padded field fails on some times only.
        if (fields.contains("p")) {
            throw createPatternError("padding with p is not supported");
        }
        try {
            return DateTimeFormatter.ofPattern(pattern, ENGLISH_WITH_ISO_WEEKS);
        } catch (IllegalArgumentException e) {
            throw createPatternError(String.valueOf(e.getMessage()));
        }
    }

    private static ExpressionException createPatternError(String problem) {
        return new ExpressionException("invalid pattern for date_format: " + problem
                + "; write a DateTimeFormatter pattern, such as 'yyyy-MM-dd HH:mm:ss'");
    }
}
