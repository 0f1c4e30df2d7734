package io.weft.it.direct;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.weft.client.ClientException;
import io.weft.client.io.EngineDriver;
import io.weft.client.io.ThreadedDriver;
import io.weft.core.message.Address;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.settings.ConnectionUrl;
import io.weft.it.TestNode;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** Asks a node about the direct paths of its destinations. */
public final class NodeView implements AutoCloseable {
  private final EngineDriver driver;

  public NodeView(TestNode node) throws ClientException {
    this(node.url());
  }

  public NodeView(String url) throws ClientException {
    driver = ThreadedDriver.connect(ConnectionUrl.parse(url));
  }

  /** The row of the destination with this name. */
  public NodeSnapshot.Backlog row(String name) throws ClientException {
    return snapshot().destinations().stream()
        .filter(each -> each.address().name().equals(name))
        .findAny()
        .orElseThrow();
  }

  public NodeSnapshot snapshot() throws ClientException {
    return ((Reply.Snapshot) driver.call(new Request.GetSnapshot(100))).snapshot();
  }

  /** Waits until so many destinations have open paths, on each of which messages are moving. */
  void awaitDirect(int count) throws ClientException {
    Map<Address, Long> before = new HashMap<>();
    snapshot().destinations().forEach(row -> before.put(row.address(), row.paths().messages()));
    await()
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofMillis(4 * TestNode.PATIENCE_MILLIS))
        .untilAsserted(
            () ->
                assertThat(snapshot().destinations())
                    .filteredOn(row -> row.paths().open() > 0)
                    .filteredOn(
                        row ->
                            row.paths().messages() > before.getOrDefault(row.address(), 0L) + 1000)
                    .hasSize(count));
  }

  @Override
  public void close() {
    driver.close();
  }
}
