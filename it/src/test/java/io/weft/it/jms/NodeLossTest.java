package io.weft.it.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.weft.it.Schemes;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** What clients that do not reconnect see when their node goes away. */
@Tag("everyScheme")
@ParameterizedClass(name = "{0}")
@MethodSource("io.weft.it.Schemes#remote")
class NodeLossTest extends JmsFixture {
  @Override
  String[] options() {
    return new String[] {"reconnectAttempts=0"};
  }

  @Test
  void theExceptionListenerIsToldAndLaterCallsFail() throws Exception {
    Inbox<JMSException> problems = new Inbox<>();
    connection.setExceptionListener(problems::add);
    MessageConsumer subscriber = session.createConsumer(TOPIC);
    send(TOPIC, "a");
    Message kept = receive(subscriber);

    node.close();

    assertThat(problems.next()).hasMessageContaining(Schemes.host());
    assertEachThrows(
        JMSException.class,
        () -> send(QUEUE, "b"),
        () -> sender.send(TOPIC, kept, DeliveryMode.NON_PERSISTENT, 4, 0),
        () -> session.createConsumer(QUEUE),
        subscriber::receive);
    connection.close();
    assertThat(text(kept)).isEqualTo("a");
    assertThat(problems.rest()).isEmpty();
  }

  @Test
  @NodeWith("memoryLimit=256KiB")
  void blockedCallsEndWithAnException() throws Exception {
    List<Background<?>> calls = new ArrayList<>();
    for (Destination destination : destinations()) {
      calls.add(
          Background.blocked(connection.createSession().createConsumer(destination)::receive));
    }
    Queue full = session.createQueue("full");
    calls.add(
        Background.blocked(
            () -> {
              send(full, numbers(200, 8000));
              return null;
            }));

    node.close();

    for (Background<?> call : calls) {
      assertThat(call.failure()).isInstanceOf(JMSException.class);
    }
  }

  @Test
  void theExceptionListenerMayCloseTheConnection() throws Exception {
    Inbox<Optional<Throwable>> outcome = new Inbox<>();
    connection.setExceptionListener(
        problem -> outcome.add(Optional.ofNullable(catchThrowable(connection::close))));
    listen(session.createConsumer(QUEUE));

    node.close();

    assertThat(outcome.next()).isEmpty();
    assertIllegalState(connection::createSession);
  }

  @Test
  void aCommitFails() throws Exception {
    Session transacted = connection.createSession(Session.SESSION_TRANSACTED);
    transacted.createProducer(QUEUE).send(message("a"));

    node.close();

    assertThatThrownBy(transacted::commit).isInstanceOf(JMSException.class);
  }
}
