package io.eventd.formats.csv;

import io.eventd.core.config.SourceConfig;
import io.eventd.core.result.RejectedException;
import io.eventd.formats.spi.FieldInventory;
import io.eventd.formats.spi.FieldScanner;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Lists the columns of each record's layout. The row itself is not parsed. */
final class CsvFieldScanner implements FieldScanner {
    private final SourceConfig.Format.Csv config;
    private boolean hasScannedLayout;
    private byte @Nullable [] lastLayoutHeader;

    CsvFieldScanner(SourceConfig.Format.Csv config) {
        this.config = config;
    }

    @Override
    public boolean scanRecord(byte[] value, byte @Nullable [] layoutHeader, FieldInventory inventory) {
        if (hasScannedLayout && Arrays.equals(layoutHeader, lastLayoutHeader)) {
            return true;
        }
        CsvLayout layout;
        try {
            layout = CsvFieldReader.resolveLayout(config, layoutHeader);
        } catch (RejectedException e) {
            return false;
        }
        layout.columns().forEach(inventory::addName);
        inventory.markPresent(
                field -> !layout.findColumnIndexes(field.toString()).isEmpty());
        lastLayoutHeader = layoutHeader;
        hasScannedLayout = true;
        return true;
    }
}
