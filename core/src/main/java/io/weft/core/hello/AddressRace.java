package io.weft.core.hello;

import io.weft.core.settings.Endpoint;
import io.weft.core.settings.Settings;
import io.weft.core.wait.Deadline;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * Reaches nodes at a list of addresses, in order, without waiting long for a silent one: the next
 * is tried beside it. A later address overtakes only if a replica answers there, or if it belongs
 * to the same name. The clients of independent nodes must all meet at the first that is up, even if
 * it is slow. For one thread, which starts another for each attempt that may have to be left.
 */
final class AddressRace implements AutoCloseable {
  private static final long STAGGER_MILLIS = 200;

  /**
   * An endpoint to try. Unless {@code group} is 0, only a replica of that group may answer there.
   */
  record Candidate(Endpoint endpoint, long group) {}

  /** A hello that has got as far as the node's welcome. Whoever takes it must close it. */
  record Reached(
      Candidate candidate, ClientHandshake handshake, HandshakeMessage.Welcome welcome) {}

  private final ReentrantLock lock = new ReentrantLock();
  private final Condition ended = lock.newCondition();
  private final List<Attempt> attempts = new ArrayList<>();
  private final Set<InetSocketAddress> tried = ConcurrentHashMap.newKeySet();

  /** Those of {@link #tried} that have answered or refused, which takes little time to repeat. */
  private final Set<InetSocketAddress> settled = new HashSet<>();

  private final Settings settings;
  private final DialState dialState;
  private final long patienceMillis;
  private final boolean expectsReplicas;
  private final BiConsumer<Candidate, IOException> onFailure;
  private Deadline nextStart = Deadline.afterMillis(0);
  private boolean areIndependent;
  private boolean hasMetSilence;
  private boolean hasMetBusyPort;

  /**
   * Makes a race with no candidates.
   *
   * @param patienceMillis how long an address may be silent, once the nodes are known to be
   *     replicas
   * @param expectsReplicas whether another connection has found them to be
   */
  AddressRace(
      Settings settings,
      DialState dialState,
      long patienceMillis,
      boolean expectsReplicas,
      BiConsumer<Candidate, IOException> onFailure) {
    this.settings = settings;
    this.dialState = dialState;
    this.patienceMillis = patienceMillis;
    this.expectsReplicas = expectsReplicas;
    this.onFailure = onFailure;
  }

  /**
   * Adds a candidate at the end. If it has a group, it skips the addresses that this race has
   * already tried.
   */
  void add(Candidate candidate) {
    attempts.add(new Attempt(candidate, null));
  }

  /** Like {@link #add}, but tries even an address that has answered or refused before. */
  void addAgain(Candidate candidate) {
    tried.removeAll(settled);
    settled.clear();
    add(candidate);
  }

  /** Whether an address has been left because it was silent. */
  boolean hasMetSilence() {
    return hasMetSilence;
  }

  /** Whether an address has accepted a socket, and then stayed silent or hung up. */
  boolean hasMetBusyPort() {
    return hasMetBusyPort;
  }

  private boolean areReplicas() {
    return expectsReplicas || dialState.hasMetReplica;
  }

  /** Drops the candidates that match. */
  void drop(Predicate<Candidate> isUseless) {
    for (Attempt each : List.copyOf(attempts)) {
      if (isUseless.test(each.candidate)) {
        attempts.remove(each);
        each.cancel();
      }
    }
  }

