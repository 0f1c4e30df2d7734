package io.weft.rdma.cm;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/**
 * One thread retains and releases a reference while the owner releases its own. The result is which
 * of them released the last one.
 */
@JCStressTest
@Outcome(
    id = {"true, false", "false, true"},
    expect = ACCEPTABLE)
@Outcome(expect = FORBIDDEN, desc = "The scope would be freed twice, or never.")
@State
public class RefCountStress {
  private final RefCount refCount = new RefCount();

  @Actor
  public void owner(ZZ_Result result) {
    result.r1 = refCount.release();
  }

  @Actor
  public void user(ZZ_Result result) {
    result.r2 = refCount.tryRetain() && refCount.release();
  }
}
