package io.weft.micro.stress;

import static io.weft.micro.stress.Spares.unchecked;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.weft.core.feed.Feed;
import io.weft.core.ring.LogRecord;
import io.weft.micro.Log;
import java.util.Arrays;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.L_Result;

/** A subscriber's feed reads a ring while the node writes it. */
public final class RingStress {
  private static final int CAPACITY = 256;
  private static final byte[] FIRST = filled(1);
  private static final byte[] SECOND = filled(2);

  private RingStress() {}

  /** A message whose record fills the ring. */
  private static byte[] filled(int value) {
    byte[] message = new byte[CAPACITY - LogRecord.HEADER];
    Arrays.fill(message, (byte) value);
    return message;
  }

  private static final class Subscriber {
    private final Feed feed;
    private boolean fetched;

    Subscriber(Log log) {
      feed = log.subscribe((keep, from, until) -> fetched = true);
    }

    String readFirst() {
      int record = unchecked(feed::peek);
      if (record < 0) {
        return fetched ? "asks the node" : "nothing";
      }
      int message = record + LogRecord.HEADER;
      return Arrays.equals(feed.bytes(), message, message + FIRST.length, FIRST, 0, FIRST.length)
          ? "whole"
          : "torn";
    }
  }

  @JCStressTest
  @Outcome(
      id = {"nothing", "whole"},
      expect = ACCEPTABLE)
  @Outcome(expect = FORBIDDEN, desc = "The head was seen before the record.")
  @State
  public static class ARecordComesBeforeItsHead {
    private final Log log = new Log(CAPACITY);
    private final Subscriber subscriber = new Subscriber(log);

    @Actor
    public void node() {
      log.append(FIRST);
      log.publish();
    }

    @Actor
    public void subscriber(L_Result result) {
      result.r1 = subscriber.readFirst();
    }
  }

  @JCStressTest
  @Outcome(
      id = {"whole", "asks the node"},
      expect = ACCEPTABLE)
  @Outcome(expect = FORBIDDEN, desc = "Bytes that were being overwritten passed for a record.")
  @State
  public static class ALappedReaderGetsNoTornRecord {
    private final Log log = new Log(CAPACITY);
    private final Subscriber subscriber = new Subscriber(log);

    public ALappedReaderGetsNoTornRecord() {
      log.append(FIRST);
      log.publish();
    }

    @Actor
    public void node() {
      log.append(SECOND);
    }

    @Actor
    public void subscriber(L_Result result) {
      result.r1 = subscriber.readFirst();
    }
  }
}
