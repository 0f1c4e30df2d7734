package io.weft.cli.migrate;

import io.weft.cli.config.SettingNames;
import io.weft.core.settings.NodeSettings;
import java.util.List;
import java.util.Optional;

/** Translates the {@code broker} element of an {@code activemq.xml}. */
final class ClassicBroker {
  private ClassicBroker() {}

  static void translate(Element broker, Drafts drafts) {
    // Each hook is reported by itself, unless it is the usual one.
    broker.all("shutdownHooks").forEach(Element::read);
    carryConnectors(broker, drafts.node());
    carryStore(broker, drafts.node());
    boolean failsWhenFull = carryUsage(broker, drafts.node());
    ClassicRedelivery.translate(broker, drafts.policies());
    ClassicPolicies.translate(broker, failsWhenFull, drafts.policies());
    ClassicDestinations.translate(broker, drafts.policies());
    ClassicSecurity.translate(broker, drafts.users());
  }

  private static void carryConnectors(Element broker, NodeDraft node) {
    List<Connector> connectors =
        broker.all("transportConnectors", "transportConnector").stream()
            .flatMap(each -> Connector.parse(each, each.one("uri").orElse(each)).stream())
            .toList();
    Optional<Connector> secure = Connector.choose(connectors, node).filter(Connector::isTls);
    if (secure.isPresent()) {
      Element connector = secure.get().element();
      TlsOptions.carry(connector, node);
      broker
          .one("sslContext", "sslContext")
          .ifPresentOrElse(
              context -> TlsOptions.carryStores(context, "", false, node),
              () ->
                  connector.note(
                      "The broker has no sslContext. Set keyStorePath and keyStorePassword."));
    }
  }

  private static void carryStore(Element broker, NodeDraft node) {
    String folder = broker.one("dataDirectory").map(Element::takeText).orElse("");
    Optional<Element> kahaDb = broker.one("persistenceAdapter", "kahaDB");
    String store =
        kahaDb.flatMap(each -> each.one("directory")).map(Element::takeText).orElse(folder);
    boolean hasStore = broker.one("persistenceAdapter", "memoryPersistenceAdapter").isEmpty();
    if (broker.flag("persistent", true) && hasStore) {
      node.setData(store, broker);
    } else {
      node.set(SettingNames.IN_MEMORY, true, broker);
    }
  }

  /** Returns whether a send to a full destination fails. */
  private static boolean carryUsage(Element broker, NodeDraft node) {
    Element usage = broker.one("systemUsage", "systemUsage").orElse(null);
    if (usage == null) {
      return false;
    }
    node.setSize(NodeSettings.MEMORY_LIMIT, usage.one("memoryUsage", "memoryUsage", "limit"));
    node.setSize(NodeSettings.DISK_LIMIT, usage.one("storeUsage", "storeUsage", "limit"));
    node.setSize(NodeSettings.SPILL_LIMIT, usage.one("tempUsage", "tempUsage", "limit"));
    boolean fails = usage.flag("sendFailIfNoSpace", false);
    if (fails) {
      usage.note(
          "At the node's own limits a sender waits. To make it fail, give clients a sendTimeout.");
    }
    return fails;
  }
}
