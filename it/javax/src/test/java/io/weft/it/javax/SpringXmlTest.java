package io.weft.it.javax;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import javax.jms.ConnectionFactory;
import javax.jms.JMSConsumer;
import javax.jms.JMSContext;
import javax.jms.Message;
import javax.jms.Topic;
import org.junit.jupiter.api.Test;
import org.springframework.context.support.ClassPathXmlApplicationContext;
import org.springframework.jms.core.JmsTemplate;

class SpringXmlTest {
  /** It runs code as it is read, so only a trusted package admits it. */
  static final class Order implements Serializable {
    private static final long serialVersionUID = 1L;

    transient String item;

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
      item = "loom";
    }
  }

  /** Fails once, so that the container has to roll back. */
  public static final class Clerk {
    private boolean hasFailed;

    public String handleMessage(Order order) {
      if (!hasFailed) {
        hasFailed = true;
        throw new IllegalStateException("Not yet");
      }
      return "sold: " + order.item;
    }
  }

  @Test
  void aTemplateAndAContainerWorkOnBeansThatWereWrittenForClassic() throws Exception {
    try (var beans = new ClassPathXmlApplicationContext("beans.xml");
        JMSContext context = beans.getBean(ConnectionFactory.class).createContext()) {
      JMSConsumer subscriber = context.createConsumer(context.createTopic("news"));

      beans.getBean(JmsTemplate.class).convertAndSend(new Order());

      Message sold = subscriber.receive(60_000);
      assertThat(sold.getBody(String.class)).isEqualTo("sold: loom");
      assertThat(sold.getJMSDestination()).isEqualTo(beans.getBean(Topic.class));
    }
  }
}
