package io.eventd.audit.model;

/** How strictly an event's expected dead letter is checked. */
public enum Expectation {
    /** Exactly this dead letter, or none if it is null. */
    REQUIRED,
    /** This dead letter, unless the event was a duplicate. */
    OPTIONAL,
    /** None, because the event was a duplicate. */
    DUPLICATE,
    /** The outcome depends on deleted input. */
    UNKNOWN
}
