package io.weft.micro.stress;

import static io.weft.micro.stress.Spares.unchecked;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.weft.core.wait.Bell;
import io.weft.core.wait.Deadline;
import io.weft.core.wait.Sleeper;
import io.weft.rdma.cm.ArmedBell;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressMeta;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;
import org.openjdk.jcstress.infra.results.Z_Result;

/** Tests the ways in which one thread wakes another. */
public final class WakeStress {
  private static final Spares<Sleeper> SLEEPERS = new Spares<>(Sleeper::new);

  private WakeStress() {}

  @JCStressTest
  @Outcome(id = "true", expect = ACCEPTABLE)
  @Outcome(expect = FORBIDDEN, desc = "It slept until its time was up.")
  @State
  public static class ATaskWakesASleeper {
    private static final long LIMIT_MILLIS = 10_000;

    private final Sleeper sleeper = SLEEPERS.take();

    @Actor
    public void sleeper(Z_Result result) {
      Deadline deadline = Deadline.afterMillis(LIMIT_MILLIS);
      for (int ran = 0; ran == 0; ) {
        ran = unchecked(() -> sleeper.sleep(LIMIT_MILLIS));
      }
      result.r1 = !deadline.hasPassed();
    }

    @Actor
    public void waker() {
      sleeper.execute(() -> {});
    }

    @Arbiter
    public void tidy(Z_Result result) {
      SLEEPERS.giveBack(sleeper);
    }
  }

  @JCStressTest
  @Outcome(id = "true", expect = ACCEPTABLE)
  @Outcome(expect = FORBIDDEN, desc = "The ring was merged with one that was already answered.")
  @State
  public static class ARingDuringAnAnswerIsHeard {
    private final Sleeper sleeper = SLEEPERS.take();
    private volatile boolean hasEvent;
    private boolean seen;
    private final Bell bell = sleeper.newBell(() -> seen = hasEvent);

    public ARingDuringAnAnswerIsHeard() {
      bell.ring();
    }

    @Actor
    public void sleeper() {
      sleeper.runTasks();
    }

    @Actor
    public void ringer() {
      hasEvent = true;
      bell.ring();
    }

    @Arbiter
    public void listen(Z_Result result) {
      sleeper.runTasks();
      result.r1 = seen;
      SLEEPERS.giveBack(sleeper);
    }
  }

  /** An RDMA link arms its bell and polls once more, while another thread delivers a completion. */
  @JCStressTest
  @JCStressMeta(SeenOrRung.class)
  @State
  public static class AnAlarmRingsForNewsThatWasNotSeen {
    private final Sleeper sleeper = SLEEPERS.take();
    private final ArmedBell armedBell = new ArmedBell();
    private volatile boolean hasEvent;

    public AnAlarmRingsForNewsThatWasNotSeen() {
      armedBell.attach(sleeper.newBell(() -> {}));
    }

    @Actor
    public void link(ZZ_Result result) {
      armedBell.setArmed(true);
      result.r1 = hasEvent;
    }

    @Actor
    public void completions() {
      hasEvent = true;
      armedBell.raise();
    }

    @Arbiter
    public void listen(ZZ_Result result) {
      result.r2 = sleeper.runTasks() > 0;
      SLEEPERS.giveBack(sleeper);
    }
  }
}
