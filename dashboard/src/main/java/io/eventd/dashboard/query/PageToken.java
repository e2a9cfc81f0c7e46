package io.eventd.dashboard.query;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import org.jspecify.annotations.Nullable;

/**
 * The position at which a page starts.
 *
 * @param windowStart 0 for a metric without history
 * @param afterGroup the last group of that window on the previous page, if any
 */
public record PageToken(long windowStart, @Nullable String afterGroup) {
    static PageToken parse(String text) {
        try {
            String[] parts = new String(Base64.getUrlDecoder().decode(text), UTF_8).split(":", 2);
            return new PageToken(Long.parseLong(parts[0]), parts.length > 1 ? parts[1] : null);
        } catch (IllegalArgumentException e) {
            throw HttpStatusException.ofInvalidParameter("page", "must be the `next` value of an earlier response.");
        }
    }

    String encode() {
        return Base64.getUrlEncoder()
                .withoutPadding()
                .encodeToString((windowStart + (afterGroup == null ? "" : ":" + afterGroup)).getBytes(UTF_8));
    }
}
