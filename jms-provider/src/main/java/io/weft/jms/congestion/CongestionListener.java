package io.weft.jms.congestion;

/** Hears of a connection's congestion while it builds, on a thread of its own. */
@FunctionalInterface
public interface CongestionListener {
  /** Called twice a second while there is congestion, and once more when it has cleared. */
  void onCongestion(Congestion congestion);
}
