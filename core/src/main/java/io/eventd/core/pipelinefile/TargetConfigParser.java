package io.eventd.core.pipelinefile;

import io.eventd.core.NameSuggester;
import io.eventd.core.config.Metric;
import io.eventd.core.config.TargetConfig;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Parses {@code targets}. No message quotes a URL or a credential. */
final class TargetConfigParser {
    static final List<String> SETTINGS = List.of(
            "type",
            "url",
            "metrics",
            "index",
            "body",
            "resolved-body",
            "username",
            "password",
            "token",
            "api-key",
            "headers",
            "tls");
    static final List<String> TYPES = List.of("opensearch", "elasticsearch", "webhook");

    /** A subset of what the servers accept, which needs no escaping in a URL and cannot be a pattern. */
    static final String INDEX_PATTERN = "[a-z0-9][a-z0-9_.-]{0,219}";

    private TargetConfigParser() {}

    /** Omits a target whose {@code url} is a variable with an empty default, and is unset. */
    static List<TargetConfig> parse(ConfigNode section, String pipelineName, List<Metric> metrics) {
        List<TargetConfig> targets = new ArrayList<>();
        section.getEntries()
                .forEach((name, node) -> parseTarget(name, node, pipelineName, metrics)
                        .ifPresent(target -> {
                            if (targets.stream().anyMatch(earlier -> sharesIndex(earlier, target))) {
                                node.reportError("writes to the same index as another target; set another index");
                            }
                            targets.add(target);
                        }));
        return List.copyOf(targets);
    }

    private static boolean sharesIndex(TargetConfig first, TargetConfig second) {
        return first.destination() instanceof TargetConfig.SearchIndex
                && first.destination().equals(second.destination())
                && first.http().url().equals(second.http().url());
    }

    private static Optional<TargetConfig> parseTarget(
            String name, ConfigNode node, String pipelineName, List<Metric> allMetrics) {
        if (!name.matches(PipelineFile.NAME_PATTERN)) {
            node.reportError("expected a name of at most 200 ASCII letters, digits, -, _ and .");
        }
        node.rejectUnknownKeys(SETTINGS);
        List<Metric> selected = parseMetrics(node.get("metrics"), allMetrics);
        String type = node.get("type")
                .requireValue("type: webhook")
                .parseKeyword(TYPES)
                .orElse(null);
        if (type == null) {
            return Optional.empty();
        }
        boolean isWebhook = type.equals("webhook");
        TargetConfig.Destination destination = isWebhook
                ? parseWebhook(node, selected.isEmpty() ? allMetrics : selected)
                : parseSearchIndex(node, pipelineName);
        ConfigNode url = node.get("url");
        if (!url.hasEmptyDefault()) {
            url.requireValue("url: http://localhost:9200");
        }
        List<String> metricNames =
                selected.stream().map(Metric::name).distinct().sorted().toList();
        return url.<URI>parseWith(isWebhook ? HttpConfigParser::parseUrl : HttpConfigParser::parseBaseUrl)
                .map(address -> new TargetConfig(
                        name, type, metricNames, HttpConfigParser.parseSettings(node, address), destination));
    }

    private static List<Metric> parseMetrics(ConfigNode node, List<Metric> allMetrics) {
        if (node.isPresent()) {
            node.requireValue("metrics: [sales]");
        }
        List<String> knownNames = allMetrics.stream().map(Metric::name).toList();
        List<Metric> selected = new ArrayList<>();
        for (ConfigNode item : node.getItems()) {
            String name = item.getText().orElse("");
            if (knownNames.contains(name)) {
                selected.add(allMetrics.get(knownNames.indexOf(name)));
            } else {
                item.reportErrorUnlessSecret(
                        "unknown metric " + name + "; " + NameSuggester.formatSuggestion(name, knownNames));
            }
        }
        return selected;
    }

    private static TargetConfig.SearchIndex parseSearchIndex(ConfigNode target, String pipelineName) {
        for (String setting : List.of("body", "resolved-body")) {
            target.get(setting).rejectIfPresent("applies only to a webhook");
        }
        return new TargetConfig.SearchIndex(target.get("index")
                .parseWith(TargetConfigParser::parseIndexName)
                .orElse(pipelineName.toLowerCase(Locale.ROOT) + "-metrics"));
    }

    private static String parseIndexName(String text) {
        if (!text.matches(INDEX_PATTERN)) {
            throw new IllegalArgumentException(
                    "expected at most 220 lowercase ASCII letters, digits, -, _ and ., starting with a letter or a digit");
        }
        return text;
    }

    private static TargetConfig.Webhook parseWebhook(ConfigNode target, List<Metric> metrics) {
        target.get("index").rejectIfPresent("applies only to opensearch and elasticsearch");
        target.get("api-key").rejectIfPresent("applies only to opensearch and elasticsearch; use token or headers");
        return new TargetConfig.Webhook(
                BodyTemplateParser.parse(target.get("body"), metrics),
                BodyTemplateParser.parse(target.get("resolved-body"), metrics));
    }
}
