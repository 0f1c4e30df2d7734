package io.weft.micro.stress;

import static io.weft.micro.stress.Spares.unchecked;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.weft.core.transport.InProcess;
import io.weft.fallback.local.LocalLinks;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.ThreadLocalRandom;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.L_Result;

/** Tests the memory ordering of a memory link's byte rings. */
public final class ByteRingStress {
  private ByteRingStress() {}

  @JCStressTest
  @Outcome(
      id = {"nothing", "whole"},
      expect = ACCEPTABLE)
  @Outcome(expect = FORBIDDEN, desc = "The index was seen before the bytes.")
  @State
  public static class BytesComeBeforeTheirIndex {
    private static final Spares<Ends> SPARES = new Spares<>(Ends::new);

    private final Ends ends = SPARES.take();
    private final long value = ThreadLocalRandom.current().nextLong();

    @Actor
    public void writer() {
      ends.write(value, Long.BYTES);
    }

    @Actor
    public void reader(L_Result result) {
      if (ends.read(Long.BYTES) == 0) {
        result.r1 = "nothing";
      } else {
        result.r1 = ends.valueRead() == value ? "whole" : "stale";
      }
    }

    @Arbiter
    public void tidy(L_Result result) {
      ends.read(Long.BYTES);
      SPARES.giveBack(ends);
    }
  }

  @JCStressTest
  @Outcome(
      id = {"nothing", "bytes"},
      expect = ACCEPTABLE)
  @Outcome(expect = FORBIDDEN, desc = "The last bytes were lost.")
  @State
  public static class TheLastBytesComeBeforeTheEnd {
    private final InProcess.Pair link = new LocalLinks().newPair();
    private final ByteBuffer out = ByteBuffer.allocate(1);
    private final ByteBuffer in = ByteBuffer.allocate(1);

    @Actor
    public void writer() {
      unchecked(() -> link.node().offer(out));
      link.node().close();
    }

    @Actor
    public void reader(L_Result result) {
      try {
        result.r1 = link.client().poll(in) == 0 ? "nothing" : "bytes";
      } catch (IOException e) {
        result.r1 = "the end";
      }
    }
  }
}
