package io.eventd.core.pipelinefile;

import io.eventd.core.config.CalendarDuration;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.config.StreamConfig;
import io.eventd.core.expression.EventScope;
import io.eventd.core.expression.ExpressionCompiler;
import io.eventd.core.plan.JoinCondition;
import io.eventd.core.plan.SourceNode;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Parses the {@code lookup}, {@code join} and {@code sequence} of one stream. A step with an error is omitted. */
final class KeyedStepParser {
    static final List<String> LOOKUP_SETTINGS = List.of("table", "key");
    static final List<String> JOIN_SETTINGS = List.of("from", "match", "within", "before", "all");
    static final List<String> SEQUENCE_SETTINGS = List.of("by", "expire");
    static final List<String> BOOLEANS = List.of("true", "false");

    private final ConfigNode stream;
    private final InputGraphParser inputs;
    private final List<String> from;
    private final ExpressionCompiler compiler;
    private final Set<String> aliases;

    KeyedStepParser(ConfigNode stream, List<String> from, InputGraphParser inputs) {
        this.stream = stream;
        this.inputs = inputs;
        this.from = from;
        compiler = new ExpressionCompiler(
                new EventScope(), inputs.createPlanNode(from).time());
        aliases = new HashSet<>(
                stream.get("unnest").isMapping()
                        ? stream.get("unnest").getEntries().keySet()
                        : Set.of());
    }

    List<StreamConfig.Lookup> parseLookups() {
        return parseAliasedSteps("lookup", "{product: {table: products, key: [sku]}}", this::parseLookup);
    }

    List<StreamConfig.Join> parseJoins() {
        return parseAliasedSteps(
                "join", "{payment: {from: payments, match: id = payment.orderId, within: 15m}}", this::parseJoin);
    }

    StreamConfig.@Nullable Sequence parseSequence() {
        ConfigNode sequence = stream.get("sequence");
        if (!sequence.isPresent()) {
            return null;
        }
        sequence.rejectUnknownKeys(SEQUENCE_SETTINGS);
        rejectTable(sequence, from);
        ConfigNode expire = sequence.get("expire");
        return new StreamConfig.Sequence(
                parseExpressions(sequence.get("by"), "by: [userId]"),
                expire.getText().filter("never"::equalsIgnoreCase).isPresent()
                        ? null
                        : expire.parseWith(text ->
                                        CalendarDuration.parsePositive(text).toExactMillis())
                                .orElse(null));
    }

    private <T> List<T> parseAliasedSteps(
            String setting, String example, BiFunction<String, ConfigNode, Optional<T>> parser) {
        ConfigNode steps = stream.get(setting);
        if (!steps.isPresent()) {
            return List.of();
        }
        if (!steps.isMapping()
                || steps.getEntries().isEmpty()
                || !steps.getEntries().values().stream().allMatch(ConfigNode::isMapping)) {
            steps.reportError(
                    "expected a name for the other row, and then the settings, such as " + setting + ": " + example);
            return List.of();
        }
        List<T> parsed = new ArrayList<>();
        steps.getEntries().forEach((alias, step) -> {
            StreamConfigParser.validateFieldName(alias, step);
            if (!aliases.add(alias)) {
                step.reportError(
                        "another step of this stream has this name, and its value would be hidden; choose another name");
            }
            parser.apply(alias, step).ifPresent(parsed::add);
        });
        return List.copyOf(parsed);
    }

    private Optional<StreamConfig.Lookup> parseLookup(String alias, ConfigNode lookup) {
        lookup.rejectUnknownKeys(LOOKUP_SETTINGS);
        Optional<SourceConfig> source = inputs.parseTableName(lookup.get("table"));
        List<String> key = parseExpressions(lookup.get("key").requireValue("key: [sku]"), "key: [sku]");
        source.map(SourceConfig::table)
                .map(SourceConfig.Table::key)
                .filter(tableKey -> !tableKey.isEmpty() && tableKey.size() != key.size())
                .ifPresent(tableKey -> lookup.get("key")
                        .reportError(
                                "has length %d, but the table's key has length %d; give one expression for each of its fields, in their order"
                                        .formatted(key.size(), tableKey.size())));
        return source.map(table -> new StreamConfig.Lookup(alias, table.name(), key));
    }

    private Optional<StreamConfig.Join> parseJoin(String alias, ConfigNode join) {
        join.rejectUnknownKeys(JOIN_SETTINGS);
        rejectTable(join, from);
        List<String> rightNames = inputs.parseInputNames(join.get("from").requireValue("from: payments"));
        rejectTable(join.get("from"), rightNames);
        String match = parseMatch(alias, join.get("match"));
        long withinMillis = join.get("within")
                .requireValue("within: 15m")
                .parseWith(SourceConfigParser::parseMillis)
                .orElse(0L);
        long beforeMillis =
                join.get("before").parseWith(SourceConfigParser::parseMillis).orElse(0L);
        boolean all = join.get("all").parseKeyword(BOOLEANS).equals(Optional.of("true"));
        return rightNames.isEmpty()
                ? Optional.empty()
                : Optional.of(new StreamConfig.Join(alias, rightNames, match, withinMillis, beforeMillis, all));
    }

    private String parseMatch(String alias, ConfigNode match) {
        String example = "id = " + alias + ".orderId";
        RowExpressionValidator.validate(match.requireValue("match: " + example), expression -> {
            compiler.compileCondition(expression);
            if (JoinCondition.split(expression, alias).leftKey().isEmpty()) {
                match.reportError(
                        "needs an equality between this row and the other one that is not inside an or, such as "
                                + example);
            }
        });
        return match.getExpression().orElse("null");
    }

    private List<String> parseExpressions(ConfigNode list, String example) {
        List<String> expressions = new ArrayList<>();
        for (ConfigNode item : list.getItems()) {
            RowExpressionValidator.validate(item.requireValue(example), compiler::compile);
            expressions.add(item.getExpression().orElse("null"));
        }
        return List.copyOf(expressions);
    }

    private void rejectTable(ConfigNode node, List<String> names) {
        inputs.createPlanNode(names).rowSources().stream()
                .filter(SourceNode::isTable)
                .findFirst()
                .ifPresent(table -> node.reportError("cannot take the rows of table " + table.name()
                        + "; read a table with lookup, or remove its key to read each record as an event"));
    }
}
