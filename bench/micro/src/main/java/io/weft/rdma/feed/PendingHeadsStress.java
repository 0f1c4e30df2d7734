package io.weft.rdma.feed;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import java.util.concurrent.atomic.AtomicInteger;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.JJZ_Result;

/**
 * The node announces two series, while the control thread finds send-queue room for an older head
 * of one of them. The result is the last head that was sent for each, and whether two threads ever
 * sent at once.
 */
@JCStressTest
@Outcome(id = "2, 3, false", expect = ACCEPTABLE)
@Outcome(expect = FORBIDDEN, desc = "A head was left behind, or there were two senders.")
@State
public class PendingHeadsStress {
  private static final class Series extends PendingHeads.Entry<Series> {
    long sent;
  }

  private final PendingHeads<Series> heads = new PendingHeads<>(this::send);
  private final Series first = new Series();
  private final Series second = new Series();
  private final AtomicInteger senders = new AtomicInteger();
  private volatile boolean hasRoom;
  private volatile boolean overlapped;

  public PendingHeadsStress() {
    heads.put(first, 1);
  }

  private void send() {
    if (senders.getAndIncrement() > 0) {
      overlapped = true;
    }
    for (int count = heads.count(); hasRoom && count > 0; count--) {
      Series series = heads.take();
      series.sent = series.head();
    }
    senders.decrementAndGet();
  }

  @Actor
  public void node() {
    heads.put(first, 2);
    heads.put(second, 3);
  }

  @Actor
  public void completions() {
    hasRoom = true;
    heads.flush();
  }

  @Arbiter
  public void look(JJZ_Result result) {
    result.r1 = first.sent;
    result.r2 = second.sent;
    result.r3 = overlapped;
  }
}
