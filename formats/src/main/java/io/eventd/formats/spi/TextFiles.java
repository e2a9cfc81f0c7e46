package io.eventd.formats.spi;

import io.eventd.core.FatalException;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/** File handling that the text formats share. */
public final class TextFiles {
    /** The cell separators that are detected without a setting, in order of preference. */
    public static final List<Character> COMMON_SEPARATORS = List.of(',', ';', '\t', '|');

    private static final int PREFIX_BYTES = 64 << 10;
    private static final String AVRO_MAGIC = "Obj\1";

    /** UTF-8 text has no NUL bytes, while UTF-16, workbooks and other archives have some in their first line. */
    private static final Pattern BINARY_PREFIX = Pattern.compile("\\xFF\\xFE|\\xFE\\xFF|[^\\x00\\n]{0,100}+\\x00");

    /** A file with such a line is text, even if its first line is corrupt. */
    private static final Pattern JSON_OBJECT_LINE = Pattern.compile("^\\{\"\\w", Pattern.MULTILINE);

    private TextFiles() {}

    /**
     * Returns the start of the file for pattern matching, without consuming it.
     *
     * @throws FatalException if the file is binary or UTF-16
     */
    public static String peekTextPrefix(LookaheadBuffer input) {
        if (isAvroContainer(input)) {
            throw new FatalException(
                    input.getFileName() + " is an Avro container file. Set the source's format to avro.");
        }
        String prefix = input.peekString(PREFIX_BYTES);
        if (BINARY_PREFIX.matcher(prefix).lookingAt()
                && !JSON_OBJECT_LINE.matcher(prefix).find()) {
            throw createNotUtf8Error(input);
        }
        return prefix;
    }

    public static boolean isAvroContainer(LookaheadBuffer input) {
        return input.peekString(AVRO_MAGIC.length()).equals(AVRO_MAGIC);
    }

    public static FatalException createNotUtf8Error(LookaheadBuffer input) {
        return new FatalException(input.getFileName() + " is not UTF-8 text. Save or convert it as UTF-8 (in a"
                + " spreadsheet, \"CSV UTF-8\"). The only supported compression is gzip.");
    }

    /** Returns a copy of {@code value} that ends in a line feed. */
    public static byte[] appendLineFeed(byte[] value) {
        byte[] line = Arrays.copyOf(value, value.length + 1);
        line[value.length] = '\n';
        return line;
    }
}
