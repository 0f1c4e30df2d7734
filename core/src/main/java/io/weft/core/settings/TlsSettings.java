package io.weft.core.settings;

import java.util.List;
import java.util.stream.Stream;

/** The settings of TLS. Most have the same name and meaning for a connection and for a node. */
public final class TlsSettings {
  public static final Setting<Boolean> SSL_ENABLED =
      Setting.flag("sslEnabled", "false", "Uses TLS, and refuses an end that does not.");
  public static final Store KEYS =
      store("keyStore", "The file with this end's private key and certificate");
  public static final Setting<String> CERTIFICATE_PATH =
      Setting.path(
          "certificatePath",
          "A PEM file with this end's certificate and its chain, if keyStorePath is a PEM file of only the key.");
  public static final Store TRUST =
      store("trustStore", "The file of certificates by which the other end's is checked");
  public static final Setting<String> ENABLED_PROTOCOLS =
      Setting.text(
          "enabledProtocols", "", "The versions of TLS, between commas; by default the JVM's.");
  public static final Setting<String> ENABLED_CIPHER_SUITES =
      Setting.text(
          "enabledCipherSuites", "", "The cipher suites, between commas; by default the JVM's.");
  public static final Setting<Boolean> VERIFY_HOST =
      Setting.flag(
          "verifyHost", "true", "Checks that the node's certificate names the host in the URL.");
  public static final Setting<String> SSL_BUNDLE =
      Setting.text(
          "sslBundle", "", "Under Spring Boot, the SSL bundle to use in place of the two stores.");
  public static final Setting<Boolean> NEED_CLIENT_AUTH =
      Setting.flag("needClientAuth", "false", "Refuses a client without a trusted certificate.");
  public static final Setting<Boolean> WANT_CLIENT_AUTH =
      Setting.flag(
          "wantClientAuth", "false", "Asks for a client's certificate, but does not need one.");
  public static final Setting<Boolean> ALLOW_PLAIN_CLIENTS =
      Setting.flag(
          "allowPlainClients", "false", "With sslEnabled, also serves clients that have no TLS.");
  public static final Setting<Boolean> TRUSTED_FABRIC =
      Setting.flag(
          "trustedFabric",
          "false",
          "Lets a connection with TLS move to RDMA, which is not encrypted. Both ends must allow it.");

  private static final List<Setting<?>> OF_BOTH =
      List.of(
          KEYS.path,
          KEYS.password,
          KEYS.type,
          CERTIFICATE_PATH,
          TRUST.path,
          TRUST.password,
          TRUST.type,
          ENABLED_PROTOCOLS,
          ENABLED_CIPHER_SUITES);

  static final List<Setting<?>> OF_CLIENT = withShared(VERIFY_HOST, SSL_BUNDLE);
  static final List<Setting<?>> OF_NODE =
      withShared(NEED_CLIENT_AUTH, WANT_CLIENT_AUTH, ALLOW_PLAIN_CLIENTS);

  /**
   * The settings that name one file of keys or certificates.
   *
   * @param property the system property by which the JVM names such a file
   */
  public record Store(
      Setting<String> path, Setting<String> password, Setting<String> type, String property) {}

  private TlsSettings() {}

  private static Store store(String name, String meaning) {
    return new Store(
        Setting.path(name + "Path", meaning + "; by default the JVM's."),
        Setting.secret(name + "Password", "That file's password."),
        Setting.text(name + "Type", "", "That file's type. PKCS12, JKS and PEM need not be named."),
        "javax.net.ssl." + name);
  }

  private static List<Setting<?>> withShared(Setting<?>... own) {
    return Stream.<List<Setting<?>>>of(
            List.of(SSL_ENABLED), OF_BOTH, List.of(own), List.of(TRUSTED_FABRIC))
        .flatMap(List::stream)
        .toList();
  }

  /** Whether any setting of the key store or the trust store is given. */
  public static boolean givesStore(Settings settings) {
    return settings.isGiven(CERTIFICATE_PATH)
        || Stream.of(KEYS, TRUST)
            .flatMap(store -> Stream.of(store.path(), store.password(), store.type()))
            .anyMatch(settings::isGiven);
  }

  /**
   * Throws an {@link IllegalArgumentException} if someone has set TLS up and forgotten to turn it
   * on. An explicit {@code sslEnabled=false} is accepted.
   */
  public static void checkNotForgotten(Settings settings) {
    for (Setting<?> each :
        withShared(VERIFY_HOST, SSL_BUNDLE, NEED_CLIENT_AUTH, WANT_CLIENT_AUTH)) {
      Setting.require(
          settings.isGiven(SSL_ENABLED)
              || !settings.isGiven(each)
              || each.equals(TRUSTED_FABRIC)
              || settings.get(each).equals(false)
              || settings.get(each).equals(""),
          each.name() + " is given, but TLS is not on; give sslEnabled=true with it or before it");
    }
  }
}
