package io.weft.micro.stress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.weft.core.message.Envelope;
import io.weft.core.path.PathReader;
import io.weft.core.path.PathRing;
import io.weft.core.path.PathWriter;
import io.weft.core.ring.Region;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressMeta;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.L_Result;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** Tests the races between the producer, the consumer and the node on a direct path's memory. */
public final class PathStress {
  private PathStress() {}

  /** A path with room for one message, in memory that earlier runs have used. */
  private static final class Parties {
    private static final int LENGTH = Envelope.SIZE;
    private static final int RECORD = PathRing.HEADER + LENGTH;
    private static final int CAPACITY = 128;
    private static final int RING = PathRing.sizeOf(CAPACITY);
    private static final byte[] ZEROS = new byte[RING + PathRing.RECEIPTS_SIZE];
    private static final Spares<Region> SPARES = new Spares<>(() -> Region.allocate(ZEROS.length));

    boolean isConsumerWoken;
    boolean isProducerWoken;
    final Region region = SPARES.take();
    final PathRing node = view();
    final PathWriter producer = new PathWriter(view(), LENGTH, () -> isConsumerWoken = true);
    final PathReader consumer = new PathReader(view(), LENGTH, () -> isProducerWoken = true);

    private PathRing view() {
      ByteBuffer all = region.buffer();
      return new PathRing(
          all.slice(0, RING).order(ByteOrder.LITTLE_ENDIAN),
          all.slice(RING, PathRing.RECEIPTS_SIZE));
    }

    boolean publish() {
      byte[] record = new byte[RECORD];
      PathRing.putHeader(record, 0, LENGTH, 0);
      record[RECORD - 1] = 1;
      producer.put(0, ByteBuffer.wrap(record));
      return producer.publish(1, RECORD);
    }

    String read() {
      if (!consumer.hasNext()) {
        return "nothing";
      }
      byte[] message = new byte[LENGTH];
      int length = consumer.nextLength();
      consumer.copy(consumer.advance(LENGTH), message, 0);
      return length == LENGTH && message[LENGTH - 1] == 1 ? "whole" : "stale";
    }

    void tidy() {
      region.buffer().put(0, ZEROS);
      SPARES.giveBack(region);
    }
  }

  @JCStressTest
  @Outcome(
      id = {"nothing", "whole"},
      expect = ACCEPTABLE)
  @Outcome(expect = FORBIDDEN, desc = "The head was seen before the record.")
  @State
  public static class ARecordComesBeforeItsHead {
    private final Parties path = new Parties();

    @Actor
    public void producer() {
      path.publish();
    }

    @Actor
    public void consumer(L_Result result) {
      result.r1 = path.read();
    }

    @Arbiter
    public void tidy(L_Result result) {
      path.tidy();
    }
  }

  @JCStressTest
  @Outcome(
      id = {"true, true", "false, false"},
      expect = ACCEPTABLE)
  @Outcome(expect = FORBIDDEN, desc = "The message is lost, or sent twice.")
  @State
  public static class TheNodeFindsExactlyWhatWasPublished {
    private final Parties path = new Parties();

    @Actor
    public void producer(ZZ_Result result) {
      result.r1 = path.publish();
    }

    @Actor
    public void node(ZZ_Result result) {
      result.r2 = path.node.lengthAt(0, path.node.closeHead()) == Parties.LENGTH;
    }

    @Arbiter
    public void tidy(ZZ_Result result) {
      path.tidy();
    }
  }

  @JCStressTest
  @Outcome(
      id = {"true, true", "false, false"},
      expect = ACCEPTABLE)
  @Outcome(expect = FORBIDDEN, desc = "The answer to a commit is untrue.")
  @State
  public static class TheNodeCountsExactlyWhatWasAcknowledged {
    private final Parties path = new Parties();

    public TheNodeCountsExactlyWhatWasAcknowledged() {
      path.publish();
      path.read();
    }

    @Actor
    public void consumer(ZZ_Result result) {
      result.r1 = path.consumer.acknowledge(path.consumer.position());
    }

    @Actor
    public void node(ZZ_Result result) {
      result.r2 = path.node.closeReceipts() != 0;
    }

    @Arbiter
    public void tidy(ZZ_Result result) {
      path.tidy();
    }
  }

  @JCStressTest
  @JCStressMeta(SeenOrRung.class)
  @State
  public static class AConsumerSeesAMessageOrIsWoken {
    private final Parties path = new Parties();

    @Actor
    public void consumer(ZZ_Result result) {
      path.consumer.arm();
      result.r1 = path.consumer.hasNext();
    }

    @Actor
    public void producer() {
      path.publish();
    }

    @Arbiter
    public void listen(ZZ_Result result) {
      result.r2 = path.isConsumerWoken;
      path.tidy();
    }
  }

  @JCStressTest
  @JCStressMeta(SeenOrRung.class)
  @State
  public static class AProducerSeesRoomOrIsWoken {
    private final Parties path = new Parties();

    @Actor
    public void producer(ZZ_Result result) {
      path.producer.requestRoom();
      result.r1 = path.producer.hasRoomAfter(0, 0);
    }

    @Actor
    public void consumer() {
      path.consumer.giveCredit(1);
    }

    @Arbiter
    public void listen(ZZ_Result result) {
      result.r2 = path.isProducerWoken;
      path.tidy();
    }
  }
}
