package io.weft.core.tls;

import io.weft.core.access.Credential;
import io.weft.core.settings.Printable;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Collections;
import java.util.HexFormat;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** A store of keys or certificates, as it was when it was read. Every error names it, for users. */
final class StoreFile {
  private static final int LARGEST = 16 << 20;

  private final StoreLocation location;
  private final byte[] bytes;

  StoreFile(StoreLocation location) throws IOException {
    this.location = location;
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    if (!location.certificatePath().isEmpty()) {
      all.writeBytes(read(location.certificatePath()));
      all.write('\n');
    }
    all.writeBytes(read(location.path()));
    bytes = all.toByteArray();
  }

  private byte[] read(String path) throws IOException {
    String which = location.certificatePath().isEmpty() ? "" : " (" + Printable.quote(path) + ")";
    try (InputStream in =
        Files.newInputStream(
            path.startsWith("file:/") ? Path.of(URI.create(path)) : Path.of(path))) {
      return in.readNBytes(LARGEST);
    } catch (NoSuchFileException e) {
      throw unusable("there is no such file" + which, e);
    } catch (AccessDeniedException e) {
      throw unusable("this process may not read it" + which, e);
    } catch (IOException | IllegalArgumentException e) {
      throw unusable(Printable.reason(e) + which, e);
    }
  }

  /** A digest of the bytes. */
  String fingerprint() {
    return HexFormat.of().formatHex(Credential.sha256(bytes));
  }

  KeyManager[] keyManagers() throws IOException {
    try {
      KeyStore store = load();
      for (String alias : Collections.list(store.aliases())) {
        if (store.isKeyEntry(alias)) {
          KeyManagerFactory factory =
              KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
          factory.init(store, location.password().toCharArray());
          return factory.getKeyManagers();
        }
      }
    } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
      throw unreadable(e);
    }
    throw unusable("it holds no private key with a certificate", null);
  }

  /** The end of the first key's certificate that is in date. Throws if there is none. */
  Instant validUntil() throws IOException {
    Instant now = Instant.now();
    String reason = "it holds no private key with a certificate";
    try {
      KeyStore store = load();
      for (String alias : Collections.list(store.aliases())) {
        if (store.isKeyEntry(alias) && store.getCertificate(alias) instanceof X509Certificate own) {
          Instant from = own.getNotBefore().toInstant();
          Instant until = own.getNotAfter().toInstant();
          if (!now.isBefore(from) && now.isBefore(until)) {
            return until;
          }
          reason = "its certificate is valid only from " + from + " to " + until;
        }
      }
    } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
      throw unreadable(e);
    }
    throw unusable(reason, null);
  }

  TrustManager[] trustManagers() throws IOException {
    try {
      KeyStore store = load();
      for (String alias : Collections.list(store.aliases())) {
        if (store.getCertificate(alias) != null) {
          TrustManagerFactory factory =
              TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
          factory.init(store);
          return factory.getTrustManagers();
        }
      }
    } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
      throw unreadable(e);
    }
    throw unusable(
        "it shows no certificate. It may need " + location.names().password().name(), null);
  }

  private KeyStore load() throws GeneralSecurityException, IOException {
    String type = location.type();
    String password = location.password();
    if (bytes.length == 0) {
      throw new IOException("it is empty");
    }
    if (type.isEmpty() ? Pem.matches(bytes) : type.matches("(?i)PEM(CA)?")) {
      return Pem.read(bytes, password.toCharArray());
    }
    // The JDK's PKCS12 reads JKS too.
    KeyStore store = KeyStore.getInstance(type.isEmpty() ? "PKCS12" : type);
    store.load(new ByteArrayInputStream(bytes), password.isEmpty() ? null : password.toCharArray());
    return store;
  }

  private IOException unreadable(Exception cause) {
    return unusable(
        "%s. Check the file, %s and %s"
            .formatted(
                Printable.reason(cause),
                location.names().password().name(),
                location.names().type().name()),
        cause);
  }

  private IOException unusable(String reason, @Nullable Exception cause) {
    return new IOException("the " + location + " cannot be used: " + reason + ".", cause);
  }
}
