package io.eventd.core.pipelinefile;

import io.eventd.core.config.SourceConfig;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Parses a source's {@code format}, and the settings that belong to one format. */
final class FormatConfigParser {
    static final List<String> FORMATS = List.of("json", "csv", "tsv", "jsonl", "ndjson", "avro", "protobuf");
    private static final List<String> CSV_SETTINGS = List.of("columns", "separator", "decimal");

    private FormatConfigParser() {}

    static SourceConfig.Format parse(ConfigNode source) {
        ConfigNode node = source.get("format");
        Optional<String> keyword = node.parseKeyword(FORMATS);
        if (keyword.isEmpty() && node.isPresent()) {
            // The invalid format is already reported, and the other settings may be valid for the intended one.
            return new SourceConfig.Format.Json(List.of());
        }
        String format = keyword.orElse("json");
        if (!format.matches("csv|tsv")) {
            CSV_SETTINGS.forEach(name -> source.get(name).rejectIfPresent("requires format: csv"));
        }
        if (format.matches("avro|protobuf")) {
            source.get("nulls").rejectIfPresent("requires format: json or csv");
        } else {
            source.get("registry")
                    .rejectIfPresent(
                            "requires format: avro or protobuf; JSON with the registry's wire prefix needs no setting");
            source.get("schema").rejectIfPresent("requires format: avro or protobuf");
        }
        if (!format.equals("protobuf")) {
            source.get("message").rejectIfPresent("requires format: protobuf");
        }
        return switch (format) {
            case "csv", "tsv" -> parseCsv(source, format.equals("tsv"));
            case "avro" -> new SourceConfig.Format.Avro(SchemaConfigParser.parseAvro(source));
            case "protobuf" -> new SourceConfig.Format.Protobuf(SchemaConfigParser.parseProtobuf(source));
            default -> new SourceConfig.Format.Json(source.get("nulls").getItemTexts());
        };
    }

    private static SourceConfig.Format parseCsv(ConfigNode source, boolean tabSeparated) {
        List<String> columns = new ArrayList<>();
        for (ConfigNode column : source.get("columns").getItems()) {
            String name = column.getText().orElse("");
            if (!name.isEmpty() && columns.contains(name)) {
                column.reportErrorUnlessSecret(name + " is a duplicate column");
            }
            columns.add(name);
        }
        Character separator = parseSeparator(source.get("separator"));
        return new SourceConfig.Format.Csv(
                List.copyOf(columns),
                separator == null && tabSeparated ? Character.valueOf('\t') : separator,
                source.get("decimal")
                        .parseWith(FormatConfigParser::parseDecimalSeparator)
                        .orElse(null),
                source.get("nulls").getItemTexts());
    }

    private static @Nullable Character parseSeparator(ConfigNode node) {
        String rawText = node.getRawText().orElse(null);
        if (rawText == null) {
            return null;
        }
        String text = switch (rawText.toLowerCase(Locale.ROOT)) {
            case "tab", "\\t" -> "\t";
            case "comma" -> ",";
            case "semicolon" -> ";";
            case "pipe" -> "|";
            case "space" -> " ";
            default -> rawText;
        };
        if (!text.matches("[\\p{ASCII}&&[^\"\\r\\n]]")) {
            node.reportError("expected one ASCII character in quotes, such as \";\" or \"|\", or the word tab");
            return null;
        }
        return text.charAt(0);
    }

    private static char parseDecimalSeparator(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "comma", "," -> ',';
            case "point", "dot", "." -> '.';
            default -> throw new IllegalArgumentException("expected comma or point");
        };
    }
}
