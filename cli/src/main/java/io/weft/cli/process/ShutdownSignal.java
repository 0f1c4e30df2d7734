package io.weft.cli.process;

import java.lang.System.Logger.Level;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/** Lets a server treat SIGTERM as a request to finish, and choose its own exit status. */
public final class ShutdownSignal {
  private ShutdownSignal() {}

  /**
   * Runs {@code stop} on SIGTERM, and whenever else the process ends. A shutdown hook alone would
   * end in status 143, with the log already closed.
   */
  public static void onRequest(Runnable stop) {
    Runtime.getRuntime().addShutdownHook(new Thread(stop, "weft-shutdown"));
    try {
      // The JDK exports sun.misc.Signal for this purpose. Reflection avoids the compiler's warning.
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handler = Class.forName("sun.misc.SignalHandler");
      var run =
          MethodHandles.publicLookup()
              .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
              .bindTo(stop);
      signal
          .getMethod("handle", signal, handler)
          .invoke(
              null,
              signal.getConstructor(String.class).newInstance("TERM"),
              MethodHandleProxies.asInterfaceInstance(
                  handler, MethodHandles.dropArguments(run, 0, signal)));
    } catch (ReflectiveOperationException e) {
      System.getLogger("io.weft.node").log(Level.DEBUG, "SIGTERM is left to the JVM", e);
    }
  }
}
