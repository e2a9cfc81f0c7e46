package io.eventd.core.pipelinefile;

import io.eventd.core.expression.PluginCallPinner;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.exceptions.Mark;

/** The state of parsing one file: its environment variables, and the errors found so far. */
final class ConfigParseContext {
    private static final Pattern VARIABLE =
            Pattern.compile("\\$\\$\\{|\\$\\{([A-Za-z_]\\w*+)(?::-([^}]*+))?}|\\$\\{(?=[A-Za-z_ ])");

    private record ConfigError(int line, String message) {}

    private final int[] codePoints;
    private final String fileName;
    private final Map<String, String> environment;
    private final List<ConfigError> errors = new ArrayList<>();
    private Map<String, String> modelDigestsByName = Map.of();

    ConfigParseContext(String yaml, String fileName, Map<String, String> environment) {
        this.codePoints = yaml.codePoints().toArray();
        this.fileName = fileName;
        this.environment = environment;
    }

    /** Must precede the parsing of expressions. */
    void setModelDigests(Map<String, String> digestsByName) {
        modelDigestsByName = digestsByName;
    }

    String pinPluginCalls(String expression) {
        return PluginCallPinner.pinCalls(expression, modelDigestsByName);
    }

    void reportError(int line, String message) {
        errors.add(new ConfigError(line, message));
    }

    /**
     * Returns true if a YAML tag starts at {@code mark}. The parser drops a lone {@code !}, which would turn {@code !
     * a} into {@code a}.
     */
    boolean isTag(Mark mark) {
        return mark.getIndex() < codePoints.length && codePoints[mark.getIndex()] == '!';
    }

    /** Returns the absolute form of a path that is relative to the pipeline file. */
    Path resolvePath(String path) {
        try {
            return Path.of(fileName).toAbsolutePath().resolveSibling(path).normalize();
        } catch (InvalidPathException quotesThePath) {
            throw new IllegalArgumentException("is not a valid path");
        }
    }

    boolean hasErrors() {
        return !errors.isEmpty();
    }

    PipelineFileException toException() {
        return new PipelineFileException(errors.stream()
                .distinct()
                .sorted(Comparator.comparingInt(ConfigError::line))
                .map(error ->
                        fileName + ":" + error.line() + ": " + error.message().replaceAll("\\R", " "))
                .toList());
    }

    /**
     * Substitutes the variables of a scalar. Their values are never parsed as YAML or searched for more variables.
     *
     * @throws IllegalArgumentException if a variable is malformed, or is unset and has no default
     */
    String substituteVariables(String rawText) {
        return VARIABLE.matcher(rawText).replaceAll(match -> {
            String name = match.group(1);
            String defaultValue = match.group(2);
            if (match.group().equals("$${")) {
                return Matcher.quoteReplacement("${");
            }
            if (name == null || (defaultValue != null && defaultValue.contains("${"))) {
                throw new IllegalArgumentException(
                        "write a variable as ${NAME} or ${NAME:-default}, and a plain ${ as $${");
            }
            String value = environment.get(name);
            if (defaultValue != null && (value == null || value.isEmpty())) {
                value = defaultValue;
            }
            if (value == null) {
                throw new IllegalArgumentException(
                        "the environment variable %s is not set; set it, or write ${%s:-default}"
                                .formatted(name, name));
            }
            return Matcher.quoteReplacement(value);
        });
    }

    /** Returns true if the scalar includes text from the environment, which may be a secret. */
    boolean usesEnvironment(String rawText) {
        return VARIABLE.matcher(rawText)
                .results()
                .anyMatch(match -> match.group(1) != null
                        && !environment.getOrDefault(match.group(1), "").isEmpty());
    }
}
