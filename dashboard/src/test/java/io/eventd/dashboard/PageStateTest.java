package io.eventd.dashboard;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** How an open page follows changes of the pipeline, of Redis and of the server. */
@ExtendWith(BrowserResolver.class)
class PageStateTest {
    private static final String METRICS = """
              total: {by: [user], values: {n: count(*)}}
              other: {values: {n: count(*)}}
            """;
    private static final String TOTAL_ROWS = "[data-metric=total] tbody tr";

    private PageFixture fixture;

    @BeforeEach
    void startFixture(@TempDir Path directory) {
        fixture = new PageFixture(directory, METRICS);
        fixture.writeTotal("total", "ann", 5);
        fixture.writeTotal("total", "bob", 3);
    }

    @AfterEach
    void stopFixture() {
        fixture.close();
    }

    @Test
    void namesEachStateAndItsCause(Browser browser) throws IOException {
        browser.open(fixture.getUrl());
        browser.awaitTexts("#state", "Live");
        browser.awaitTexts("#problem");

        fixture.reportBacklog(1_000_000);
        browser.awaitText("#problem", "Catching up.", "1,000,000");
        browser.awaitTexts(".card .period .badge", "catching up", "catching up");

        fixture.reportBackfill("total");
        browser.awaitText("#problem", "Backfilling.", "total");
        browser.awaitTexts(".card .period .badge", "backfilling");

        fixture.stopReports();
        fixture.storage.server.kill();
        browser.awaitText("#problem", "Stale.", "Redis");
        browser.awaitTexts(TOTAL_ROWS, "ann 5", "bob 3");
        browser.assertViewHasNoDefects();

        fixture.storage.server.restart();
        fixture.storage.redis.commands().flushall();
        browser.awaitText("#problem", "Rebuilding.");

        fixture.writeTotal("total", "ann", 6);
        fixture.reportLive();
        browser.awaitTexts("#state", "Live");
        browser.awaitTexts(TOTAL_ROWS, "ann 6");
    }

    @Test
    void asksForTokenAtFirstAndWhenItChanges(Browser browser) throws IOException {
        fixture.restartDashboard("first+token");
        browser.open(fixture.getUrl() + "#/metrics/total?sort=group&order=desc");
        browser.awaitTexts("#state", "Signed out");
        browser.sendKeys("input[type=password]", "wrong", Keys.ENTER);
        browser.awaitText("[role=alert]", "not correct");
        browser.assertViewHasNoDefects();
        browser.sendKeys("input[type=password]", "first+token", Keys.ENTER);
        browser.awaitTexts("#results tbody tr", "bob 3", "ann 5");

        fixture.restartDashboard("second+token");
        browser.awaitText("[role=alert]", "no longer accepts");
        browser.awaitTexts("#results");

        browser.open(fixture.getUrl() + "?token=second+token#/metrics/total");
        browser.awaitTexts("#results tbody tr", "ann 5", "bob 3");
        browser.click(".settings button:not([id])");
        browser.awaitTexts("#state", "Signed out");
    }

    @Test
    void keepsCardsFocusAndSelectionThroughUpgradeAndReordering(Browser browser) {
        browser.open(fixture.getUrl());
        browser.awaitTexts(TOTAL_ROWS, "ann 5", "bob 3");
        browser.sendKeys("[data-metric=total] [role=combobox]", "zz");

        fixture.reportUpgrade("  added: {values: {n: count(*)}}\n" + METRICS);
        browser.awaitTexts(".card h2", "added", "total", "other");
        assertThat(browser.readTexts(TOTAL_ROWS)).containsExactly("ann 5", "bob 3");
        assertThat(browser.driver.switchTo().activeElement().getDomProperty("value"))
                .isEqualTo("zz");

        browser.setWidth(Browser.PHONE_WIDTH);
        String readPosition = "return [document.activeElement.textContent, String(getSelection()), scrollY].join()";
        browser.driver.executeScript("""
                const link = document.querySelector('[data-metric=total] tbody a');
                link.focus();
                getSelection().selectAllChildren(link.querySelector('bdi'));
                scrollTo(0, 30);
                """);
        assertThat(browser.driver.executeScript(readPosition)).isEqualTo("ann,ann,30");
        fixture.writeTotal("total", "bob", 9);
        browser.awaitTexts(TOTAL_ROWS, "bob 9", "ann 5");
        assertThat(browser.driver.executeScript(readPosition)).isEqualTo("ann,ann,30");
    }
}
