package io.eventd.dashboard;

import io.eventd.dashboard.query.HttpStatusException;
import io.javalin.http.ContentType;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import java.io.InputStream;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Serves the page's files and its libraries from the classpath. They hold no data, so they need no token. */
final class StaticResources {
    /** The only inline script that it allows is the import map in index.html. */
    static final String CONTENT_SECURITY_POLICY = "default-src 'none';"
            + " script-src 'self' 'sha256-/9j68GGlTyKXQ3VepfU6WMH50sEevYT63lmCA5CHVvI=';"
            + " style-src 'self'; img-src 'self'; connect-src 'self';"
            + " base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

    private static final Pattern PAGE_PATH = Pattern.compile("/page/([\\w-]+/)?[\\w-]+\\.(js|css|svg)");
    private static final String PREACT_DIRECTORY = "/META-INF/resources/webjars/preact/10.28.0/";
    private static final Map<String, String> RESOURCES_BY_PATH = Map.of(
            "/",
            "page/index.html",
            "/lib/preact.js",
            PREACT_DIRECTORY + "dist/preact.module.js",
            "/lib/hooks.js",
            PREACT_DIRECTORY + "hooks/dist/hooks.module.js",
            "/lib/htm.js",
            "/META-INF/resources/_static/htm/3.1.1/dist/htm.module.js");

    private StaticResources() {}

    static Map<String, Handler> createRoutes() {
        Handler handler = StaticResources::sendResource;
        return Map.of("/", handler, "/page/<path>", handler, "/lib/{file}", handler);
    }

    static boolean isPublic(String path) {
        return findResourceName(path) != null;
    }

    private static @Nullable String findResourceName(String path) {
        return PAGE_PATH.matcher(path).matches() ? path.substring(1) : RESOURCES_BY_PATH.get(path);
    }

    private static void sendResource(Context request) {
        String name = findResourceName(request.path());
        InputStream file = name == null ? null : StaticResources.class.getResourceAsStream(name);
        if (name == null || file == null) {
            throw new HttpStatusException(404, "There is no such file.");
        }
        String type = ContentType.mimeTypeByExtension(name.substring(name.lastIndexOf('.') + 1));
        request.contentType(type + "; charset=utf-8").result(file);
    }
}
