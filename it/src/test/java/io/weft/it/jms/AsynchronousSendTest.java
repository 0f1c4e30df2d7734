package io.weft.it.jms;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sends with a completion listener. */
class AsynchronousSendTest extends OverEveryScheme {
  private final Completions completions = new Completions();

  @Test
  void callbacksComeInOrderWithTheHeadersSetAndMessagesKeepTheirOrder() throws Exception {
    List<Message> sent = new ArrayList<>();

    for (String number : numbers(100)) {
      Message message = message(number);
      if (number.endsWith("5")) {
        sender.send(QUEUE, message);
      } else {
        int mode = sent.size() % 2 == 0 ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT;
        sender.send(number.endsWith("0") ? TOPIC : QUEUE, message, mode, 4, 0, completions);
        sent.add(message);
      }
    }

    assertThat(completions.outcomes.next(sent.size())).isEqualTo(sent);
    assertThat(sent.get(1).getJMSMessageID()).startsWith("ID:");
    assertThat(sent.get(1).getJMSDestination()).isEqualTo(QUEUE);
    assertThat(drain(QUEUE))
        .isEqualTo(numbers(100).stream().filter(number -> !number.endsWith("0")).toList());
  }

  @Test
  void aCallbackComesOnAnotherThreadOnceTheNodeHasTheMessage() throws Exception {
    MessageConsumer consumer = elsewhere().createConsumer(QUEUE);
    Inbox<Thread> threads = new Inbox<>();

    sender.send(
        QUEUE,
        message("a"),
        DeliveryMode.NON_PERSISTENT,
        4,
        0,
        onCompletion(message -> threads.add(Thread.currentThread())));

    assertThat(threads.next()).isNotSameAs(Thread.currentThread());
    assertThat(drain(consumer)).containsExactly("a");
  }

  @ParameterizedTest
  @ValueSource(strings = {"producer", "session", "connection", "commit", "rollback"})
  void closeCommitAndRollbackWaitForCallbacks(String what) throws Exception {
    Connection own = connect();
    Session transacted = own.createSession(Session.SESSION_TRANSACTED);
    MessageProducer producer = transacted.createProducer(QUEUE);
    Map<String, AutoCloseable> calls =
        Map.of(
            "producer", producer,
            "session", transacted,
            "connection", own,
            "commit", transacted::commit,
            "rollback", transacted::rollback);
    Gate gate = closing(new Gate());
    producer.send(message("a"), onCompletion(message -> gate.pass()));
    producer.send(message("b"), completions);
    gate.awaitArrival();

    Background<List<Object>> call =
        Background.blocked(
            () -> {
              calls.get(what).close();
              return completions.outcomes.rest();
            });
    gate.open();

    assertThat(call.result()).singleElement().isInstanceOf(Message.class);
    assertThat(drain(QUEUE)).hasSize(what.equals("commit") ? 2 : 0);
  }

  @Test
  void aCallbackMayNotCloseCommitOrRollBackItsOwn() throws Exception {
    Session transacted = connection.createSession(Session.SESSION_TRANSACTED);
    MessageProducer producer = transacted.createProducer(QUEUE);
    Handler forbidden =
        message ->
            assertIllegalState(
                producer::close,
                transacted::close,
                connection::close,
                transacted::commit,
                transacted::rollback);

    producer.send(message("a"), onCompletion(forbidden));
    transacted.commit();

    assertThat(drain(QUEUE)).containsExactly("a");
  }

  @Test
  void aCallbackThatThrowsHoldsUpNoOther() throws Exception {
    Message second = message("b");
    Handler throwing =
        message -> {
          throw new IllegalArgumentException("thrown on purpose");
        };

    sender.send(QUEUE, message("a"), onCompletion(throwing));
    sender.send(QUEUE, second, completions);

    assertThat(completions.outcomes.next()).isSameAs(second);
  }

  @Test
  void aFailureIsReportedOnceEitherBySendOrToTheCallback() throws Exception {
    TemporaryQueue gone = elsewhere().createTemporaryQueue();
    send(gone, "a");
    gone.delete();
    Message last = message("c");

    try {
      sender.send(gone, message("b"), completions);
    } catch (InvalidDestinationException e) {
      completions.outcomes.add(e);
    }
    sender.send(QUEUE, last, completions);

    assertThat(completions.outcomes.next()).isInstanceOf(InvalidDestinationException.class);
    assertThat(completions.outcomes.next()).isSameAs(last);
  }

  @Test
  void aNullCallbackIsRefused() throws Exception {
    MessageProducer producer = session.createProducer(QUEUE);

    assertEachThrows(
        IllegalArgumentException.class,
        () -> producer.send(message("a"), null),
        () -> producer.send(message("a"), DeliveryMode.PERSISTENT, 4, 0, null),
        () -> sender.send(QUEUE, message("a"), null),
        () -> sender.send(QUEUE, message("a"), DeliveryMode.PERSISTENT, 4, 0, null));
  }
}
