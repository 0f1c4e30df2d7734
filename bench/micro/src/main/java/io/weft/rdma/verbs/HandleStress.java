package io.weft.rdma.verbs;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.LI_Result;

/** One thread makes a call on a native pointer while another frees it. */
@JCStressTest
@Outcome(
    id = {"used, 1", "refused, 1"},
    expect = ACCEPTABLE)
@Outcome(expect = FORBIDDEN, desc = "It was freed during the call, twice, or never.")
@State
public class HandleStress {
  private final AtomicInteger frees = new AtomicInteger();
  private final Handle handle = new Handle(1, pointer -> frees.incrementAndGet());

  @Actor
  public void owner() {
    handle.close();
  }

  @Actor
  public void caller(LI_Result result) {
    try {
      result.r1 = handle.use(pointer -> frees.get() == 0 ? "used" : "freed");
    } catch (IOException e) {
      result.r1 = "refused";
    }
  }

  @Arbiter
  public void count(LI_Result result) {
    handle.close();
    result.r2 = frees.get();
  }
}
