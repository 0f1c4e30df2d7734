package io.weft.rdma.cm;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** One thread joins a scope while its owner leaves. The result is who found itself the last. */
@JCStressTest
@Outcome(
    id = {"true, false", "false, true"},
    expect = ACCEPTABLE)
@Outcome(expect = FORBIDDEN, desc = "The scope would be freed twice, or never.")
@State
public class RefCountStress {
  private final RefCount references = new RefCount();

  @Actor
  public void owner(ZZ_Result result) {
    result.r1 = references.release();
  }

  @Actor
  public void user(ZZ_Result result) {
    result.r2 = references.tryRetain() && references.release();
  }
}
