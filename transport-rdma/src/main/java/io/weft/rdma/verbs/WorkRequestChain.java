package io.weft.rdma.verbs;

import java.io.IOException;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;

/**
 * Work requests that are built once, each followed by its one {@code ibv_sge}, and linked into a
 * list for each post. Not thread-safe.
 */
abstract class WorkRequestChain {
  final QueuePair pair;
  final ByteBuffer structs;

  private final long address;
  private final int stride;
  private final int nextMember;
  private int first = -1;
  private int last;

  WorkRequestChain(QueuePair pair, int count, int requestSize, int nextMember) {
    this.pair = pair;
    this.nextMember = nextMember;
    stride = requestSize + Abi.Sge.SIZE;
    // The last word is where a post reports the request that it refused.
    structs = Native.allocate(count * stride + Long.BYTES);
    address = Native.address(structs);
  }

  final int offsetOf(int request) {
    return request * stride;
  }

  final long addressOf(int request) {
    return address + offsetOf(request);
  }

  /** Adds a request to the next post, in which it may appear only once. */
  final void append(int request) {
    structs.putLong(offsetOf(request) + nextMember, 0);
    if (first < 0) {
      first = request;
    } else {
      structs.putLong(offsetOf(last) + nextMember, addressOf(request));
    }
    last = request;
  }

  /** Hands the requests added since the last post to the device, in one call. */
  public final void post() throws IOException {
    if (first >= 0) {
      long list = addressOf(first);
      first = -1;
      try {
        submit(list, address + structs.capacity() - Long.BYTES);
      } finally {
        Reference.reachabilityFence(structs);
      }
    }
  }

  abstract void submit(long list, long refusedOut) throws IOException;
}
