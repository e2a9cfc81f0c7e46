package io.eventd.core.value;

/** Inspects an array through its JSON text, which is valid and has no whitespace. */
public final class JsonArrays {
    private JsonArrays() {}

    public static boolean isArray(Value value) {
        return value.kind() == Value.Kind.JSON && value.utf8().array()[0] == '[';
    }

    public static int countElements(Value array) {
        byte[] json = array.utf8().array();
        int end = array.utf8().size() - 1;
        int elementCount = end > 1 ? 1 : 0;
        int depth = 0;
        for (int offset = 1; offset < end; offset++) {
            switch (json[offset]) {
                case '"' -> offset = findClosingQuote(json, offset);
                case '[', '{' -> depth++;
                case ']', '}' -> depth--;
                case ',' -> elementCount += depth == 0 ? 1 : 0;
                default -> {}
            }
        }
        return elementCount;
    }

    private static int findClosingQuote(byte[] json, int openingQuoteOffset) {
        int offset = openingQuoteOffset + 1;
        while (json[offset] != '"') {
            offset += json[offset] == '\\' ? 2 : 1;
        }
        return offset;
    }
}
