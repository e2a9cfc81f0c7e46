package io.eventd.core.upgrade;

import io.eventd.core.config.SourceConfig;
import java.util.Map;

/** Supplies a format's part of a {@link SemanticFingerprint}. The formats module implements it. */
@FunctionalInterface
public interface FormatFingerprinter {
    /** Returns the canonical text of each format setting that affects decoding, by the setting's name. */
    Map<String, String> getFingerprint(SourceConfig.Format format);
}
