package io.weft.micro.stress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.weft.client.ConnectionCounters;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.JJ_Result;

/**
 * Tests that a connection counter, read twice without a lock while both of its 32-bit halves
 * change, is never torn and never decreases.
 */
@JCStressTest
@Outcome(
    id = {"0, 0", "0, 4294967297", "4294967297, 4294967297"},
    expect = ACCEPTABLE)
@Outcome(expect = FORBIDDEN, desc = "The count was torn, or fell.")
@State
public class CountsStress {
  private final ConnectionCounters counts = new ConnectionCounters();

  @Actor
  public void writer() {
    counts.add(ConnectionCounters.Count.SENT, (1L << 32) + 1);
  }

  @Actor
  public void reader(JJ_Result result) {
    result.r1 = counts.get(ConnectionCounters.Count.SENT);
    result.r2 = counts.get(ConnectionCounters.Count.SENT);
  }
}
