package io.weft.core.transport;

import java.io.IOException;

/** A link that the node is ready to make. The hello thread ends it with one of the two methods. */
public interface PendingLink {
  /** What {@link Transport#connect} needs; up to 4 KiB. */
  byte[] offer();

  /** The client says that it has connected. If it has not, this cancels and throws. */
  NodeLink complete() throws IOException;

  void cancel();
}
