package io.eventd.core.pipelinefile;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.Tag;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/** Parses YAML and diagnoses syntax errors. The parser's own messages quote the file, which may contain secrets. */
final class YamlDocument {
    /**
     * Matches such a space in the indentation or after the key. YAML reads it as a letter, and fails only on a later
     * line.
     */
    private static final Pattern NON_ASCII_SPACE = Pattern.compile(" *+(?:- *+|[\\w.-]++:)?[\\h&&[^ \t]].*");

    /** Matches {@code key:value}. YAML reads it as a scalar, and fails on the next line. */
    private static final Pattern MISSING_SPACE = Pattern.compile(" *+[\\w.-]++:[^\\s:]++");

    private YamlDocument() {}

    static ConfigNode parse(String yaml, ConfigParseContext context) {
        LoadSettings settings =
                LoadSettings.builder().setSchema(new CoreSchema()).build();
        try {
            Node root = null;
            for (Node document : new Compose(settings).composeAllFromString(yaml)) {
                if (root == null || root.getTag().equals(Tag.NULL)) {
                    root = document;
                } else if (!document.getTag().equals(Tag.NULL)) {
                    context.reportError(
                            getLineNumber(document.getStartMark()),
                            "a second document begins; a file must contain one pipeline");
                }
            }
            if (root instanceof MappingNode) {
                return new ConfigNode(context, "", 1, root);
            }
            context.reportError(1, "contains no settings; a pipeline file has a name, a source and metrics");
        } catch (MarkedYamlEngineException e) {
            reportSyntaxError(e, yaml.lines().toList(), context);
        } catch (ReaderException e) {
            int line = (int) yaml.codePoints()
                            .limit(e.getPosition())
                            .filter(c -> c == '\n')
                            .count()
                    + 1;
            context.reportError(line, "has a control character; save the file as UTF-8 text");
        } catch (YamlEngineException | StackOverflowError e) {
            context.reportError(1, "is too large, too deeply nested, or has too many aliases");
        }
        throw context.toException();
    }

    private static void reportSyntaxError(MarkedYamlEngineException e, List<String> lines, ConfigParseContext context) {
        String problem = String.valueOf(e.getProblem());
        boolean unterminated = problem.contains("end of stream") || problem.contains("could not find expected");
        int line = Math.max(
                1, Math.min(lines.size(), getLineNumber(unterminated ? e.getContextMark() : e.getProblemMark())));
        String text = lines.get(line - 1);
        String parserContext = String.valueOf(e.getContext());
        String remedy;
        int nonAsciiSpaceIndex = IntStream.range(0, line)
                .filter(i -> NON_ASCII_SPACE.matcher(lines.get(i)).matches())
                .findFirst()
                .orElse(-1);
        if (nonAsciiSpaceIndex >= 0) {
            line = nonAsciiSpaceIndex + 1;
            remedy = "it has a non-breaking or wide space; use plain spaces";
        } else if (line > 1 && isMissingSpaceAfterColon(lines.get(line - 2), text)) {
            line--;
            remedy = "write name: value, with a space after the colon";
        } else if (text.matches(" *\t.*")) {
            remedy = "it is indented with a tab; use spaces";
        } else if (text.startsWith("```")) {
            remedy = "it is a Markdown fence; remove it, and the one at the end";
        } else if (problem.contains("alias") || parserContext.contains("alias")) {
            remedy = "a value that starts with * names an anchor; quote it";
        } else if (parserContext.contains("flow")) {
            remedy = text.contains("${") || text.matches(".*\\w\\[.*")
                    ? "inside {...} or [...], quote a value that has ${...}, [ or a comma"
                    : "the { or [ on line " + getLineNumber(e.getContextMark())
                            + " is not closed, or a value in it needs quotes";
        } else if (parserContext.contains("double-quoted")) {
            remedy = "a backslash is an escape inside double quotes; double it, or use single quotes";
        } else if (unterminated) {
            remedy = parserContext.contains("quoted")
                    ? "a quote is never closed"
                    : "write name: value, with a colon and a space";
        } else if (text.matches("[^:]*:\\s+[\"'].*[\"'].*[^\"'\\s].*")) {
            remedy = "a value that starts with a quote must end there; put the entire value in parentheses";
        } else {
            remedy = "check its indentation, and quote a value that starts with a symbol or has a colon and a space";
        }
        context.reportError(line, "this line is not valid YAML: " + remedy);
    }

    private static boolean isMissingSpaceAfterColon(String line, String nextLine) {
        return MISSING_SPACE.matcher(line).matches()
                && nextLine.startsWith(
                        " ".repeat(line.length() - line.stripLeading().length()));
    }

    private static int getLineNumber(Optional<Mark> mark) {
        return mark.map(Mark::getLine).orElse(0) + 1;
    }
}
