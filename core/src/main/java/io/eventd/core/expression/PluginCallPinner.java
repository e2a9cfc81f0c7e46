package io.eventd.core.expression;

import static io.eventd.core.expression.PluginFunctions.PIN_SEPARATOR;

import io.eventd.core.NameSuggester;
import io.eventd.core.expression.Expression.Call;
import io.eventd.core.expression.Expression.Field;
import io.eventd.core.expression.Expression.Literal;
import io.eventd.core.plugin.ScalarFunction;
import io.eventd.core.value.Value;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Writes into an expression what its plugin calls resolve to: {@code f(x)} becomes {@code f@2(x)}, and {@code
 * predict('risk', x)} becomes {@code predict('risk@digest', x)}. Definitions store that text, so a new version or
 * model changes their fingerprints, and a stored definition names what it was computed with.
 */
public final class PluginCallPinner {
    static final String PREDICT = "predict";

    private PluginCallPinner() {}

    /**
     * Returns text with a syntax error or an unknown function unchanged, for the compiler to report.
     *
     * @throws ExpressionException if it names a model or a version that does not exist
     */
    public static String pinCalls(String text, Map<String, String> modelDigestsByName) {
        Map<String, String> pinnedNames = new HashMap<>();
        streamCalls(text).forEach(call -> {
            if (call.name().equals(PREDICT)) {
                pinnedNames.put(PREDICT, PREDICT);
            } else if (!PluginFunctions.isBuiltIn(call)) {
                pinnedNames.computeIfAbsent(
                        call.name(), name -> findPinnedName(name).orElse(null));
            }
        });
        return pinnedNames.isEmpty() ? text : replaceTokens(text, pinnedNames, modelDigestsByName);
    }

    /** Returns the functions that a pinned expression calls, each as {@code name@version}. */
    public static Stream<String> findPinnedFunctions(String text) {
        return streamPinnedCalls(text).map(Call::name).filter(name -> name.contains(PIN_SEPARATOR));
    }

    public static Stream<String> findModelDigests(String text) {
        return streamPinnedCalls(text)
                .filter(call -> call.name().equals(PREDICT))
                .map(call -> getModelDigest(((Literal) call.arguments().getFirst()).text()));
    }

    static String getModelDigest(String pinnedModelName) {
        return pinnedModelName.substring(pinnedModelName.indexOf(PIN_SEPARATOR) + 1);
    }

    static String removePin(String pinnedName) {
        return pinnedName.split(PIN_SEPARATOR, 2)[0];
    }

    private static Stream<Call> streamPinnedCalls(String text) {
        return text.contains(PIN_SEPARATOR) ? streamCalls(text) : Stream.empty();
    }

    private static Stream<Call> streamCalls(String text) {
        return Stream.ofNullable(Field.tryParse(text)).flatMap(PluginCallPinner::streamCalls);
    }

    private static Stream<Call> streamCalls(Expression expression) {
        return Stream.concat(
                expression instanceof Call call ? Stream.of(call) : Stream.empty(),
                expression.children().stream().flatMap(PluginCallPinner::streamCalls));
    }

    private static Optional<String> findPinnedName(String name) {
        Optional<ScalarFunction> function = PluginFunctions.load().find(name);
        if (function.isEmpty() && name.contains(PIN_SEPARATOR)) {
            throw new ExpressionException("no plugin provides " + name);
        }
        return function.map(PluginFunctions::formatPinnedName);
    }

    private static String replaceTokens(
            String text, Map<String, String> pinnedNames, Map<String, String> modelDigestsByName) {
        List<Token> tokens = ExpressionLexer.tokenize(text);
        StringBuilder pinned = new StringBuilder();
        int copiedEnd = 0;
        for (int index = 0; index + 2 < tokens.size(); index++) {
            if (tokens.get(index).operand() instanceof Field name
                    && tokens.get(index + 1).is("(")) {
                String pinnedName = pinnedNames.get(CallRewriter.toLowerCaseName(name));
                if (pinnedName != null) {
                    boolean isPredict = pinnedName.equals(PREDICT);
                    Token replaced = tokens.get(isPredict ? index + 2 : index);
                    pinned.append(text, copiedEnd, replaced.startIndex())
                            .append(
                                    isPredict
                                            ? pinModel(tokens.subList(index + 2, tokens.size()), modelDigestsByName)
                                            : pinnedName);
                    copiedEnd = replaced.startIndex() + replaced.sourceText().length();
                }
            }
        }
        return pinned.append(text, copiedEnd, text.length()).toString();
    }

    private static String pinModel(List<Token> argumentTokens, Map<String, String> modelDigestsByName) {
        if (!(argumentTokens.getFirst().operand() instanceof Literal(Value.Kind kind, String name)
                && kind == Value.Kind.TEXT
                && argumentTokens.get(1).is(","))) {
            throw new ExpressionException(
                    "predict takes a model's name in single quotes and then its inputs, as in predict('risk', x, y)");
        }
        String digest = modelDigestsByName.get(name);
        if (digest == null) {
            throw new ExpressionException("no model is named " + name + "; "
                    + (modelDigestsByName.isEmpty()
                            ? "declare it, as in models: {risk: risk.onnx}"
                            : NameSuggester.formatSuggestion(name, modelDigestsByName.keySet())));
        }
        return "'" + name + PIN_SEPARATOR + digest + "'";
    }
}
