package io.eventd.core.expression;

import io.eventd.core.bytes.ByteWriter;
import java.security.DigestException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** {@code md5} and {@code sha256}: the digest of a text's UTF-8 bytes, in lower-case hexadecimal. */
final class HashFunctions {
    private HashFunctions() {}

    static ExpressionEvaluator compile(String algorithm, FunctionCallContext call) {
        MessageDigest digest = createDigest(algorithm);
        byte[] hash = new byte[digest.getDigestLength()];
        return TextFunctions.compileTextFunction(call, (text, event) -> {
            digest.update(text.utf8().array(), 0, text.utf8().size());
            try {
                digest.digest(hash, 0, hash.length);
            } catch (DigestException e) {
                throw new IllegalStateException("The digest exceeds " + hash.length + " bytes.", e);
            }
            ByteWriter out = call.out().startText();
            for (byte hashByte : hash) {
                out.write(HexFormat.of().toHighHexDigit(hashByte));
                out.write(HexFormat.of().toLowHexDigit(hashByte));
            }
            return call.out();
        });
    }

    private static MessageDigest createDigest(String algorithm) {
        try {
            return MessageDigest.getInstance(algorithm);
        } catch (NoSuchAlgorithmException e) {
            throw new ExpressionException("this JVM does not provide " + algorithm);
        }
    }
}
