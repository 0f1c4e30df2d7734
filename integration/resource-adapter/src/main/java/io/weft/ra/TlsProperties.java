package io.weft.ra;

import java.io.Serializable;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The TLS properties, named as in ActiveMQ Classic's adapter. Each stands for the URL's option of
 * that name, and the rest can be given in the URL.
 */
public abstract class TlsProperties extends DeliveryProperties implements Serializable {
  private static final long serialVersionUID = 1;
  private static final String ENABLED = "sslEnabled";

  private final TreeMap<String, String> tls = new TreeMap<>();

  TlsProperties() {}

  private void put(String name, @Nullable String value) {
    if (value != null && !value.isBlank()) {
      tls.put(name, name.endsWith("Password") ? value : value.strip());
    }
  }

  final Map<String, String> tlsValues() {
    return Map.copyOf(tls);
  }

  /**
   * Returns the TLS options that override a URL's. Servers fill in {@code sslEnabled=false} where
   * nobody set it, so that value only stops the inherited properties from applying, and never turns
   * a URL's TLS off.
   */
  final Map<String, String> tlsOptions(TlsProperties inherited) {
    Map<String, String> options = new TreeMap<>(isOff(tls) ? Map.of() : inherited.tls);
    options.putAll(tls);
    if (isOff(options)) {
      options.remove(ENABLED);
    }
    return options;
  }

  private static boolean isOff(Map<String, String> options) {
    return "false".equalsIgnoreCase(options.get(ENABLED));
  }

  public @Nullable String getSslEnabled() {
    return tls.get(ENABLED);
  }

  public void setSslEnabled(@Nullable String value) {
    put(ENABLED, value);
  }

  public @Nullable String getTrustStore() {
    return tls.get("trustStore");
  }

  public void setTrustStore(@Nullable String value) {
    put("trustStore", value);
  }

  public @Nullable String getTrustStorePassword() {
    return tls.get("trustStorePassword");
  }

  public void setTrustStorePassword(@Nullable String value) {
    put("trustStorePassword", value);
  }

  public @Nullable String getKeyStore() {
    return tls.get("keyStore");
  }

  public void setKeyStore(@Nullable String value) {
    put("keyStore", value);
  }

  public @Nullable String getKeyStorePassword() {
    return tls.get("keyStorePassword");
  }

  public void setKeyStorePassword(@Nullable String value) {
    put("keyStorePassword", value);
  }
}
