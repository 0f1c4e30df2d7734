package io.weft.rdma.cm;

/** Makes the transport's threads. */
public final class Daemons {
  private Daemons() {}

  /** A daemon thread that keeps nothing of the application that happens to start it. */
  public static Thread create(String name, Runnable work) {
    Thread thread = new Thread(null, work, name, 0, false);
    thread.setDaemon(true);
    thread.setContextClassLoader(Daemons.class.getClassLoader());
    return thread;
  }
}
