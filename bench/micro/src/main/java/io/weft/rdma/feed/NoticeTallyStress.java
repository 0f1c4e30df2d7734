package io.weft.rdma.feed;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.JJ_Result;

/**
 * Notices 1 and 3 are counted, while a subscriber reads first the lost count and then the received
 * count.
 */
@JCStressTest
@Outcome(
    id = {"0, 0", "0, 1", "0, 2", "1, 2"},
    expect = ACCEPTABLE)
@Outcome(expect = FORBIDDEN, desc = "A loss was seen before the notice that showed it.")
@State
public class NoticeTallyStress {
  private final NoticeTally tally = new NoticeTally();

  @Actor
  public void receiver() {
    tally.count(1);
    tally.count(3);
  }

  @Actor
  public void subscriber(JJ_Result result) {
    result.r1 = tally.lost();
    result.r2 = tally.heard();
  }
}
