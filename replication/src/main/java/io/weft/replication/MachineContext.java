package io.weft.replication;

import io.weft.core.codec.MalformedException;
import io.weft.core.settings.LogOnce;
import io.weft.core.settings.Printable;
import io.weft.core.settings.ReplicaList;
import io.weft.core.settings.ReplicaSettings;
import io.weft.core.settings.Settings;
import io.weft.node.ReplicaFrontEnd;
import io.weft.replication.folder.LayoutFile;
import io.weft.replication.journal.CopyShare;
import io.weft.replication.layout.Directory;
import io.weft.replication.layout.Layout;
import io.weft.replication.wire.PeerClient;
import io.weft.replication.wire.PeerDialer;
import io.weft.replication.wire.RpcKind;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What the copies on one machine share.
 *
 * @param data the data folder
 * @param onFatal stops the replica; any thread may call it
 */
record MachineContext(
    Settings settings,
    Path data,
    ReplicaIdentity self,
    LayoutFile layouts,
    CopyShare share,
    PeerDialer dialer,
    Directory directory,
    Consumer<Throwable> onFatal) {
  /** Reads the data folder, and changes nothing. The exception's message is for users. */
  static MachineContext of(Settings settings, Consumer<Throwable> onFatal) throws IOException {
    Path data = ReplicaIdentity.dataOf(settings);
    LayoutFile layouts = new LayoutFile(data);
    ReplicaIdentity self = ReplicaIdentity.of(settings, data, layouts);
    CopyShare share = new CopyShare();
    Layout layout = layouts.get();
    if (layout != null) {
      share.setCopies(layout.keptBy(self.name()).size());
    } else if (!ReplicaFrontEnd.isReplicaFolder(data)) {
      share.setCopies(self.expectedCopies(settings, data));
    }
    Directory directory = new Directory(self.name(), new SecureRandom().nextLong());
    return new MachineContext(
        settings, data, self, layouts, share, new PeerDialer(settings), directory, onFatal);
  }

  String name() {
    return self.name();
  }

  /** Null while there is one partition. */
  @Nullable Layout layout() {
    return layouts.get();
  }

  /** Stores a layout that another machine has sent, unless the text is empty or it is no news. */
  void adopt(String layout) throws IOException {
    if (!layout.isEmpty()) {
      layouts.adopt(name(), LayoutFile.parse(layout));
    }
  }

  long electionMillis() {
    return settings.get(ReplicaSettings.ELECTION_TIMEOUT);
  }

  /** Asks another replica for its status. It blocks, and returns empty if there is no answer. */
  Optional<BootstrapStatus> ask(String other, ReplicaList among) {
    try (PeerClient client = dialer.newClient(other, among.endpointOf(other))) {
      BootstrapStatus status =
          BootstrapStatus.CODEC.read(client.call(RpcKind.STATUS, 0, nothing -> {}));
      if (status.name().equals(other)) {
        return Optional.of(status);
      }
      LogOnce.warn("At the address of " + other + " is " + Printable.quote(status.name()));
    } catch (IOException | MalformedException e) {
      System.getLogger("io.weft.replication")
          .log(Level.DEBUG, () -> "The replica " + other + " is asked again later", e);
    }
    return Optional.empty();
  }
}
