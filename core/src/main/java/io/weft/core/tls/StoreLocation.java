package io.weft.core.tls;

import io.weft.core.settings.Printable;
import io.weft.core.settings.Settings;
import io.weft.core.settings.TlsSettings;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Where a store of keys or certificates is, and how it is opened.
 *
 * @param certificatePath empty unless a key's certificates have a file of their own
 */
record StoreLocation(
    TlsSettings.Store names, String path, String certificatePath, String password, String type) {
  /** The store that the settings name, or else the JVM's system properties, or null. */
  static @Nullable StoreLocation find(TlsSettings.Store names, Settings settings)
      throws IOException {
    String path = settings.get(names.path());
    String certificatePath =
        names.equals(TlsSettings.KEYS) ? settings.get(TlsSettings.CERTIFICATE_PATH) : "";
    String password = settings.get(names.password());
    String type = settings.get(names.type());
    if (path.isEmpty()) {
      if (!certificatePath.isEmpty()) {
        throw new IOException("certificatePath needs its key. Give keyStorePath.");
      }
      path = System.getProperty(names.property(), "");
      password =
          password.isEmpty() ? System.getProperty(names.property() + "Password", "") : password;
      type = type.isEmpty() ? System.getProperty(names.property() + "Type", "") : type;
    }
    return path.isEmpty() ? null : new StoreLocation(names, path, certificatePath, password, type);
  }

  /** Names the files for users, and never shows the password. */
  @Override
  public String toString() {
    return names.path().name()
        + " "
        + Printable.quote(path)
        + (certificatePath.isEmpty()
            ? ""
            : " with the certificatePath " + Printable.quote(certificatePath));
  }
}
