package io.weft.rdma.verbs;

import com.kenai.jffi.MemoryIO;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import jnr.ffi.annotations.Delegate;

/**
 * Records the work requests that reach the driver's {@code post_send}, by standing in for it in
 * each device's context. It sees the queue pairs that are made while it is open. Any thread may
 * call.
 */
public final class PostTap implements AutoCloseable {
  private static final MemoryIO MEMORY = MemoryIO.getInstance();
  private static final int HEAD_IN_NOTICE = 16;

  /** A queue pair may outlive its tap, and must still find a function to call. */
  private static final List<PostSend> EVER_INSTALLED = new CopyOnWriteArrayList<>();

  /** What a work request does. */
  public enum Kind {
    SEND,
    READ,
    NOTICE
  }

  /** One work request. Only a notice has a head. */
  public record Post(Kind kind, long queuePair, int length, long head) {}

  /** Public only for jnr-ffi. */
  public interface Contexts {
    long rdmaGetDevices(long countOut);

    void rdmaFreeDevices(long list);
  }

  /** Public only for jnr-ffi. */
  public interface PostSend {
    @Delegate
    int post(long queuePair, long first, long refusedOut);
  }

  private final Map<Long, Long> originals = new HashMap<>();
  private final BlockingQueue<Post> posts = new LinkedBlockingQueue<>();

  public PostTap() throws IOException {
    Libraries.load();
    Contexts contexts = Libraries.bind(Contexts.class, "librdmacm.so.1");
    long list = Native.checkPointer("rdma_get_devices", contexts.rdmaGetDevices(0));
    for (long entry = list; MEMORY.getLong(entry) != 0; entry += Long.BYTES) {
      install(MEMORY.getLong(entry) + Abi.Context.POST_SEND);
    }
    contexts.rdmaFreeDevices(list);
  }

  private void install(long member) {
    long original = MEMORY.getLong(member);
    PostSend tap =
        (queuePair, first, refusedOut) -> {
          for (long each = first; each != 0; each = MEMORY.getLong(each + Abi.SendWr.NEXT)) {
            posts.add(describe(queuePair, each));
          }
          return Native.call(original, queuePair, first, refusedOut);
        };
    EVER_INSTALLED.add(tap);
    originals.put(member, original);
    MEMORY.putLong(
        member,
        jnr.ffi.Runtime.getSystemRuntime()
            .getClosureManager()
            .getClosurePointer(PostSend.class, tap)
            .address());
  }

  private static Post describe(long queuePair, long request) {
    long part = MEMORY.getLong(request + Abi.SendWr.SG_LIST);
    int length = MEMORY.getInt(part + Abi.Sge.LENGTH);
    if (MEMORY.getInt(request + Abi.SendWr.OPCODE) == Abi.IBV_WR_RDMA_READ) {
      return new Post(Kind.READ, queuePair, length, 0);
    }
    if (MEMORY.getLong(request + Abi.SendWr.AH) == 0) {
      return new Post(Kind.SEND, queuePair, length, 0);
    }
    long notice = MEMORY.getLong(part + Abi.Sge.ADDR);
    return new Post(Kind.NOTICE, queuePair, length, MEMORY.getLong(notice + HEAD_IN_NOTICE));
  }

  /** The requests since the last call, in order. */
  public List<Post> take() {
    List<Post> taken = new ArrayList<>();
    posts.drainTo(taken);
    return taken;
  }

  @Override
  public void close() {
    originals.forEach(MEMORY::putLong);
  }
}
