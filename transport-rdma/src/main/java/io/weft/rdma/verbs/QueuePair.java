package io.weft.rdma.verbs;

import java.io.IOException;

/** A queue pair, to which {@link SendRequests} and {@link ReceiveRequests} post. */
public final class QueuePair implements AutoCloseable {
  private final Handle handle;
  private final long sendFunction;
  private final long receiveFunction;
  private final int sendDepth;
  private final int receiveDepth;
  private final int inlineLimit;

  QueuePair(long context, Handle handle, int sendDepth, int receiveDepth, int inlineLimit) {
    this.sendDepth = sendDepth;
    this.receiveDepth = receiveDepth;
    this.handle = handle;
    this.inlineLimit = inlineLimit;
    sendFunction = Native.pointerAt(context + Abi.Context.POST_SEND);
    receiveFunction = Native.pointerAt(context + Abi.Context.POST_RECV);
  }

  /** How many requests its send queue holds. */
  public int sendDepth() {
    return sendDepth;
  }

  /** How many requests its receive queue holds. */
  public int receiveDepth() {
    return receiveDepth;
  }

  /** The longest send that can go inline. */
  public int inlineLimit() {
    return inlineLimit;
  }

  public PairState state() throws IOException {
    return handle.use(PairState::of);
  }

  void postSend(long first, long refusedOut) throws IOException {
    post("ibv_post_send", sendFunction, first, refusedOut);
  }

  void postReceive(long first, long refusedOut) throws IOException {
    post("ibv_post_recv", receiveFunction, first, refusedOut);
  }

  private void post(String name, long function, long first, long refusedOut) throws IOException {
    long pair = handle.enter();
    int errno = Native.call(function, pair, first, refusedOut);
    handle.exit();
    if (errno != 0) {
      throw Native.failure(name, Math.abs(errno));
    }
  }

  /** Must not run at the same time as {@link EventChannel#take}, which may modify the pair. */
  @Override
  public void close() {
    handle.close();
  }
}