  /** Waits for the next node that answers, or returns null when no candidate is left. */
  @Nullable Reached next() throws InterruptedIOException {
    // Whatever was under way has had time while the caller was busy.
    nextStart = Deadline.afterMillis(0);
    lock.lock();
    try {
      while (true) {
        ClientHandshake.checkInterrupt();
        Reached reached = collect();
        if (reached != null || attempts.isEmpty()) {
          return reached;
        }
        if (!startNext()) {
          ended.awaitNanos(TimeUnit.MILLISECONDS.toNanos(millisUntilDue()));
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while connecting to a node");
    } finally {
      lock.unlock();
    }
  }

  /** Deals with the attempts that have ended or are overdue, up to one that may be used. */
  private @Nullable Reached collect() throws InterruptedIOException {
    for (Attempt each : List.copyOf(attempts)) {
      boolean isOverdue = each.isRunning() && areReplicas() && each.patience.hasPassed();
      if (!each.hasEnded && !isOverdue) {
        continue;
      }
      int place = attempts.indexOf(each);
      attempts.remove(place);
      hasMetSilence |= isOverdue;
      hasMetBusyPort |= each.isUnwelcomed();
      if (each.hasEnded && each.address != null) {
        settled.add(new InetSocketAddress(each.address, each.candidate.endpoint().port()));
      }
      Reached reached = each.reached;
      if (reached != null && mayOvertake(reached, attempts.subList(0, place))) {
        return reached;
      } else if (reached != null) {
        // Its turn may come much later, and the node would not keep the hello open for so long.
        areIndependent = true;
        each.cancel();
        attempts.add(place, new Attempt(each.candidate, each.address));
      } else if (isOverdue) {
        each.cancel();
        fail(each, new IOException("it did not answer within " + patienceMillis + " ms."));
      } else if (each.failure != null) {
        fail(each, each.failure);
      } else {
        attempts.addAll(
            place, each.addresses.stream().map(one -> new Attempt(each.candidate, one)).toList());
      }
      nextStart = Deadline.afterMillis(0);
    }
    return null;
  }

  private void fail(Attempt attempt, Exception cause) throws InterruptedIOException {
    onFailure.accept(attempt.candidate, Dialer.failure(attempt.candidate.endpoint(), cause));
  }

  private static boolean mayOvertake(Reached reached, List<Attempt> earlier) {
    return reached.welcome().isReplica()
        || earlier.stream().allMatch(each -> each.candidate.equals(reached.candidate()));
  }

  private @Nullable Attempt nextToStart() {
    boolean mustWait = areIndependent && attempts.stream().anyMatch(Attempt::isRunning);
    return mustWait
        ? null
        : attempts.stream().filter(each -> !each.isStarted).findFirst().orElse(null);
  }

  private boolean startNext() {
    Attempt next = nextToStart();
    if (next == null
        || (!nextStart.hasPassed() && attempts.stream().anyMatch(Attempt::isRunning))) {
      return false;
    }
    next.isStarted = true;
    next.patience = Deadline.afterMillis(patienceMillis);
    nextStart = Deadline.afterMillis(STAGGER_MILLIS);
    boolean cannotBlock = next.address == null && !next.candidate.endpoint().canMove();
    if (cannotBlock || (attempts.size() == 1 && !areReplicas())) {
      next.run();
    } else {
      Thread thread = new Thread(next, "weft-dial");
      thread.setDaemon(true);
      next.thread = thread;
      thread.start();
    }
    return true;
  }

  private long millisUntilDue() {
    long millis = nextToStart() == null ? Integer.MAX_VALUE : nextStart.remainingMillis();
    for (Attempt each : attempts) {
      if (each.isRunning() && areReplicas()) {
        millis = Math.min(millis, each.patience.remainingMillis());
      }
    }
    return Math.max(1, millis);
  }

  @Override
  public void close() {
    drop(any -> true);
  }

  /** Resolves a name, or reaches one address. Its outcome is guarded by the race's lock. */
  private final class Attempt implements Runnable {
    final Candidate candidate;
    final @Nullable InetAddress address;
    Deadline patience = Deadline.NEVER;
    @Nullable Thread thread;
    boolean isStarted;
    boolean hasEnded;
    List<InetAddress> addresses = List.of();
    @Nullable Reached reached;
    @Nullable Exception failure;
    private volatile @Nullable ClientHandshake hello;
    private boolean isCancelled;

    Attempt(Candidate candidate, @Nullable InetAddress address) {
      this.candidate = candidate;
      this.address = address;
    }

    boolean isRunning() {
      return isStarted && !hasEnded;
    }

    boolean isUnwelcomed() {
      ClientHandshake begun = hello;
      return begun != null && begun.isAwaitingWelcome() && !(failure instanceof SSLException);
    }

    @Override
    public void run() {
      try {
        if (address == null) {
          resolve();
        } else {
          reach(address);
        }
      } catch (IOException | RuntimeException e) {
        end(() -> failure = e);
      } catch (Error e) {
        // Or the race would wait for this attempt for ever.
        end(() -> failure = new IOException(e.toString(), e));
      }
    }

    private void resolve() throws IOException {
      InetAddress[] all = ClientHandshake.resolve(candidate.endpoint());
      int port = candidate.endpoint().port();
      // A URL may name one node twice, with different schemes.
      Predicate<InetAddress> isWanted =
          each -> tried.add(new InetSocketAddress(each, port)) || candidate.group() == 0;
      end(() -> addresses = Stream.of(all).filter(isWanted).toList());
    }

    private void reach(InetAddress node) throws IOException {
      ClientHandshake handshake = new ClientHandshake(candidate.endpoint(), settings, dialState);
      hello = handshake;
      boolean isKept = false;
      try {
        HandshakeMessage.Welcome welcome = handshake.reachAt(node, candidate.group());
        isKept = end(() -> reached = new Reached(candidate, handshake, welcome));
      } finally {
        if (!isKept) {
          handshake.close();
        }
      }
    }

    /** Returns false if nobody wants the outcome any more. */
    private boolean end(Runnable setOutcome) {
      lock.lock();
      try {
        if (!isCancelled) {
          setOutcome.run();
          hasEnded = true;
          ended.signal();
        }
        return !isCancelled;
      } finally {
        lock.unlock();
      }
    }

    void cancel() {
      lock.lock();
      try {
        isCancelled = true;
        if (reached != null) {
          reached.handshake().close();
        } else if (thread != null) {
          thread.interrupt();
        }
      } finally {
        lock.unlock();
      }
    }
  }
}
