package io.weft.micro.stress;

import static io.weft.micro.stress.Spares.unchecked;

import io.weft.core.ring.Region;
import io.weft.core.ring.Ring;
import io.weft.core.transport.Announcer;
import io.weft.core.transport.RingShare;
import io.weft.core.transport.RingView;
import java.io.IOException;
import java.util.Objects;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressMeta;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/**
 * Tests a memory link for lost wake-ups. One end arms its bell and polls once more, while the other
 * supplies what it waits for. The result is whether the poll saw that, and whether the bell rang.
 */
public final class DoorbellStress {
  private DoorbellStress() {}

  @JCStressTest
  @JCStressMeta(SeenOrRung.class)
  @State
  public static class ForBytes {
    private static final Spares<Ends> SPARES = new Spares<>(Ends::new);

    private final Ends ends = SPARES.take();

    @Actor
    public void sleeper(ZZ_Result result) {
      Ends.arm(ends.reader, false);
      result.r1 = ends.read(1) > 0;
    }

    @Actor
    public void writer() {
      ends.write(0, 1);
    }

    @Arbiter
    public void listen(ZZ_Result result) {
      result.r2 = ends.wake();
      ends.read(1);
      SPARES.giveBack(ends);
    }
  }

  @JCStressTest
  @JCStressMeta(SeenOrRung.class)
  @State
  public static class ForCredit {
    private static final int BLOCK = 4096;
    private static final Spares<Ends> SPARES = new Spares<>(Ends::new);

    /** How many bytes must be read from a full link before its writer has room again. */
    private static final int STEP = findStep(unchecked(Ends::new));

    private final Ends ends = oneByteFromCredit(SPARES.take());

    private static int findStep(Ends ends) {
      fill(ends);
      int step = 0;
      while (ends.write(0, 1) == 0) {
        step += ends.read(1);
      }
      return step;
    }

    private static Ends oneByteFromCredit(Ends ends) {
      fill(ends);
      for (int left = STEP - 1; left > 0; ) {
        left -= ends.read(Math.min(left, BLOCK));
      }
      return ends;
    }

    private static void fill(Ends ends) {
      for (int taken = BLOCK; taken > 0; ) {
        taken = ends.write(0, BLOCK);
      }
    }

    @Actor
    public void sleeper(ZZ_Result result) {
      Ends.arm(ends.writer, true);
      result.r1 = ends.write(0, 1) > 0;
    }

    @Actor
    public void reader() {
      ends.read(1);
    }

    @Arbiter
    public void listen(ZZ_Result result) {
      result.r2 = ends.wake();
      SPARES.giveBack(ends);
    }
  }

  @JCStressTest
  @JCStressMeta(SeenOrRung.class)
  @State
  public static class ForATopicsHead {
    private static final Spares<Subscription> SPARES = new Spares<>(Subscription::open);

    private final Subscription topic = SPARES.take();
    private final long head = topic.ring.head() + 1;

    private record Subscription(Ends ends, Ring ring, Announcer announcer, RingView view) {
      static Subscription open() throws IOException {
        Ends ends = new Ends();
        Ring ring = new Ring(1, Region.allocate(Ring.DATA_OFFSET + 64));
        RingShare share = Objects.requireNonNull(ends.writer.share(ring));
        Announcer announcer = Objects.requireNonNull(share.announcer());
        return new Subscription(ends, ring, announcer, ends.reader.view(share.descriptor()));
      }
    }

    @Actor
    public void sleeper(ZZ_Result result) {
      Ends.arm(topic.ends.reader, false);
      result.r1 = topic.view.head() == head;
    }

    @Actor
    public void node() {
      topic.ring.publish(head);
      topic.announcer.announce(head);
    }

    @Arbiter
    public void listen(ZZ_Result result) {
      result.r2 = topic.ends.wake();
      SPARES.giveBack(topic);
    }
  }
}
