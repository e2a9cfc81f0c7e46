package io.eventd.formats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Pipes input that exceeds each limit to a process whose heap is smaller than the longest line. */
class CappedHeapTest {
    private static final int HEAP_MEBIBYTES = 96;
    private static final String VALID_LINE = "{\"t\":1,\"user\":\"ann\",\"amount\":1}\n";

    public static void main(String[] arguments) {
        System.out.print(String.join(",", EventFileTest.readEvents("format: " + arguments[0], Path.of("-"))));
    }

    @Test
    void rejectsJsonExceedingEachLimit() throws IOException {
        assertThat(readInChildProcess(
                        "json",
                        "{\"user\":\"",
                        "\"}\n" + VALID_LINE
                                + "{\"z\":" + "[".repeat(4_000_000) + "\n"
                                + "{\"amount\":" + "9".repeat(4_000_000) + "}\n"
                                + "{\"amount\":1e999999999}\n"
                                + "{\"amount\":[" + "1e99,".repeat(1_000_000) + "1]}\n" + VALID_LINE))
                .isEqualTo("too-large@1,ann 1,too-large@3,too-large@4,too-large@5,too-large@6,ann 1");
    }

    @Test
    void rejectsCsvExceedingEachLimit() throws IOException {
        assertThat(readInChildProcess("csv", "t,user,amount\n1,\"", "\n1,ann,1\n" + ",".repeat(4_000_000) + "\n1,bo,2"))
                .isEqualTo("too-large@2,ann 1,too-large@4,bo 2");
    }

    static Process startWithCappedHeap(Class<?> mainClass, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx" + HEAP_MEBIBYTES + "m",
                "-XX:+UseSerialGC",
                "-cp",
                System.getProperty("java.class.path"),
                mainClass.getName()));
        command.addAll(List.of(arguments));
        return new ProcessBuilder(command).redirectErrorStream(true).start();
    }

    private static String readInChildProcess(String format, String prefix, String suffix) throws IOException {
        Process child = startWithCappedHeap(CappedHeapTest.class, format);
        try (OutputStream input = child.getOutputStream()) {
            input.write(prefix.getBytes(UTF_8));
            byte[] mebibyte = "x".repeat(1 << 20).getBytes(UTF_8);
            for (int i = 0; i <= HEAP_MEBIBYTES; i++) {
                input.write(mebibyte);
            }
            input.write(suffix.getBytes(UTF_8));
        } catch (IOException e) {
            // The child process has exited, and its output contains the cause.
        }
        return new String(child.getInputStream().readAllBytes(), UTF_8);
    }
}
