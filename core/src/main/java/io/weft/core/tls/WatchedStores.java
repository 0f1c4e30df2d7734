package io.weft.core.tls;

import io.weft.core.settings.Printable;
import io.weft.core.wait.Deadline;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.security.GeneralSecurityException;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * A key store and a trust store, and the context that was made from their last usable contents.
 * Files are compared by their bytes, so it does not matter whether one is rewritten, renamed or
 * reached through a new symbolic link. Each change makes a new context, so no session from before
 * it can be resumed. Any thread may call.
 */
final class WatchedStores {
  private static final Logger LOG = System.getLogger("io.weft.tls");
  private static final int MOST_SHARED = 64;
  private static final long LOOK_MILLIS = 1000;
  private static final long SETTLE_MILLIS = 100;

  /**
   * All of a process's ports and connections that name the same stores share them. Loading a store
   * is slow, a context lets later connections resume a session, and a change is logged once.
   */
  private static final Map<Locations, WatchedStores> SHARED = new ConcurrentHashMap<>();

  private final ReentrantLock lock = new ReentrantLock();
  private final Locations locations;
  private volatile @Nullable SSLContext context;
  private volatile Deadline nextLook = Deadline.afterMillis(0);
  private Fingerprints inForce = new Fingerprints("", "");
  private Fingerprints lastSeen = inForce;
  private String lastTrouble = "";

  private record Locations(@Nullable StoreLocation keys, @Nullable StoreLocation trust) {
    Contents read() throws IOException {
      return new Contents(
          keys == null ? null : new StoreFile(keys), trust == null ? null : new StoreFile(trust));
    }
  }

  private record Contents(@Nullable StoreFile keys, @Nullable StoreFile trust) {
    Fingerprints fingerprints() {
      return new Fingerprints(
          keys == null ? "" : keys.fingerprint(), trust == null ? "" : trust.fingerprint());
    }

    SSLContext newContext() throws IOException {
      try {
        SSLContext made = SSLContext.getInstance("TLS");
        made.init(
            keys == null ? null : keys.keyManagers(),
            trust == null ? null : trust.trustManagers(),
            null);
        return made;
      } catch (GeneralSecurityException e) {
        throw new IOException("TLS cannot be set up: " + Printable.reason(e), e);
      }
    }
  }

  private record Fingerprints(String keys, String trust) {}

  private WatchedStores(Locations locations) {
    this.locations = locations;
  }

  /** Reads nothing yet. A null store stands for no key, or for the JVM's authorities. */
  static WatchedStores of(@Nullable StoreLocation keys, @Nullable StoreLocation trust) {
    Locations locations = new Locations(keys, trust);
    if (SHARED.size() >= MOST_SHARED && !SHARED.containsKey(locations)) {
      SHARED.clear();
    }
    return SHARED.computeIfAbsent(locations, WatchedStores::new);
  }

  boolean isLoaded() {
    return context != null;
  }

  /** The context in force, once the stores are loaded. Does not block. */
  SSLContext context() {
    return Objects.requireNonNull(context);
  }

  /** Puts the files in force as they are now, or throws with a message for users. */
  void load() throws IOException {
    lock.lock();
    try {
      Contents contents = locations.read();
      putInForce(contents, contents.newContext());
    } finally {
      lock.unlock();
    }
  }

  /** Takes a context that was made from these files elsewhere, until they change. */
  void adopt(SSLContext made) throws IOException {
    lock.lock();
    try {
      putInForce(locations.read(), made);
    } finally {
      lock.unlock();
    }
  }

  private void putInForce(Contents contents, SSLContext made) {
    inForce = contents.fingerprints();
    context = made;
    nextLook = Deadline.afterMillis(LOOK_MILLIS);
  }

  /** Whether the files have not been read for a second. Does not block. */
  boolean isDue() {
    return nextLook.hasPassed();
  }

  /** Takes in changed files. If they are not usable, it logs why and changes nothing. May block. */
  void refresh() {
    lock.lock();
    try {
      Contents contents = locations.read();
      Fingerprints found = contents.fingerprints();
      if (!found.equals(inForce)) {
        if (!hasSettled(found)) {
          return;
        }
        renew(contents, found);
      }
      lastTrouble = "";
    } catch (IOException e) {
      if (!lastTrouble.equals(Printable.reason(e))) {
        lastTrouble = Printable.reason(e);
        LOG.log(Level.WARNING, "TLS keeps its former keys and certificates, since " + lastTrouble);
      }
    } finally {
      nextLook = Deadline.afterMillis(LOOK_MILLIS);
      lock.unlock();
    }
  }

  /** A PEM file that is being written can look whole, and yet lack the rest of its chain. */
  private boolean hasSettled(Fingerprints found) throws IOException {
    if (found.equals(lastSeen)) {
      return true;
    }
    lastSeen = found;
    Deadline pause = Deadline.afterMillis(SETTLE_MILLIS);
    while (!pause.hasPassed()) {
      if (Thread.currentThread().isInterrupted()) {
        return false;
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(pause.remainingMillis()));
    }
    return locations.read().fingerprints().equals(found);
  }

  private void renew(Contents contents, Fingerprints found) throws IOException {
    StringBuilder line = new StringBuilder("New TLS connections use");
    StoreFile keys = contents.keys();
    boolean hasNewKeys = !found.keys().equals(inForce.keys());
    if (keys != null && hasNewKeys) {
      line.append(" the changed ").append(locations.keys());
      line.append(" (valid until ").append(keys.validUntil()).append(')');
    }
    if (!found.trust().equals(inForce.trust())) {
      line.append(hasNewKeys ? " and" : "").append(" the changed ").append(locations.trust());
    }
    putInForce(contents, contents.newContext());
    LOG.log(Level.INFO, line.toString());
  }
}
