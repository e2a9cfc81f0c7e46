package io.eventd.testing;

import io.eventd.core.plugin.ScalarFunction;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.spi.ToolProvider;

/** Builds plugin jars from source text, so that their classes are not on the class path of the tests. */
public final class PluginJars {
    private PluginJars() {}

    /** Writes a jar with a function of one argument, whose {@code evaluate} has {@code body}. */
    public static Path writeFunctionJar(Path jar, String name, int version, String body) throws IOException {
        Path classes = compileClass(jar, "TestFunction", """
                public class TestFunction implements io.eventd.core.plugin.ScalarFunction {
                    public String getName() { return "%s"; }
                    public int getVersion() { return %d; }
                    public int getMinArgumentCount() { return 1; }
                    public Object evaluate(Arguments arguments) throws Exception { %s }
                }""".formatted(name, version, body));
        Path services = Files.createDirectories(classes.resolve("META-INF/services"));
        Files.writeString(services.resolve(ScalarFunction.class.getName()), "TestFunction");
        return writeJar(jar, classes);
    }

    /** Writes a jar with one class of the unnamed package. */
    public static Path writeClassJar(Path jar, String className, String source) throws IOException {
        return writeJar(jar, compileClass(jar, className, source));
    }

    private static Path compileClass(Path jar, String className, String source) throws IOException {
        Path classes = Files.createTempDirectory(Files.createDirectories(jar.resolveSibling(".")), "classes");
        Path file = Files.writeString(classes.resolve(className + ".java"), source);
        runTool(
                "javac",
                "-proc:none",
                "--release",
                "21",
                "-cp",
                System.getProperty("java.class.path"),
                file.toString());
        return classes;
    }

    private static Path writeJar(Path jar, Path classes) {
        runTool("jar", "--create", "--file", jar.toString(), "-C", classes.toString(), ".");
        return jar;
    }

    private static void runTool(String name, String... arguments) {
        if (ToolProvider.findFirst(name).orElseThrow().run(System.out, System.err, arguments) != 0) {
            throw new IllegalStateException(name + " failed; see the standard error stream");
        }
    }
}
