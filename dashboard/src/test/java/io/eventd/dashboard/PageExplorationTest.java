package io.eventd.dashboard;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** The overview and a metric's page, on results that do not change. */
@ExtendWith(BrowserResolver.class)
class PageExplorationTest {
    private static final long DAY_MILLIS = Duration.ofDays(1).toMillis();
    private static final long MARCH_1 =
            OffsetDateTime.parse("2024-03-01T00:00+08:00").toInstant().toEpochMilli();
    private static final String RESULT_ROWS = "#results tbody tr";

    private static PageFixture fixture;

    @BeforeAll
    static void writeResults(@TempDir Path directory) {
        fixture = new PageFixture(directory, """
                  sales: {by: [country, slot], window: 1d, ttl: never, values: {n: count(*), mean: avg(x)}}
                  drift: {window: 1d, ttl: never, values: {mean: avg(x)}}
                  wide:
                    by: [user]
                    values: {firstLongColumn: sum(a), secondLongColumn: sum(b), thirdLongColumn: sum(c)}
                """);
        for (int day = 0; day < 3; day++) {
            long start = MARCH_1 + day * DAY_MILLIS;
            writeDay("sales", "DE:12%3A30", start, "{\"n\":" + (100 + day) + ",\"mean\":513.1959920106525123}");
            writeDay("sales", "=FR:web", start, "{\"n\":90,\"mean\":-2}");
            writeDay(
                    "drift",
                    "global",
                    start,
                    "{\"mean\":" + List.of("-0.002", "0.001", "0.0035").get(day) + "}");
        }
        IntStream.range(1, 59)
                .forEach(index -> writeDay(
                        "sales", "US:s" + index, MARCH_1 + 2 * DAY_MILLIS, "{\"n\":" + index + ",\"mean\":1.5}"));
        fixture.writeResult(
                "wide",
                "u".repeat(120),
                null,
                null,
                "{\"firstLongColumn\":1234567890123,\"secondLongColumn\":2,\"thirdLongColumn\":3}");
        List.of("sales", "drift").forEach(metric -> fixture.storage.setWatermark(metric, MARCH_1 + 3 * DAY_MILLIS));
    }

    @AfterEach
    void assertConsoleIsEmpty(Browser browser) {
        assertThat(browser.readConsoleMessages()).isEmpty();
    }

    @AfterAll
    static void stopFixture() {
        fixture.close();
    }

    @Test
    void labelsWindowsByTheirStartAndRoundsNumbers(Browser browser) throws IOException {
        browser.open(fixture.getUrl());
        browser.awaitTexts("[data-metric=drift] .time-axis text", "2024-03-01", "2024-03-02", "2024-03-03");
        browser.awaitTexts("[data-metric=drift] .value-axis text", "-0.002", "0", "0.002", "0.004");
        browser.awaitText("[data-metric=sales]", "2024-03-03", "DE · 12:30 102 513.20", "10 of 60 groups");
        browser.assertViewHasNoDefects();

        browser.click("#exact");
        browser.awaitText("[data-metric=sales]", "513.1959920106525123");
        browser.click("#exact");
    }

    @Test
    void restoresEachViewFromItsAddressAndWithBack(Browser browser) {
        browser.open(fixture.getUrl());
        browser.click("[data-metric=sales] h2 a");
        browser.click("#results [aria-sort=descending] button");
        browser.awaitTexts(RESULT_ROWS + ":first-child", "US · s1 1 1.50");
        browser.click("#results [aria-label='Next page']");
        browser.awaitTexts("#results .count", "51–60 of 60 groups");
        browser.click("[aria-label='Previous window']");
        browser.awaitTexts(RESULT_ROWS, "=FR · web 90 -2.00", "DE · 12:30 101 513.20");
        browser.click("[aria-label='Compare DE · 12:30']");
        browser.click("#history option[value=mean]");

        browser.driver.navigate().refresh();
        browser.awaitTexts(RESULT_ROWS, "=FR · web 90 -2.00", "DE · 12:30 101 513.20");
        browser.awaitTexts("#history .legend li", "DE · 12:30", "selected");
        browser.awaitText("#history .value-axis text", "600");

        browser.driver.navigate().back();
        browser.driver.navigate().back();
        browser.awaitTexts("#comparison");
        browser.driver.navigate().back();
        browser.awaitTexts("#results .count", "51–60 of 60 groups");
        browser.awaitTexts(RESULT_ROWS + ":last-child", "DE · 12:30 102 513.20");
    }

