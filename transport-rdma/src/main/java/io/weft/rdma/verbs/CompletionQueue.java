package io.weft.rdma.verbs;

import io.weft.rdma.verbs.Abi.Wc;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;

/** A completion queue. One thread at a time polls it and reads the results; any may arm it. */
public final class CompletionQueue implements AutoCloseable {
  /** The most completions that one poll takes. */
  private static final int LARGEST_BATCH = 256;

  final Handle handle;

  private final long pollFunction;
  private final long notifyFunction;
  private final int entries;
  private final int batch;
  private final ByteBuffer results;
  private final long resultsAddress;
  private final Runnable onEvent;
  private volatile boolean armed;
  private volatile boolean broken;

  CompletionQueue(long context, Handle handle, int entries, Runnable onEvent) {
    this.handle = handle;
    this.entries = entries;
    this.onEvent = onEvent;
    pollFunction = Native.pointerAt(context + Abi.Context.POLL_CQ);
    notifyFunction = Native.pointerAt(context + Abi.Context.REQ_NOTIFY_CQ);
    batch = Math.min(entries, LARGEST_BATCH);
    results = Native.allocate(batch * Wc.SIZE);
    resultsAddress = Native.address(results);
  }

  /** How many completions it can hold. One more would break it. */
  public int entries() {
    return entries;
  }

  /** The most completions that a poll returns. */
  public int batch() {
    return batch;
  }

  /** Takes up to a {@link #batch} of waiting completions in one call, and returns how many. */
  public int poll() throws IOException {
    long queue = handle.enter();
    int count = Native.call(pollFunction, queue, batch, resultsAddress);
    handle.exit();
    if (count < 0 || broken) {
      throw new IOException("the RDMA device has failed");
    }
    return count;
  }

  /** The id of the request that a result of the last poll belongs to. */
  public long id(int result) {
    return results.getLong(result * Wc.SIZE + Wc.WR_ID);
  }

  public int length(int result) {
    return results.getInt(result * Wc.SIZE + Wc.BYTE_LEN);
  }

  public int status(int result) {
    return results.getInt(result * Wc.SIZE + Wc.STATUS);
  }

  /** Throws if a result's status is a failure: an {@link EOFException} if the peer is gone. */
  public static void check(int status) throws IOException {
    if (status != Abi.IBV_WC_SUCCESS) {
      String problem = "the RDMA link has ended: " + Ibverbs.CALL.ibvWcStatusStr(status);
      throw status == Abi.IBV_WC_WR_FLUSH_ERR || status == Abi.IBV_WC_RETRY_EXC_ERR
          ? new EOFException(problem)
          : new IOException(problem);
    }
  }

  /** Asks for one event at the next completion. Those already waiting raise none. */
  public void arm() throws IOException {
    if (!armed) {
      long queue = handle.enter();
      armed = true;
      int errno = Native.call(notifyFunction, queue, 0, 0);
      handle.exit();
      if (errno != 0) {
        throw Native.failure("ibv_req_notify_cq", errno);
      }
    }
  }

  void fire() {
    armed = false;
    onEvent.run();
  }

  void markBroken() {
    broken = true;
    fire();
  }

  @Override
  public void close() {
    handle.close();
  }
}
