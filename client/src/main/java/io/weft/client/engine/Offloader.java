package io.weft.client.engine;

import io.weft.core.settings.Printable;
import java.io.IOException;
import java.util.function.Consumer;

/** Runs work that may block, such as connecting, away from the connection's lock. */
public interface Offloader {
  /** Work that may block. */
  interface Job<T> {
    T run() throws IOException;
  }

  /** Runs a job on another thread, and then one of the callbacks with the lock. */
  <T> void offload(Job<T> job, Consumer<T> onDone, Consumer<IOException> onFailure);

  /** Runs a job, and returns what is then to be done with the lock. */
  static <T> Runnable complete(Job<T> job, Consumer<T> onDone, Consumer<IOException> onFailure) {
    try {
      T result = job.run();
      return () -> onDone.accept(result);
    } catch (IOException e) {
      return () -> onFailure.accept(e);
    } catch (RuntimeException | OutOfMemoryError e) {
      return () -> onFailure.accept(new IOException(Printable.reason(e), e));
    }
  }
}
