package io.weft.rdma.verbs;

import io.weft.core.settings.Printable;
import java.io.IOException;
import java.util.Locale;
import java.util.function.Supplier;
import jnr.ffi.LibraryLoader;

/** Loads the native libraries. Nothing else in this package may be used until that has worked. */
public final class Libraries {
  /** Says in one line why the libraries cannot be used, and what to do. */
  public static final class Unavailable extends IOException {
    private static final long serialVersionUID = 1;

    private final String problem;
    private final String remedy;

    private Unavailable(String problem, String remedy) {
      super(problem + " " + remedy);
      this.problem = problem;
      this.remedy = remedy;
    }

    public String problem() {
      return problem;
    }

    public String remedy() {
      return remedy;
    }
  }

  private Libraries() {}

  /**
   * Loads the libraries if need be. It never throws a {@link LinkageError}, and a failure is cheap
   * to repeat.
   */
  public static void load() throws Unavailable {
    if (!loads(() -> Native.LIBC)) {
      String folder = System.getProperty("jffi.extract.dir", System.getProperty("java.io.tmpdir"));
      throw new Unavailable(
          "Java cannot call native code: jffi could not load its stub from "
              + Printable.quote(folder)
              + ".",
          "Set -Djffi.extract.dir to a writable folder that is not mounted noexec.");
    }
    if (!loads(() -> Ibverbs.CALL) || !loads(() -> Rdmacm.CALL)) {
      throw new Unavailable(
          "libibverbs.so.1 or librdmacm.so.1 cannot be loaded.",
          "Install rdma-core (on Debian: ibverbs-providers and librdmacm1).");
    }
  }

  private static boolean loads(Supplier<Object> library) {
    try {
      return library.get() != null;
    } catch (LinkageError e) {
      return false;
    }
  }

  /** Binds each method to the C function of the same name in snake case. */
  static <T> T bind(Class<T> functions, String library) {
    return LibraryLoader.create(functions)
        .mapper((name, context) -> name.replaceAll("([A-Z])", "_$1").toLowerCase(Locale.ROOT))
        .failImmediately()
        .load(library);
  }
}
