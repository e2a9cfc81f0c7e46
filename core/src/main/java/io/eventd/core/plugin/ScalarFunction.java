package io.eventd.core.plugin;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * A function that a plugin adds to the expression language. The jar lists its implementations in {@code
 * META-INF/services/io.eventd.core.plugin.ScalarFunction}.
 *
 * <p>The result must depend only on the arguments, because a restore, a backfill and the audit compute it again. Each
 * call in an expression has its own instance, which one thread uses. Instances are created often, so expensive state
 * belongs in a static field.
 */
public interface ScalarFunction {
    /** Returns the name: lower-case ASCII letters, digits and underscores, starting with a letter. */
    String getName();

    /** Returns a positive number that rises whenever a result changes. The metrics that call it then count as changed. */
    int getVersion();

    int getMinArgumentCount();

    default int getMaxArgumentCount() {
        return getMinArgumentCount();
    }

    /**
     * Computes the result. If any argument is null, the result is null and this method is not called.
     *
     * @return a {@link String}, {@link Boolean}, {@link Number} or null. NaN and the infinities become null
     * @throws Exception to reject the arguments as a {@code bad-value}
     */
    @Nullable
    Object evaluate(Arguments arguments) throws Exception;

    /**
     * The arguments of one call, valid until it returns. They convert as for a built-in function, so the text {@code
     * "1.5"} is also a number. A conversion that fails throws, which rejects the arguments.
     */
    interface Arguments {
        int getCount();

        /** Returns an array or an object as JSON. */
        String getText(int index);

        BigDecimal getNumber(int index);

        boolean getBoolean(int index);
    }
}
