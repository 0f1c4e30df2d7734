package io.weft.it;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.weft.core.settings.ConnectionUrl;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import io.weft.jms.WeftConnectionFactory;
import io.weft.jms.destination.WeftQueue;
import io.weft.jms.destination.WeftTopic;
import io.weft.node.Node;
import jakarta.jms.Queue;
import jakarta.jms.Topic;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A node for one test, and connection factories that reach it over one scheme. */
public final class TestNode implements AutoCloseable {
  /** How long a test waits for something that must happen, even on an emulated processor. */
  public static final long PATIENCE_MILLIS = 30_000;

  /** How many partitions a node has unless its test says, as set by {@code -Dweft.partitions}. */
  public static final int PARTITIONS = Integer.getInteger("weft.partitions", 1);

  private static final AtomicInteger NAMES = new AtomicInteger();

  private final List<WeftConnectionFactory> factories = new CopyOnWriteArrayList<>();
  private final @Nullable Node node;
  private final String url;
  private @Nullable String statusPage;

  private TestNode(@Nullable Node node, String url) {
    this.node = node;
    this.url = url;
  }

  /** Starts a node with settings such as {@code ringSize=4096}. The scheme ssl is tcp with TLS. */
  public static TestNode start(String scheme, String... settings) throws IOException {
    if (scheme.equals("ssl")) {
      TestNode plain = start("tcp", String.join("&", settings), TestCertificate.NODE.shown());
      String url = plain.url.replace("tcp:", "ssl:");
      TestNode secure = new TestNode(plain.node, withOptions(url, TestCertificate.NODE.trusted()));
      secure.statusPage = plain.statusPage;
      return secure;
    }
    String embedded = withPartitions(withOptions("vm://test-" + NAMES.incrementAndGet(), settings));
    if (scheme.equals("vm")) {
      return new TestNode(null, embedded);
    }
    Settings given = ConnectionUrl.parse(embedded).settings();
    Settings open =
        given.isGiven(NodeSettings.USERS)
            ? given
            : given.with(NodeSettings.ALLOW_ANONYMOUS, "true");
    try (StatusPageLine logged = new StatusPageLine()) {
      Node node = Node.start(open, new InetSocketAddress(Schemes.host(), 0));
      TestNode started =
          new TestNode(node, scheme + "://" + Schemes.host() + ":" + node.address().getPort());
      started.statusPage = logged.url;
      return started;
    }
  }

  /** Names a queue where there is no session at hand. */
  public static Queue queue(String name) {
    return assertDoesNotThrow(() -> WeftQueue.named(name));
  }

  /** Names a topic where there is no session at hand. */
  public static Topic topic(String name) {
    return assertDoesNotThrow(() -> WeftTopic.named(name));
  }

  /** The node's URL, with patient time-outs and options such as {@code sendTimeout=100}. */
  public String url(String... options) {
    return withOptions(
        withOptions(url, "receiveGrace=" + PATIENCE_MILLIS, "connectTimeout=" + PATIENCE_MILLIS),
        options);
  }

  public int port() {
    return node.address().getPort();
  }

  /** The URL that the node logged; null if it is embedded, or was given no {@code httpPort}. */
  public @Nullable String statusPage() {
    return statusPage;
  }

  /** A factory for {@link #url}, which is closed with the node. */
  public WeftConnectionFactory factory(String... options) {
    WeftConnectionFactory factory = new WeftConnectionFactory(url(options));
    factories.add(factory);
    return factory;
  }

  /** Stops the node under its clients, unless it is embedded: that one ends with the last. */
  @Override
  public void close() {
    if (node != null) {
      node.close();
    }
    factories.forEach(WeftConnectionFactory::close);
  }

  private static String withPartitions(String url) {
    return PARTITIONS == 1 || url.contains("partitions=")
        ? url
        : withOptions(url, "partitions=" + PARTITIONS);
  }

  private static String withOptions(String url, String... options) {
    return options.length == 0
        ? url
        : url + (url.contains("?") ? "&" : "?") + String.join("&", options);
  }
}
