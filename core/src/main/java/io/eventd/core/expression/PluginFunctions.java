package io.eventd.core.expression;

import io.eventd.core.CodeLocations;
import io.eventd.core.FatalException;
import io.eventd.core.Throwables;
import io.eventd.core.expression.Expression.Call;
import io.eventd.core.expression.Expression.Field;
import io.eventd.core.plugin.ScalarFunction;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** New instances of the functions that the plugins of the thread's context class loader provide. */
public final class PluginFunctions {
    /** Separates a function's name from its version, and a model's name from its digest. */
    static final String PIN_SEPARATOR = "@";

    private static final Pattern NAME = Pattern.compile("[a-z][a-z0-9_]*+");

    private final Map<String, ScalarFunction> functionsByPinnedName = new TreeMap<>();

    private PluginFunctions() {}

    /** Throws a {@link FatalException} if a plugin cannot be loaded, or if a name is invalid or ambiguous. */
    public static PluginFunctions load() {
        PluginFunctions functions = new PluginFunctions();
        try {
            ServiceLoader.load(ScalarFunction.class).forEach(functions::addFunction);
        } catch (ServiceConfigurationError | LinkageError e) {
            throw new FatalException(
                    "Cannot load a plugin: " + e.getMessage()
                            + (e.getCause() == null ? "" : " (" + Throwables.getRootCause(e) + ")")
                            + ". Rebuild or remove its jar, or add the jars that it depends on.",
                    e);
        }
        return functions;
    }

    /** Returns each function as {@code name@version}. */
    public List<String> listPinnedNames() {
        return List.copyOf(functionsByPinnedName.keySet());
    }

    /** Finds {@code name@version}, or the highest version of a plain name. */
    Optional<ScalarFunction> find(String name) {
        return Optional.ofNullable(functionsByPinnedName.get(name))
                .or(() -> functionsByPinnedName.values().stream()
                        .filter(function -> function.getName().equals(name))
                        .max(Comparator.comparingInt(ScalarFunction::getVersion)));
    }

    static String formatPinnedName(ScalarFunction function) {
        return function.getName() + PIN_SEPARATOR + function.getVersion();
    }

    static boolean isBuiltIn(Call call) {
        return call.isAggregate()
                || call.isSequenceFunction()
                || ScalarFunctions.names().contains(call.name());
    }

    private void addFunction(ScalarFunction function) {
        String name = function.getName();
        if (name == null || !NAME.matcher(name).matches() || function.getVersion() < 1) {
            throw new FatalException("The plugin " + describeClass(function) + " declares the function "
                    + formatPinnedName(function)
                    + ". A name must match [a-z][a-z0-9_]*, and a version must be positive.");
        }
        if (!(Field.tryParse(name + "(x)") instanceof Call call && call.name().equals(name) && !isBuiltIn(call))) {
            throw new FatalException("The plugin " + describeClass(function) + " declares the function " + name
                    + ", which is built in. Rename it, or remove the jar.");
        }
        ScalarFunction other = functionsByPinnedName.put(formatPinnedName(function), function);
        if (other != null) {
            throw new FatalException("The plugins " + describeClass(other) + " and " + describeClass(function)
                    + " both declare version " + function.getVersion() + " of the function " + name
                    + ". Remove or rename one.");
        }
    }

    private static String describeClass(ScalarFunction function) {
        return function.getClass().getName() + " in " + CodeLocations.findLocation(function.getClass());
    }
}
