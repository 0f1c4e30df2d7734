package io.weft.micro.stress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.weft.core.ring.Region;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicInteger;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.LI_Result;

/** One thread takes a reference to a region while another gives up the last. */
@JCStressTest
@Outcome(
    id = {"held, 1", "refused, 1"},
    expect = ACCEPTABLE)
@Outcome(expect = FORBIDDEN, desc = "It was freed while held, twice, or never.")
@State
public class RegionStress {
  private final AtomicInteger frees = new AtomicInteger();
  private final Region region = new Region(ByteBuffer.allocate(0), null, frees::incrementAndGet);

  @Actor
  public void owner() {
    region.release();
  }

  @Actor
  public void user(LI_Result result) {
    try {
      region.retain();
      result.r1 = frees.get() == 0 ? "held" : "freed";
      region.release();
    } catch (IllegalStateException e) {
      result.r1 = "refused";
    }
  }

  @Arbiter
  public void count(LI_Result result) {
    result.r2 = frees.get();
  }
}
