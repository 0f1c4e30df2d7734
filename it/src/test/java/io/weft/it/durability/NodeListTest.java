package io.weft.it.durability;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.metric.ProcessMetric;
import io.weft.it.Cable;
import io.weft.it.jms.Background;
import io.weft.node.Node;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

/** New connections to a list of nodes. */
class NodeListTest extends DurableFixture {
  @Test
  void withRandomizeAllOfAProcesssConnectionsMeetAtOneNode() throws Exception {
    List<String> urls = twoNodes();
    for (int i = 0; i < 12; i++) {
      send(connect(list(urls), "randomize=true").createSession(), QUEUE, "hello");
      Collections.reverse(urls);
    }

    assertThat(List.of(count(urls.get(0)), count(urls.get(1)))).containsExactlyInAnyOrder(0, 12);
  }

  @Test
  void withoutRandomizeTheFirstNodeIsTaken() throws Exception {
    List<String> urls = twoNodes();
    for (int i = 0; i < 2; i++) {
      send(connect(list(urls)).createSession(), QUEUE, "hello");

      assertThat(count(urls.get(0))).isEqualTo(1);
      Collections.reverse(urls);
    }
  }

  @Test
  void aConnectionThatLosesABackupGoesWhereNewConnectionsGo() throws Exception {
    Node backup = own(startNode(folder.resolve("backup"), 0));
    Node spare = own(startNode(folder.resolve("spare"), 0));
    Session session = connect(list(List.of(url(), urlOf(backup), urlOf(spare)))).createSession();
    start();

    backup.close();
    send(session, QUEUE, "hello");

    assertThat(count(url())).isEqualTo(1);
  }

  @Test
  void aFirstNodeThatIsSlowToAnswerIsNotOvertakenByAnIndependentOne() throws Exception {
    start();
    Cable slow = cable();
    slow.ration(Cable.Way.TO_CLIENT);
    Cable quick = own(Cable.tap(own(startNode(folder.resolve("other"), 0)).address().getPort()));
    Background<Connection> connecting =
        Background.blocked(() -> connect(list(List.of(slow.url(), quick.url()))));
    eventually().until(() -> quick.recorded(Cable.Way.TO_CLIENT).length > 0);

    slow.allow(Cable.Way.TO_CLIENT, 1 << 20);
    send(connecting.result().createSession(), QUEUE, "hello");

    assertThat(count(url())).isEqualTo(1);
  }

  private static String urlOf(Node node) {
    return "tcp://127.0.0.1:" + node.address().getPort();
  }

  @Test
  void roundsAfterTheFirstAreCounted() throws Exception {
    String nobody = cable().url();
    long before = ProcessMetric.CONNECT_RETRIES.get();

    assertThatThrownBy(() -> connect(nobody, "initialConnectAttempts=4"))
        .isInstanceOf(JMSException.class);

    // The count is the whole process's, so another client may have added to it.
    assertThat(ProcessMetric.CONNECT_RETRIES.get() - before).isGreaterThanOrEqualTo(3);
  }

  private List<String> twoNodes() throws IOException {
    start();
    return Arrays.asList(url(), urlOf(own(startNode(folder.resolve("other"), 0))));
  }

  private static String list(List<String> urls) {
    return "(" + String.join(",", urls) + ")";
  }

  private int count(String url) throws JMSException {
    try (Connection connection = connect(url)) {
      return drain(connection.createSession().createConsumer(QUEUE)).size();
    }
  }
}
