package io.weft.bench.provider;

/**
 * A running server, as its clients know it.
 *
 * @param pid of the process whose CPU time is shown, or {@link #NO_PROCESS}
 */
record Server(MeasuredProvider provider, String url, long pid) {
  static final long NO_PROCESS = -1;

  /** One that is not a single process which the benchmark has started for it alone. */
  Server(MeasuredProvider provider, String url) {
    this(provider, url, NO_PROCESS);
  }
}
