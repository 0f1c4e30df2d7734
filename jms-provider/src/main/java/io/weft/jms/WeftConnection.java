package io.weft.jms;

import io.weft.jms.congestion.CongestionListener;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import org.jspecify.annotations.Nullable;

/** What Weft adds to a connection. Cast any of its connections to this. Any thread may call. */
public interface WeftConnection extends Connection {
  /** The transport in use, or last used: {@code rdma}, {@code shm}, {@code tcp} or {@code vm}. */
  String getTransport();

  /** False once it is closed or has failed for good; true while it is still reconnecting. */
  boolean isUsable();

  /** Names who hears of congestion from now on, or with null nobody. */
  void setCongestionListener(@Nullable CongestionListener listener) throws JMSException;
}
