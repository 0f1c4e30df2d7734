package io.weft.spring.it;

import jakarta.jms.JMSException;
import java.util.Locale;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.messaging.handler.annotation.SendTo;

/** Answers each word in capitals, to its reply address or else to the queue "shouts". */
class Shouter {
  @JmsListener(destination = "words")
  @SendTo("shouts")
  String shout(String word) {
    return word.toUpperCase(Locale.ROOT);
  }

  static String ask(JmsTemplate jms, String word) throws JMSException {
    return jms.sendAndReceive("words", session -> session.createTextMessage(word))
        .getBody(String.class);
  }
}
