package io.weft.bench.measure;

import java.io.IOException;

/** The signals that Java cannot send. */
public enum Signal {
  STOP,
  CONT;

  public void sendTo(long pid) throws IOException {
    Process kill = new ProcessBuilder("sh", "-c", "kill -" + name() + " " + pid).start();
    if (kill.onExit().join().exitValue() != 0) {
      throw new IOException("Cannot send SIG" + name() + " to process " + pid);
    }
  }
}
