package io.weft.it.servers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSProducer;
import jakarta.jms.Topic;
import jakarta.jms.XAJMSContext;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * What must work on every server. The node runs in this JVM, and starts only after the first
 * deployment.
 */
abstract class Scenarios {
  static final Duration PATIENCE = Duration.ofSeconds(60);

  private static final WeftConnectionFactory NODE =
      new WeftConnectionFactory(
          "vm://node?listen=" + Stage.NODE + "&data=" + Stage.RUN.resolve("journal"));

  JMSContext outside;

  /** Makes sure that the server runs, where Arquillian does not. */
  void startServer() {}

  @BeforeEach
  void connect() {
    startServer();
    outside = NODE.createContext();
  }

  @AfterEach
  void disconnect() {
    if (outside != null) {
      outside.close();
    }
  }

  @AfterAll
  static void stopNode() {
    NODE.close();
  }

  static String ask(String path) throws IOException, InterruptedException {
    return get("/scenarios/do/" + path);
  }

  static String get(String path) throws IOException, InterruptedException {
    URI uri = URI.create("http://127.0.0.1:" + Stage.HTTP_PORT + path);
    HttpResponse<String> response =
        HttpClient.newBuilder()
            .proxy(HttpClient.Builder.NO_PROXY)
            .version(HttpClient.Version.HTTP_1_1)
            .build()
            .send(HttpRequest.newBuilder(uri).build(), HttpResponse.BodyHandlers.ofString());
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    return response.body();
  }

  String next(String queue) {
    try (JMSConsumer consumer = outside.createConsumer(outside.createQueue(queue))) {
      return consumer.receiveBody(String.class, PATIENCE.toMillis());
    }
  }

  void assertEmpty(String queue) {
    try (JMSConsumer consumer = outside.createConsumer(outside.createQueue(queue))) {
      assertThat(consumer.receiveNoWait()).isNull();
    }
  }

  static Xid[] inDoubt() throws XAException {
    try (XAJMSContext context = NODE.createXAContext()) {
      return context.getXAResource().recover(XAResource.TMSTARTRSCAN);
    }
  }

  /** A reply can arrive while another branch of its transaction is still to be committed. */
  static void awaitNothingInDoubt() {
    await().atMost(PATIENCE).until(() -> inDoubt().length == 0);
  }

  /** Has the server halt between the two phases of a commit that sends to {@code recovered}. */
  void crashInDoubt() throws XAException {
    awaitNothingInDoubt();
    assertThatThrownBy(() -> ask("crash")).isInstanceOf(IOException.class);
    assertEmpty("recovered");
    assertThat(inDoubt()).hasSize(1);
  }

  void assertRecovered() throws XAException {
    assertThat(next("recovered")).isEqualTo("in doubt");
    assertThat(inDoubt()).isEmpty();
    assertEmpty("recovered");
  }

  /** The receipt goes to a queue that is named after the item. */
  private void sell(String item, int rollbacks) {
    outside
        .createProducer()
        .setProperty("rollbacks", rollbacks)
        .setJMSReplyTo(outside.createQueue(item))
        .send(outside.createQueue("sales"), item);
  }

  void assertSells(String item) {
    sell(item, 0);
    assertThat(next(item)).startsWith(item + " at delivery");
  }

  @Test
  void theExampleConfirmsAnOrder() {
    outside.createProducer().send(outside.createQueue("orders"), "one loom");
    assertThat(next("confirmations")).isEqualTo("confirmed: one loom");
  }

  @Test
  void aBeanReceivesAndAnswersThroughAnInjectedContext() {
    IntStream.range(0, 20).forEach(each -> sell("wool", 0));
    for (int i = 0; i < 20; i++) {
      assertThat(next("wool")).isEqualTo("wool at delivery 1");
    }
    assertEmpty("wool");
  }

  @Test
  void aRollbackUndoesABeansSendAndWriteAndRedelivers() {
    sell("silk", 2);
    assertThat(next("silk")).isEqualTo("silk at delivery 3");
    await().atMost(PATIENCE).untilAsserted(() -> assertThat(ask("rows?silk")).isEqualTo("1"));
    assertEmpty("silk");
  }

  @Test
  void aMessageThatIsAlwaysRolledBackIsDeadLettered() throws Exception {
    sell("moth", Integer.MAX_VALUE);
    assertThat(next("DLQ")).isEqualTo("moth");
    assertThat(ask("rows?moth")).isEqualTo("0");
    assertEmpty("moth");
  }

  @Test
  void aServletsSendAndWriteCommitOrRollBackTogether() throws Exception {
    ask("rollback?flax");
    ask("commit?linen");
    assertThat(next("sold")).isEqualTo("linen");
    assertThat(List.of(ask("rows?flax"), ask("rows?linen"))).containsExactly("0", "1");
    assertEmpty("sold");
  }

  @Test
  void aDurableBeanWithoutTransactionsGetsWhatItsSelectorPicksAndAgainIfItThrows() {
    Topic news = outside.createTopic("news");
    JMSProducer producer = outside.createProducer().setJMSReplyTo(outside.createQueue("heard"));
    // Nothing tells when the bean has first subscribed.
    try (JMSConsumer heard = outside.createConsumer(outside.createQueue("heard"))) {
      await()
          .atMost(PATIENCE)
          .pollInSameThread()
          .until(
              () -> {
                producer.setProperty("urgent", false).send(news, "weather");
                producer.setProperty("urgent", true).send(news, "fire");
                return heard.receiveBody(String.class, 1000);
              },
              "fire"::equals);
      producer.send(news, "end");
      assertThat(
              Stream.generate(() -> heard.receiveBody(String.class, PATIENCE.toMillis()))
                  .takeWhile(text -> !text.equals("end")))
          .doesNotContain("weather");
    }
  }

  @Test
  void aServletMayNotOpenASecondSession() throws Exception {
    assertThat(ask("second-session")).contains("not allowed in a web or EJB container");
  }

  @Test
  void aFactoryWithAClientIdServesTwoConnectionsAtOnce() throws Exception {
    assertThat(ask("client-ids")).isEqualTo("till till");
  }

  @Test
  void theBeansAndThePoolsResumeAfterTheNodeRestarts() throws Exception {
    assertSells("before");
    awaitNothingInDoubt();
    outside.close();
    NODE.close();
    outside = NODE.createContext();
    assertSells("after");
    ask("commit?cotton");
    assertThat(next("sold")).isEqualTo("cotton");
  }
}
