package io.eventd.core;

import java.net.URI;
import java.net.URL;
import java.nio.file.Path;

/** Finds the jars and directories from which classes were loaded. */
public final class CodeLocations {
    private CodeLocations() {}

    public static Path findLocation(Class<?> loadedClass) {
        return toPath(loadedClass.getProtectionDomain().getCodeSource().getLocation());
    }

    /** An application cluster has relative URLs for the jars in {@code usrlib}, which {@link Path#of(URI)} rejects. */
    public static Path toPath(URL fileUrl) {
        return Path.of(URI.create(fileUrl.toString()).getSchemeSpecificPart()).toAbsolutePath();
    }
}
