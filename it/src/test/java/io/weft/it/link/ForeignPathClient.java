package io.weft.it.link;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.codec.Decoder;
import io.weft.core.message.Address;
import io.weft.core.protocol.ConsumeMode;
import io.weft.core.protocol.PathOffer;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.wait.Deadline;
import io.weft.core.wait.Quietly;
import io.weft.fallback.memfd.Memfd;
import io.weft.fallback.memfd.MemfdTicket;
import io.weft.it.RawPeer;
import io.weft.it.TestNode;
import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.Destination;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSProducer;
import jakarta.jms.JMSSecurityRuntimeException;
import jakarta.jms.Queue;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/** The programs that {@link OtherUserPathsTest} runs: a name, a URL, and what the program needs. */
final class ForeignPathClient {
  static final String STOP = "stop";

  /** For what the JVM opens on first use. A leak would take one or more for each grant. */
  static final int SPARE_DESCRIPTORS = 5;

  private static final Address ORDERS = new Address(Address.Kind.QUEUE, "orders");
  private static final Deadline PATIENCE = Deadline.afterMillis(TestNode.PATIENCE_MILLIS);

  private ForeignPathClient() {}

  public static void main(String[] arguments) throws Exception {
    Thread watchdog = new Thread(ForeignPathClient::crashWhenInputEnds);
    watchdog.setDaemon(true);
    watchdog.start();
    switch (arguments[0]) {
      case "relay" -> relay(arguments[1], List.of(arguments).subList(2, arguments.length));
      case "consumer" -> tamper(joinAsConsumer(new RawPeer(arguments[1], true)), arguments[2]);
      case "producer" -> tamper(joinAsProducer(new RawPeer(arguments[1], true)), arguments[2]);
      default -> throw new IllegalArgumentException(arguments[0]);
    }
  }

  private static void crashWhenInputEnds() {
    Quietly.close(System.in::readAllBytes);
    Runtime.getRuntime().halt(0);
  }

  /** For each "from:to", passes texts on until {@link #STOP}. Then nothing may be left open. */
  private static void relay(String url, List<String> steps) throws Exception {
    try (JMSContext context = new WeftConnectionFactory(url).createContext()) {
      int before = descriptors();
      steps.stream()
          .map(step -> step.split(":", 2))
          .map(
              ends ->
                  CompletableFuture.runAsync(
                      () -> pass(context, ends[0], ends[1]), task -> new Thread(task).start()))
          .toList()
          .forEach(CompletableFuture::join);
      waitUntil(() -> descriptors() <= before + SPARE_DESCRIPTORS && pathMappings().isEmpty());
    }
  }

  private static void pass(JMSContext parent, String from, String to) {
    try (JMSContext context = parent.createContext(JMSContext.AUTO_ACKNOWLEDGE)) {
      JMSConsumer consumer = context.createConsumer(named(context, from));
      JMSProducer producer = context.createProducer();
      Destination next = named(context, to);
      for (String text = consumer.receiveBody(String.class);
          !text.equals(STOP);
          text = consumer.receiveBody(String.class)) {
        producer.send(next, text);
      }
    }
  }

  static Destination named(JMSContext context, String name) {
    return name.endsWith("-topic") ? context.createTopic(name) : context.createQueue(name);
  }

  static int descriptors() {
    return new File("/proc/self/fd").list().length;
  }

  private static List<String> pathMappings() throws IOException {
    return Files.readAllLines(Path.of("/proc/self/maps")).stream()
        .filter(line -> line.contains("memfd:weft-path"))
        .toList();
  }

  private static void waitUntil(Callable<Boolean> condition) throws Exception {
    while (!condition.call()) {
      assertThat(PATIENCE.hasPassed()).as("patience has run out").isFalse();
      LockSupport.parkNanos(1_000_000);
    }
  }

  /** Keeps the descriptors open, and returns the receipts. */
  private static ByteBuffer joinAsConsumer(RawPeer peer) throws IOException {
    peer.tell(new Request.Consume(0, ORDERS, "", ConsumeMode.AT_LEAST_ONCE));
    // The node looks for new paths when it next deals out the queue's messages.
    peer.tell(new Request.Drain(0));
    Decoder tickets = ticketsOf(peer.await(Reply.PathsForConsumer.class).paths());
    ByteBuffer receipts = own(MemfdTicket.redeem(tickets.getBytes(), 1, PATIENCE).get(0));
    peer.tell(new Request.ConsumerJoined(0));
    peer.await(Reply.ConsumerPathsOpen.class);
    MemfdTicket.redeem(tickets.getBytes(), 2, PATIENCE);
    return receipts;
  }

  /** Keeps the descriptors open, and returns the ring once the consumer has given credit. */
  private static ByteBuffer joinAsProducer(RawPeer peer) throws Exception {
    peer.tell(new Request.Bind(0, ORDERS));
    Reply.PathsForProducer offer = peer.await(Reply.PathsForProducer.class);
    List<Memfd> fetched = MemfdTicket.redeem(ticketsOf(offer.paths()).getBytes(), 3, PATIENCE);
    ByteBuffer ring = own(fetched.get(0));
    ByteBuffer receipts = fetched.get(1).mapToRead().buffer();
    peer.tell(new Request.ProducerJoined(0, offer.grant()));
    waitUntil(() -> receipts.getLong(128) != 0);
    return ring;
  }

  private static Decoder ticketsOf(List<PathOffer> offers) {
    Decoder descriptor = new Decoder(offers.get(0).descriptor());
    assertThat(descriptor.getInt()).as("the tag of memfds").isZero();
    return descriptor;
  }

  private static ByteBuffer own(Memfd memfd) throws IOException {
    ByteBuffer memory = memfd.mapToWrite().buffer();
    memfd.addSeals();
    return memory;
  }

  /** Damages all that it can of an open path, and abandons it when its input ends. */
  private static void tamper(ByteBuffer own, String strangersUrl) throws Exception {
    while (own.hasRemaining()) {
      own.put((byte) 0x7f);
    }
    assertThat(ForeignClient.assertAllSealed("weft-path")).as("ring and receipts").isEqualTo(2);
    List<String> mapped = pathMappings();
    try (JMSContext stranger = new WeftConnectionFactory(strangersUrl).createContext()) {
      Queue orders = stranger.createQueue("orders");
      assertThatThrownBy(() -> stranger.createConsumer(orders))
          .isInstanceOf(JMSSecurityRuntimeException.class);
      assertThatThrownBy(() -> stranger.createProducer().send(orders, "forged"))
          .isInstanceOf(JMSSecurityRuntimeException.class);
      // The collector may have unmapped the receipts meanwhile.
      assertThat(pathMappings()).as("for a user without the right").isSubsetOf(mapped);
    }
    System.out.println("damaged");
    Thread.sleep(Long.MAX_VALUE);
  }
}
