package io.eventd.dashboard;

import static io.eventd.testing.Waits.createWait;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.openqa.selenium.By;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** A headless Chromium, shared by all tests. Selectors are CSS, and each action waits for its element. */
final class Browser implements AutoCloseable {
    static final int DESKTOP_WIDTH = 1440;
    static final int PHONE_WIDTH = 390;

    final ChromeDriver driver = startDriver();

    /** Loads {@code url} anew, on a desktop in the light theme, and discards the earlier console messages. */
    void open(String url) {
        driver.get("about:blank");
        readConsoleMessages();
        setWidth(DESKTOP_WIDTH);
        setColorScheme("light");
        driver.get(url);
    }

    void setWidth(int width) {
        driver.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", 844, "deviceScaleFactor", 1, "mobile", false));
    }

    void setColorScheme(String scheme) {
        driver.executeCdpCommand(
                "Emulation.setEmulatedMedia",
                Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", scheme))));
    }

    void click(String selector) {
        waitUntilAsserted(() -> driver.findElement(By.cssSelector(selector)).click());
    }

    void sendKeys(String selector, CharSequence... keys) {
        waitUntilAsserted(() -> driver.findElement(By.cssSelector(selector)).sendKeys(keys));
    }

    void awaitText(String selector, String... expectedParts) {
        waitUntilAsserted(
                () -> assertThat(String.join("\n", readTexts(selector))).contains(expectedParts));
    }

    /** Waits until the elements that match {@code selector} have exactly these texts. */
    void awaitTexts(String selector, String... expectedTexts) {
        waitUntilAsserted(() -> assertThat(readTexts(selector)).containsExactly(expectedTexts));
    }

    /** Returns the text of each element that matches {@code selector}, with single spaces between its words. */
    List<String> readTexts(String selector) {
        return evaluateList(
                "return [...document.querySelectorAll(arguments[0])]"
                        + ".map(e => (e.innerText ?? e.textContent).replace(/\\s+/g, ' ').trim())",
                selector);
    }

    String getFragment() {
        return URI.create(driver.getCurrentUrl()).getRawFragment();
    }

    /** Returns the body of the response to a link. */
    String fetchLink(String selector) {
        return (String) driver.executeScript(
                "return fetch(document.querySelector(arguments[0]).href).then(response => response.text())", selector);
    }

    /** Checks the contrast and the layout of the current view in both themes, on a desktop and on a phone. */
    void assertViewHasNoDefects() throws IOException {
        try (InputStream file = Browser.class.getResourceAsStream("find-page-defects.js")) {
            String script = new String(file.readAllBytes(), UTF_8) + "return findPageDefects();";
            for (int width : List.of(PHONE_WIDTH, DESKTOP_WIDTH)) {
                setWidth(width);
                for (String scheme : List.of("dark", "light")) {
                    setColorScheme(scheme);
                    waitUntilAsserted(() -> assertThat(evaluateList(script))
                            .as("%s at %d px", scheme, width)
                            .isEmpty());
                }
            }
        }
    }

    /** Returns the warnings and errors since the last call. They include violations of the Content-Security-Policy. */
    List<String> readConsoleMessages() {
        return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .map(LogEntry::getMessage)
                .toList();
    }

    private List<String> evaluateList(String script, Object... arguments) {
        return ((List<?>) driver.executeScript(script, arguments))
                .stream().map(String::valueOf).toList();
    }

    private static void waitUntilAsserted(ThrowingRunnable assertion) {
        createWait()
                .pollDelay(Duration.ZERO)
                .ignoreExceptionsInstanceOf(WebDriverException.class)
                .untilAsserted(assertion);
    }

    private static ChromeDriver startDriver() {
        Optional<File> driver = findExecutable("chromedriver");
        Optional<File> chromium = findExecutable("chromium").or(() -> findExecutable("chromium-browser"));
        assumeTrue(driver.isPresent() && chromium.isPresent(), "The browser tests need chromium and chromedriver.");
        ChromeOptions options = new ChromeOptions()
                .setBinary(chromium.orElseThrow())
                .addArguments("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync")
                .addArguments("--disable-background-networking", "--disable-component-update");
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox");
        }
        return new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(driver.orElseThrow())
                        .build(),
                options);
    }

    private static Optional<File> findExecutable(String name) {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator))
                .map(directory -> new File(directory, name))
                .filter(File::canExecute)
                .findFirst();
    }

    @Override
    public void close() {
        driver.quit();
    }
}
