package io.eventd.formats;

import io.eventd.core.config.TimeSettings;
import io.eventd.core.event.Event;
import io.eventd.core.event.EventDecoder;
import io.eventd.core.event.FieldPath;
import io.eventd.core.event.SchemaPendingException;
import io.eventd.core.expression.ExpressionEvaluator;
import io.eventd.core.result.RejectedException;
import io.eventd.core.time.EventTimeExtractor;
import io.eventd.formats.spi.FieldReader;
import io.eventd.formats.spi.InputFormat;
import io.eventd.formats.spi.RecordRenderer;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decodes the fields with the format's {@link FieldReader}, and then extracts the event time. */
final class SourceEventDecoder implements EventDecoder {
    private final InputFormat format;
    private final FieldReader fieldReader;
    private final HeaderFields headerFields;
    private final List<String> headerNames;
    private final EventTimeExtractor timeExtractor;
    private final @Nullable ExpressionEvaluator timeField;

    /** Created for the first dead letter. */
    private @Nullable RecordRenderer renderer;

    SourceEventDecoder(
            InputFormat format,
            FieldReader fieldReader,
            TimeSettings timeSettings,
            List<FieldPath> fields,
            @Nullable ExpressionEvaluator timeField) {
        this.format = format;
        this.fieldReader = fieldReader;
        this.headerFields = new HeaderFields(fields);
        this.headerNames = Stream.concat(format.getHeaderNames().stream(), headerFields.getHeaderNames().stream())
                .distinct()
                .toList();
        this.timeExtractor = new EventTimeExtractor(timeSettings);
        this.timeField = timeField;
    }

    @Override
    public boolean decode(Event event) {
        if (!fieldReader.readFields(event)) {
            return false;
        }
        headerFields.readFields(event);
        event.eventTime = timeField == null
                ? timeExtractor.validateRecordTimestamp(event.timestamp)
                : timeExtractor.extractEventTime(timeField.evaluate(event));
        return true;
    }

    @Override
    public List<String> getHeaderNames() {
        return headerNames;
    }

    @Override
    public @Nullable String renderJson(Event event) {
        if (renderer == null) {
            renderer = format.createRenderer().orElse(null);
        }
        try {
            return renderer == null ? null : renderer.renderJson(event);
        } catch (RejectedException | SchemaPendingException e) {
            return null;
        }
    }
}
