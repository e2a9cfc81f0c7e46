package io.eventd.core.expression;

import io.eventd.core.expression.Expression.Literal;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses intervals such as {@code '5' minute}, {@code '1 day 2 hours'} and {@code '1 02:30' day to minute}. */
final class IntervalParser {
    private static final String NUMBER = "\\d{1,15}(?:\\.\\d{1,9})?";
    private static final Pattern AMOUNT_AND_UNIT = Pattern.compile(" *+([-+]?" + NUMBER + ") *+([a-z]++) *+");
    private static final Pattern CLOCK = Pattern.compile(" *+([-+]?)(\\d{1,9}):(\\d\\d?)(?::(" + NUMBER + "))? *+");
    private static final Pattern SIGNED_FIELDS = Pattern.compile("([-+]?)(" + NUMBER + "(?:[- :]" + NUMBER + "){0,3})");

    private BigDecimal months = BigDecimal.ZERO;
    private BigDecimal days = BigDecimal.ZERO;
    private BigDecimal millis = BigDecimal.ZERO;

    private IntervalParser() {}

    /** Parses the literal's {@code text}, and consumes the units that follow it in {@code tokens}. */
    static Expression parse(String text, TokenStream tokens) {
        IntervalParser parser = new IntervalParser();
        Optional<DateUnit> first = acceptUnit(tokens);
        if (first.isEmpty()) {
            parser.addText(text.toLowerCase(Locale.ROOT));
        } else {
            DateUnit last = tokens.accept("to")
                    ? acceptUnit(tokens).orElseThrow(IntervalParser::createSyntaxError)
                    : first.get();
            parser.addFields(text.strip(), first.get(), last);
        }
        return parser.toExpression();
    }

    static Expression parseCastOperand(Expression operand) {
        if (!(operand instanceof Literal literal)) {
            throw new ExpressionException("only a literal can be cast to an interval; write n * interval '1' day");
        }
        IntervalParser parser = new IntervalParser();
        parser.addText(literal.text().toLowerCase(Locale.ROOT));
        return parser.toExpression();
    }

    /** A precision, as in {@code day(3)}, has no effect. */
    private static Optional<DateUnit> acceptUnit(TokenStream tokens) {
        Optional<DateUnit> unit = DateUnit.find(tokens.peek().symbol());
        if (unit.isPresent()) {
            tokens.skip();
            if (tokens.accept("(")) {
                tokens.expectOperand();
                tokens.expect(")");
            }
        }
        return unit;
    }

    /** PostgreSQL's form: amounts with their units, and then optionally {@code hh:mm[:ss]}. */
    private void addText(String text) {
        int position = 0;
        for (Matcher part = AMOUNT_AND_UNIT.matcher(text);
                part.region(position, text.length()).lookingAt();
                position = part.end()) {
            add(part.group(1), DateUnit.parse(part.group(2)));
        }
        Matcher clock = CLOCK.matcher(text).region(position, text.length());
        if (clock.matches()) {
            add(clock.group(1) + clock.group(2), DateUnit.HOUR);
            add(clock.group(1) + clock.group(3), DateUnit.MINUTE);
            add(clock.group(4) == null ? "0" : clock.group(1) + clock.group(4), DateUnit.SECOND);
        } else if (position == 0 || position < text.length()) {
            throw createSyntaxError();
        }
    }

    /** The SQL standard's form: one sign, and a number for each unit from {@code first} to {@code last}. */
    private void addFields(String text, DateUnit first, DateUnit last) {
        Matcher fields = SIGNED_FIELDS.matcher(text);
        if (!fields.matches()) {
            throw createSyntaxError();
        }
        String[] amounts = fields.group(2).split("[- :]", -1);
        DateUnit unit = first;
        for (int index = 0; index < amounts.length; index++) {
            unit = index == 0 ? first : getNextField(unit);
            add(fields.group(1) + amounts[index], unit);
        }
        if (unit != last) {
            throw createSyntaxError();
        }
    }

    private static DateUnit getNextField(DateUnit unit) {
        return switch (unit) {
            case YEAR -> DateUnit.MONTH;
            case DAY -> DateUnit.HOUR;
            case HOUR -> DateUnit.MINUTE;
            case MINUTE -> DateUnit.SECOND;
            case QUARTER, MONTH, WEEK, SECOND, MILLISECOND -> throw createSyntaxError();
        };
    }

    private void add(String amountText, DateUnit unit) {
        BigDecimal amount = new BigDecimal(amountText);
        months = months.add(amount.multiply(BigDecimal.valueOf(unit.length().months())));
        days = days.add(amount.multiply(BigDecimal.valueOf(unit.length().days())));
        millis = millis.add(amount.multiply(BigDecimal.valueOf(unit.length().millis())));
    }

    private Expression toExpression() {
        BigDecimal dayFraction = days.remainder(BigDecimal.ONE);
        try {
            return new Interval(
                            months.longValueExact(),
                            days.subtract(dayFraction).longValueExact(),
                            millis.add(dayFraction.multiply(BigDecimal.valueOf(Interval.MILLIS_PER_DAY)))
                                    .longValueExact())
                    .toOperation(Literal.of(1));
        } catch (ArithmeticException e) {
            throw new ExpressionException("an interval must have whole months and milliseconds that fit in 64 bits");
        }
    }

    private static ExpressionException createSyntaxError() {
        return new ExpressionException("invalid interval; write interval '5' minute, interval '1 day 2 hours'"
                + " or interval '1 02:30' day to minute");
    }
}
