package io.weft.cli.migrate;

import io.weft.core.settings.Setting;
import io.weft.core.settings.TlsSettings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Carries over the TLS of a connector. Both brokers name its options much as Weft does. */
final class TlsOptions {
  private TlsOptions() {}

  /** Turns TLS on, with the options of the connector's URL other than its stores. */
  static void carry(Element connector, NodeDraft node) {
    connector.all("sslEnabled").forEach(Element::asFlag);
    node.set(TlsSettings.SSL_ENABLED, true, connector);
    for (Setting<Boolean> flag :
        List.of(TlsSettings.NEED_CLIENT_AUTH, TlsSettings.WANT_CLIENT_AUTH)) {
      // A value that cannot be read counts as true, so that no check of clients is lost.
      if (connector.one(flag.name()).map(each -> each.asFlag().orElse(true)).orElse(false)) {
        node.set(flag, true, connector);
      }
    }
    for (Setting<String> list :
        List.of(TlsSettings.ENABLED_PROTOCOLS, TlsSettings.ENABLED_CIPHER_SUITES)) {
      connector.text(list.name()).ifPresent(value -> node.set(list, value, connector));
    }
  }

  /**
   * Carries over the key store and the trust store.
   *
   * @param pathSuffix what follows {@code keyStore} in the name of the path
   * @param isMasked whether all passwords are masked, even without {@code ENC(...)}
   */
  static void carryStores(Element owner, String pathSuffix, boolean isMasked, NodeDraft node) {
    for (TlsSettings.Store store : List.of(TlsSettings.KEYS, TlsSettings.TRUST)) {
      owner
          .one(store.path().name().replace("Path", pathSuffix))
          .ifPresent(path -> path.value().ifPresent(text -> carryPath(store, text, path, node)));
      owner.text(store.type().name()).ifPresent(type -> node.set(store.type(), type, owner));
      Optional<String> password = owner.text(store.password().name());
      if (password.filter(text -> isMasked || text.startsWith("ENC(")).isPresent()) {
        owner.note(
            "A masked password cannot be read. Set " + store.password().name() + " yourself.");
      } else {
        password.ifPresent(text -> node.set(store.password(), text, owner));
      }
    }
  }

  private static void carryPath(
      TlsSettings.Store store, String text, Element from, NodeDraft node) {
    Optional<Path> file =
        NodeDraft.pathOf(text.replaceFirst("^classpath:/?", ""))
            .map(path -> from.file().toAbsolutePath().resolveSibling(path).normalize());
    file.ifPresent(path -> node.set(store.path(), path, from));
    if (file.filter(Files::isRegularFile).isEmpty()) {
      from.note(
          "This file is not found here. Check "
              + store.path().name()
              + " before you start the node.");
    }
  }
}
