package io.weft.bench.workload;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.cli.demo.NumberedMessages;
import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CompetingInboxTest {
  private static final int SENT = 4;

  @ParameterizedTest
  @CsvSource({
    "2 0, 1 3, 0 came after 2",
    "0 2, 1, '3 messages arrived, and 4 were sent'",
    "0 2, 1 2 3, '5 messages arrived, and 4 were sent'",
    "0 2, 2 3, came twice"
  })
  void aReorderedMissingOrRepeatedMessageFails(String first, String second, String cause)
      throws JMSException {
    try (Stage stage = new Stage(new WeftConnectionFactory("vm://competing"), "test")) {
      Session session = stage.connect();

      assertThatThrownBy(
              () ->
                  CompetingInbox.checkComplete(
                      List.of(receive(session, first), receive(session, second))))
          .hasMessageContaining(cause);
    }
  }

  /** An inbox that has been given these numbers, and then the end. */
  private static CompetingInbox receive(Session session, String numbers) throws JMSException {
    NumberedMessages numbered = new NumberedMessages();
    Queue queue = session.createTemporaryQueue();
    MessageProducer producer = session.createProducer(queue);
    for (String number : numbers.split(" ", -1)) {
      producer.send(numbered.make(session, Long.parseLong(number)));
    }
    producer.send(NumberedMessages.makeEnd(session, SENT));
    CompetingInbox inbox = new CompetingInbox(session.createConsumer(queue), numbered);
    boolean more = true;
    while (more) {
      more = inbox.take();
    }
    return inbox;
  }
}
