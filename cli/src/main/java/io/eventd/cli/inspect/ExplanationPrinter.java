package io.eventd.cli.inspect;

import io.eventd.audit.explain.ExplainedEvent;
import io.eventd.audit.explain.Explanation;

/** The output of {@code explain}: the events, and then the summary. */
public sealed interface ExplanationPrinter permits JsonExplanationPrinter, TextExplanationPrinter {
    void printEvent(ExplainedEvent event);

    /** Ends the output, which has listed at most {@code limit} events of each outcome. */
    void printSummary(Explanation explanation, long limit);
}
