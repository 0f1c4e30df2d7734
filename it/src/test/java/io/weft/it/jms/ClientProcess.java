package io.weft.it.jms;

import io.weft.it.TestNode;
import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.Destination;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;

/** The programs that {@link ClientProcessTest} runs: a name, and a URL or scheme. */
final class ClientProcess {
  private ClientProcess() {}

  public static void main(String[] arguments) throws Exception {
    switch (arguments[0]) {
      case "hold" -> hold(arguments[1]);
      case "die" -> dieOfAMessage(arguments[1]);
      case "leftovers" -> printLeftovers(arguments[1]);
      default -> throw new IllegalArgumentException(arguments[0]);
    }
  }

  /** Acknowledges one message, takes two more, and waits to be killed. */
  private static void hold(String url) throws Exception {
    Connection connection = new WeftConnectionFactory(url).createConnection();
    connection.start();
    Session session = connection.createSession(Session.CLIENT_ACKNOWLEDGE);
    MessageConsumer consumer = session.createConsumer(session.createQueue("orders"));
    consumer.receive().acknowledge();
    consumer.receive();
    consumer.receive();
    System.out.println("holding");
    System.in.read();
  }

  /** Ends as a crash would, the moment that its listener has a message. */
  private static void dieOfAMessage(String url) throws Exception {
    Connection connection = new WeftConnectionFactory(url).createConnection();
    Session session = connection.createSession();
    session
        .createConsumer(session.createQueue("orders"))
        .setMessageListener(
            message -> {
              System.out.println("dying");
              Runtime.getRuntime().halt(1);
            });
    connection.start();
  }

  /** Prints what a node and its clients leave behind, and returns without System.exit. */
  private static void printLeftovers(String scheme) throws Exception {
    Set<Thread> threads = Thread.getAllStackTraces().keySet();
    // The JDK opens some descriptors on first use, and keeps them.
    work(scheme);
    List<String> descriptors = descriptors();
    work(scheme);

    List<String> left = new ArrayList<>(descriptors());
    descriptors.forEach(left::remove);
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      if (!threads.contains(thread)) {
        // One that close has just released may still be on its way out.
        thread.join(TestNode.PATIENCE_MILLIS / 3);
        if (thread.isAlive()) {
          left.add(thread.getName());
        }
      }
    }
    Files.readAllLines(Path.of("/proc/self/maps")).stream()
        .filter(line -> line.contains(" /dev/shm/"))
        .forEach(left::add);
    System.out.println("left " + left);
  }

  private static void work(String scheme) throws Exception {
    try (TestNode node = TestNode.start(scheme, "ringSize=16KiB", "memoryLimit=256KiB");
        Connection connection = node.factory().createConnection()) {
      connection.start();
      Session session = connection.createSession();
      CountDownLatch heard = new CountDownLatch(400);
      for (Destination to : List.of(session.createQueue("q"), session.createTopic("t"))) {
        connection.createSession().createConsumer(to).setMessageListener(m -> heard.countDown());
        session.createConsumer(to);
        MessageProducer producer = session.createProducer(to);
        for (int i = 0; i < 200; i++) {
          producer.send(session.createTextMessage("x".repeat(3000)), new Completions());
        }
      }
      heard.await();
    }
  }

  /** What each descriptor is open on, less the numbers that tell one socket from another. */
  private static List<String> descriptors() throws IOException {
    List<String> targets = new ArrayList<>();
    for (File descriptor : new File("/proc/self/fd").listFiles()) {
      if (Files.isSymbolicLink(descriptor.toPath())) {
        targets.add(Files.readSymbolicLink(descriptor.toPath()).toString().replaceAll("\\d+", ""));
      }
    }
    // Jars are opened as classes are needed, and the JVM reads its limits as it runs.
    targets.removeIf(target -> target.endsWith(".jar") || target.matches("/(sys|proc)/.*"));
    return targets;
  }
}
