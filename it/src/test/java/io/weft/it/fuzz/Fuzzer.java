package io.weft.it.fuzz;

import java.util.concurrent.Callable;
import java.util.logging.LogManager;

/** What Jazzer calls. Its one argument names the target. */
public final class Fuzzer {
  /** Each target, with the runs that take it a few seconds. */
  enum Kind {
    NODE(NodeTarget::new, 2_000),
    CLIENT(ClientTarget::new, 4_000),
    JOURNAL(JournalTarget::new, 2_000),
    MESSAGE(MessageTarget::new, 20_000),
    SELECTOR(TextTargets::selector, 20_000),
    URL(TextTargets::url, 10_000),
    USERS(TextTargets::usersFile, 10_000),
    HELLO(HelloTarget::new, 10_000);

    private final Callable<Target> maker;
    final int runs;

    Kind(Callable<Target> maker, int runs) {
      this.maker = maker;
      this.runs = runs;
    }

    Target newTarget() throws Exception {
      return maker.call();
    }
  }

  private static Target target;

  private Fuzzer() {}

  public static void fuzzerInitialize(String[] arguments) throws Exception {
    LogManager.getLogManager().reset();
    target = Kind.valueOf(arguments[0]).newTarget();
  }

  public static void fuzzerTestOneInput(byte[] input) throws Exception {
    target.run(input);
  }
}
