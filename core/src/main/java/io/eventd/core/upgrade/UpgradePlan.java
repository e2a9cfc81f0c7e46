package io.eventd.core.upgrade;

import io.eventd.core.FatalException;
import io.eventd.core.journal.DefinitionHistory;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The definitions to run with, and their effects on the existing results. Created by {@link UpgradePlanner}.
 *
 * @param steps empty if nothing changes
 */
public record UpgradePlan(DefinitionHistory definitions, List<Step> steps) {
    /** One effect, as a line for the user. */
    public record Step(String subject, String effect, boolean requiresReset) {
        @Override
        public String toString() {
            return subject + ": " + effect + (requiresReset ? " (needs --reset)" : "");
        }
    }

    /** Returns the definitions. Throws if a step discards results and {@code reset} is false. */
    public DefinitionHistory approve(boolean reset) {
        if (!reset && steps.stream().anyMatch(Step::requiresReset)) {
            throw new FatalException(steps.stream()
                    .filter(Step::requiresReset)
                    .map(step -> "  " + step.subject() + ": " + step.effect() + "\n")
                    .collect(Collectors.joining(
                            "", "This would discard existing results:\n", "Add --reset to confirm.")));
        }
        return definitions;
    }
}
