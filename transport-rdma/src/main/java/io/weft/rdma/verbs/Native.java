package io.weft.rdma.verbs;

import com.kenai.jffi.CallContext;
import com.kenai.jffi.CallingConvention;
import com.kenai.jffi.Invoker;
import com.kenai.jffi.LastError;
import com.kenai.jffi.MemoryIO;
import com.kenai.jffi.Type;
import java.io.IOException;
import java.net.BindException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Native memory, errno, and calls through function pointers. */
final class Native {
  static final Libc LIBC = Libraries.bind(Libc.class, "libc.so.6");

  private static final MemoryIO MEMORY = MemoryIO.getInstance();
  private static final Invoker INVOKER = Invoker.getInstance();
  private static final CallContext THREE_WORDS =
      CallContext.getCallContext(
          Type.SINT,
          new Type[] {Type.POINTER, Type.POINTER, Type.POINTER},
          CallingConvention.DEFAULT,
          /* saveErrno= */ false);

  private Native() {}

  /** Calls an {@code int} function of up to three word-sized arguments, without saving errno. */
  static int call(long function, long first, long second, long third) {
    return (int) INVOKER.invokeN3(THREE_WORDS, function, first, second, third);
  }

  /** Zeroed memory that the garbage collector frees, so it must stay reachable while C uses it. */
  static ByteBuffer allocate(int size) {
    return ByteBuffer.allocateDirect(size).order(ByteOrder.nativeOrder());
  }

  static long address(ByteBuffer direct) {
    return MEMORY.getDirectBufferAddress(direct);
  }

  /** A window on memory that a library owns. */
  static ByteBuffer at(long address, int size) {
    return MEMORY.newDirectByteBuffer(address, size).order(ByteOrder.nativeOrder());
  }

  static long pointerAt(long address) {
    return at(address, Long.BYTES).getLong(0);
  }

  static int intAt(long address) {
    return at(address, Integer.BYTES).getInt(0);
  }

  static int errno() {
    return LastError.getInstance().get();
  }

  static IOException failure(String function, int errno) {
    String problem = function + " failed: " + LIBC.strerror(errno);
    return errno == Abi.EADDRINUSE || errno == Abi.EADDRNOTAVAIL
        ? new BindException(problem)
        : new IOException(problem);
  }

  /** Checks the result of a function that returns a negative number and sets errno. */
  static int check(String function, int result) throws IOException {
    if (result < 0) {
      throw failure(function, errno());
    }
    return result;
  }

  /** Checks the result of a function that returns null and sets errno. */
  static long checkPointer(String function, long result) throws IOException {
    if (result == 0) {
      throw failure(function, errno());
    }
    return result;
  }

  static int nonBlocking(int descriptor) throws IOException {
    check("fcntl", LIBC.fcntl(descriptor, Abi.F_SETFL, Abi.O_NONBLOCK));
    return descriptor;
  }
}
