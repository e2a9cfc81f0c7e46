package io.eventd.cli;

import io.eventd.core.NameSuggester;
import io.eventd.core.config.CalendarDuration;
import io.eventd.core.config.Metric;
import io.eventd.core.config.Pipeline;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeParseException;
import java.util.Collection;
import java.util.List;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Parses and validates argument values. */
final class ArgumentParsers {
    static final String FILES_DESCRIPTION = "JSON or CSV, optionally gzipped; - is standard input.";

    private static final int MAX_PORT = 65_535;

    private ArgumentParsers() {}

    static Duration parseDuration(String text) {
        try {
            return Duration.ofMillis(CalendarDuration.parse(text).toExactMillis());
        } catch (IllegalArgumentException e) {
            throw new TypeConversionException(e.getMessage());
        }
    }

    /** Parses epoch milliseconds, or an ISO date or time, which is in {@code zone} unless it has an offset. */
    static long parseTime(String option, String text, ZoneId zone) {
        if (text.matches("-?\\d{12,15}")) {
            return Long.parseLong(text);
        }
        String iso = text.strip().replace(' ', 'T');
        try {
            OffsetDateTime time = !iso.contains("T")
                    ? LocalDate.parse(iso).atStartOfDay(zone).toOffsetDateTime()
                    : iso.matches(".*T.*[-+Z].*")
                            ? OffsetDateTime.parse(iso)
                            : LocalDateTime.parse(iso).atZone(zone).toOffsetDateTime();
            return time.toInstant().toEpochMilli();
        } catch (DateTimeParseException | ArithmeticException e) {
            throw new UsageException(
                    option + " must be a time such as 2024-01-01T10:00, or epoch milliseconds, but is " + text + ".");
        }
    }

    static String requireOneOf(String kind, String name, Collection<String> names) {
        if (!names.contains(name)) {
            throw new UsageException(
                    "There is no " + kind + " " + name + "; " + NameSuggester.formatSuggestion(name, names));
        }
        return name;
    }

    static Metric requireMetric(Pipeline pipeline, String name) {
        List<String> names = pipeline.metrics().stream().map(Metric::name).toList();
        return pipeline.metrics().get(names.indexOf(requireOneOf("metric", name, names)));
    }

    /** Rejects input files that cannot be read. */
    static void requireReadable(List<Path> files) {
        if (files.stream().filter(ArgumentParsers::isStandardInput).count() > 1) {
            throw new UsageException("Standard input can be read only once; specify - only once.");
        }
        for (Path file : files) {
            if (Files.isDirectory(file)) {
                throw new UsageException(file + " is a directory. Specify the files in it, as in " + file.resolve("*"));
            }
            if (!isStandardInput(file) && !Files.isReadable(file)) {
                throw new UsageException(file + (Files.exists(file) ? ": permission denied" : ": no such file"));
            }
        }
    }

    /** Rejects an output file that cannot be written, or that is one of the command's inputs. */
    static void requireWritable(Path file, List<Path> inputs) throws IOException {
        boolean exists = Files.exists(file);
        Path directory = file.toAbsolutePath().getParent();
        if (Files.isDirectory(file) || directory == null || !Files.isWritable(exists ? file : directory)) {
            throw new UsageException("Cannot write " + file + ". Specify a file in a writable directory.");
        }
        for (Path input : inputs) {
            if (Files.isRegularFile(file) && !isStandardInput(input) && Files.isSameFile(file, input)) {
                throw new UsageException(file + " is an input of this command. Specify another output file.");
            }
        }
    }

    private static boolean isStandardInput(Path file) {
        return file.toString().equals("-");
    }

    private static long parseInteger(String text, long min, long max) {
        String digits = text.replace("_", "");
        if (!digits.matches("\\d{1,18}") || Long.parseLong(digits) < min || Long.parseLong(digits) > max) {
            String range = max >= Integer.MAX_VALUE ? "of at least " + min : "from " + min + " to " + max;
            throw new TypeConversionException("expected an integer " + range + ", but got " + text);
        }
        return Long.parseLong(digits);
    }

    static final class PortConverter implements ITypeConverter<Integer> {
        @Override
        public Integer convert(String text) {
            return (int) parseInteger(text, 0, MAX_PORT);
        }
    }

    static final class PositiveIntConverter implements ITypeConverter<Integer> {
        @Override
        public Integer convert(String text) {
            return (int) parseInteger(text, 1, Integer.MAX_VALUE);
        }
    }

    static final class CountConverter implements ITypeConverter<Long> {
        @Override
        public Long convert(String text) {
            return parseInteger(text, 0, Long.MAX_VALUE);
        }
    }

    static final class AddressConverter implements ITypeConverter<InetSocketAddress> {
        @Override
        public InetSocketAddress convert(String text) {
            int colon = text.lastIndexOf(':');
            if (colon < 1) {
                throw new TypeConversionException("expected HOST:PORT, but got " + text);
            }
            return InetSocketAddress.createUnresolved(
                    text.substring(0, colon), (int) parseInteger(text.substring(colon + 1), 1, MAX_PORT));
        }
    }
}
