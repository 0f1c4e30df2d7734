package io.weft.it.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.it.TestNode;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What the client does with the syntax in a destination's name. */
class NameOptionsTest extends OverEveryScheme {
  @Test
  void aNamesSelectorAppliesUnlessTheConsumerHasItsOwn() throws Exception {
    Queue red = TestNode.queue("orders?consumer.selector=colour%3D'red'");
    for (String colour : List.of("blue", "red", "green")) {
      sender.send(QUEUE, message(colour, "colour", colour));
    }

    assertThat(Collections.list((Enumeration<?>) session.createBrowser(red).getEnumeration()))
        .hasSize(1);
    assertThat(drain(session.createConsumer(red, "colour = 'blue'"))).containsExactly("blue");
    assertThat(drain(red)).containsExactly("red");
  }

  @Test
  void aNamesNoLocalReplacesTheSubscribersAndIsRefusedForAQueue() throws Exception {
    MessageConsumer consumer =
        session.createConsumer(TestNode.topic("prices?consumer.noLocal=true"));
    send(TOPIC, "own");
    elsewhere().createProducer(TOPIC).send(message("other"));

    assertThat(receive(consumer, 1)).containsExactly("other");
    assertThatThrownBy(() -> session.createConsumer(TestNode.queue("orders?consumer.noLocal=true")))
        .isInstanceOf(InvalidDestinationException.class);
  }

  @Test
  void eachWayOfReceivingShowsItsOwnPartOfAComposite() throws Exception {
    Inbox<Object> heard = new Inbox<>();
    elsewhere()
        .createConsumer(TOPIC)
        .setMessageListener(listener(message -> heard.add(message.getJMSDestination())));
    Queue both = TestNode.queue("orders,topic://prices");
    Message sent = message("a");
    sender.send(both, sent);

    Message browsed = (Message) session.createBrowser(QUEUE).getEnumeration().nextElement();

    assertThat(sent.getJMSDestination()).isEqualTo(both);
    assertThat(browsed.getJMSDestination()).isEqualTo(QUEUE);
    assertThat(receive(session.createConsumer(QUEUE)).getJMSDestination()).isEqualTo(QUEUE);
    assertThat(heard.next()).isEqualTo(TOPIC);
  }

  @Test
  void aReplyGoesToTheWholeNameThatTheSenderGave() throws Exception {
    Message request = message("request");
    request.setJMSReplyTo(TestNode.queue("queue:///replies?priority=8"));
    sender.send(QUEUE, request);

    sender.send(receive(session.createConsumer(QUEUE)).getJMSReplyTo(), message("reply"));

    assertThat(receive(session.createConsumer(TestNode.queue("replies"))).getJMSPriority())
        .isEqualTo(8);
  }
}
