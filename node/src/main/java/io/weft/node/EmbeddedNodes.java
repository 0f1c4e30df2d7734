package io.weft.node;

import io.weft.core.settings.Endpoint;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Setting;
import io.weft.core.settings.Settings;
import io.weft.core.transport.ClientLink;
import io.weft.core.transport.Embedder;
import io.weft.core.transport.InProcess;
import io.weft.core.transport.Services;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The registry of embedded nodes in this JVM, by name. A node has threads only while it is leased.
 * Its messages stay from one lease to the next, in the heap or, if it has a data folder, in its
 * journal.
 */
public final class EmbeddedNodes implements Embedder {
  private static final ReentrantLock LOCK = new ReentrantLock();
  private static final Map<String, Embedded> BY_NAME = new HashMap<>();

  /** For {@link java.util.ServiceLoader}. */
  public EmbeddedNodes() {}

  @Override
  public Lease lease(String name, Settings settings) throws IOException {
    InProcess links = Services.one(InProcess.class, "weft-transport-fallback");
    checkModules();
    LOCK.lock();
    try {
      Embedded embedded = BY_NAME.get(name);
      if (embedded == null) {
        embedded = new Embedded(name, settings);
        BY_NAME.put(name, embedded);
      }
      return new NodeLease(embedded, embedded.retain(settings), links);
    } finally {
      LOCK.unlock();
    }
  }

  /**
   * Checks for {@code java.transaction.xa}. A client needs that module only for XA, so a runtime
   * image that was built for a client may lack it.
   */
  private static void checkModules() throws IOException {
    try {
      Class.forName("javax.transaction.xa.XAException");
    } catch (ClassNotFoundException e) {
      throw new IOException(
          "an embedded node needs the module java.transaction.xa. Add it to this JVM.", e);
    }
  }

  /** Guarded by {@link #LOCK}. */
  private static final class Embedded {
    private final String name;
    private final Settings settings;
    private final NodeBrokers brokers;
    private @Nullable Node node;
    private String listening = "";
    private int leases;
    private boolean discarded;

    Embedded(String name, Settings given) throws IOException {
      this.name = name;
      // As on ActiveMQ Classic, broker.persistent=false makes a node that ends with its last
      // connection.
      discarded = !given.get(NodeSettings.PERSISTENT);
      brokers =
          new NodeBrokers(given.with(NodeSettings.DATA, NodeSettings.dataOfEmbedded(name, given)));
      settings = brokers.settings();
    }

    Node retain(Settings wanted) throws IOException {
      leases++;
      try {
        for (Setting<?> setting : NodeSettings.ALL) {
          if (wanted.isGiven(setting) && !wanted.get(setting).equals(settings.get(setting))) {
            throw new IOException("the node already exists with another " + setting.name());
          }
        }
        if (wanted.isGiven(NodeSettings.PERSISTENT)
            && wanted.get(NodeSettings.PERSISTENT)
            && settings.get(NodeSettings.DATA).isEmpty()) {
          throw new IOException("the node already exists with broker.persistent=false");
        }
        if (node == null) {
          node = new Node(brokers);
          node.show("vm://" + name);
        }
        listen(node, wanted.get(NodeSettings.LISTEN));
        return node;
      } catch (IOException | RuntimeException e) {
        release();
        throw e;
      }
    }

    private void listen(Node running, String address) throws IOException {
      if (address.isEmpty() || address.equals(listening)) {
        return;
      }
      if (!listening.isEmpty()) {
        throw new IOException("the node already listens on " + listening);
      }
      Endpoint endpoint = Endpoint.parse("weft", address);
      running.listen(new InetSocketAddress(endpoint.host(), endpoint.port()));
      listening = address;
    }

    void release() {
      if (--leases > 0) {
        return;
      }
      boolean failed = false;
      if (node != null) {
        node.close();
        failed = node.failure() != null;
      }
      node = null;
      listening = "";
      if (failed || discarded || !brokers.isIrreplaceable()) {
        BY_NAME.remove(name);
      } else {
        brokers.keepCounting();
      }
    }
  }

  private static final class NodeLease implements Lease {
    private final Embedded embedded;
    private final Node node;
    private final InProcess links;
    private boolean closed;

    NodeLease(Embedded embedded, Node node, InProcess links) {
      this.embedded = embedded;
      this.node = node;
      this.links = links;
    }

    @Override
    public ClientLink connect(int partition) throws IOException {
      if (partition < 0 || partition >= node.partitions()) {
        throw new IOException(
            "it has no partition %d, since its setting partitions is %d."
                .formatted(partition, node.partitions()));
      }
      InProcess.Pair pair = links.newPair();
      node.admitInProcess(partition, pair.node());
      return pair.client();
    }

    @Override
    public void discardOnStop() {
      LOCK.lock();
      try {
        embedded.discarded = true;
      } finally {
        LOCK.unlock();
      }
    }

    @Override
    public void close() {
      LOCK.lock();
      try {
        if (!closed) {
          closed = true;
          embedded.release();
        }
      } finally {
        LOCK.unlock();
      }
    }
  }
}
