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
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import jnr.ffi.annotations.Delegate;

/**
 * Records the work requests that reach the driver's {@code post_send}, and counts the polls and
 * arms of completion queues, by standing in for those functions in each device's context. It sees
 * the queues that are made while it is open. Any thread may call.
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

  private final AtomicLong polls = new AtomicLong();
  private final AtomicLong arms = new AtomicLong();
  private final Map<Long, Long> originals = new HashMap<>();
  private final BlockingQueue<Post> posts = new LinkedBlockingQueue<>();

  public PostTap() throws IOException {
    this(false);
  }

  /** Counting slows every poll down. */
  public PostTap(boolean counts) throws IOException {
    Libraries.load();
    Contexts contexts = Libraries.bind(Contexts.class, "librdmacm.so.1");
    long list = Native.checkPointer("rdma_get_devices", contexts.rdmaGetDevices(0));
    for (long entry = list; MEMORY.getLong(entry) != 0; entry += Long.BYTES) {
      long context = MEMORY.getLong(entry);
      install(context + Abi.Context.POST_SEND, this::record);
      if (counts) {
        install(context + Abi.Context.POLL_CQ, (queue, unused) -> polls.incrementAndGet());
        install(context + Abi.Context.REQ_NOTIFY_CQ, (queue, unused) -> arms.incrementAndGet());
      }
    }
    contexts.rdmaFreeDevices(list);
  }

  private void record(long queuePair, long first) {
    for (long each = first; each != 0; each = MEMORY.getLong(each + Abi.SendWr.NEXT)) {
      posts.add(describe(queuePair, each));
    }
  }

  /** All three functions take up to three words. */
  private void install(long member, BiConsumer<Long, Long> before) {
    long original = MEMORY.getLong(member);
    PostSend tap =
        (first, second, third) -> {
          before.accept(first, second);
          return Native.call(original, first, second, third);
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

  /** Whether a Read has been posted since the last {@link #take}. */
  public boolean hasRead() {
    return posts.stream().anyMatch(post -> post.kind == Kind.READ);
  }

  /** How many polls there have been since the last call. */
  public long takePolls() {
    return polls.getAndSet(0);
  }

  /** How many arms there have been since the last call. */
  public long takeArms() {
    return arms.getAndSet(0);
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
