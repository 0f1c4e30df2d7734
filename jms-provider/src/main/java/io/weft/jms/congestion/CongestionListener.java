package io.weft.jms.congestion;

/** Receives reports of a connection's congestion while it builds, on a dedicated thread. */
@FunctionalInterface
public interface CongestionListener {
  /** Called twice a second while there is congestion, and once more when it has cleared. */
  void onCongestion(Congestion congestion);
}
