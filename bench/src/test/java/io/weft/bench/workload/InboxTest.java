package io.weft.bench.workload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.cli.demo.NumberedMessages;
import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InboxTest {
  private final Stage stage =
      new Stage(new WeftConnectionFactory("vm://inbox"), "" + UUID.randomUUID());
  private final NumberedMessages numbered = new NumberedMessages();
  private Session session;
  private MessageProducer producer;
  private Inbox inbox;

  @BeforeEach
  void connect() throws JMSException {
    session = stage.connect();
    producer = session.createProducer(stage.queue(session, 0));
    inbox = new Inbox(session.createConsumer(stage.queue(session, 0)), numbered, 0, 2);
  }

  @AfterEach
  void close() throws JMSException {
    stage.close();
  }

  @ParameterizedTest
  @CsvSource({
    "0 2, 2 came in place of 1",
    "0 0, 0 came in place of 1",
    "1 0, 1 came in place of 0",
    "2199023255552, sender 2 came to the wrong consumer"
  })
  void aMissingRepeatedReorderedOrStrayMessageFails(String numbers, String cause)
      throws JMSException {
    for (String number : numbers.split(" ", -1)) {
      producer.send(numbered.make(session, Long.parseLong(number)));
    }

    assertThatThrownBy(() -> inbox.take(2)).hasMessageContaining(cause);
  }

  @Test
  void theLossOfASendersLastMessageFails() throws JMSException {
    producer.send(numbered.make(session, 0));
    producer.send(session.createTextMessage("2"));

    assertThatThrownBy(() -> inbox.take(2)).hasMessageContaining("2 came in place of 1");
  }

  @Test
  void sendersMayInterleaveAndTheLastToEndEndsIt() throws JMSException {
    Outbox first = new Outbox(session, stage.queue(session, 0), numbered, 0);
    Outbox second = new Outbox(session, stage.queue(session, 0), numbered, 1);
    second.send();
    first.send();
    first.end();
    second.send();
    second.end();

    inbox.take(3);
    assertThat(inbox.take()).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"128, 7", "128, 8", "128, 127", "40000, 16383", "40000, 16384", "40000, 39999"})
  void oneWrongByteAnywhereFails(int size, int at) throws JMSException {
    NumberedMessages sized = new NumberedMessages(size);
    BytesMessage whole = sized.make(session, 5);
    whole.reset();
    assertThat(sized.read(whole)).isEqualTo(5);
    byte[] body = whole.getBody(byte[].class);
    body[at]++;
    BytesMessage damaged = session.createBytesMessage();
    damaged.writeBytes(body);
    damaged.reset();

    assertThatThrownBy(() -> sized.read(damaged)).hasMessageContaining("damaged");
  }

  @Test
  void aBodyOfAnotherLengthFails() throws JMSException {
    producer.send(new NumberedMessages(127).make(session, 0));

    assertThatThrownBy(inbox::take).hasMessageContaining("127 bytes, not 128");
  }
}
