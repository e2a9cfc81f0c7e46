package io.eventd.core.stream;

import io.eventd.core.config.NamedExpression;
import io.eventd.core.event.FieldPath;
import io.eventd.core.expression.Expression;
import io.eventd.core.plan.DedupeNode;
import io.eventd.core.plan.FilterNode;
import io.eventd.core.plan.JoinNode;
import io.eventd.core.plan.LookupNode;
import io.eventd.core.plan.ProjectNode;
import io.eventd.core.plan.SequenceNode;
import io.eventd.core.plan.SourceNode;
import io.eventd.core.plan.StreamNode;
import io.eventd.core.plan.TableNode;
import io.eventd.core.plan.UnionNode;
import io.eventd.core.plan.UnnestNode;
import java.util.Optional;

/** Finds the paths that name a whole looked-up or joined row. */
final class Aliases {
    private Aliases() {}

    /** Returns true if, in every row of {@code node}, {@code path} is the row that a lookup or a join has matched. */
    static boolean isAlias(StreamNode node, FieldPath path) {
        return switch (node) {
            case SourceNode source -> false;
            case TableNode table -> false;
            case UnionNode union -> union.inputs().stream().allMatch(input -> isAlias(input, path));
            case DedupeNode dedupe -> false;
            case FilterNode filter -> isAlias(filter.input(), path);
            case SequenceNode sequence -> isAlias(sequence.input(), path);
            case UnnestNode unnest -> !path.startsWith(unnest.element().name()) && isAlias(unnest.input(), path);
            case ProjectNode project -> isAliasAfterFields(project, path);
            case LookupNode lookup -> isAliasAfterMatch(lookup.input(), lookup.alias(), lookup.table(), path);
            case JoinNode join -> isAliasAfterMatch(join.left(), join.alias(), join.right(), path);
        };
    }

    private static boolean isAliasAfterFields(ProjectNode project, FieldPath path) {
        Optional<FieldPath> inputPath = Optional.of(path);
        for (NamedExpression field : project.fields().reversed()) {
            inputPath = inputPath.flatMap(outputPath ->
                    ComputedFieldScope.translatePath(field.name(), Expression.parse(field.expression()), outputPath));
        }
        return inputPath.isPresent() && isAlias(project.input(), inputPath.get());
    }

    private static boolean isAliasAfterMatch(StreamNode input, String alias, StreamNode matches, FieldPath path) {
        return path.startsWith(alias)
                ? path.segments().size() == 1 || isAlias(matches, path.dropFirst())
                : isAlias(input, path);
    }
}
