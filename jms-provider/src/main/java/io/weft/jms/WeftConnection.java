package io.weft.jms;

import io.weft.jms.congestion.CongestionListener;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import org.jspecify.annotations.Nullable;

/** What Weft adds to a connection. Cast any of its connections to this. Any thread may call. */
public interface WeftConnection extends Connection {
  /** The transport in use, or last used: {@code rdma}, {@code shm}, {@code tcp} or {@code vm}. */
  String getTransport();

  /** False once the connection is closed or has failed for good; true while it reconnects. */
  boolean isUsable();

  /** Sets the listener for congestion reports, or removes it if null. */
  void setCongestionListener(@Nullable CongestionListener listener) throws JMSException;
}