    @Test
    void comparesGroupsAndOpensWindowByKeyboard(Browser browser) throws IOException {
        browser.open(fixture.getUrl() + "#/metrics/sales");
        for (List<String> search : List.of(List.of("de · 12:3", "DE · 12:30"), List.of("WEB", "=FR · web"))) {
            browser.sendKeys("[role=combobox]", search.getFirst());
            browser.awaitTexts("[role=option]", search.getLast());
            browser.sendKeys("[role=combobox]", Keys.DOWN, Keys.ENTER);
        }
        browser.awaitTexts("#history .legend li", "DE · 12:30", "=FR · web");
        browser.sendKeys(".chart", Keys.HOME);
        browser.awaitText(".tooltip", "2024-03-01", "100");
        browser.assertViewHasNoDefects();
        browser.sendKeys(".chart", Keys.ENTER);
        browser.awaitTexts("#comparison tbody tr", "DE · 12:30 100 513.20", "=FR · web 90 -2.00");
    }

    @Test
    void highlightsWindowThatContainsSelectedTime(Browser browser) {
        browser.open(fixture.getUrl() + "#/metrics/sales?window=2024-03-02T13:00");
        browser.awaitText("#history .legend", "selected");
        assertThat(browser.driver.executeScript("""
                const band = document.querySelector('.band.selected').getBBox();
                return [...document.querySelectorAll('.time-axis line')]
                    .map(tick => Math.abs(tick.getBBox().x - band.x - band.width / 2) < 1)
                """)).isEqualTo(List.of(false, true, false));

        browser.click("#results .button-group button:last-child");
        browser.awaitTexts(".band.selected");
    }

    @Test
    void warnsOfOldNewestWindowUntilWindowIsSelected(Browser browser) {
        browser.open(fixture.getUrl() + "#/metrics/sales");
        browser.awaitText("#results .notice", "newest window ended");

        browser.click("[aria-label='Previous window']");
        browser.awaitTexts("#results .count", "2 groups");
        assertThat(browser.readTexts("#results .notice")).isEmpty();
    }

    @Test
    void countsOmittedSuggestionsAndFiltersTable(Browser browser) {
        browser.open(fixture.getUrl() + "#/metrics/sales");
        browser.sendKeys("[role=combobox]", "us");
        browser.awaitText("[role=option]", "Filter the table (58 groups match in recent windows)");

        browser.click("[role=option]:last-child");
        browser.awaitTexts("#results .count", "1–50 of 58 matching groups");
    }

    @Test
    void exportsAllRowsOfView(Browser browser) {
        browser.open(fixture.getUrl() + "#/metrics/sales?sort=value:n&order=asc&offset=50");
        browser.awaitTexts("#results .count", "51–60 of 60 groups");
        List<String> table = browser.fetchLink("#results .csv").lines().toList();
        assertThat(table).hasSize(61);
        assertThat(table.getFirst()).contains("country,slot");
        assertThat(table.get(1)).contains("US,s1,");
        assertThat(table.get(59)).contains("'=FR", ",-2");
        assertThat(table.getLast()).contains("DE,12:30", "2024-03-03T00:00", "+08:00", "513.1959920106525123");

        browser.open(fixture.getUrl() + "#/metrics/sales?group=DE:12%253A30&from=2024-03-02T00:00");
        browser.awaitTexts("#history tbody tr", "2024-03-03 102 513.20", "2024-03-02 101 513.20");
        browser.awaitText("#history", "1 earlier window");
        assertThat(browser.fetchLink("#history .csv").lines()).hasSize(3);
    }

    private static void writeDay(String metric, String group, long start, String payload) {
        fixture.writeResult(metric, group, start, start + DAY_MILLIS, payload);
    }
}
