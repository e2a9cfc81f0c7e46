package io.eventd.cli.scaffold;

import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/** What a field is useful for in a metric, judging by its name and its values. */
enum FieldRole {
    SECRET("not used, since it may be a secret"),
    ARRAY("array; a stream can unnest it"),
    TIME("time"),
    ID("identifier"),
    MEASURE("number"),
    DIMENSION("category"),
    OTHER("other");

    /** Texts that stand for a missing number. */
    static final List<String> NULL_TEXTS = List.of("NA", "N/A", "n/a", "NULL", "null", "None", "NaN", "-", "\\N");

    static final Pattern ID_NAME = Pattern.compile(
            "\\b(id|ids|uid|uuid|guid|key|pk|no|nr|number|ref|hash|sku|ip|email|phone|ssn|iban|isbn|card|account|user"
                    + "|customer|session|seq|sequence|offset|lsn|index"
                    + "|(user|order|customer|session|product|item|device|account|event|trace|request)id)$");

    private static final Pattern SECRET_NAME = Pattern.compile(
            "password|passwd|secret|credential|api ?key|private key|\\b(pwd|pin|cvv|cvc|token|authorization|cookie)\\b");

    /** Numbers that label something, so that their sum means nothing. */
    private static final Pattern LABEL_NAME = Pattern.compile(
            "\\b(status|code|type|kind|level|version|priority|category|class|zip|zipcode|postcode|port|pid|partition"
                    + "|shard|year|month|day|weekday|hour|lat|latitude|lon|lng|longitude|flag)$|^(is|has) ");

    private static final Pattern FREE_TEXT_NAME =
            Pattern.compile("\\b(message|msg|description|comment|text|note|(first|last|full|user) ?name)$");
    private static final Pattern NUMBER = Pattern.compile("-?(0|[1-9]\\d{0,30})(\\.\\d{1,30})?([eE][-+]?\\d)?");
    private static final Pattern LONG_INTEGER = Pattern.compile("\\d{9,}");
    private static final Pattern UUID_OR_DIGEST = Pattern.compile("\\p{XDigit}{8}[\\p{XDigit}-]{8,}");
    private static final int MAX_DIMENSION_VALUES = 50;
    private static final int MAX_DIMENSION_LENGTH = 80;
    private static final int MIN_SERIAL_NUMBER_COUNT = 8;

    final String description;

    FieldRole(String description) {
        this.description = description;
    }

    /** @param allowsNullTexts whether the format can read {@link #NULL_TEXTS} as null */
    static FieldRole classifyField(SampledField field, boolean allowsNullTexts) {
        if (field.hasNameMatching(SECRET_NAME)) {
            return SECRET;
        }
        if (field.valuesByEvent().values().stream().anyMatch(JsonNode::isArray)) {
            return ARRAY;
        }
        if (field.hasNameMatching(ID_NAME)) {
            return ID;
        }
        if (TimeField.parseField(field).isPresent()) {
            return TIME;
        }
        List<String> texts = field.streamTexts()
                .filter(text -> !allowsNullTexts || !NULL_TEXTS.contains(text))
                .toList();
        if (texts.isEmpty()) {
            return OTHER;
        }
        if (texts.stream().allMatch(NUMBER.asMatchPredicate()) && !field.hasNameMatching(LABEL_NAME)) {
            boolean isIdentifier = texts.stream().allMatch(LONG_INTEGER.asMatchPredicate()) || isSerialNumber(texts);
            return field.hasNameMatching(TimeField.INSTANT_NAME)
                    ? OTHER
                    : isIdentifier && !MetricSuggester.hasMeasureName(field) ? ID : MEASURE;
        }
        if (texts.stream().allMatch(UUID_OR_DIGEST.asMatchPredicate())) {
            return ID;
        }
        long distinctCount = field.countDistinctValues();
        boolean hasFewValues =
                distinctCount > 1 && distinctCount <= MAX_DIMENSION_VALUES && 3 * distinctCount <= 2L * texts.size();
        return hasFewValues
                        && texts.stream().allMatch(text -> text.length() <= MAX_DIMENSION_LENGTH && !text.contains("@"))
                        && !field.hasNameMatching(FREE_TEXT_NAME)
                ? DIMENSION
                : OTHER;
    }

    /** Returns true for distinct integers that cover at least half of their range. */
    private static boolean isSerialNumber(List<String> texts) {
        if (texts.size() < MIN_SERIAL_NUMBER_COUNT || !texts.stream().allMatch(text -> text.matches("\\d{1,18}"))) {
            return false;
        }
        LongSummaryStatistics numbers =
                texts.stream().mapToLong(Long::parseLong).distinct().summaryStatistics();
        return numbers.getCount() == texts.size() && numbers.getMax() - numbers.getMin() < 2L * texts.size();
    }
}
