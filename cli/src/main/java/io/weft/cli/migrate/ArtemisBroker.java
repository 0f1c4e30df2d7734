package io.weft.cli.migrate;

import io.weft.cli.config.SettingNames;
import io.weft.core.settings.NodeSettings;
import java.util.List;
import java.util.Optional;

/** Translates the {@code core} element of a {@code broker.xml}. */
final class ArtemisBroker {
  private ArtemisBroker() {}

  static void translate(Element root, Element core, Drafts drafts) {
    carryNode(core, drafts.node());
    ArtemisWildcards wildcards = new ArtemisWildcards(core);
    ArtemisAddresses addresses = new ArtemisAddresses(root, core);
    ArtemisSettings settings = new ArtemisSettings(core, wildcards, addresses);
    settings.translate(drafts.policies());
    new ArtemisQueues(addresses, settings, drafts.policies()).translate();
    new ArtemisDiverts(addresses, drafts.policies()).translate(core);
    ArtemisSecurity.translate(core, wildcards, drafts.users());
  }

  private static void carryNode(Element core, NodeDraft node) {
    List<Connector> acceptors =
        core.all("acceptors", "acceptor").stream()
            .flatMap(each -> Connector.parse(each, each).stream())
            .toList();
    boolean isMasked = core.flag("mask-password", false);
    Optional<Connector> secure = Connector.choose(acceptors, node).filter(Connector::isTls);
    if (secure.isPresent()) {
      TlsOptions.carry(secure.get().element(), node);
      TlsOptions.carryStores(secure.get().element(), "Path", isMasked, node);
    }
    String journal = core.one("journal-directory").map(Element::takeText).orElse("");
    if (core.flag("persistence-enabled", true)) {
      node.setData(journal, core);
    } else {
      node.set(SettingNames.IN_MEMORY, true, core);
    }
    node.setSize(NodeSettings.MEMORY_LIMIT, core.one("global-max-size"));
  }
}
