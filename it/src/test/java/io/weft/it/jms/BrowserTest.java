package io.weft.it.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.QueueBrowser;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.List;
import java.util.NoSuchElementException;
import org.junit.jupiter.api.Test;

/** Looking into a queue. */
class BrowserTest extends OverEveryScheme {
  @Test
  void aBrowserSeesMessagesInDeliveryOrderAndConsumesNone() throws Exception {
    send(QUEUE, "a", "b");
    sender.send(QUEUE, message("urgent"), DeliveryMode.PERSISTENT, 9, 0);
    QueueBrowser browser = session.createBrowser(QUEUE);

    assertThat(browser.getQueue()).isEqualTo(QUEUE);
    assertThat(browser.getMessageSelector()).isNull();
    assertThat(browse(browser)).containsExactly("urgent", "a", "b");
    assertThat(browse(browser)).containsExactly("urgent", "a", "b");
    assertThat(deliveries(session.createConsumer(QUEUE), 3))
        .containsExactly("urgent#1", "a#1", "b#1");
    assertThat(browse(browser)).isEmpty();
    assertThatThrownBy(browser.getEnumeration()::nextElement)
        .isInstanceOf(NoSuchElementException.class);
  }

  @Test
  void aBrowserAppliesItsSelectorAndNeedsNoStartedConnection() throws Exception {
    sender.send(QUEUE, message("red", "colour", "red"));
    sender.send(QUEUE, message("blue", "colour", "blue"));
    Session stopped = closing(factory.createConnection()).createSession();

    QueueBrowser browser = stopped.createBrowser(QUEUE, "colour = 'blue'");

    assertThat(browser.getMessageSelector()).isEqualTo("colour = 'blue'");
    assertThat(browse(browser)).containsExactly("blue");
  }

  @Test
  void aBrowserReachesTheEndOfAQueueLargerThanItsWindow() throws Exception {
    send(QUEUE, numbers(200, 1000));

    QueueBrowser browser = elsewhere("consumerWindowSize=16KiB").createBrowser(QUEUE);

    assertThat(browse(browser)).isEqualTo(numbers(200, 1000));
  }

  @Test
  void aBrowserLeavesOutWhatHasExpiredOrIsNotDue() throws Exception {
    Message brief = message("expired");
    sender.send(QUEUE, brief, DeliveryMode.PERSISTENT, 4, 1);
    send(QUEUE, "a");
    sender.setDeliveryDelay(600_000);
    send(QUEUE, "not due");
    awaitClockPast(brief.getJMSExpiration());

    assertThat(browse(session.createBrowser(QUEUE))).containsExactly("a");
  }

  @Test
  void anEnumerationGoesOnAfterTheQueueChangesUnderIt() throws Exception {
    send(QUEUE, numbers(50, 1000));
    Enumeration<?> messages =
        elsewhere("consumerWindowSize=4096").createBrowser(QUEUE).getEnumeration();
    messages.nextElement();

    assertThat(drain(QUEUE)).isEqualTo(numbers(50, 1000));

    assertThat(texts(messages)).doesNotHaveDuplicates().isSubsetOf(numbers(50, 1000));
  }

  private static List<String> browse(QueueBrowser browser) throws JMSException {
    return texts(browser.getEnumeration());
  }

  private static List<String> texts(Enumeration<?> messages) throws JMSException {
    List<String> texts = new ArrayList<>();
    while (messages.hasMoreElements()) {
      texts.add(text((Message) messages.nextElement()));
    }
    return texts;
  }
}
