package io.weft.rdma.cm;

import io.weft.core.wait.Deadline;
import io.weft.core.wait.Quietly;
import io.weft.rdma.verbs.CmId;
import java.io.IOException;
import java.net.InetAddress;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;

/**
 * The resources of one owner. When its last reference is closed they are freed on the control
 * thread, newest first, which is the order that verbs require. So closing never blocks, and scopes
 * are freed in the order in which they were closed. Any holder of a reference may call.
 */
public final class ResourceScope implements AutoCloseable {
  /** Fills a new scope. */
  public interface Builder<T> {
    T build(ResourceScope scope) throws IOException;
  }

  private final Fabric fabric;
  private final Deque<AutoCloseable> resources = new ConcurrentLinkedDeque<>();
  private final RefCount refCount = new RefCount();
  private final CompletableFuture<Boolean> freed = new CompletableFuture<>();

  ResourceScope(Fabric fabric) {
    this.fabric = fabric;
  }

  /** Builds something that takes charge of a new scope, which is closed if building fails. */
  public static <T> T build(Builder<T> builder) throws IOException {
    ResourceScope scope = Fabric.newScope();
    boolean built = false;
    try {
      T result = builder.build(scope);
      built = true;
      return result;
    } finally {
      if (!built) {
        scope.close();
      }
    }
  }

  public <T extends AutoCloseable> T own(T resource) {
    resources.push(resource);
    return resource;
  }

  /** Adds a step to the tear-down, which runs its steps newest first. */
  public void onFree(Runnable step) {
    resources.push(step::run);
  }

  /** Adds a reference, unless the last one has been closed. */
  public boolean tryRetain() {
    return refCount.tryRetain();
  }

  /** Retains another scope until everything added to this one after this call has been freed. */
  public void keep(ResourceScope other) throws IOException {
    if (!other.tryRetain()) {
      throw new IOException("the RDMA link is closed");
    }
    own(other);
  }

  public CmId newDatagramId(InetAddress local) throws IOException {
    CmId id = own(fabric.events().newDatagramId());
    id.bind(local, 0);
    return id;
  }

  Fabric fabric() {
    return fabric;
  }

  /** Gives up one reference. */
  @Override
  public void close() {
    giveUp();
  }

  /** Gives up one reference and, if it was the last, waits until everything is freed. */
  public void closeAndWait(Deadline deadline) throws IOException {
    if (giveUp()) {
      ControlThreadWait.await(freed, deadline, "tear-down");
    }
  }

  private boolean giveUp() {
    boolean last = refCount.release();
    if (last) {
      fabric.control().execute(this::free);
    }
    return last;
  }

  private void free() {
    resources.forEach(Quietly::close);
    resources.clear();
    fabric.release(this);
    freed.complete(true);
  }
}
