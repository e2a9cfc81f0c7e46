package io.eventd.dashboard;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.openqa.selenium.By;

/** The page on a running pipeline. */
@ExtendWith({DashboardFixture.Resolver.class, BrowserResolver.class})
class BrowserTest {
    private static final String MARKUP = "<img src=x onerror=alert(1)>";
    private static final String WALL_ROWS = "[data-metric=wall] tbody";

    @Test
    void showsEventsAndDeadLettersAsText(DashboardFixture fixture, Browser browser) throws IOException {
        String malformedEvent = MARKUP + "\n\nevent: status\ndata: " + "x".repeat(500) + " end";
        fixture.sendEvent("wall", 0, MARKUP, "12345678901234567890.5");
        fixture.sendEvent(malformedEvent);
        browser.open(fixture.dashboard.url());
        browser.awaitText(WALL_ROWS, MARKUP + " 12,345,678,901,234,567,890.50");
        browser.awaitText("#dead-letters", MARKUP + " event: status");
        browser.click(WALL_ROWS + " a");
        browser.awaitText("#comparison", MARKUP, "567,890.50");

        browser.click("nav a[href='#/dead-letters']");
        browser.click("option[value=malformed]");
        browser.click("option[value=wall]");
        assertThat(browser.getFragment()).isEqualTo("/dead-letters?reason=malformed&metric=wall");
        browser.awaitText(".dead-letters", MARKUP);
        browser.awaitTexts(".dead-letters .badge.good");
        fixture.resolvedEvents.add(malformedEvent);
        browser.awaitTexts(".dead-letters .badge.good", "resolved");
        browser.assertViewHasNoDefects();
        browser.driver
                .findElement(By.xpath("//li[contains(pre, 'onerror')]//a"))
                .click();
        browser.awaitTexts("#dead-letter .badge", "malformed", "resolved");
        browser.awaitText("#dead-letter", "events, partition 0, offset", malformedEvent.replaceAll("\\s+", " "));
        browser.assertViewHasNoDefects();

        browser.click("nav a[href='#/']");
        browser.awaitText(WALL_ROWS, MARKUP);
        browser.awaitTexts(".dead-letters .badge.good", "resolved");

        browser.click("nav a[href='#/pipeline']");
        browser.awaitText(".node.source", "events", "lag");
        browser.awaitText(".node.metric", "wall");
        browser.awaitText(".node.target", "redis");
        browser.assertViewHasNoDefects();
        assertThat(browser.readConsoleMessages()).isEmpty();
    }
}
