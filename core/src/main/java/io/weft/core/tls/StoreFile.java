package io.weft.core.tls;

import io.weft.core.access.Credential;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Settings;
import io.weft.core.settings.TlsSettings;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Collections;
import java.util.HexFormat;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** A file of keys or certificates, as it was when it was read. Every error names it, for users. */
final class StoreFile {
  private static final int LARGEST = 16 << 20;

  private final TlsSettings.Store names;
  private final String path;
  private final String password;
  private final String type;
  private final byte[] bytes;

  private StoreFile(TlsSettings.Store names, String path, String password, String type)
      throws IOException {
    this.names = names;
    this.path = path;
    this.password = password;
    this.type = type;
    try (InputStream in =
        Files.newInputStream(
            path.startsWith("file:/") ? Path.of(URI.create(path)) : Path.of(path))) {
      bytes = in.readNBytes(LARGEST);
    } catch (NoSuchFileException e) {
      throw unusable("there is no such file", e);
    } catch (AccessDeniedException e) {
      throw unusable("this process may not read it", e);
    } catch (IOException | IllegalArgumentException e) {
      throw unusable(Printable.reason(e), e);
    }
  }

  /** The file that the settings name, or else the JVM's system properties, or null. */
  static @Nullable StoreFile find(TlsSettings.Store names, Settings settings) throws IOException {
    String path = settings.get(names.path());
    String password = settings.get(names.password());
    String type = settings.get(names.type());
    if (path.isEmpty()) {
      path = System.getProperty(names.property(), "");
      password =
          password.isEmpty() ? System.getProperty(names.property() + "Password", "") : password;
      type = type.isEmpty() ? System.getProperty(names.property() + "Type", "") : type;
    }
    return path.isEmpty() ? null : new StoreFile(names, path, password, type);
  }

  /**
   * A digest of the file's bytes, type and password, so that two files share it only if they would
   * load alike.
   */
  String fingerprint() {
    byte[] how = (type + ":" + password).getBytes(StandardCharsets.UTF_8);
    return HexFormat.of().formatHex(Credential.hmac(how, bytes));
  }

  KeyManager[] keyManagers() throws IOException {
    try {
      KeyStore store = load();
      for (String alias : Collections.list(store.aliases())) {
        if (store.isKeyEntry(alias)) {
          KeyManagerFactory factory =
              KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
          factory.init(store, password.toCharArray());
          return factory.getKeyManagers();
        }
      }
    } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
      throw unreadable(e);
    }
    throw unusable("it holds no private key with a certificate", null);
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
    throw unusable("it shows no certificate. It may need " + names.password().name(), null);
  }

  private KeyStore load() throws GeneralSecurityException, IOException {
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
            .formatted(Printable.reason(cause), names.password().name(), names.type().name()),
        cause);
  }

  private IOException unusable(String reason, @Nullable Exception cause) {
    return new IOException(
        "the "
            + names.path().name()
            + " "
            + Printable.quote(path)
            + " cannot be used: "
            + reason
            + ".",
        cause);
  }
}
