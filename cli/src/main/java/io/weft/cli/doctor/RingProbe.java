package io.weft.cli.doctor;

import io.weft.client.ClientException;
import io.weft.client.engine.Engine;
import io.weft.client.engine.FeedInbox;
import io.weft.client.engine.RingAccess;
import io.weft.client.io.EngineDriver;
import io.weft.client.io.PartitionFinder;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.ring.LogRecord;
import io.weft.core.settings.Printable;
import io.weft.core.transport.RingView;
import io.weft.core.wait.Deadline;
import io.weft.core.wait.Quietly;
import io.weft.jms.destination.WeftDestination;
import io.weft.node.partition.Partitions;
import jakarta.jms.BytesMessage;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Reads a temporary topic's ring on the node, and listens for its notices. An ordinary subscriber
 * would not do, since it falls back to the link without a word when a Read or a notice fails. One
 * thread at a time may call.
 */
final class RingProbe implements AutoCloseable {
  /** Part of a packet, a page, and many of both. */
  static final List<Integer> READ_SIZES = List.of(16, 4096, 65_536);

  /** How long a notice is waited for. A switch may take a moment to act on a join. */
  static final long NOTICE_MILLIS = 3000;

  private static final long NOTICE_PAUSE_MILLIS = 250;
  private static final int LONGEST_BODY = 100_000;

  private final EngineDriver driver;

  /** That of the partition which has the temporary destinations. */
  private final Engine engine;

  private final Session session;
  private final MessageProducer publisher;
  private final FeedInbox subscriber;
  private final int capacity;
  private final int bodySize;
  private final @Nullable RingView view;

  /** The first record of the topic's log, once its checksum has been found right. */
  private byte[] firstRecord = new byte[0];

  RingProbe(ProbeConnection connection) throws ClientException, IOException, JMSException {
    driver = connection.driver();
    session = connection.createSession();
    Topic topic = session.createTemporaryTopic();
    publisher = session.createProducer(topic);
    // Such a send returns only when the node has the message.
    publisher.setDeliveryMode(DeliveryMode.PERSISTENT);
    RingAccess.Offer offer;
    driver.lock();
    try {
      engine = driver.finder().reach(Partitions.FIRST, PartitionFinder.PATIENT);
      subscriber = engine.inboxes().subscribe(WeftDestination.from(topic).address(), null, false);
      capacity = ((Reply.Subscribed) driver.await(subscriber.opening())).capacity();
      RingAccess access = subscriber.ringAccess();
      offer = access == null ? null : access.offer();
    } finally {
      driver.unlock();
    }
    view = offer == null ? null : offer.link().view(offer.descriptor());
    bodySize = Math.min(LONGEST_BODY, Math.min(capacity / 4, connection.largestBody()));
  }

  /** False if the node has not let this client read the ring, which rules out the other calls. */
  boolean isShared() {
    return view != null;
  }

  int capacity() {
    return capacity;
  }

  /**
   * Publishes a message, reads it from the ring, and checks its checksum.
   *
   * @return how many bytes {@link #readAgain} can take
   */
  int publishAndRead() throws ClientException, IOException, JMSException {
    publish(bodySize);
    // The node writes the ring in the turn that confirms the send, and answers this in a later one.
    driver.call(Partitions.FIRST, new Request.Ping());
    int length = LogRecord.length(read(LogRecord.HEADER), 0);
    if (length < bodySize || length > capacity) {
      throw new IOException("A Read brought a damaged header.");
    }
    firstRecord = read(length);
    if (!LogRecord.isIntact(new CRC32C(), firstRecord, 0)) {
      throw new IOException("A Read of " + length + " bytes brought a wrong checksum.");
    }
    return length;
  }

  /** Reads the start of that message again, and checks it. */
  void readAgain(int size) throws IOException {
    int wrong = Arrays.mismatch(firstRecord, 0, size, read(size), 0, size);
    if (wrong >= 0) {
      throw new IOException("A Read of " + size + " bytes was damaged, from byte " + wrong + ".");
    }
  }

  /** Polls without a pause, as perftest does. A new topic's log starts at position 0. */
  private byte[] read(int size) throws IOException {
    ByteBuffer into = ByteBuffer.allocate(size);
    driver.lock();
    try {
      while (into.hasRemaining()) {
        if (view().read(into.position(), into) == 0) {
          engine.poll();
          engine.checkAlive();
          EngineDriver.checkNotInterrupted();
        }
      }
    } catch (ClientException e) {
      throw new IOException(Printable.reason(e), e);
    } finally {
      driver.unlock();
    }
    return into.array();
  }

  /** False if the node sends no multicast for this ring, or this host could not join its group. */
  boolean hasJoinedGroup() {
    return noticesHeard() >= 0;
  }

  /** Publishes until a multicast notice arrives, for a few seconds at most. */
  boolean hearsNotice() throws InterruptedException, JMSException {
    Deadline deadline = Deadline.afterMillis(NOTICE_MILLIS);
    while (noticesHeard() <= 0 && !deadline.hasPassed()) {
      publish(1);
      Thread.sleep(NOTICE_PAUSE_MILLIS);
    }
    return noticesHeard() > 0;
  }

  private long noticesHeard() {
    driver.lock();
    try {
      return view().noticesHeard();
    } finally {
      driver.unlock();
    }
  }

  private void publish(int size) throws JMSException {
    byte[] body = new byte[size];
    new Random().nextBytes(body);
    BytesMessage message = session.createBytesMessage();
    message.writeBytes(body);
    publisher.send(message);
  }

  private RingView view() {
    return Objects.requireNonNull(view);
  }

  /** Lets the node unpin the ring. */
  @Override
  public void close() throws ClientException, JMSException {
    driver.lock();
    try {
      Quietly.close(view);
      driver.await(subscriber.close());
    } finally {
      driver.unlock();
    }
    session.close();
  }
}
