package io.eventd.chaos.invariant;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.embedded.Ports;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reports every write to a pipeline's result keys, in order, using Redis's {@code MONITOR}, which Lettuce does not
 * support. Polling would miss short-lived values.
 */
final class RedisMonitor {
    /** The time in seconds and microseconds, the client, and the command. */
    private static final Pattern LINE_PREFIX =
            Pattern.compile("\\+(\\d+)\\.(\\d{3})\\d+ \\[[^]]*] \"(?i:(SET|DEL|FLUSHALL))\"");

    private static final String ESCAPE_LETTERS = "nrtab";
    private static final String ESCAPED_CHARACTERS = "\n\r\t\007\b";

    private final int port;
    private final String keyPrefix;
    private final String offsetsKey;
    private final Consumer<RedisEvent> listener;
    private final AtomicInteger connectionCount = new AtomicInteger();

    RedisMonitor(int port, String keyPrefix, String offsetsKey, Consumer<RedisEvent> listener) {
        this.port = port;
        this.keyPrefix = keyPrefix;
        this.offsetsKey = offsetsKey;
        this.listener = listener;
    }

    int getConnectionCount() {
        return connectionCount.get();
    }

    void readUntilDisconnected() throws IOException {
        try (Socket socket = new Socket()) {
            socket.connect(Ports.toLoopbackAddress(port));
            socket.getOutputStream().write("MONITOR\r\n".getBytes(ISO_8859_1));
            var lines = new BufferedReader(new InputStreamReader(socket.getInputStream(), ISO_8859_1));
            if ("+OK".equals(lines.readLine())) {
                listener.accept(new RedisEvent.DataLoss());
                connectionCount.incrementAndGet();
                for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                    parseLine(line).ifPresent(listener);
                }
            }
        }
    }

    private Optional<RedisEvent> parseLine(String line) {
        Matcher prefix = LINE_PREFIX.matcher(line);
        if (!prefix.lookingAt()) {
            return Optional.empty();
        }
        if (prefix.group(3).equalsIgnoreCase("FLUSHALL")) {
            return Optional.of(new RedisEvent.DataLoss());
        }
        List<String> arguments = parseQuotedArguments(line, prefix.end());
        boolean isSet = prefix.group(3).equalsIgnoreCase("SET");
        if (!isSet && arguments.contains(offsetsKey)) {
            return Optional.of(new RedisEvent.OffsetLoss());
        }
        // A kill may truncate the last line.
        if (arguments.size() < (isSet ? 2 : 1) || !arguments.get(0).startsWith(keyPrefix)) {
            return Optional.empty();
        }
        long atMillis = Long.parseLong(prefix.group(1) + prefix.group(2));
        return Optional.of(new RedisEvent.Write(atMillis, arguments.get(0), isSet ? arguments.get(1) : ""));
    }

    /** Parses double-quoted strings, in which Redis escapes each byte that is not printable ASCII. */
    private static List<String> parseQuotedArguments(String line, int startIndex) {
        List<String> arguments = new ArrayList<>();
        ByteArrayOutputStream argument = new ByteArrayOutputStream();
        boolean inQuotes = false;
        for (int index = startIndex; index < line.length(); index++) {
            char next = line.charAt(index);
            if (next == '"') {
                inQuotes = !inQuotes;
                if (!inQuotes) {
                    arguments.add(argument.toString(UTF_8));
                }
                argument.reset();
            } else if (next != '\\') {
                argument.write(next);
            } else if (line.startsWith("x", index + 1) && index + 3 < line.length()) {
                argument.write(HexFormat.fromHexDigits(line, index + 2, index + 4));
                index += 3;
            } else if (++index < line.length()) {
                int escape = ESCAPE_LETTERS.indexOf(line.charAt(index));
                argument.write(escape < 0 ? line.charAt(index) : ESCAPED_CHARACTERS.charAt(escape));
            }
        }
        return arguments;
    }
}
