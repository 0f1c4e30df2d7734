package io.weft.jms.engine;

import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.Settings;
import org.jspecify.annotations.Nullable;

/**
 * Finds a frozen node, a cut wire, or a disk that does not answer. It counts ticks and not time, so
 * that a pause of this process is not held against the node.
 */
final class Heartbeat {
  private final long silenceLimit;
  private final long callLimit;
  private long silent;
  private long sincePing;
  private long patientTicks;
  private boolean uploading;

  Heartbeat(Settings settings) {
    silenceLimit = Engine.ticks(settings.get(ClientSettings.CONNECTION_TTL));
    callLimit = Engine.ticks(settings.get(ClientSettings.CALL_TIMEOUT));
  }

  void onHeard() {
    silent = 0;
  }

  /** A link that was full has taken more, so the node is reading, and answers may be far behind. */
  void onUploaded() {
    silent = 0;
    uploading = true;
  }

  /** The clock for the age of calls. */
  long now() {
    return patientTicks;
  }

  /** Returns why the link counts as lost, or null. */
  @Nullable String tick(Calls calls) {
    patientTicks += uploading ? 0 : 1;
    uploading = false;
    if (++silent > silenceLimit) {
      return "it was silent for longer than connectionTTL";
    }
    return calls.hasAnyFromBefore(patientTicks - callLimit)
        ? "it did not answer within callTimeout"
        : null;
  }

  boolean isPingDue() {
    sincePing = (sincePing + 1) % Math.max(1, silenceLimit / 3);
    return sincePing == 0;
  }
}
