package io.weft.replication;

import io.weft.core.settings.Endpoint;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Printable;
import io.weft.core.settings.ReplicaList;
import io.weft.core.settings.ReplicaSettings;
import io.weft.core.settings.Settings;
import io.weft.replication.folder.Membership;
import io.weft.replication.raft.ClientAddresses;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A replica's name and replica list, from its settings and its stored membership. Exception
 * messages are for users.
 *
 * @param replicaList the stored list, or the configured one if the replica has not joined a group
 */
record ReplicaIdentity(String name, ReplicaList replicaList) {
  /**
   * Validates the settings that do not depend on the data folder, and returns the folder's path.
   */
  static Path dataOf(Settings settings) throws IOException {
    String data = settings.get(NodeSettings.DATA);
    String name = settings.get(ReplicaSettings.NAME);
    ReplicaList given = settings.get(ReplicaSettings.REPLICAS);
    if (name.isEmpty() || (given.size() > 0 && !given.contains(name))) {
      throw new IOException("A replica needs --name, which is one of those in " + given + ".");
    }
    if (data.isEmpty()) {
      throw new IOException("A replica needs a folder of its own. Give --data.");
    }
    try {
      return Path.of(data);
    } catch (InvalidPathException e) {
      throw new IOException("The data folder " + Printable.quote(data) + " is not a path", e);
    }
  }

  static ReplicaIdentity of(Settings settings, @Nullable Membership stored) throws IOException {
    String name = settings.get(ReplicaSettings.NAME);
    ReplicaList given = settings.get(ReplicaSettings.REPLICAS);
    if (stored == null) {
      if (given.size() == 0) {
        throw new IOException("A replica that has not joined a group needs --replicas.");
      }
      return new ReplicaIdentity(name, given);
    }
    if (!stored.name().equals(name)) {
      throw new IOException(
          "The data folder belongs to the replica " + stored.name() + ", and not to " + name + ".");
    }
    if (given.size() > 0 && !given.equals(stored.replicaList())) {
      throw new IOException(
          "The lists of replicas disagree. This one was given %s, and has stored %s. Give the stored one, or none. weft replica add and remove change a group."
              .formatted(given, stored.replicaList()));
    }
    return new ReplicaIdentity(name, stored.replicaList());
  }

  /**
   * The address to listen on for other replicas. It is this replica's listed address, or the
   * wildcard address if the node listens on that and not all replicas are on loopback.
   */
  InetSocketAddress bind(InetSocketAddress ofClients) {
    Endpoint own = replicaList.endpointOf(name);
    boolean isWide =
        !ofClients.isUnresolved()
            && ofClients.getAddress().isAnyLocalAddress()
            && !replicaList.addresses().values().stream().allMatch(ReplicaIdentity::isLoopback);
    return isWide
        ? new InetSocketAddress(ofClients.getAddress(), own.port())
        : new InetSocketAddress(own.host(), own.port());
  }

  /**
   * This replica's client port. It is named by the listed host wherever that leads to it, since
   * that is the name that the replica's certificate has.
   *
   * @param advertise the setting's text
   */
  ClientAddresses.Port clientPort(InetSocketAddress bound, String advertise) {
    String listed = replicaList.endpointOf(name).host();
    InetAddress host = bound.getAddress();
    boolean isListed =
        host.isAnyLocalAddress() || host.equals(new InetSocketAddress(listed, 0).getAddress());
    Endpoint inner =
        new Endpoint("tcp", isListed ? listed : host.getHostAddress(), bound.getPort());
    if (advertise.isEmpty()) {
      return new ClientAddresses.Port(inner, inner);
    }
    boolean hasPort = advertise.matches(".*:\\d+");
    return new ClientAddresses.Port(
        Endpoint.parse("tcp", hasPort ? advertise : advertise + ":" + bound.getPort()), inner);
  }

  private static boolean isLoopback(Endpoint address) {
    InetAddress host = new InetSocketAddress(address.host(), 0).getAddress();
    return host != null && host.isLoopbackAddress();
  }
}
