package io.weft.fallback.memfd;

import com.kenai.jffi.LastError;
import java.io.IOException;
import java.util.Set;
import jnr.ffi.LibraryLoader;

/** Loads the C library, and turns its failures into exceptions. Any thread may call. */
final class SystemCalls {
  static final int EINTR = 4;
  static final int EAGAIN = 11;
  static final int EOPNOTSUPP = 95;
  static final int ECONNREFUSED = 111;

  /** These share the constants and the little-endian, 64-bit layouts that this package uses. */
  private static final Set<String> PROCESSORS = Set.of("amd64", "aarch64", "ppc64le", "riscv64");

  private SystemCalls() {}

  /** A class of its own, so that nothing is loaded before the first call. */
  private static final class Loaded {
    static final MemfdLibc LIBC =
        LibraryLoader.create(MemfdLibc.class)
            .map("memfdCreate", "memfd_create")
            .failImmediately()
            .load("libc.so.6");

    static {
      // An old C library lacks this function, which shows only when it is called.
      LIBC.close(LIBC.memfdCreate("weft-probe", 1));
    }

    private Loaded() {}
  }

  /** Loads the library if need be. A failure is cheap to repeat. */
  static void load() throws IOException {
    if (!System.getProperty("os.name").equals("Linux")
        || !PROCESSORS.contains(System.getProperty("os.arch"))) {
      throw new IOException("memfds need 64-bit Linux. Run the node and its clients as one user.");
    }
    try {
      libc();
    } catch (LinkageError e) {
      throw new IOException(
          "Java cannot call memfd_create. It needs jnr-ffi on the class path, native access, glibc"
              + " 2.27, and a temporary folder (or -Djffi.extract.dir) that is writable and not"
              + " mounted noexec.",
          e);
    }
  }

  /** Only after {@link #load} has worked. */
  static MemfdLibc libc() {
    return Loaded.LIBC;
  }

  /** That of this thread's last call. */
  static int errno() {
    return LastError.getInstance().get();
  }

  /** Returns the result of a call, unless it is negative. */
  static int check(String function, long result) throws IOException {
    if (result < 0) {
      int errno = errno();
      throw new IOException(function + ": " + libc().strerror(errno));
    }
    return (int) result;
  }
}
