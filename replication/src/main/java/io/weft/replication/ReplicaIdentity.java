package io.weft.replication;

import io.weft.core.settings.Endpoint;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Printable;
import io.weft.core.settings.ReplicaList;
import io.weft.core.settings.ReplicaSettings;
import io.weft.core.settings.Settings;
import io.weft.node.ProcessShare;
import io.weft.node.journal.PartitionFolders;
import io.weft.replication.folder.LayoutFile;
import io.weft.replication.folder.Membership;
import io.weft.replication.folder.ReplicaFolder;
import io.weft.replication.layout.Layout;
import io.weft.replication.layout.LayoutPlanner;
import io.weft.replication.raft.ClientAddresses;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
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

  /** Reads the data folder, and changes nothing. */
  static ReplicaIdentity of(Settings settings, Path data, LayoutFile layouts) throws IOException {
    Layout layout = layouts.get();
    if (layout != null) {
      return ofCluster(settings, layouts.owner(), layout);
    }
    Membership stored =
        Files.isDirectory(data) ? new ReplicaFolder(data, 0, layouts).membership() : null;
    if (stored == null) {
      PartitionFolders.checkWhole(data);
    }
    ReplicaIdentity self = ofGroup(settings, stored);
    if (self.replicaList.size() > ReplicaList.MOST && partitions(settings, data) == 1) {
      throw new IOException(
          "A group with one partition has at most %d replicas, and this one was given %d. More machines need the setting partitions."
              .formatted(ReplicaList.MOST, self.replicaList.size()));
    }
    ProcessShare.checkHeap(self.expectedCopies(settings, data));
    return self;
  }

  /**
   * A cluster's machines come and go while some are down, so its list may differ from the given
   * one, which has only served to find the others.
   */
  private static ReplicaIdentity ofCluster(Settings settings, String owner, Layout layout)
      throws IOException {
    String name = settings.get(ReplicaSettings.NAME);
    checkOwner(owner, name);
    if (!layout.machines().contains(name)) {
      throw new IOException(
          "This replica has been removed from its cluster. To add it again, empty its data folder first.");
    }
    return new ReplicaIdentity(name, layout.machines());
  }

  private static void checkOwner(String owner, String name) throws IOException {
    if (!owner.equals(name)) {
      throw new IOException(
          "The data folder belongs to the replica " + owner + ", and not to " + name + ".");
    }
  }

  /** How many partitions a cluster is to have that this replica founds. */
  static int partitions(Settings settings, Path data) throws IOException {
    return Math.max(
        Math.toIntExact(settings.get(NodeSettings.PARTITIONS)), PartitionFolders.count(data));
  }

  /** Of how many partitions this replica would hold a copy, if it founded a cluster. */
  int expectedCopies(Settings settings, Path data) throws IOException {
    int copies = Math.toIntExact(settings.get(ReplicaSettings.COPIES));
    return Math.max(
        PartitionFolders.count(data),
        LayoutPlanner.copiesOnEach(partitions(settings, data), copies, replicaList.size()));
  }

  private static ReplicaIdentity ofGroup(Settings settings, @Nullable Membership stored)
      throws IOException {
    String name = settings.get(ReplicaSettings.NAME);
    ReplicaList given = settings.get(ReplicaSettings.REPLICAS);
    if (stored == null) {
      if (given.size() == 0) {
        throw new IOException("A replica that has not joined a group needs --replicas.");
      }
      return new ReplicaIdentity(name, given);
    }
    checkOwner(stored.name(), name);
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
