package io.eventd.audit.scope;

/** Inclusive bounds on a watermark. They differ only after an upgrade, since a watermark never decreases. */
public record WatermarkRange(long min, long max) {
    public WatermarkRange plus(long millis) {
        return new WatermarkRange(min + millis, max + millis);
    }

    public WatermarkRange takeMinimum(WatermarkRange other) {
        return new WatermarkRange(Math.min(min, other.min), Math.min(max, other.max));
    }
}
