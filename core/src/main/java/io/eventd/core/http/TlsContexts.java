package io.eventd.core.http;

import io.eventd.core.RetriableException;
import io.eventd.core.config.TlsSettings;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.Objects;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** Loads the trusted certificates and the client certificate for an HTTPS server. */
public final class TlsContexts {
    private TlsContexts() {}

    public static SSLContext createContext(TlsSettings settings) {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(loadKeyManagers(settings), loadTrustManagers(settings), null);
            return context;
        } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
            throw new RetriableException("its truststore or keystore cannot be loaded: " + e.getMessage(), e);
        }
    }

    private static KeyManager @Nullable [] loadKeyManagers(TlsSettings settings)
            throws GeneralSecurityException, IOException {
        if (settings.keystore() == null) {
            return null;
        }
        char[] password =
                Objects.requireNonNullElse(settings.keystorePassword(), "").toCharArray();
        KeyManagerFactory factory = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        factory.init(KeyStore.getInstance(new File(settings.keystore()), password), password);
        return factory.getKeyManagers();
    }

    private static TrustManager @Nullable [] loadTrustManagers(TlsSettings settings)
            throws GeneralSecurityException, IOException {
        String path = settings.truststore();
        if (path == null) {
            return null;
        }
        String password = settings.truststorePassword();
        TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        factory.init(
                path.matches("(?i).*\\.(pem|crt|cer)")
                        ? loadCertificates(Path.of(path))
                        : KeyStore.getInstance(new File(path), password == null ? null : password.toCharArray()));
        return factory.getTrustManagers();
    }

    private static KeyStore loadCertificates(Path file) throws GeneralSecurityException, IOException {
        KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
        store.load(null, null);
        try (InputStream input = Files.newInputStream(file)) {
            for (Certificate certificate :
                    CertificateFactory.getInstance("X.509").generateCertificates(input)) {
                store.setCertificateEntry("certificate-" + store.size(), certificate);
            }
        }
        return store;
    }
}
