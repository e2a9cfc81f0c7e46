package io.eventd.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.stream.Stream;

/** Short SHA-256 digests, which detect a change without revealing a secret. They are stored. */
public final class Digests {
    private static final int DIGEST_BYTES = 6;

    private Digests() {}

    /** Digests the string form of each value, terminated by a NUL character. */
    public static String digestValues(Stream<?> values) {
        return digestBytes(values.map(value -> (value + "\0").getBytes(UTF_8)).toList());
    }

    public static String digestBytes(Iterable<byte[]> chunks) {
        return digestBytes(chunks, DIGEST_BYTES);
    }

    /** Returns the first {@code byteCount} bytes of the digest, in hexadecimal. */
    public static String digestBytes(Iterable<byte[]> chunks, int byteCount) {
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            chunks.forEach(digest::update);
            return HexFormat.of().formatHex(digest.digest(), 0, byteCount);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("The JVM does not provide SHA-256", e);
        }
    }
}
