package app;

import io.weft.jms.WeftConnectionFactory;
import io.weft.jms.pool.WeftPooledConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;

/** Sends a message to the node at each URL, and prints what it gets back. */
public final class App {
  private App() {}

  public static void main(String[] urls) {
    for (String url : urls) {
      try (var factory = new WeftConnectionFactory(url);
          var pool = new WeftPooledConnectionFactory(factory);
          JMSContext context = pool.createContext()) {
        Queue queue = context.createQueue("greetings");
        context.createProducer().send(queue, "hello over " + url.split(":")[0]);
        System.out.println(context.createConsumer(queue).receiveBody(String.class, 30_000));
      }
    }
  }
}
